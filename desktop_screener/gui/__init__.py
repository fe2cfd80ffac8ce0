"""Thin Qt over the use cases."""
