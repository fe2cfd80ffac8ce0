"""The tables and texts of the search log, for the window, the commands and the report."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from desktop_screener.core.sources import SourceType
from desktop_screener.services.search_log import LoggedSource

SOURCE_TYPE_LABELS = {
    SourceType.DATABASE: "Database",
    SourceType.REGISTER: "Register",
    SourceType.CITATIONS: "Citation searching",
    SourceType.WEBSITE: "Website",
    SourceType.ORGANISATION: "Organisation",
    SourceType.KNOWN: "Known records",
    SourceType.EXPORT: "Screening export",
}


class TextTable(NamedTuple):
    """A table of plain text, whose first column names the source. `note` defines its columns."""

    headers: list[str]
    rows: list[list[str]]
    note: str = ""


def format_log_table(sources: Sequence[LoggedSource]) -> TextTable:
    """Return the type, platform, date and strategy of each source. A strategy can have several lines."""
    headers = ["Source", "Type", "Platform", "Date searched", "Strategy"]
    rows = [
        [label, SOURCE_TYPE_LABELS[source.source_type], source.platform, source.search_date, source.strategy]
        for label, source in zip(format_source_labels(sources), sources, strict=True)
    ]
    return TextTable(headers, rows)


def format_yield_table(sources: Sequence[LoggedSource]) -> TextTable:
    """Return the counts of each source. Columns for prior duplicates and final includes appear if needed."""
    has_prior_duplicates = any(source.prior_duplicate_count for source in sources)
    headers = ["Source", "Records", "Unique records", "Includes", "Unique includes"]
    note = (
        "Records are counted as imported. Unique: found by no other search. "
        "Includes: records that passed title and abstract screening, with the maybes."
    )
    if has_prior_duplicates:
        headers.insert(1, "Prior duplicates")
        note += " Prior duplicates: removed before import."
    if any(source.final_includes for source in sources):
        headers += ["Final includes", "Unique final includes"]
        note += " Final includes: reports included at full text."
    rows = []
    for label, source in zip(format_source_labels(sources), sources, strict=True):
        counts = [source.prior_duplicate_count] if has_prior_duplicates else []
        counts += [source.record_count, source.unique_count, *source.abstract_includes]
        counts += source.final_includes or ()
        rows.append([label, *(f"{count:,}" for count in counts)])
    return TextTable(headers, rows, note)


def format_overlap_table(sources: Sequence[LoggedSource]) -> TextTable:
    """Return the records that each pair shares. `sources` must be a whole result of `list_sources`."""
    labels = format_source_labels(sources)
    rows = [
        [f"{number}. {label}", *(f"{count:,}" for count in source.overlap_counts)]
        for number, (label, source) in enumerate(zip(labels, sources, strict=True), 1)
    ]
    note = (
        "The records that two sources share. The diagonal counts a source’s records without its duplicates."
    )
    return TextTable(["Source", *(str(index + 1) for index in range(len(sources)))], rows, note)


def format_source_labels(sources: Sequence[LoggedSource]) -> list[str]:
    """Return each source's name, with its round if there are several, and its type if the name repeats."""
    has_several_rounds = len({source.round for source in sources}) > 1
    name_counts = Counter((source.round, source.name) for source in sources)
    labels = []
    for source in sources:
        details = [source.round.name] if has_several_rounds else []
        if name_counts[source.round, source.name] > 1:
            details.append(SOURCE_TYPE_LABELS[source.source_type])
        labels.append(f"{source.name} ({', '.join(details)})" if details else source.name)
    return labels
