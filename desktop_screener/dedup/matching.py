"""Find duplicate records: normalize them, select candidate pairs, classify the pairs and cluster them."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.records import Record
from desktop_screener.dedup.blocking import find_candidate_pairs, hash_citation_keys
from desktop_screener.dedup.citation import ABSTRACT_CHARACTERS, Citation, build_citation
from desktop_screener.dedup.clustering import Clusters, Link
from desktop_screener.dedup.comparison import compare_citations
from desktop_screener.dedup.conflicts import FINDINGS_CONFLICT
from desktop_screener.dedup.findings import have_different_findings
from desktop_screener.dedup.rules import MatchLevel, classify_pair
from desktop_screener.util.progress import ProgressCallback, ignore_progress, scale_progress

__all__ = ["ABSTRACT_CHARACTERS", "DuplicateMatches", "DuplicatePair", "find_duplicates"]

_PROGRESS_INTERVAL = 100


class DuplicatePair(NamedTuple):
    """Two record IDs, the lower first, and the reason for the match as a sentence for the reviewer."""

    first: int
    second: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class DuplicateMatches:
    """The pairs to merge, and the pairs for the reviewer to check.

    A `certain` pair links a duplicate to the lowest ID of its cluster. A `possible` pair links the lowest
    IDs of two clusters.
    """

    certain: list[DuplicatePair]
    possible: list[DuplicatePair]
    # By record ID, the results of `hash_citation_keys` that were computed along the way.
    key_hashes: Mapping[int, Sequence[int]] = field(compare=False, repr=False)


class _ExactDuplicate(NamedTuple):
    """A record whose citation equals the one at `citation_index`."""

    citation_index: int
    record_id: int
    reason: str


def find_duplicates(
    records: Mapping[int, Record],
    first_new: int = 0,
    progress: ProgressCallback = ignore_progress,
    load_abstract: Callable[[int], str] | None = None,
) -> DuplicateMatches:
    """Return the certain and the possible duplicates among `records`, which are keyed by ID.

    Records with an ID below `first_new` are already in the project, and are never paired with each other.
    Keywords and MeSH headings may be omitted. The abstracts of the project's records may be truncated to
    `ABSTRACT_CHARACTERS`, if `load_abstract` returns the complete abstract for such an ID.
    """

    def get_abstract(record_id: int) -> str:
        abstract = records[record_id].abstract
        is_truncated = record_id < first_new and len(abstract) == ABSTRACT_CHARACTERS
        return load_abstract(record_id) if load_abstract and is_truncated else abstract

    @cache
    def compare_findings(first: int, second: int) -> bool:
        return have_different_findings(get_abstract(record_ids[first]), get_abstract(record_ids[second]))

    record_ids, citations, exact_duplicates = _build_citations(
        records, first_new, get_abstract, scale_progress(progress, start=0, size=0.4)
    )
    existing_count = bisect_left(record_ids, first_new)
    tracked_citations = _track_progress(citations, scale_progress(progress, start=0.4, size=0.1))
    key_hashes = list(map(hash_citation_keys, tracked_citations))
    pairs = find_candidate_pairs(citations, key_hashes)
    new_pairs = pairs[pairs[:, 1] >= existing_count]
    links = _find_links(
        citations, new_pairs, compare_findings, scale_progress(progress, start=0.5, size=0.35)
    )
    clusters = Clusters(citations, existing_count, compare_findings)
    possible_links = _cluster_links(clusters, links, scale_progress(progress, start=0.85, size=0.15))

    certain = [
        DuplicatePair(record_ids[clusters.get_root(index)], record_ids[index], reason)
        for index, reason in clusters.reasons.items()
    ]
    certain += [
        DuplicatePair(record_ids[clusters.get_root(index)], record_id, reason)
        for index, record_id, reason in exact_duplicates
    ]
    possible = [
        DuplicatePair(record_ids[link.first], record_ids[link.second], link.reason) for link in possible_links
    ]
    return DuplicateMatches(
        certain=certain, possible=possible, key_hashes=dict(zip(record_ids, key_hashes, strict=True))
    )


def _build_citations(
    records: Mapping[int, Record],
    first_new: int,
    get_abstract: Callable[[int], str],
    progress: ProgressCallback,
) -> tuple[list[int], list[Citation], list[_ExactDuplicate]]:
    """Return the sorted IDs and the citations to compare, and the exact duplicates, which skip blocking."""
    record_ids: list[int] = []
    citations: list[Citation] = []
    exact_duplicates = []
    first_indexes: dict[Citation, int] = {}
    for record_id in _track_progress(sorted(records), progress):
        citation = build_citation(records[record_id])
        if not citation.title and not citation.abstract:
            continue
        first_index = first_indexes.setdefault(citation, len(citations))
        is_repeated = first_index < len(citations)
        # Equal citations are not certain duplicates if they are too sparse to identify a publication.
        match = classify_pair(compare_citations(citation, citation)) if is_repeated else None
        is_exact = match is not None and match.level is not MatchLevel.POSSIBLE
        if is_exact and not (citation.doi or citation.pmid or citation.registrations):
            # A citation has only the start of the abstract.
            is_exact = get_abstract(record_id) == get_abstract(record_ids[first_index])
        if match is None or not is_exact:
            record_ids.append(record_id)
            citations.append(citation)
        elif record_id >= first_new:
            exact_duplicates.append(_ExactDuplicate(first_index, record_id, match.reason))
    return record_ids, citations, exact_duplicates


def _find_links(
    citations: list[Citation],
    pairs: NDArray[np.int64],
    compare_findings: Callable[[int, int], bool],
    progress: ProgressCallback,
) -> dict[MatchLevel, list[Link]]:
    """Classify `pairs` of indexes into `citations`, and return the matches by level."""
    links: dict[MatchLevel, list[Link]] = {level: [] for level in MatchLevel}
    for pair in _track_progress(pairs, progress):
        first, second = pair.tolist()
        comparison = compare_citations(citations[first], citations[second])
        if not (match := classify_pair(comparison)):
            continue
        link = Link(first, second, match.reason)
        is_certain = match.level is not MatchLevel.POSSIBLE
        if is_certain and not comparison.has_same_identifier and compare_findings(first, second):
            links[MatchLevel.POSSIBLE].append(
                link._replace(reason="The details are alike").append_conflict(FINDINGS_CONFLICT)
            )
        else:
            links[match.level].append(link)
    return links


def _cluster_links(
    clusters: Clusters, links: dict[MatchLevel, list[Link]], progress: ProgressCallback
) -> list[Link]:
    """Join `clusters` by the certain `links`, strongest first, and return the possible duplicates."""
    strong_links = links[MatchLevel.IDENTIFIER] + links[MatchLevel.LOCATION]
    rejected_links = clusters.join_links(
        _track_progress(strong_links, scale_progress(progress, start=0, size=0.7)), strict=False
    )
    content_links, ambiguous_links = clusters.split_ambiguous_links(links[MatchLevel.CONTENT])
    rejected_links += clusters.join_links(
        _track_progress(content_links, scale_progress(progress, start=0.8, size=0.2)), strict=True
    )
    return clusters.select_possible_links(rejected_links + ambiguous_links + links[MatchLevel.POSSIBLE])


def _track_progress[T](items: Collection[T], progress: ProgressCallback) -> Iterator[T]:
    """Yield `items`, and call `progress` once per `_PROGRESS_INTERVAL` items."""
    for index, item in enumerate(items):
        if index % _PROGRESS_INTERVAL == 0:
            progress("Looking for duplicates", index / len(items))
        yield item
