"""Detect retractions, expressions of concern and errata in a record's types, notes, keywords and text."""

import re
from collections.abc import Iterator, Sequence

from desktop_screener.core.notices import Notice, get_most_severe
from desktop_screener.core.records import Field
from desktop_screener.util.text import has_any_substring

_NOTE_PREFIX = "Publication notice: "
_NO_NOTICE = "none"
# Every title, in lower case, or note with a notice contains one of these, which are faster to find.
_TITLE_SUBSTRINGS = ("retract", "errat", "corrigend", "correction", "concern", "(vol ")
_NOTE_SUBSTRINGS = ("Retract", "Erratum", "oncern", "IN: ", "ROF: ", "RRI: ", "EFR: ", "ECI: ", "ECF: ")

# The publication types of PubMed, Embase, Scopus, Web of Science and PsycInfo, in lower case.
_TYPE_NAMES = {
    Notice.RETRACTED: ("retracted publication", "retracted", "retracted article", "tombstone"),
    Notice.RETRACTION_NOTICE: ("retraction of publication", "retraction notice", "retraction"),
    Notice.HAS_CONCERN: ("publication with expression of concern",),
    Notice.CONCERN_NOTICE: ("expression of concern",),
    Notice.ERRATUM: ("published erratum", "erratum", "erratum/correction", "correction", "corrigendum"),
}
_NOTICES_BY_TYPE = {name: notice for notice, names in _TYPE_NAMES.items() for name in names}
# CINAHL's subject heading, in the letter cases that EBSCO exports.
_RETRACTED_HEADINGS = frozenset(("Retracted Publication", "RETRACTED publication"))
# PubMed's links: the MEDLINE tag, the XML attribute, and the words of its citations and of Ovid.
_LINK_NAMES = {
    Notice.RETRACTED: ("RIN", "RRI", "RetractionIn", "RetractedandRepublishedIn", "Retraction in"),
    Notice.RETRACTION_NOTICE: ("ROF", "RetractionOf", "Retraction of"),
    Notice.HAS_CONCERN: ("ECI", "ExpressionOfConcernIn", "Expression of concern in"),
    Notice.CONCERN_NOTICE: ("ECF", "ExpressionOfConcernFor", "Expression of concern for"),
    Notice.ERRATUM: ("EFR", "ErratumFor", "Erratum for"),
    Notice.HAS_ERRATUM: ("EIN", "ErratumIn", "Erratum in"),
}
_NOTICES_BY_LINK = {name: notice for notice, names in _LINK_NAMES.items() for name in names}
_LINK = re.compile(rf"\b({'|'.join(_NOTICES_BY_LINK)})(?: \([A-Z]{{3}}\))?: ")
# The note that `set_notice_note` writes, or a table export's column, which is read into a note.
_STATED_NOTICE = re.compile(
    rf"(?:{_NOTE_PREFIX}|(?:^|\| )notice: )({'|'.join(Notice)}|{_NO_NOTICE})(?= ?(?:$|[|;<\n]))"
)

# A word at the start of a title is a label only if a separator, a quotation or the title's end follows it.
_LABEL_END = r"""(?:\s*(?:[:\]]|\.?$)|\.? [-–—(\["“‘']|\. |[–—])"""
_SUBJECT = r"""(?: (?:to|for|of|on|regarding)(?:\s*:| ["“‘']))"""
_TITLE_PATTERNS = {
    # IEEE puts "Notice of Retraction" and a line break before the retracted paper's title.
    Notice.RETRACTED: rf"^\[?retracted(?: article| chapter| paper| publication)?{_LABEL_END}"
    r"|^(?-i:RETRACTED(?: ARTICLE)? [A-Z][a-z ])|^notice of retraction (?!and |of |for |to )\w"
    r"|[\[(]retracted(?: article| publication)?(?:[\])]|\. see )|\[retraction in ",
    Notice.RETRACTION_NOTICE: r"^\[?(?:(?:notice|statement) of )?retraction(?: note| notice| statement)?"
    rf"(?:{_LABEL_END}|{_SUBJECT})|^retraction (?:note|notice) (?:to|for) |^retraction for .{{1,40}} et al"
    r"""|[\[(]retraction of (?:vol |.*\d{4})|["”]: retraction\b""",
    Notice.HAS_CONCERN: r"\(publication with expression of concern\b|\[expression of concern in ",
    Notice.CONCERN_NOTICE: rf"^\[?(?:editorial )?expression of concern(?:{_LABEL_END}|{_SUBJECT})",
    Notice.ERRATUM: r"^\[?(?:author |publisher )?(?:erratum|errata|corrigendum|corrigenda|correction)"
    rf"(?:{_LABEL_END}|{_SUBJECT})|^corrections{_SUBJECT}|^(?:erratum|corrigendum) (?:to|for) "
    r"""|["”]: (?:erratum|corrigendum|correction)\b|\(vol \d+, pg \w+, \d{4}\)""",
    Notice.HAS_ERRATUM: r"\[(?:published )?(?:erratum|errata|correction) (?:appears? )?in ",
}
# PsycInfo starts the abstract of the affected paper with this.
_ABSTRACT_NOTICE = re.compile(r"\[(?:(?P<retraction>retraction)|correction) notice: ", re.IGNORECASE)
_TITLE_REGEXES = {notice: re.compile(pattern, re.IGNORECASE) for notice, pattern in _TITLE_PATTERNS.items()}


def detect_notice(
    title: str, abstract: str, publication_types: Sequence[str], notes: Sequence[str], keywords: Sequence[str]
) -> Notice | None:
    """Return the notice that an export of this application states, or else the most severe one found."""
    note_text = "\n".join(notes)
    if "otice: " in note_text and (stated := _STATED_NOTICE.findall(note_text)):
        return None if stated[-1] == _NO_NOTICE else Notice(stated[-1])
    notices = set(_iterate_type_notices(publication_types)) if publication_types else set()
    if note_text and has_any_substring(note_text, _NOTE_SUBSTRINGS):
        notices.update(map(_NOTICES_BY_LINK.__getitem__, _LINK.findall(note_text)))
    if match := _ABSTRACT_NOTICE.match(abstract):
        notices.add(Notice.RETRACTED if match["retraction"] else Notice.HAS_ERRATUM)
    # A notice, or a study about retractions, can have the same heading.
    if not _RETRACTED_HEADINGS.isdisjoint(keywords) and "retract" not in title.lower():
        notices.add(Notice.RETRACTED)
    if has_any_substring(title.lower(), _TITLE_SUBSTRINGS):
        title_notices = {notice for notice, regex in _TITLE_REGEXES.items() if regex.search(title)}
        # Some publishers title the notice itself "Retracted: …".
        if Notice.RETRACTION_NOTICE in notices:
            title_notices.discard(Notice.RETRACTED)
        notices |= title_notices
    return get_most_severe(notices) if notices else None


def set_notice_note(fields: list[Field], notice: Notice | None) -> list[Field]:
    """Return `fields` with one note that states `notice`, which overrides what the other fields say."""
    other_fields = [field for field in fields if not field[1].startswith(_NOTE_PREFIX)]
    return [*other_fields, ("N1", _NOTE_PREFIX + (notice or _NO_NOTICE))]


def _iterate_type_notices(publication_types: Sequence[str]) -> Iterator[Notice]:
    for text in publication_types:
        # Ovid separates types with commas or periods.
        for name in re.split(r"[;,.]", text.lower()):
            if notice := _NOTICES_BY_TYPE.get(name.strip()):
                yield notice
