"""Splits, metrics, intervals and explanations: numbers, never plots."""
