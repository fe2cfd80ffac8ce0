"""Use cases and business rules. This is the API of the window and the command line.

A command takes a `Project`, writes in one transaction, and returns a `CommandResult`.
A query takes a `ProjectReader`, and returns plain data.
"""
