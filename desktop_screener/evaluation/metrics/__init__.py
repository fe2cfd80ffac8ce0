"""Ranking metrics, and the run files in which other systems provide their rankings."""
