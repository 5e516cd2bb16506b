"""The papers' source databases, from the files as delivered to a study's own columns."""
