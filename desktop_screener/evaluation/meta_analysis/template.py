"""The study table template that a reviewer fills in."""

from collections.abc import Mapping
from pathlib import Path

from desktop_screener.core.errors import FileError
from desktop_screener.evaluation.meta_analysis.studies import ContinuousData, DichotomousData
from desktop_screener.evaluation.meta_analysis.study_table import NUMBER_COLUMNS
from desktop_screener.formats.tabular import delimited
from desktop_screener.util.files import write_atomically

SUFFIXES = (".xlsx", ".csv")
_COLUMNS = ("outcome", "study", *NUMBER_COLUMNS, "measure", "method", "subgroup", "doi", "pmid", "title")
_DICHOTOMOUS_OUTCOME = {"outcome": "Example with events", "measure": "RR", "method": "MH_random"}
_CONTINUOUS_OUTCOME = {"outcome": "Example with means", "measure": "MD"}
_RATIO_OUTCOME = {"outcome": "Example with a ready-made ratio", "measure": "HR"}
_FIRST_STUDY = {"study": "Invented 2020", "doi": "10.5555/example.1"}
_SECOND_STUDY = {"study": "Invented 2021", "title": "The title of its publication"}
_EXAMPLE_ROWS: tuple[Mapping[str, object], ...] = (
    {**_DICHOTOMOUS_OUTCOME, **_FIRST_STUDY, **DichotomousData(12, 100, 20, 98)._asdict()},
    {**_DICHOTOMOUS_OUTCOME, **_SECOND_STUDY, **DichotomousData(7, 54, 9, 55)._asdict()},
    {**_CONTINUOUS_OUTCOME, **_FIRST_STUDY, **ContinuousData(6.1, 2, 100, 7.4, 2, 98)._asdict()},
    {"outcome": "Example with a ready-made difference", **_SECOND_STUDY, "effect": -1.2, "se": 0.5},
    {**_RATIO_OUTCOME, **_FIRST_STUDY, "log_ratio": -0.22, "se": 0.1},
    {"study": "Invented 2020", "title": "A further publication of a study, in a row with no outcome"},
)


def write_template(path: Path) -> None:
    """Write the template with its example rows. The suffix of `path` selects XLSX or CSV."""
    if path.suffix.lower() not in SUFFIXES:
        raise FileError(path, f"the template's name must end in {' or '.join(SUFFIXES)}.")
    rows = [_COLUMNS, *([example.get(column, "") for column in _COLUMNS] for example in _EXAMPLE_ROWS)]
    with write_atomically(path) as temporary_path:
        if path.suffix.lower() == ".xlsx":
            from desktop_screener.formats.tabular import workbook  # Deferred because it is slow to import.

            workbook.write_rows(temporary_path, iter(rows))
        else:
            with temporary_path.open("w", encoding="utf-8-sig", newline="") as file:
                delimited.write_rows(file, rows)
