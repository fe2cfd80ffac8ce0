"""One module for each group of tables in a project file."""
