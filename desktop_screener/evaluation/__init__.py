"""Simulation and evaluation metrics. No other package sees the true labels of unscreened records."""
