"""Recognize the records of trial registries, and extract their registration numbers from RIS fields."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from desktop_screener.core.records import Field, Record
from desktop_screener.core.registrations import find_registrations, parse_registration

_REGISTRY_NAME = re.compile(
    r"clinical ?trials?\.gov|ct\.?gov|ictrp|trialsearch|isrctn|eudract|trials? ?regist|regist\w+ of clinical"
    r"|\b(?:anzctr|chictr|cris|ctis|ctri|drks|eu-?ctr|irct|itmctr|jprn|jrct|lbctr|pactr|rebec|repec|rpcec"
    r"|slctr|tctr|umin)\b",
    re.IGNORECASE,
)
_LINK = re.compile(r"(?:https?://|www\.)\S+|[\w.-]+\.[a-z]{2,3}/\S+", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
# The label of a note, such as a column name, whose value lists the trial's numbers in other registries.
_SECONDARY_LABEL = re.compile(r"secondary[\W_]*(?:id|num)|other[\W_]*(?:study[\W_]*)?id", re.IGNORECASE)
_OWN_NUMBER_NOTE = re.compile(r"(?:trial_id|Trial ?ID): (\S+)")
_NOTE_SEPARATOR = re.compile(r" \| |\n")
_PRIMARY_TAGS = ("AN", "UR", "L2", "DO", "ID")
# Their text may mention any trial.
_PROSE_TAGS = frozenset({"TI", "T1", "ST", "TT", "AB", "N2", "KW", "CR"})
_MAX_VALUE_LENGTH = 300
_MAX_NUMBER_COUNT = 20

type _ValuesByTag = Mapping[str, list[str]]


def extract_registrations(values: _ValuesByTag, record: Record) -> tuple[str, ...]:
    """Return a registry record's own number, then its secondary numbers. Any other record has none.

    `record` holds the bibliographic values that were built from `values`.
    """
    # CENTRAL writes the number as the only author, and the registry's link as the journal.
    number = _parse_journal(record.journal)
    if not number and len(record.authors) == 1:
        number = _parse_value(record.authors[0])
    number = number or _find_own_number(values, record)
    if not number:
        return ()
    return tuple(dict.fromkeys([number, *_iterate_secondary_numbers(values)]))[:_MAX_NUMBER_COUNT]


def add_registration_note(fields: list[Field], record: Record) -> list[Field]:
    """Return `fields` with the number of `record` in a note, which every export format keeps."""
    note = f"trial_id: {record.registration}"
    if not record.registration or any(note in value for _, value in fields):
        return fields
    return [*fields, ("N1", note)]


@lru_cache(maxsize=4096)
def _parse_journal(journal: str) -> str:
    if not _DIGIT.search(journal):
        return ""
    if _REGISTRY_NAME.search(journal):
        return next(iter(find_registrations(journal[:_MAX_VALUE_LENGTH])), "")
    return _parse_value(journal)


def _find_own_number(values: _ValuesByTag, record: Record) -> str:
    """Return the number of a registry record, or "" for any other record, which can only cite one."""
    is_registry = _is_registry_name(record.journal)
    if not is_registry:
        if record.pmid or (record.journal and (record.volume or record.pages)):
            return ""
        # The ISRCTN registry gives each record a DOI that ends with its number.
        if record.doi and not record.doi.startswith("10.1002/central/"):
            return parse_registration(record.doi.removeprefix("10.1186/"))
        source_names = " ".join([*values.get("DB", ()), *values.get("M3", ())])
        is_registry = _is_registry_name(source_names[:_MAX_VALUE_LENGTH])
    if record.journal and not is_registry:
        candidates = [*values.get("AN", ()), *_OWN_NUMBER_NOTE.findall(" | ".join(values.get("N1", ())))]
        return next(filter(None, map(_parse_value, candidates)), "")
    candidates = [value for tag in _PRIMARY_TAGS if tag in values for value in values[tag]]
    candidates += [
        value for label, value in _iterate_labelled_values(values) if not _SECONDARY_LABEL.search(label)
    ]
    number = next(filter(None, map(_parse_value, candidates)), "")
    if number or not is_registry:
        return number
    numbers = find_registrations(" ".join([record.title, *record.keywords, *candidates]))
    return numbers[0] if len(numbers) == 1 else ""


@lru_cache(maxsize=4096)
def _is_registry_name(name: str) -> bool:
    return bool(_REGISTRY_NAME.search(name))


def _parse_value(value: str) -> str:
    """Return the number if `value` is a number, a link to one, or one after a registry's name, or else ""."""
    if not 4 <= len(value) <= _MAX_VALUE_LENGTH or value.isdecimal() or not _DIGIT.search(value):
        return ""
    if number := parse_registration(value):
        return number
    if _LINK.fullmatch(value) or _REGISTRY_NAME.match(value):
        return next(iter(find_registrations(value)), "")
    return ""


def _iterate_labelled_values(values: _ValuesByTag) -> Iterator[tuple[str, str]]:
    """Yield a label, which may be empty, and a value for each field and each part of a note.

    A tag without any digit, such as that of the authors, holds no number and is skipped.
    """
    for tag, texts in values.items():
        if texts and tag not in _PROSE_TAGS and _DIGIT.search("".join(texts)):
            for text in texts:
                for part in _NOTE_SEPARATOR.split(text):
                    label, separator, value = part.partition(": ")
                    yield (label, value) if separator else ("", part)


def _iterate_secondary_numbers(values: _ValuesByTag) -> Iterator[str]:
    for label, value in _iterate_labelled_values(values):
        if _SECONDARY_LABEL.search(label):
            yield from find_registrations(value)
        elif number := _parse_value(value):
            yield number
