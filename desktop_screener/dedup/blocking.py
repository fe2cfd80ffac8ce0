"""Select candidate pairs by sorted-neighborhood blocking, which avoids comparing all pairs."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.records import Record
from desktop_screener.dedup.citation import Citation, build_citation

# A citation is paired with at most this many successors in a block, so the number of pairs is linear.
_WINDOW_SIZE = 8
_TITLE_AFFIX_LENGTH = 32
_ABSTRACT_KEY_SLICE = slice(40, 100)
_KEY_COUNT = 8
_TITLE_KEY_INDEX = 0


def hash_record_keys(record: Record) -> Sequence[int]:
    """Return `hash_citation_keys` for the citation of `record`."""
    return hash_citation_keys(build_citation(record))


def hash_citation_keys(citation: Citation) -> Sequence[int]:
    """Return the hashes of the `_KEY_COUNT` blocking keys of `citation`, and then those of any other keys.

    Project files store them, so a change to a key or to its normalization needs a migration.
    """
    title = citation.title.replace(" ", "")
    first_page = citation.pages.first
    first_author = citation.authors.partition(" ")[0]
    page_or_volume = first_page or citation.volume
    keys = (
        title,
        title[:_TITLE_AFFIX_LENGTH],
        title[-_TITLE_AFFIX_LENGTH:],
        citation.abstract[_ABSTRACT_KEY_SLICE],
        citation.doi,
        citation.pmid,
        f"{citation.year} {citation.volume} {first_page}" if citation.volume and first_page else "",
        f"{citation.year} {first_author} {page_or_volume}" if first_author and page_or_volume else "",
        # Clustering counts the records that have the same title, even an empty one.
        "" if title else "no title",
        *citation.registrations,
    )
    return array("I", _hash_keys(keys))


def find_candidate_pairs(
    citations: Sequence[Citation], citation_hashes: Sequence[Sequence[int]]
) -> NDArray[np.int64]:
    """Return a sorted row of two indexes, the lower first, per pair of `citations` that share a key.

    `citation_hashes` holds the result of `hash_citation_keys` for each.
    """
    citation_count = len(citations)
    key_hashes = array("I")
    tie_breaker_hashes = array("I")
    # A trial has any count of registration numbers, so they do not fit the columns of `keys`.
    indexes_by_number: defaultdict[str, list[int]] = defaultdict(list)
    registration_codes: list[int] = []
    for index, citation in enumerate(citations):
        for number in citation.registrations:
            earlier_indexes = indexes_by_number[number][-_WINDOW_SIZE:]
            registration_codes += [earlier * citation_count + index for earlier in earlier_indexes]
            indexes_by_number[number].append(index)
        key_hashes.extend(citation_hashes[index][:_KEY_COUNT])
        tie_breaker_hashes.extend(
            _hash_keys((citation.authors, str(citation.pages.first), str(citation.year)))
        )
    keys = np.reshape(key_hashes, (citation_count, _KEY_COUNT))
    tie_breakers = np.reshape(tie_breaker_hashes, (citation_count, 3))
    # Within a block that is larger than the window, this order makes similar citations adjacent.
    base_order = np.lexsort((*tie_breakers.T, keys[:, _TITLE_KEY_INDEX]))
    pair_codes = [np.array(registration_codes, np.int64)]
    for column in keys.T:
        order = base_order[np.argsort(column[base_order], kind="stable")]
        order = order[column[order] != 0]
        for distance in range(1, _WINDOW_SIZE + 1):
            left = order[:-distance]
            right = order[distance:]
            # One integer per pair, so that a one-dimensional sort can remove the repeated pairs.
            codes = np.minimum(left, right) * citation_count + np.maximum(left, right)
            pair_codes.append(codes[column[left] == column[right]])
    sorted_codes = np.sort(np.concatenate(pair_codes))
    unique_codes = sorted_codes[np.diff(sorted_codes, prepend=-1) != 0]
    return np.column_stack(np.divmod(unique_codes, max(citation_count, 1)))


def _hash_keys(keys: Iterable[str]) -> Iterator[int]:
    """Return the hash of each of `keys`, which is 0 for an empty key. A collision costs one comparison."""
    return map(crc32, map(str.encode, keys))
