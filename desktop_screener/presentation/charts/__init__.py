"""Charts rendered as SVG text, without a display."""
