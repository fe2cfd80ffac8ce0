"""The subcommands. Each parses options, calls services and prints the result."""
