"""Normalize and compare single fields: years, abstracts, authors, journals and pages."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from desktop_screener.util.folding import split_words, strip_accents

_MAX_FIELD_LENGTH = 300
_MAX_ABSTRACT_HEADING_LENGTH = 30

_LEADING_NAME_COUNT = 6
_MIN_NAME_SIMILARITY = 82
_INITIALS = re.compile(r"\b[A-Z]{1,3}\b")
_AUTHOR_STOP_WORD = re.compile(
    r"\w|and|et|al|jr|sr|nd|rd|d[aei]|de[lnr]|l[ae]|v[ao]n|of|the"
    "|anon(?:ymous)?|authors?|available|listed|na|name|not?|null|unknown"
)

_JOURNAL_SUBTITLE = re.compile(r"(?<=...)(?:[:=(\[]| [-/] |\.\s*conference\b).*", re.IGNORECASE)
_FIRST_OF_TWO_JOURNAL_NAMES = re.compile(r"^((?:[^\s.]+ ){2,}[^\s.]{5,})\. .*")
_JOURNAL_STOP_WORD = re.compile("amp|and|d|de[lrs]?|di|du|et|for|fur|in|la?|of|on|s|the|und|y")

_PAGE_RANGE = re.compile(r"([a-z]*)[ .]?(\d{1,12})[a-z]?(?:\s*[-‐‑–—]+\s*[a-z]*(\d{1,12}))?")
# A spreadsheet converts "1-9" to a date, and Ovid writes "S29-41" as "Suppl-41".
_CORRUPT_PAGE_RANGE = re.compile(
    r"^\W*[a-z]+\s*-|-(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|\d[-/]\d+[-/]\d"
)


class Agreement(Enum):
    """The result of comparing one field of two records."""

    UNKNOWN = auto()  # A value is missing, or the values are not comparable.
    SAME = auto()
    CLOSE = auto()
    DIFFERENT = auto()


UNKNOWN = Agreement.UNKNOWN
SAME = Agreement.SAME
CLOSE = Agreement.CLOSE
DIFFERENT = Agreement.DIFFERENT


class PageRange(NamedTuple):
    """A page range or an article number. `first` is 0 if it is unknown."""

    first: int = 0
    last: int = 0
    prefix: str = ""

    @property
    def page_count(self) -> int:
        """The number of pages in the range."""
        return self.last - self.first + 1

    @property
    def is_article_number(self) -> bool:
        """Whether this is a single number that is too high for a page, such as "e1004321"."""
        minimum = 100_000 if self.prefix in ("", "s", "p") else 1000
        return self.page_count == 1 and self.first >= minimum


def compare_exactly(first: object, second: object) -> Agreement:
    """Compare two values for equality. An empty value or 0 counts as missing."""
    if not first or not second:
        return UNKNOWN
    return SAME if first == second else DIFFERENT


def compare_years(first: int, second: int) -> Agreement:
    """Compare two years. Consecutive years are `CLOSE`."""
    if first and second and abs(first - second) == 1:
        return CLOSE
    return compare_exactly(first, second)


def compare_registrations(first: tuple[str, ...], second: tuple[str, ...]) -> Agreement:
    """Compare two values of `Record.registrations`. A match that involves a secondary number is `CLOSE`."""
    if not first or not second:
        return UNKNOWN
    if first[0] == second[0]:
        return SAME
    return DIFFERENT if set(first).isdisjoint(second) else CLOSE


def compare_abstracts(first: str, second: str) -> Agreement:
    """Compare the folded prefixes of two abstracts."""
    if not first or not second:
        return UNKNOWN
    if first.startswith(second) or second.startswith(first):
        return SAME
    similarity = max(_compute_aligned_similarity(first, second), _compute_aligned_similarity(second, first))
    if similarity >= 93:
        return SAME
    return CLOSE if similarity >= 75 else DIFFERENT


def _compute_aligned_similarity(abstract: str, other: str) -> float:
    """Return the similarity, from 0 to 100, after skipping a heading that only `other` starts with."""
    offset = other[:_MAX_ABSTRACT_HEADING_LENGTH].find(abstract[:8])
    other = other[max(offset, 0) :]
    length = min(len(abstract), len(other))
    return fuzz.ratio(abstract[:length], other[:length])


def normalize_authors(authors: tuple[str, ...]) -> str:
    """Return the folded names in `authors`, separated by spaces, without initials and stop words."""
    text = strip_accents("; ".join(authors)[:_MAX_FIELD_LENGTH]).replace("'", "").replace("’", "")
    if not text.isupper():
        text = _INITIALS.sub("", text)
    return " ".join(filterfalse(_AUTHOR_STOP_WORD.fullmatch, split_words(text)))


def compare_authors(first: str, second: str) -> Agreement:
    """Compare normalized author lists as sets of names, because databases differ in order and separators."""
    if not first or not second:
        return UNKNOWN
    if first == second:
        return SAME
    first_names = first.split()
    second_names = second.split()
    # Either list may be truncated or lack the given names, so test for containment in both directions.
    agreement = DIFFERENT
    for names, other_names in ((first_names, second_names), (second_names, first_names)):
        overlap = _compute_name_overlap(names, other_names)
        if overlap > 0.6:
            return SAME
        if overlap >= 0.3:
            agreement = CLOSE
    return agreement


def _compute_name_overlap(names: list[str], other_names: list[str]) -> float:
    """Return the fraction of the leading `names` that have an equal or similar name in `other_names`."""
    leading_names = names[:_LEADING_NAME_COUNT]
    match_count = sum(
        name in other_names
        or process.extractOne(name, other_names, scorer=fuzz.ratio, score_cutoff=_MIN_NAME_SIMILARITY)
        is not None
        for name in leading_names
    )
    return match_count / len(leading_names)


@lru_cache(maxsize=4096)
def compare_journals(first: str, second: str) -> Agreement:
    """Compare two journal names, either of which may be abbreviated or have a subtitle."""
    first_variants = _build_journal_variants(first)
    second_variants = _build_journal_variants(second)
    if not first_variants[0] or not second_variants[0]:
        return UNKNOWN
    if any(
        _is_abbreviated_name(name, other_name) or _is_abbreviated_name(other_name, name)
        for name in first_variants
        for other_name in second_variants
        if name and other_name
    ):
        return SAME
    # "Diabetes" and "Diabetes Care" are different journals, but a name is also often truncated.
    if any(map(_is_partial_name, first_variants, second_variants, strict=True)):
        return CLOSE
    return DIFFERENT


def _build_journal_variants(journal: str) -> list[list[str]]:
    """Return the words of the full name, then those of the name without its subtitle or second name."""
    full_name = journal[:_MAX_FIELD_LENGTH]
    main_name = _FIRST_OF_TWO_JOURNAL_NAMES.sub(r"\1", _JOURNAL_SUBTITLE.sub("", full_name))
    return [
        [word for word in split_words(name) if not _JOURNAL_STOP_WORD.fullmatch(word)]
        for name in (full_name, main_name)
    ]


def _is_partial_name(first: list[str], second: list[str]) -> bool:
    """Return whether over 75% of the shorter name's words match a word of the longer name by prefix."""
    shorter, longer = sorted((first, second), key=len)
    match_count = sum(
        any(word.startswith(other_word) or other_word.startswith(word) for other_word in longer)
        for word in shorter
    )
    return match_count > 0.75 * len(shorter)


def _is_abbreviated_name(abbreviation: list[str], name: list[str]) -> bool:
    if len(abbreviation) == len(name):
        return all(map(_is_abbreviated_word, abbreviation, name, strict=True))
    initials = "".join(word[0] for word in name)
    return abbreviation == [initials] or fuzz.ratio("".join(abbreviation), "".join(name)) >= 97


def _is_abbreviated_word(abbreviation: str, word: str) -> bool:
    """Return whether `abbreviation` is a subsequence of `word` with the same initial, such as "natl"."""
    return abbreviation[0] == word[0] and LCSseq.similarity(abbreviation, word) == len(abbreviation)


def parse_pages(text: str, *, has_volume: bool) -> PageRange:
    """Return the page range in `text`, or an unknown range if it is missing, corrupt or provisional."""
    text = text.lower()
    match = _PAGE_RANGE.search(text)
    if not match or _CORRUPT_PAGE_RANGE.search(text):
        return PageRange()
    prefix, first_digits, last_digits = match.groups(default=match[2])
    first = int(first_digits)
    last = int(first_digits[: -len(last_digits)] + last_digits)  # "221-8" ends on page 228.
    if first == 1 and not has_volume:  # Every paper starts on page 1 until it is assigned to an issue.
        return PageRange()
    return PageRange(first=first, last=max(first, last), prefix=prefix)


def compare_pages(left: PageRange, right: PageRange) -> Agreement:
    """Compare two page ranges. Equal first pages are `SAME`, and overlapping ranges are `CLOSE`."""
    if not left.first or not right.first:
        return UNKNOWN
    if left.first == right.first:
        return SAME
    if left.first <= right.last and right.first <= left.last and min(left.first, right.first) > 1:
        return CLOSE
    if left.is_article_number != right.is_article_number:
        return UNKNOWN
    # Journals that number their articles are also cited with the page range of the PDF.
    for article_number, pdf_range in ((left, right), (right, left)):
        if article_number.page_count == 1 and pdf_range.first == 1 and pdf_range.page_count > 1:
            return UNKNOWN
    return DIFFERENT
