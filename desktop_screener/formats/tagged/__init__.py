"""Readers and writers for text formats that mark each field with a tag."""
