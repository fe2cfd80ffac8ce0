"""Parse the JSON documents of an export file."""

import json
import re
from collections.abc import Iterator

from desktop_screener.core.errors import FormatError

_DOCUMENT_START = re.compile(r"\S")


def parse_documents(text: str) -> Iterator[object]:
    """Yield each JSON document in `text`, which holds several if files were concatenated."""
    # Other threads can run only while the decoder calls Python code, so without a hook the window stalls.
    decoder = json.JSONDecoder(object_hook=lambda value: value)
    offset = 0
    while start := _DOCUMENT_START.search(text, offset):
        try:
            document, offset = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            line_number = error.lineno if isinstance(error, json.JSONDecodeError) else None
            raise FormatError("the JSON is damaged or cut short.", line_number) from error
        yield document
