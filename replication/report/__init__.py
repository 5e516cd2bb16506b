"""Figures, tables, the ledger and small-cell suppression."""
