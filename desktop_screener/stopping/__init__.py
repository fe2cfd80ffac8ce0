"""Stopping rules, the recall estimate and the forecast of the remaining workload."""
