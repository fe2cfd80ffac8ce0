"""The project file. All SQL is here."""
