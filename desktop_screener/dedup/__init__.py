"""Duplicate detection: blocking, pairwise comparison, clustering and merging of records."""
