"""Invented flow counts for the tests of the diagram."""

from desktop_screener.core.sources import SourceType
from desktop_screener.report.flow import ColumnCounts, FlowCounts, IncludedCounts

DATABASE_COUNTS = {
    "sources_by_type": {
        SourceType.DATABASE: {"MEDLINE": 1800, "Embase": 2100},
        SourceType.REGISTER: {"ClinicalTrials.gov": 100},
    },
    "carried_over_count": 0,
    "duplicate_count": 900,
    "prior_duplicate_count": 300,
    "previously_screened_count": 0,
    "bulk_counts_by_reason": {"Conference abstract": 100},
    "automation_count": 1300,
    "unscreened_count": 0,
    "excluded_count": 1600,
    "bulk_sought_count": 0,
    "not_retrieved_count": 4,
    "awaiting_count": 0,
    "counts_by_reason": {"Wrong population": 40, "Wrong comparator": 26},
    "included_report_count": 30,
}
OTHER_METHOD_COUNTS = DATABASE_COUNTS | {
    "sources_by_type": {
        SourceType.CITATIONS: {"Reference lists": 58},
        SourceType.KNOWN: {"Known includes": 2},
    },
    "duplicate_count": 10,
    "prior_duplicate_count": 0,
    "bulk_counts_by_reason": {},
    "automation_count": 0,
    "unscreened_count": 5,
    "excluded_count": 38,
    "not_retrieved_count": 0,
    "awaiting_count": 1,
    "counts_by_reason": {"Wrong population": 2},
    "included_report_count": 4,
}


def make_flow(*, is_update=False, has_other_methods=False, **database_changes):
    """Return the counts of one of the four templates. The diagram does not read the totals of the columns."""
    database_counts = DATABASE_COUNTS | database_changes
    report_count = 34 if has_other_methods else 30
    included = IncludedCounts(study_count=25, report_count=report_count)
    return FlowCounts(
        **database_counts,
        databases=ColumnCounts(**database_counts),
        other_methods=ColumnCounts(**OTHER_METHOD_COUNTS) if has_other_methods else None,
        is_stopped=True,
        included=included,
        previous=IncludedCounts(study_count=11, report_count=12) if is_update else None,
        previous_awaiting_count=0,
        total=IncludedCounts(study_count=36, report_count=report_count + 12) if is_update else included,
    )


def make_crowded_flow():
    """Return the widest template with many sources and reasons, some of them long or in other scripts."""
    names = [
        "WWW_MEDLINE_" * 6,
        "中国知网学术期刊全文数据库" * 3,
        "Научная электронная библиотека",
        "<b>R&D</b>\x01",
    ]
    sources = dict.fromkeys([*names, *(f"Database number {number}" for number in range(20))], 12345)
    return make_flow(
        is_update=True,
        has_other_methods=True,
        sources_by_type={SourceType.DATABASE: sources},
        counts_by_reason={f"The outcome was not measured at week {number}": 3 for number in range(20)},
    )
