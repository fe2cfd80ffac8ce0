"""Read and write a JSON list of records, such as this application's export or Zotero's CSL JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from desktop_screener.core.errors import FormatError
from desktop_screener.formats.authors import format_name
from desktop_screener.formats.export_item import ExportItem
from desktop_screener.formats.json_documents import parse_documents
from desktop_screener.formats.registers import clinical_trials
from desktop_screener.formats.tabular.cells import Row, join_list_cell
from desktop_screener.util.text import replace_control_characters

# A list of ClinicalTrials.gov's studies has a reader of its own.
SIGNATURE = re.compile(rf"\A(?!{clinical_trials.SIGNATURE.pattern})\s*\[\s*[{{\]]")

_CSL_COLUMN_NAMES = {"issued": "publication date"}


def read_rows(lines: Iterable[str]) -> Iterator[Row]:
    """Yield a header with the keys of all objects, and then one row per object."""
    items: list[dict[str, object]] = []
    for document in parse_documents("".join(lines)):
        if not isinstance(document, list) or not all(isinstance(item, dict) for item in document):
            raise FormatError("the JSON is not a list of records.")
        items += document
    keys = list(dict.fromkeys(key for item in items for key in item if key != "sources"))
    yield 0, [_CSL_COLUMN_NAMES.get(key, replace_control_characters(key)) for key in keys] or ["title"]
    for position, item in enumerate(items, 1):
        # Popping releases each value once it is converted.
        yield position, [_format_cell(item.pop(key, None)) for key in keys]


def _format_cell(value: object) -> str:
    if isinstance(value, list):
        return join_list_cell(list(map(_format_value, value)))
    return _format_value(value)


def _format_value(value: object) -> str:
    if isinstance(value, dict):
        value = _format_csl_name(value) or value
    return "" if value is None else replace_control_characters(str(value))


def _format_csl_name(parts: dict[str, object]) -> str:
    """Return the name that `parts` describe, with the particles where CSL puts them in an inverted name."""

    def join_parts(*keys: str) -> str:
        words = [str(parts[key]) for key in keys if parts.get(key)]
        # A particle such as "d'" or "al-" is attached to the next word.
        return "".join(word if word.endswith(("'", "’", "-")) else f"{word} " for word in words).strip()

    family = join_parts("non-dropping-particle", "family")
    name = format_name(family, join_parts("given", "dropping-particle"), join_parts("suffix"))
    return join_parts("literal") or join_parts("name") or name


def write_items(path: Path, items: Iterable[ExportItem]) -> None:
    """Write `items` to `path` as a JSON list with one object per line."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[")
        separator = "\n"
        for item in items:
            file.write(separator + json.dumps(item.to_dict(), ensure_ascii=False))
            separator = ",\n"
        file.write("\n]\n")
