"""Thin commands over the use cases."""
