"""Icons, the style sheet and the demo review."""
