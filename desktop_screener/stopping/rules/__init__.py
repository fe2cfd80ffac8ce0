"""The stopping-rule interface, one module per rule, and their registry."""
