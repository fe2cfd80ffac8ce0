"""Benchmarks of the ranking and the stopping rules on public, labeled reviews."""
