"""Header detection for study tables, and the mapping of cells to canonical column names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from desktop_screener.core.errors import FormatError
from desktop_screener.formats.tabular.cells import Row
from desktop_screener.util.text import normalize_whitespace

_GROUP_ALIASES = {
    "treatment": ("treatment", "experimental", "intervention", "treated", "e", "1"),
    "control": ("control", "comparator", "c", "2"),
}
_STATISTIC_ALIASES = {
    "events": ("events", "event", "cases"),
    "total": ("total", "n", "participants", "patients"),
    "mean": ("mean",),
    "sd": ("sd",),
}
_COLUMN_ALIASES = {
    "outcome": ("outcome", "outcomename", "analysisname"),
    "study": ("study", "studyid", "studyname", "studlab", "trial"),
    "subgroup": ("subgroup",),
    "effect": ("effect", "givmean"),
    "log_ratio": ("logratio",),
    "se": ("se", "standarderror", "givse"),
    "measure": ("measure", "effectmeasure"),
    "method": ("method",),
    "title": ("title",),
    "doi": ("doi",),
    "pmid": ("pmid", "pubmedid"),
    "comparison": ("analysisgroup",),
    "analysis": ("analysisnumber",),
    "applicability": ("applicability",),
}
_COLUMNS_BY_ALIAS = {alias: column for column, aliases in _COLUMN_ALIASES.items() for alias in aliases} | {
    alias: f"{statistic}_{group}"
    for statistic, statistic_aliases in _STATISTIC_ALIASES.items()
    for group, group_aliases in _GROUP_ALIASES.items()
    for statistic_alias in statistic_aliases
    for group_alias in group_aliases
    for alias in (statistic_alias + group_alias, group_alias + statistic_alias)
}
EXPECTED_HEADINGS = (
    *_COLUMN_ALIASES["outcome"],
    *_COLUMN_ALIASES["study"],
    "total_treatment",
    "total_control",
    "se",
)
_MIN_HEADER_COLUMNS = 3
_MISSING_VALUES = ("", "na", "n/a", "#n/a", "nr", "-", "–", "—", "null", "nan")


class StudyRow(NamedTuple):
    """A row's number in the spreadsheet, and its non-empty cells by canonical column name."""

    number: int
    cells: Mapping[str, str]

    def create_error(self, cause: str) -> FormatError:
        """Return an error that names this row, its study and `cause`."""
        study = f" ({self.cells['study'][:60]})" if "study" in self.cells else ""
        return FormatError(f"row {self.number}{study}: {cause}.")


def parse_study_rows(sheet: Sequence[Row], *, reject_extra_cells: bool) -> Iterator[StudyRow]:
    """Yield the non-empty rows below a header that has a study column.

    Set `reject_extra_cells` for delimited text, where an unquoted delimiter shifts the later cells.
    """
    columns: list[str | None] = []
    for number, raw_cells in sheet:
        cells = [normalize_whitespace(cell) for cell in raw_cells]
        candidates = [_COLUMNS_BY_ALIAS.get(re.sub(r"[\W_]", "", cell.casefold())) for cell in cells]
        recognized = [column for column in candidates if column]
        if "study" in recognized and len(set(recognized)) >= _MIN_HEADER_COLUMNS:
            for column in recognized:
                if recognized.count(column) > 1:
                    raise FormatError(f"row {number}: two columns hold {column}.")
            columns = candidates
            continue
        if reject_extra_cells and columns and any(cells[len(columns) :]):
            raise FormatError(
                f"row {number} has more cells than the header. A value that holds the separator, such as "
                "a number with a decimal comma, must be in quotation marks."
            )
        values = {
            column: cell
            for column, cell in zip(columns, cells, strict=False)
            if column and cell.casefold() not in _MISSING_VALUES
        }
        if values:
            yield StudyRow(number, values)
