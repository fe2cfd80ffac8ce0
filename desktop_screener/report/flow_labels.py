"""The text in the boxes of the PRISMA 2020 flow diagram."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from desktop_screener.core.sources import SourceType
from desktop_screener.report.flow import ColumnCounts, FlowCounts, IncludedCounts
from desktop_screener.util.text import normalize_whitespace

NO_BREAK_SPACE = "\u00a0"
_SOURCE_TYPE_LABELS = {
    SourceType.DATABASE: "Databases",
    SourceType.REGISTER: "Registers",
    SourceType.WEBSITE: "Websites",
    SourceType.ORGANISATION: "Organisations",
    SourceType.CITATIONS: "Citation searching",
    SourceType.KNOWN: "Known to the reviewers",
    SourceType.EXPORT: "Screening exports",
}


class Entry(NamedTuple):
    """A paragraph in a box. `level` is 0 for a label, and one more for each nested list."""

    text: str
    level: int = 0


class Row(NamedTuple):
    """A box of a column, and the box of removed items to its right. A box without entries is not drawn."""

    main_entries: Sequence[Entry] = ()
    side_entries: Sequence[Entry] = ()


def build_database_rows(column: ColumnCounts) -> list[Row]:
    """Return the rows of databases and registers: identified, screened, sought and assessed."""
    source_types = (SourceType.DATABASE, SourceType.REGISTER)
    return [
        Row(_format_identified(column, source_types), _format_removed(column, omit_zeros=False)),
        _build_screening_row(column),
        *_build_full_text_rows(column),
    ]


def build_other_method_rows(column: ColumnCounts) -> list[Row]:
    """Return the rows of other methods, parallel to those of `build_database_rows`.

    The standard has no boxes for removed and screened records here, so they appear only if they hold records.
    """
    source_types = [key for key in _SOURCE_TYPE_LABELS if key in column.sources_by_type]
    has_screening_row = column.excluded_count or column.bulk_sought_count or column.skips_full_text
    return [
        Row(_format_identified(column, source_types), _format_removed(column, omit_zeros=True)),
        _build_screening_row(column) if has_screening_row else Row(),
        *_build_full_text_rows(column),
    ]


def build_included_rows(flow: FlowCounts) -> list[Row]:
    """Return the row of included studies or, for an update, those of new and of total studies."""
    if flow.previous is None:
        return [Row(_format_included(flow.included, "Studies included in review", "included studies"))]
    return [
        Row(_format_included(flow.included, "New studies included in review", "new included studies")),
        Row(_format_included(flow.total, "Total studies included in review", "total included studies")),
    ]


def format_previous_studies(previous: IncludedCounts, awaiting_count: int) -> list[Entry]:
    """Return the entries of the box of previous studies."""
    return [
        *_format_included(
            previous,
            "Studies included in previous version of review",
            "studies included in previous version of review",
        ),
        *_format_nonzero("Reports from previous version awaiting assessment", awaiting_count),
    ]


def _format_identified(column: ColumnCounts, source_types: Iterable[SourceType]) -> list[Entry]:
    entries = []
    for source_type in source_types:
        sources = column.sources_by_type.get(source_type, {})
        label = _SOURCE_TYPE_LABELS[source_type]
        entries.append(_format_entry(label, sum(sources.values()), 1))
        if list(sources) != [label]:
            entries += _format_list(sources, 2)
    if entries:
        entries.insert(0, Entry("Records identified from:"))
    return entries + _format_nonzero("Records carried over from earlier searches", column.carried_over_count)


def _format_removed(column: ColumnCounts, *, omit_zeros: bool) -> list[Entry]:
    other_reason_count = column.bulk_excluded_count + column.previously_screened_count
    other_reasons = [
        *_format_nonzero("Already in previous version of review", column.previously_screened_count, 2),
        *_format_list(column.bulk_counts_by_reason, 2),
    ]
    prior_duplicates = _format_nonzero("Of these, before import", column.prior_duplicate_count, 2)
    entries = []
    for label, count, details in (
        ("Duplicate records removed", column.duplicate_count, prior_duplicates),
        ("Records marked as ineligible by automation tools", column.automation_count, []),
        ("Records removed for other reasons", other_reason_count, other_reasons),
    ):
        if count or not omit_zeros:
            entries += [_format_entry(label, count, 1), *details]
    if entries:
        entries.insert(0, Entry("Records removed before screening:"))
    return entries + _format_nonzero("Records not yet screened", column.unscreened_count)


def _build_screening_row(column: ColumnCounts) -> Row:
    bulk_outcome = "included" if column.skips_full_text else "passed to full text"
    maybe_count = column.awaiting_count if column.skips_full_text else 0
    return Row(
        [
            _format_entry("Records screened", column.screened_count),
            *_format_nonzero(f"Of these, {bulk_outcome} unread", column.bulk_sought_count, 1),
        ],
        [
            _format_entry("Records excluded", column.excluded_count),
            *_format_nonzero("Records awaiting a final decision", maybe_count),
        ],
    )


def _build_full_text_rows(column: ColumnCounts) -> list[Row]:
    if column.skips_full_text:
        return []
    excluded_heading = Entry("Reports excluded:") if column.counts_by_reason else None
    return [
        Row(
            [_format_entry("Reports sought for retrieval", column.sought_count)],
            [
                _format_entry("Reports not retrieved", column.not_retrieved_count),
                *_format_nonzero("Reports awaiting assessment", column.awaiting_count),
            ],
        ),
        Row(
            [_format_entry("Reports assessed for eligibility", column.assessed_count)],
            [
                excluded_heading or _format_entry("Reports excluded", 0),
                *_format_list(column.counts_by_reason, 1),
            ],
        ),
    ]


def _format_included(counts: IncludedCounts, study_label: str, report_subject: str) -> list[Entry]:
    return [
        _format_entry(study_label, counts.study_count),
        _format_entry(f"Reports of {report_subject}", counts.report_count),
    ]


def _format_entry(label: str, count: int, level: int = 0) -> Entry:
    return Entry(f"{normalize_whitespace(label)} (n{NO_BREAK_SPACE}={NO_BREAK_SPACE}{count:,})", level)


def _format_nonzero(label: str, count: int, level: int = 0) -> list[Entry]:
    return [_format_entry(label, count, level)] if count else []


def _format_list(counts: Mapping[str, int], level: int) -> list[Entry]:
    return [_format_entry(label, count, level) for label, count in counts.items()]
