"""Build a record from RIS fields. Every format is translated to these, so exports round-trip."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

from desktop_screener.core.records import Field, Record
from desktop_screener.formats.authors import clean_authors
from desktop_screener.formats.compound_values import parse_citation
from desktop_screener.formats.decisions import DECISION_MARKERS
from desktop_screener.formats.names import restore_source_names
from desktop_screener.formats.notices import detect_notice
from desktop_screener.formats.registrations import extract_registrations
from desktop_screener.formats.sections import add_heading_colon
from desktop_screener.util.text import extract_doi, extract_year, strip_markup

# RIS has no tag for MeSH. The terms are exported as keywords, and a user-defined field lists them.
MESH_TAG = "U5"
MESH_PREFIX = "MeSH: "
# The note in which an export keeps original values, such as cited references. They describe no attribute.
MOVED_VALUES_PREFIX = "Other imported values: "

_IGNORED_PREFIXES = (*DECISION_MARKERS, MOVED_VALUES_PREFIX)
_COPYRIGHT_NOTICE = re.compile(
    r"Copyright of .{1,400} is the property of|(?:©|Copyright ©|\(c\) \d{4}).{0,200}$"
)
_ABSTRACT_PLACEHOLDER = re.compile(
    r"\[?(?:n/?a|none|null|nan|-|abstract:?|no abstract(?: is)?(?: available| provided)?)\.?\]?\.?",
    re.IGNORECASE,
)
_TITLE_PLACEHOLDER = re.compile(
    r"\[?(?:not available|in process citation|no title(?: available)?)\.?\]?\.?(?: \[\w+\]\.?)*",
    re.IGNORECASE,
)
_MAX_TITLE_PLACEHOLDER_LENGTH = 50
_VOLUME_NOISE = re.compile(
    r"^(?:v(?:ol(?:ume)?)?\.? ?)+(?=\d)| ?\(no pagination\)|^ahead.of.print$", re.IGNORECASE
)
# Web of Science writes "223-+" for an article that continues on later pages.
_PAGES_NOISE = re.compile(
    r"^pp?\. ?(?=\d)|-[+&]$|^(?:N\.PAG(?:-N\.PAG)?|n/a(?:-n/a)?|\(?no[ -](?:pagination|specified).*)$",
    re.IGNORECASE,
)
# A note, or a link to a publisher whose paths end with the DOI.
_DOI_AT_START = re.compile(
    r"(?:(?:doi|DOI): ?|https?://(?:[\w.]{0,40}(?:wiley|tandfonline|sagepub)\.com/doi/(?:[a-z]{3,8}/)?"
    r"|link\.springer\.com/(?:article|chapter)/))"
    r"(10\.[^\s?#]{1,200}?)(?:/(?:abstract|full|e?pdf|summary|fulltext\.html))?/?(?:[\s?#]|$)"
)
_PMID = re.compile(r"[1-9]\d{0,8}")
_PMID_AT_START = re.compile(
    r"(?:PMID|PUBMED|PubMed ID|MEDLINE):? ?([1-9]\d{0,8})\b(?![.,]\d)|(\d{1,9}) \[PMID\]"
)
# A URL, EBSCO's note, or Zotero's Extra field.
_PMID_ANYWHERE = re.compile(
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/|NLM UID: NLM|PMID: NLM|note: PMID: "
    r"|Extra: [^|]{0,200}?PMID: )(\d{1,9})\b"
)
# A link to one of Ovid's MEDLINE segments or to Europe PMC, or an OpenURL.
_PMID_IN_LINK = re.compile(
    r"(?:[?&]D=(?:med|mes[dxz]|prem|pmnm|ppez)\w{0,8}&(?:\S{0,60}&)?AN="
    r"|europepmc\.org/(?:abstract|article)/(?:MED|med)/|id=(?:pmid:|info:pmid/))([1-9]\d{0,8})(?![\w.-])"
)
_PMID_TAGS_BY_LINK = {"embase.com/": "C5", "scopus.com/": "C2"}
# The tags that hold a bare PMID, by the database name in DB or DP.
_PMID_TAGS = {
    "embase": ("C5",),
    "scopus": ("C2",),
    "pubmed": ("AN",),
    "nlm": ("AN",),
    "medline": ("AN",),
    "cmedm": ("AN",),
}
_DASHES = re.compile(r" ?[-‐‑–—−]+ ?")

type _ValuesByTag = Mapping[str, list[str]]


def build_record(fields: Iterable[Field]) -> Record:
    """Return the record that `fields` describe, ignoring fields that reveal a decision."""
    return build_records([fields])[0]


def build_records(entries: Iterable[Iterable[Field]]) -> list[Record]:
    """Return the result of `build_record` for each of `entries`.

    Each attribute is extracted from all entries in turn, which keeps its code in the CPU's caches.
    """
    entry_values = list(map(_group_by_tag, entries))
    mesh = list(map(_extract_mesh, entry_values))
    titles = list(map(_extract_title, entry_values))
    authors = list(map(_extract_authors, entry_values))
    # This can add values, which the later steps read.
    journals = list(map(_extract_journal, entry_values, titles, strict=True))
    abstracts = list(map(_extract_abstract, entry_values))
    publication_types = list(map(_extract_publication_types, entry_values))
    keywords = list(map(_extract_keywords, entry_values, mesh, strict=True))
    notes = [values["N1"] for values in entry_values]
    # In the order of the fields of `Record`.
    attribute_lists = (
        titles,
        abstracts,
        authors,
        list(map(_find_year, entry_values)),
        journals,
        [_clean_volume(_get_first_value(values, "VL", "VO")) for values in entry_values],
        [_get_first_value(values, "IS") for values in entry_values],
        list(map(_extract_pages, entry_values)),
        list(map(_find_doi, entry_values)),
        list(map(_find_pmid, entry_values)),
        keywords,
        mesh,
        publication_types,
        [", ".join(_clean_unique(values["LA"])) for values in entry_values],
        list(map(detect_notice, titles, abstracts, publication_types, notes, keywords, strict=True)),
    )
    records = list(map(Record, *attribute_lists, strict=True))
    registrations = map(extract_registrations, entry_values, records, strict=True)
    return [
        replace(record, registrations=numbers) if numbers else record
        for record, numbers in zip(records, registrations, strict=True)
    ]


def _group_by_tag(fields: Iterable[Field]) -> defaultdict[str, list[str]]:
    values: defaultdict[str, list[str]] = defaultdict(list)
    for tag, value in fields:
        if value and not value.startswith(_IGNORED_PREFIXES):
            values[tag].append(value)
    return values


def _get_values(values: _ValuesByTag, *tags: str) -> list[str]:
    tag_values = []
    for tag in tags:
        if tag in values:
            tag_values += values[tag]
    return tag_values


def _get_first_value(values: _ValuesByTag, *tags: str) -> str:
    for tag in tags:
        if tag in values:
            return strip_markup(values[tag][0])
    return ""


def _clean_unique(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(strip_markup, texts)))) if texts else ()


def _extract_title(values: _ValuesByTag) -> str:
    title = _get_first_value(values, "TI", "T1", "CT", "BT", "TT", "ST")
    if len(title) <= _MAX_TITLE_PLACEHOLDER_LENGTH and _TITLE_PLACEHOLDER.fullmatch(title):
        return _find_original_title(values) or title
    return title


def _find_original_title(values: _ValuesByTag) -> str:
    """Return the title in the original language, which EndNote keeps in OP and Ovid in OT."""
    titles = _clean_unique(_get_values(values, "TI", "T1", "TT", "OT", "OP", "ST"))
    return next((title for title in titles if not _TITLE_PLACEHOLDER.fullmatch(title)), "")


def _extract_authors(values: _ValuesByTag) -> tuple[str, ...]:
    source_names = restore_source_names(values["AU"], values[MESH_TAG]) if MESH_TAG in values else ()
    return source_names or clean_authors(values["AU"] or values["A1"])


def _find_year(values: _ValuesByTag) -> int | None:
    return next(filter(None, map(extract_year, _get_values(values, "PY", "Y1", "YR", "DA"))), None)


def _extract_publication_types(values: _ValuesByTag) -> tuple[str, ...]:
    return _clean_unique([value for value in _get_values(values, "PT", "M3") if not extract_doi(value)])


def _extract_journal(values: defaultdict[str, list[str]], title: str) -> str:
    """Return the journal or book. If its field is Ovid's source line, append the other parts to `values`."""
    journal = _get_first_value(values, "JF", "T2", "JO", "JA", "J2", "J1")
    if not journal:
        book_title = _get_first_value(values, "BT")
        return "" if book_title == title else book_title
    if "(no pagination)" in journal or "Date of Publication: " in journal:
        citation = dict(parse_citation(journal))
        for tag, value in citation.items():
            values[tag].append(value)
        return citation.get("T2", journal)
    return journal


def _clean_volume(volume: str) -> str:
    return volume if volume.isdecimal() else _VOLUME_NOISE.sub("", volume)


def _extract_mesh(values: _ValuesByTag) -> tuple[str, ...]:
    term_lists = [
        value.removeprefix(MESH_PREFIX)
        for value in _get_values(values, MESH_TAG)
        if value.startswith(MESH_PREFIX)
    ]
    return _clean_unique("; ".join(term_lists).split("; ")) if term_lists else ()


def _extract_keywords(values: _ValuesByTag, mesh_terms: Iterable[str]) -> tuple[str, ...]:
    if "KW" not in values:
        return ()
    mesh = set(mesh_terms)
    # One call to strip_markup is several times faster than one call per keyword.
    text = strip_markup(" ;".join([value for value in values["KW"] if value not in mesh]))
    keywords = dict.fromkeys(map(str.strip, text.split(";")))
    return tuple(
        [
            keyword
            for keyword in keywords
            if keyword and keyword not in mesh and not keyword.startswith(DECISION_MARKERS)
        ]
    )


def _extract_abstract(values: _ValuesByTag) -> str:
    return " ".join(
        add_heading_colon(part)
        for part in _clean_unique(_get_values(values, "AB", "N2"))
        if not (_ABSTRACT_PLACEHOLDER.fullmatch(part) or _COPYRIGHT_NOTICE.match(part))
    )


def _extract_pages(values: _ValuesByTag) -> str:
    pages = _format_pages(_get_first_value(values, "SP"), _get_first_value(values, "EP"))
    return pages or _get_first_value(values, "C7")


def _format_pages(first_page: str, last_page: str) -> str:
    pages = first_page if first_page.isdecimal() else _DASHES.sub("-", first_page) or last_page
    if last_page and last_page != pages and "-" not in pages:
        pages = f"{pages}-{last_page}"
    return pages if pages.replace("-", "", 1).isdecimal() else _PAGES_NOISE.sub("", pages)


def _find_doi(values: _ValuesByTag) -> str:
    for value in _get_values(values, "DO", "DOI", "DI", "L3", "M3"):
        if doi := extract_doi(strip_markup(value)):
            return doi
    links = _get_values(values, "UR", "L2", "L1", "LK")
    for link in links:
        if "doi.org/" in link and (doi := extract_doi(link)):
            return doi
    for text in links + _get_values(values, "N1"):
        if "10." in text and (match := _DOI_AT_START.match(text)):
            return extract_doi(match[1])
    return ""


def _find_pmid(values: _ValuesByTag) -> str:
    databases = " ".join(_get_values(values, "DB", "DP"))[:200].lower()
    for value in _get_values(values, *_get_pmid_tags(databases, has_accession_number="AN" in values)):
        if _PMID.fullmatch(value):
            return value
    for value in _get_values(values, "UR", "AN", "C3", "U1", "L2", "LN", "N1"):
        # Substring tests are much faster than a search through a long note.
        is_candidate = "pubmed" in value or "PMID" in value or "NLM" in value
        if match := _PMID_AT_START.match(value) or (is_candidate and _PMID_ANYWHERE.search(value)):
            return next(filter(None, match.groups()))
    return _find_pmid_by_link(values)


def _find_pmid_by_link(values: _ValuesByTag) -> str:
    """Return the PMID of a record whose database only its links identify."""
    links = " ".join(_get_values(values, "UR", "L2", "LK"))
    for link, tag in _PMID_TAGS_BY_LINK.items():
        if tag in values and link in links and _PMID.fullmatch(values[tag][0]):
            return values[tag][0]
    is_candidate = "D=" in links or "pmid" in links or "europepmc" in links
    match = _PMID_IN_LINK.search(links) if is_candidate else None
    return match[1] if match else ""


@lru_cache(maxsize=64)
def _get_pmid_tags(databases: str, *, has_accession_number: bool) -> tuple[str, ...]:
    tags = ["PMID", "PM"]
    for database, database_tags in _PMID_TAGS.items():
        if database in databases:
            tags += database_tags
    if "embase" in databases:
        # Embase's accession numbers look like PMIDs.
        return tuple(tag for tag in tags if tag != "AN")
    if "ovid medline" in databases and not has_accession_number:
        tags.append("ID")
    return tuple(tags)
