"""The Evaluate page. Only `page` is imported at startup, because the other modules load SciPy."""
