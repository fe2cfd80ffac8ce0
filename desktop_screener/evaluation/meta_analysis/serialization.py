"""Conversion of outcome data to and from the JSON values in a project file.

`Review` and `Outcome` are stored by field name, and the named tuples by field order. Changing either
requires a mapping here.
"""

from dataclasses import asdict
from typing import Any

from desktop_screener.evaluation.meta_analysis.studies import (
    DATA_TYPES,
    Outcome,
    PoolingMethod,
    Publication,
    Review,
    StudyResult,
)

_DATA_TYPES_BY_LENGTH = {len(data_type._fields): data_type for data_type in DATA_TYPES}


def serialize_review(review: Review) -> dict[str, Any]:
    """Return `review` as values that `json.dumps` accepts."""
    return asdict(review)


def deserialize_review(document: dict[str, Any]) -> Review:
    """Return the review that `serialize_review` converted to `document`."""
    return Review(
        source=document["source"],
        outcomes=tuple(map(_deserialize_outcome, document["outcomes"])),
        publications=tuple(Publication(*values) for values in document["publications"]),
        not_pooled=tuple((name, reason) for name, reason in document["not_pooled"]),
    )


def _deserialize_outcome(document: dict[str, Any]) -> Outcome:
    results = tuple(
        StudyResult(study, _DATA_TYPES_BY_LENGTH[len(values)]._make(values), subgroup)
        for study, values, subgroup in document["results"]
    )
    fields: dict[str, Any] = {**document, "results": results, "method": PoolingMethod(document["method"])}
    return Outcome(**fields)
