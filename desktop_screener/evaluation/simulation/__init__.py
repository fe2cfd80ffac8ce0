"""Simulated screening of labeled datasets and synthetic rankings."""
