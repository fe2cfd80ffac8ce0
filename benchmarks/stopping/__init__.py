"""The benchmark of the stopping rules."""
