"""Background execution. No other package of the window starts threads."""
