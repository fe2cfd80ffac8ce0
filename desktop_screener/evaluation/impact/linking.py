"""Automatic and manual links between publications and records."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from desktop_screener.core.records import Record
from desktop_screener.evaluation.meta_analysis.studies import Publication, Review
from desktop_screener.util.folding import fold_to_alphanumeric


class Link(NamedTuple):
    """A match between a publication and the record at a one-based position."""

    publication: Publication
    position: int
    # "DOI", "PMID" or "title".
    matched_field: str


def link_publications(publications: Iterable[Publication], records: Sequence[Record]) -> list[Link]:
    """Return a link from each publication to every record with the same DOI, PMID or title.

    A title does not link a record whose DOI or PMID differs from the publication's.
    """
    positions_by_key: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, record in enumerate(records, 1):
        for key in _get_match_keys(record):
            positions_by_key[key].append(position)
    links = []
    for publication in publications:
        fields_by_position: dict[int, str] = {}
        for field, value in _get_match_keys(publication):
            for position in positions_by_key.get((field, value), ()):
                if field != "title" or not _have_conflicting_identifiers(publication, records[position - 1]):
                    fields_by_position.setdefault(position, field)
        links += [Link(publication, position, field) for position, field in fields_by_position.items()]
    return links


def search_linkable_records(records: Sequence[Record], query: str, limit: int) -> list[Record]:
    """Return up to `limit` records that have a title or an identifier and contain every word of `query`."""
    words = query.casefold().split()

    def is_match(record: Record) -> bool:
        text = " ".join((record.title, *record.authors, str(record.year), record.doi, record.pmid)).casefold()
        return bool(record.title or record.doi or record.pmid) and all(word in text for word in words)

    return list(islice(filter(is_match, records), limit))


def add_manual_link(review: Review, study: str, record: Record) -> Review:
    """Return `review` with `record` as a publication of `study`."""
    # The title and identifiers are stored instead of the record ID, so the link survives a duplicate merge.
    publication = Publication(study, title=record.title, doi=record.doi, pmid=record.pmid, is_manual=True)
    return replace(review, publications=(publication, *review.publications))


def remove_link(review: Review, link: Link, all_links: Iterable[Link]) -> Review:
    """Return `review` without any publication that links the study and the record of `link`."""
    removed = {
        other.publication
        for other in all_links
        if other.publication.study == link.publication.study and other.position == link.position
    }
    publications = tuple(publication for publication in review.publications if publication not in removed)
    return replace(review, publications=publications)


def copy_manual_links(previous: Review | None, review: Review) -> Review:
    """Return `review` with the manual links of `previous` for the studies that it still has."""
    if previous is None:
        return review
    studies = set(review.studies)
    manual_publications = [
        publication
        for publication in previous.publications
        if publication.is_manual and publication.study in studies
    ]
    return replace(review, publications=(*review.publications, *manual_publications))


def _get_match_keys(item: Publication | Record) -> list[tuple[str, str]]:
    values = {"DOI": item.doi.lower(), "PMID": item.pmid, "title": fold_to_alphanumeric(item.title)}
    return [(field, value) for field, value in values.items() if value]


def _have_conflicting_identifiers(publication: Publication, record: Record) -> bool:
    pairs = ((publication.doi.lower(), record.doi.lower()), (publication.pmid, record.pmid))
    return any(first and second and first != second for first, second in pairs)
