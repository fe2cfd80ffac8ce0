"""Reading of outcome data in any supported format, which is detected from the content."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from desktop_screener.core.errors import FileError, FormatError
from desktop_screener.evaluation.meta_analysis import revman5, revman_web, study_table
from desktop_screener.evaluation.meta_analysis.pooling import override_pooling
from desktop_screener.evaluation.meta_analysis.studies import PoolingMethod, Review
from desktop_screener.evaluation.meta_analysis.table_rows import EXPECTED_HEADINGS, parse_study_rows
from desktop_screener.formats import data_files

_FORMAT_HINT = (
    "Use the template's headings in a CSV or XLSX table, a RevMan 5 file, or RevMan Web's data rows."
)
_MAX_LISTED_REASONS = 3


def read_review(path: Path, measure: str | None = None, method: PoolingMethod | None = None) -> Review:
    """Read a review with at least one outcome. Every outcome has a pooled effect.

    `measure` and `method` override the settings in the file.
    """
    with data_files.translate_format_errors(path):
        review = override_pooling(_parse_file(path), measure, method)
    if not review.outcomes:
        reasons = " ".join(f"{name}: {reason}" for name, reason in review.not_pooled[:_MAX_LISTED_REASONS])
        raise FileError(path, f"it has no outcome that can be pooled. {reasons or _FORMAT_HINT}")
    return replace(review, publications=tuple(dict.fromkeys(review.publications)))


def iterate_review_warnings(review: Review) -> Iterator[str]:
    """Yield messages about outcomes that are pooled by a substitute method, or are not pooled."""
    names_by_note = defaultdict(list)
    for outcome in review.outcomes:
        if outcome.note:
            names_by_note[outcome.note].append(outcome.name)
    for note, names in names_by_note.items():
        subject = f"{names[0]} and {len(names) - 1} more" if len(names) > 1 else names[0]
        yield f"{subject}: {note}"
    for name, reason in review.not_pooled:
        yield f"{name} is not pooled: {reason}"


def _parse_file(path: Path) -> Review:
    data = data_files.read_bytes(path)
    is_text = not data_files.is_workbook(data)
    # Removing null bytes makes the tag detectable in UTF-16.
    if is_text and b"<COCHRANE_REVIEW" in data.replace(b"\0", b""):
        return revman5.parse_review(path.name, data_files.read_lines(data))
    sheets = data_files.read_sheets(data, EXPECTED_HEADINGS)
    rows = [row for sheet in sheets for row in parse_study_rows(sheet, reject_extra_cells=is_text)]
    if not rows:
        raise FormatError(f"it has no studies under a header with a column named study. {_FORMAT_HINT}")
    if revman_web.has_analysis_columns(rows):
        return revman_web.read_review(path, rows)
    return study_table.parse_review(path.name, rows)
