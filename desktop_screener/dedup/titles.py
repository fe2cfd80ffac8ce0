"""Normalize, classify and compare titles."""

import re
from enum import Enum, auto
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from desktop_screener.util.folding import split_words

_MAX_TITLE_LENGTH = 1000
# Sizes are in UTF-8 bytes, so that a Chinese character counts as three Latin letters.
_MIN_DISTINCTIVE_BYTES = 25
_MIN_SPECIFIC_BYTES = 12
_CACHE_SIZE = 64  # The rules classify the same title many times in succession.
_GENERIC_WORD = re.compile(
    r"""
    (?:\d+|s|a|an|for|from|in|no|not|of|on|our|this|to|abstract|acknowledge?ment|announcement|article|author
    |available|board|book|brief|case|chair|chief|comment|commentary|committee|conference|content|correction
    |correspondence|corrigendum|current|discussion|editor|editorial|erratum|foreword|front|guest|highlight
    |index|introduction|invited|issue|journal|letter|literature|matter|meeting|message|new|note|oral|other
    |poster|preface|presentation|president|proceeding|program|reply|report|research|response|review|section
    |session|special|summary|table|title|untitled|update|welcome)s?
    """,
    re.VERBOSE,
)
_DATABASE_NOTE = re.compile(
    r"""
      [\[(](?:published\ )?(?:erratum|correction|retraction|comment)s?\ (?:appears?|in)\b.*
    | \((?:retracted|withdrawn)\b.*
    | <original>.*
    | \((?:(?:structured|provisional)\ abstract|review|brief\ record)\)
    | (?<=[\s.\]])(?:\[(?![^\]]*\b(?:part|reply|response|erratum|update)\b)[^\]]*\][\s."]*)+\d*$
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Most titles have none of these delimiters, and skip the slow search for `_DATABASE_NOTE`.
_NOTE_DELIMITER = re.compile(r"[\[(<]")
_STATUS_PREFIX = re.compile(r"^(?:retracted(?: article)?|withdrawn):", re.IGNORECASE)
_NUMERALS = ("i ii iii iv v vi vii viii ix x", "one two three four five six seven eight nine ten")
_WORD_REPLACEMENTS = {"versus": "vs", "and": "", "the": ""} | {
    numeral: str(value) for series in _NUMERALS for value, numeral in enumerate(series.split(), 1)
}
_NOTICE = re.compile(
    r"""
      (?P<correction>\b(?:errat(?:um|a)|corrigend(?:um|a)|vol\ \d+\ pg)\b
        | ^(?:author\ |publisher\ )?corrections?\b | \bcorrection$)
    | (?P<retraction>^(?:notice\ of\ )?retraction\b | \bretraction$ | ^expression\ of\ concern)
    | (?P<reply>\b(?:reply|replies|rejoinder|authors?\ (?:s\ )?respon\w+)\b
        | ^(?:in\ )?response\b | \bresponse$)
    | (?P<comment>^(?:re|letter|discussion)\b | \bcomment(?:s|ary)?\b | \bto\ editor\b)
    """,
    re.VERBOSE,
)
_STOP_WORDS = ("a", "an", "in", "of", "s")
_GREEK_LETTER_NAME = re.compile("alpha|beta|gamma|delta|kappa")
# Words that differ only in one of these prefixes are opposites, although their edit distance is small.
_CONTRASTING_PREFIX = re.compile("^(?:hyper|hypo|pre|post|inter|intra|micro|macro|non|not|un|in|out|fe|wo)")


class TitleAgreement(Enum):
    """The result of comparing two titles."""

    MISSING = auto()
    SAME = auto()  # Equal except for spelling.
    EXTENDED = auto()  # One title has additional words.
    REWORDED = auto()
    DIFFERENT = auto()


def normalize_title(title: str) -> str:
    """Return the folded words of `title`, without database notes or articles, with numerals as digits."""
    title = title[:_MAX_TITLE_LENGTH]
    text = _STATUS_PREFIX.sub("", title)
    words = split_words(_DATABASE_NOTE.sub(" ", text) if _NOTE_DELIMITER.search(text) else text)
    if not words:  # The whole title has the form of a note.
        words = split_words(title)
    replaced_words = map(_WORD_REPLACEMENTS.get, words, words, strict=True)
    return " ".join(filter(None, replaced_words)).removeprefix("a ").removeprefix("an ")


@lru_cache(maxsize=_CACHE_SIZE)
def is_generic(title: str) -> bool:
    """Return whether `title` is one that an author may use many times, such as "Letter to the editor"."""
    return len(title.encode()) < _MIN_SPECIFIC_BYTES or all(map(_GENERIC_WORD.fullmatch, title.split()))


def is_distinctive(title: str) -> bool:
    """Return whether `title` is specific enough that two publications rarely share it by chance."""
    return len(title.encode()) >= _MIN_DISTINCTIVE_BYTES and not is_generic(title)


@lru_cache(maxsize=_CACHE_SIZE)
def find_notice_types(title: str) -> frozenset[str | None]:
    """Return which of "correction", "retraction", "reply" and "comment" `title` indicates.

    A notice is about another paper, whose title it may repeat.
    """
    return frozenset(match.lastgroup for match in _NOTICE.finditer(title))


def have_conflicting_numbers(first: str, second: str) -> bool:
    """Return whether both titles contain a number that the other lacks, as "part 1" and "part 2" do."""
    first_numbers = [word for word in first.split() if word.isdecimal()]
    second_numbers = [word for word in second.split() if word.isdecimal()]
    if set(first_numbers) <= set(second_numbers) or set(second_numbers) <= set(first_numbers):
        return False
    return "".join(first_numbers) != "".join(second_numbers)  # "1,000" equals "1000".


def compare_titles(first: str, second: str) -> TitleAgreement:
    """Compare two normalized titles."""
    if not first or not second:
        return TitleAgreement.MISSING
    shorter, longer = sorted((first.replace(" ", ""), second.replace(" ", "")), key=len)
    if shorter == longer:
        return TitleAgreement.SAME
    is_contained = longer.startswith(shorter) or f" {first}" in second or f" {second}" in first
    if is_contained and len(shorter.encode()) >= _MIN_DISTINCTIVE_BYTES:
        return TitleAgreement.SAME if longer == f"{shorter}s" else TitleAgreement.EXTENDED
    similarity = fuzz.ratio(shorter, longer)
    if similarity >= 90:
        return _classify_word_difference(first.split(), second.split())
    if similarity >= 65 or fuzz.token_set_ratio(first, second) >= 70:
        return TitleAgreement.REWORDED
    return TitleAgreement.DIFFERENT


def _classify_word_difference(first_words: list[str], second_words: list[str]) -> TitleAgreement:
    """Compare two nearly equal titles by the words in which they differ.

    Two long titles have a high similarity even if one has "breast" where the other has "prostate".
    """
    first_difference = _join_unmatched_words(first_words, second_words)
    second_difference = _join_unmatched_words(second_words, first_words)
    shorter, longer = sorted((first_difference, second_difference), key=len)
    if shorter == longer or (not shorter and longer in _STOP_WORDS):
        return TitleAgreement.SAME
    if _CONTRASTING_PREFIX.sub("", shorter) == _CONTRASTING_PREFIX.sub("", longer):
        return TitleAgreement.REWORDED
    if not shorter:
        return TitleAgreement.EXTENDED
    is_misspelling = len(longer) >= 5 and OSA.distance(shorter, longer) <= max(1, len(longer) // 6)
    return TitleAgreement.SAME if is_misspelling else TitleAgreement.REWORDED


def _join_unmatched_words(words: list[str], other_words: list[str]) -> str:
    """Concatenate the `words` that are not in `other_words`.

    The name of a Greek letter becomes its initial, because some databases write "NF-kappaB" as "NF-kB".
    """
    unmatched = "".join(word for word in words if word not in other_words)
    return _GREEK_LETTER_NAME.sub(lambda match: match[0][0], unmatched)
