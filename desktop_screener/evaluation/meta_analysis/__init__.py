"""Meta-analysis by the methods of RevMan 5, and readers for outcome data."""
