"""Feature extraction from record texts, and the classifiers that rank records from screening decisions."""
