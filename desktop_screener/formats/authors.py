"""Clean the author fields of a record, so that each value is the name of one person or organization."""

import re
from itertools import groupby

from desktop_screener.formats.compound_values import ORGANIZATION, split_terms
from desktop_screener.util.text import has_any_substring, strip_markup

SUFFIX = re.compile(r"(?:Jr|Sr|Jnr|Snr|II|III|IV|2nd|3rd|[4-9]th)\.?")

# Text of this length is not a name, and is not matched against the patterns for one.
_MAX_NAME_LENGTH = 120
_CONJUNCTION = re.compile(r"(,? (?:and|AND|&) )")
_ELLIPSIS = re.compile(r"(?:, ?)?(?:\[?…\]?|\[?\.\.\.\]?|(?<= )\. \. \.)(?: (?:&|and) )?")
_ET_AL = re.compile(r"(?:^|,? |,)[\[(]?(?:et\.? al(?:ii|ia)?|(?:and|&) others)[.,\])]*$", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"others\.?|al\.?, et|null|\[No author name available\]|[\W_]*", re.IGNORECASE)
# The Lens writes "null" for a missing given name, and Zoological Record appends addresses.
_NOISE = re.compile(r"^null |, ?null$| ?\([^()@ ]{1,64}@[^()]{1,200}\)|^(?:and|&) ")
_INITIALS = r"(?:[A-Z]\.?[ -]{0,2}){1,4}"
_FAMILY_COMMA_INITIALS = re.compile(rf"[^,]+, ?(?:[^\W\d]+ )?{_INITIALS}")
_NAME_WITH_INITIALS = re.compile(
    rf"[^,]*[^\W\dA-Z] {_INITIALS}|(?:[A-Z]\.[ -]{{0,2}}){{1,4}}[^\W\d]{{2}}[^,]*"
)
_COMMA_AFTER_INITIAL = re.compile(r"(?<=\b[A-Z]\.), ")
# Substrings of the lower-case names, each between vertical bars, that call for cleaning.
_IRREGULAR_MARKERS = (
    *";&@…[",
    "..",
    ". .",
    " and ",
    "et al",
    "et. al",
    ", et|",
    "others",
    "null",
    ",|",
    " |",
    "| ",
    "||",
)
_FUNCTION_WORDS = frozenset({"of", "for", "on", "the", "in", "to", "with"})


def clean_authors(values: list[str]) -> tuple[str, ...]:
    """Return the names in `values`, without markup and without placeholders such as "et al."."""
    text = "|".join(values)
    # Most records need no cleaning, and testing all names at once is faster than cleaning each.
    if text.count(",") <= len(values) and not _has_irregular_text(text) and strip_markup(text) == text:
        return tuple(values)
    return tuple([name for value in values for name in _split_value(strip_markup(value))])


def _has_irregular_text(text: str) -> bool:
    return has_any_substring(f"|{text.lower()}|", _IRREGULAR_MARKERS)


def protect_organization(name: str) -> str:
    """Return `name`, with a trailing comma if `clean_authors` would split it at a conjunction.

    A trailing comma is EndNote's mark for an organization.
    """
    return f"{name}," if len(_split_at_conjunctions(name)) > 1 else name


def format_name(family: str, given: str = "", suffix: str = "") -> str:
    """Join the non-empty parts of a name in the order of RIS."""
    return ", ".join(filter(None, (family, given, suffix)))


def separate_suffix(name: str) -> str:
    """Convert PubMed's "Ash, Frank R Jr" to "Ash, Frank R, Jr"."""
    start, _, last_word = name.rpartition(" ")
    return (
        f"{start}, {last_word}"
        if ", " in start and SUFFIX.fullmatch(last_word) and start[-1] != ","
        else name
    )


def _split_value(value: str) -> list[str]:
    names = []
    text = _ELLIPSIS.sub(";", _NOISE.sub("", value))
    for part in split_terms(text) if ";" in text else [text]:
        part = _ET_AL.sub("", _NOISE.sub("", part))
        if part.endswith(","):
            names.append(part.rstrip(", "))
        else:
            names += _split_at_conjunctions(part)
    return [name for name in map(str.strip, names) if not _PLACEHOLDER.fullmatch(name)]


def _split_at_conjunctions(text: str) -> list[str]:
    """Split `text` between persons, and keep the conjunctions within the name of an organization."""
    tokens = _CONJUNCTION.split(text)
    parts = tokens[::2]
    if len(parts) == 1:
        # "Fonseca C., Efraín R." is one person.
        return _split_at_commas(text, min_count=3)
    name_lists = [_split_at_commas(part, min_count=2) for part in parts]
    if all(_is_person(name) for names in name_lists for name in names):
        return [name for names in name_lists for name in names]
    # "Farms, Fisheries and Forests" has a part with a comma, so one such part is not enough.
    is_inverted = ["," in names[0] and _is_person(names[0]) for names in name_lists]
    is_list = sum(is_inverted) > 1 or any(
        ORGANIZATION.search(part) or _has_inverted_initials(part) for part in parts
    )
    if not is_list:
        return [text]
    result = []
    for are_persons, group in groupby(range(len(parts)), is_inverted.__getitem__):
        indexes = list(group)
        if are_persons:
            result += [name for index in indexes for name in name_lists[index]]
        else:
            result.append("".join(tokens[2 * indexes[0] : 2 * indexes[-1] + 1]))
    return result


def _split_at_commas(text: str, min_count: int) -> list[str]:
    """Split `text` if every part is a name with initials. Names without a comma need `min_count` parts."""
    for parts, pattern, required_count in (
        (_COMMA_AFTER_INITIAL.split(text), _FAMILY_COMMA_INITIALS, 2),
        (text.split(", "), _NAME_WITH_INITIALS, min_count),
    ):
        if len(parts) >= required_count and all(
            _is_person(part) and pattern.fullmatch(part) for part in parts
        ):
            return parts
    return [text]


def _has_inverted_initials(name: str) -> bool:
    return len(name) <= _MAX_NAME_LENGTH and bool(_FAMILY_COMMA_INITIALS.fullmatch(name))


def _is_person(name: str) -> bool:
    """Return whether `name` has a family name and a given name, and no word typical of an organization."""
    if len(name) > _MAX_NAME_LENGTH:
        return False
    # "Board, P." is a person.
    if ORGANIZATION.search(name) and not _has_inverted_initials(name):
        return False
    parts = [part for part in name.split(",") if not SUFFIX.fullmatch(part.strip())]
    words = " ".join(parts).split()
    return len(parts) <= 2 and 2 <= len(words) <= 8 and _FUNCTION_WORDS.isdisjoint(words)
