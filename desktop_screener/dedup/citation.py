"""The normalized form of a record, which blocking and comparison work on."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from desktop_screener.core.records import Record
from desktop_screener.dedup.fields import PageRange, normalize_authors, parse_pages
from desktop_screener.dedup.titles import normalize_title
from desktop_screener.util.folding import fold_to_alphanumeric, split_words

ABSTRACT_CHARACTERS = 300
_MIN_ABSTRACT_BYTES = 50  # Excludes placeholders such as "No abstract is available for this article".
_MAX_ISSUE_NUMBER = 53
_NUMBER = re.compile(r"\d{1,6}")
_ISSUE_IN_VOLUME = re.compile(r"(?<=\()\d+")
# "Suppl 1", or the "1)" that remains when a database splits "63 (Suppl 1)" incorrectly.
_SUPPLEMENT_NUMBER = re.compile(r"\b(?:suppl|pt|part)[a-z.\s]*\d*|^\d+\)", re.IGNORECASE)
_CONFERENCE_TERM = re.compile(r"suppl|\. conference\b|(?:meeting|conference) abstract|\[abstract")
_CORRECTION_TYPE = re.compile("erratum|correction|retraction")


class Citation(NamedTuple):
    """The normalized fields that identify a publication. A missing value is an empty string or 0."""

    title: str
    abstract: str
    authors: str
    year: int
    journal: str
    volume: int
    issue: int
    pages: PageRange
    doi: str
    pmid: str
    is_from_conference: bool
    is_correction: bool
    is_cochrane_review: bool
    registrations: tuple[str, ...]

    @property
    def is_publication(self) -> bool:
        """Whether it has the details of an article, rather than those of a trial registry's record."""
        has_details = bool(self.journal or self.volume or self.pages.first or self.doi or self.pmid)
        return has_details and not self.registrations

    @property
    def is_full_paper(self) -> bool:
        """Whether it has more pages than a conference abstract, and fewer than a book of abstracts."""
        return 3 <= self.pages.page_count <= 60


def build_citation(record: Record) -> Citation:
    """Return the normalized form of `record`."""
    abstract = fold_to_alphanumeric(record.abstract[:ABSTRACT_CHARACTERS])
    publication_types = " ".join(record.publication_types).lower()
    is_cochrane_review = "cochrane database" in record.journal.lower() or "/14651858." in record.doi
    # The volume of a Cochrane review is its year, its issue or empty, depending on the database.
    volume = 0 if is_cochrane_review else parse_number(record.volume)
    # Ovid writes "38 (1)" as the volume, and may then write the article number as the issue.
    issue_match = _ISSUE_IN_VOLUME.search(record.volume)
    issue = parse_number(issue_match[0] if issue_match else record.issue)
    source_text = f"{record.volume} {record.issue} {record.journal} {record.title[-30:]} {publication_types}"
    return Citation(
        title=normalize_title(record.title),
        abstract=abstract if len(abstract.encode()) >= _MIN_ABSTRACT_BYTES else "",
        authors=normalize_authors(record.authors) if record.authors else "",
        year=record.year or 0,
        journal=record.journal,
        volume=volume,
        issue=issue if issue <= _MAX_ISSUE_NUMBER else 0,
        pages=parse_pages(record.pages, has_volume=bool(volume)),
        doi=" ".join(split_words(unquote(record.doi))) if record.doi else "",
        pmid=record.pmid,
        is_from_conference=bool(_CONFERENCE_TERM.search(source_text.lower())),
        is_correction=bool(_CORRECTION_TYPE.search(publication_types)),
        is_cochrane_review=is_cochrane_review,
        registrations=record.registrations,
    )


@lru_cache(maxsize=4096)
def parse_number(text: str) -> int:
    """Return the first number in `text` that is not a supplement number, or 0."""
    match = _NUMBER.search(_SUPPLEMENT_NUMBER.sub("", text))
    return int(match[0]) if match else 0
