"""The impact of early stopping on a review's conclusions (Kusa, Zuccon et al. 2023)."""
