"""Widgets that pages and dialogs are composed of."""
