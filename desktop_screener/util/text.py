"""Normalize text from bibliographic databases, and extract identifiers from it."""

import html
import re
import unicodedata
from collections.abc import Iterable
from html.entities import html5
from urllib.parse import unquote

_TAG_START = re.compile(r"</?[A-Za-z]")
_PREFIX = r"(?:jats:|mml:|ce:)?"
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
# Only known names with well-formed attributes are markup, so "p < 0.05" and "a<b and c>d" survive.
_INLINE_TAG = re.compile(
    rf"</?{_PREFIX}(?:a|b|i|u|em|strong|bold|italic|underline|sub|sup|inf|sc|scp|small|span|font|tt|it"
    rf"|ext-link|xref|named-content|inline-formula|tex-math|math|m[ion]|mrow|msu[bp]|mtext){_ATTRIBUTES}",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(
    rf"</?{_PREFIX}(?:p|br|div|ul|ol|li|list|list-item|sec|para|title|h[1-6]|abstract|abstracttext)"
    rf"{_ATTRIBUTES}",
    re.IGNORECASE,
)
_HEADING_TAG = re.compile(r"<(h[1-6]|jats:title)>([^<>]{1,60}?)[:.\s]*</\1>", re.IGNORECASE)
# Stripping the tags alone would turn 10<sup>3</sup> into 103.
_EXPONENT = re.compile(r"(?<=\d)<sup>([-−+]?\d+)</sup>", re.IGNORECASE)
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff\ufffe\uffff\ud800-\udfff]")
_DOI = re.compile(r"10\.\d{4,9}(?:\.\d{1,9}){0,4}/\S+")
_PMID = re.compile(
    r"(?:(?:PMID|PUBMED|MEDLINE)\W{0,2}|\S{0,40}pubmed\S{0,20}?[/=])?"
    r"([1-9]\d{0,2}(?:[,.\s]\d{3}){1,2}|[1-9]\d{0,8})(?![\w.,])",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20|21)\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))")
_MAX_ESCAPE_DEPTH = 3
_PRINTABLE_ASCII = bytes(range(ord(" "), ord("~") + 1))


def has_any_substring(text: str, substrings: Iterable[str]) -> bool:
    """Return whether `text` contains one of `substrings`."""
    for substring in substrings:  # noqa: SIM110 (a generator takes twice the time)
        if substring in text:
            return True
    return False


def replace_control_characters(text: str) -> str:
    """Replace control characters, except tabs and line breaks, and invalid code points with spaces."""
    return _CONTROL_CHARACTER.sub(" ", text)


def normalize_whitespace(text: str) -> str:
    """Collapse each run of whitespace and control characters to one space, and strip both ends."""
    if _is_printable(text) and "  " not in text:
        return text.strip()
    return " ".join(replace_control_characters(text).split())


def _is_printable(text: str) -> bool:
    """Return `text.isprintable()`, which takes over twice as long for a long ASCII text."""
    return not text.encode().translate(None, _PRINTABLE_ASCII) if text.isascii() else text.isprintable()


def strip_markup(text: str) -> str:
    """Return `text` as one line in NFC, with HTML and JATS tags removed and entities decoded."""
    if "&" in text:
        # Each program that a record passed through may have escaped it again.
        for _ in range(_MAX_ESCAPE_DEPTH):
            text, entity_count = _ENTITY.subn(_unescape_entity, text)
            if entity_count == 0:
                break
    if "<" in text and _TAG_START.search(text):
        text = _HEADING_TAG.sub(r" \2: ", text)
        text = _EXPONENT.sub(lambda exponent: exponent[1].translate(_SUPERSCRIPTS), text)
        text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    # macOS writes accented letters in decomposed form.
    return normalize_whitespace(text if text.isascii() else unicodedata.normalize("NFC", text))


def _unescape_entity(entity: re.Match[str]) -> str:
    if entity[0].startswith("&#"):
        return html.unescape(entity[0])
    # html.unescape matches prefixes of names, and would decode "&notes;" as "¬es;".
    return html5.get(entity[0][1:], entity[0])


def extract_doi(text: str) -> str:
    """Return the first DOI in `text`, in lower case because DOIs are case-insensitive, or ""."""
    match = _DOI.search(unquote(text) if "%" in text else text)
    if not match:
        return ""
    # A DOI that passed through BibTeX may keep the backslash of an escaped underscore.
    doi = match[0].lower().replace("\\_", "_").removesuffix("[doi]").rstrip(".,;")
    opening_bracket = {")": "(", "]": "["}.get(doi[-1])
    return doi[:-1] if opening_bracket and doi.count(opening_bracket) < doi.count(doi[-1]) else doi


def extract_pmid(text: str) -> str:
    """Return the PMID that `text` starts with (bare, labeled, in a URL or in digit groups), or ""."""
    match = _PMID.match(text)
    return re.sub(r"\D", "", match[1]) if match else ""


def extract_year(text: str) -> int | None:
    """Return the first year from 1500 to 2199 in `text`, or None."""
    match = _YEAR.search(text)
    return int(match[0]) if match else None
