"""Handlers that translate actions into service calls."""
