"""A file and a mapping in, a checked cohort out."""
