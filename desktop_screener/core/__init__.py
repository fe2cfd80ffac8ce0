"""Domain types and screening state. No module here performs I/O."""
