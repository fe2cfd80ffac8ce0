"""Readers and writers for XML formats."""
