"""Readers and writers for tables."""
