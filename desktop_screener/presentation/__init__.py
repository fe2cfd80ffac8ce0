"""Messages and charts that the window, the command line and the report share."""
