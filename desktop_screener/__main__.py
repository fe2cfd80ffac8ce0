"""The entry point of `python -m desktop_screener`."""

from desktop_screener.cli.main import main

main()
