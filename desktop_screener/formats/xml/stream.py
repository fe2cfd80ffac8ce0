"""Parse XML incrementally, so that only one record is in memory at a time."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers import expat

from desktop_screener.core.errors import FormatError

MAX_DEPTH = 200
_CHUNK_LENGTH = 1 << 16
_DECLARATION = re.compile(r"(?=<\?xml\s)")


def iterate_elements(lines: Iterable[str], names: Collection[str]) -> Iterator[Element]:
    """Yield each element whose tag is in `names`. An element is cleared when the next one is requested."""
    parser: _ElementParser | None = None
    document_line_offset = line_count = 0
    try:
        for chunk in _iterate_chunks(lines):
            # Concatenated files hold several documents.
            if parser is None or _DECLARATION.match(chunk):
                if parser is None and not chunk.strip():
                    line_count += chunk.count("\n")
                    continue
                if parser is not None:
                    yield from parser.close_document()
                parser = _ElementParser(names)
                document_line_offset = line_count
            yield from parser.feed_text(chunk)
            line_count += chunk.count("\n")
        if parser is not None:
            yield from parser.close_document()
    except ParseError as error:
        cause = f"the XML is damaged or cut short ({expat.ErrorString(error.code)}). Export it again."
        raise FormatError(cause, document_line_offset + error.position[0]) from error


def _iterate_chunks(lines: Iterable[str]) -> Iterator[str]:
    """Yield the text in chunks of bounded length, starting a new chunk at each XML declaration."""
    batch: list[str] = []
    batch_length = 0
    for line_number, line in enumerate(lines, 1):
        # No export declares entities, and they can reference external files or expand without bound.
        if "<!ENTITY" in line:
            raise FormatError("the XML declares entities of its own, which are never loaded.", line_number)
        batch.append(line)
        batch_length += len(line)
        if batch_length >= _CHUNK_LENGTH:
            yield from _split_chunks("".join(batch))
            batch = []
            batch_length = 0
    yield from _split_chunks("".join(batch))


def _split_chunks(text: str) -> Iterator[str]:
    documents = _DECLARATION.split(text) if "<?xml" in text else [text]
    for document in documents:
        yield from (
            document[start : start + _CHUNK_LENGTH] for start in range(0, len(document), _CHUNK_LENGTH)
        )


class _ElementParser:
    def __init__(self, names: Collection[str]) -> None:
        self._names = names
        self._parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
        self._open_elements: list[Element] = []

    def feed_text(self, text: str) -> Iterator[Element]:
        """Parse `text` and return the elements that it completes."""
        self._parser.feed(text)
        return self._read_completed_elements()

    def close_document(self) -> Iterator[Element]:
        """End the document and return its remaining elements."""
        self._parser.close()
        return self._read_completed_elements()

    def _read_completed_elements(self) -> Iterator[Element]:
        for event, element in cast(Iterator[tuple[str, Element]], self._parser.read_events()):
            if event == "start":
                self._open_elements.append(element)
                if len(self._open_elements) > MAX_DEPTH:
                    raise FormatError(f"the XML is nested more than {MAX_DEPTH} levels deep.")
            elif self._open_elements.pop().tag in self._names:
                yield element
                element.clear()
