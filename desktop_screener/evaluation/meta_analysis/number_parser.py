"""Parsing of numbers with locale-dependent decimal and thousands separators."""

import re
from collections.abc import Iterable

# Replaces typographic minus signs, and removes spaces and apostrophes that group digits.
_NORMALIZATION_TABLE = str.maketrans("−–", "--", " '’\u00a0\u202f")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# In 1,234 the comma is a decimal separator in some locales and a thousands separator in others.
_AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


class NumberParser:
    """Parses a table's numbers, inferring the decimal separator from its unambiguous `cells`."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._decimal_separators: set[str] = set()
        for cell in cells:
            text = cell.translate(_NORMALIZATION_TABLE)
            if not _GROUPED_NUMBER.fullmatch(text):
                self._decimal_separators |= set(text) & {".", ","}

    def parse_cell(self, cell: str, *, is_integer: bool) -> float:
        """Return the number in `cell`, or raise a `ValueError` whose message follows the cell's text."""
        text = cell.translate(_NORMALIZATION_TABLE)
        if match := _GROUPED_NUMBER.fullmatch(text):
            separator = match[1]
            if self._is_thousands_separator(separator, text, is_integer=is_integer):
                text = text.replace(separator, "")
        text = text.replace(",", ".")
        if not _NUMBER.fullmatch(text):
            raise ValueError("is not a number")
        return float(text)

    def _is_thousands_separator(self, separator: str, text: str, *, is_integer: bool) -> bool:
        if not _AMBIGUOUS_NUMBER.fullmatch(text):
            return True
        if self._decimal_separators:
            return separator not in self._decimal_separators
        if is_integer and (separator == "," or not text.endswith("000")):
            return True
        if separator == "." and not is_integer:
            return False
        raise ValueError("may be a decimal or a thousand. Write thousands without a separator")
