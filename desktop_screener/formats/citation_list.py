"""Read a typed or pasted list of DOIs, PMIDs and titles."""

import re

from desktop_screener.core.errors import ScreenerError
from desktop_screener.core.records import Record
from desktop_screener.util.text import extract_doi, extract_pmid, normalize_whitespace

_PMID_LABEL = re.compile(r"\bPMID:? ?([1-9][0-9]{0,8})\b", re.IGNORECASE)
_SPACE_AFTER_LABEL = re.compile(r"\b(doi|pmid):? ", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;]? |[,;](?=10\.[0-9]{4}|[0-9]+(?:[,; ]|$))")
_MAX_LINE_LENGTH = 2000


def parse_citation_list(text: str) -> list[Record]:
    """Return the citations in `text`. A line holds identifiers, a reference with one, or a title."""
    citations = []
    for line_number, line in enumerate(map(normalize_whitespace, text.splitlines()), 1):
        if len(line) > _MAX_LINE_LENGTH:
            raise ScreenerError(f"Line {line_number} has over {_MAX_LINE_LENGTH:,} characters.")
        if not any(map(str.isalnum, line)):
            continue
        tokens = _SEPARATOR.split(_SPACE_AFTER_LABEL.sub(r"\1:", line.rstrip(",;")))
        identified = [citation for token in tokens if (citation := _parse_identifier(token))]
        citations += identified if len(identified) == len(tokens) else [_parse_reference(line)]
    return citations


def _parse_identifier(token: str) -> Record | None:
    if doi := extract_doi(token):
        return Record(doi=doi)
    pmid = extract_pmid(token)
    return Record(pmid=pmid) if pmid else None


def _parse_reference(line: str) -> Record:
    doi = extract_doi(line)
    match = _PMID_LABEL.search(line)
    return Record(doi=doi, pmid=match[1] if match else "") if doi or match else Record(title=line)
