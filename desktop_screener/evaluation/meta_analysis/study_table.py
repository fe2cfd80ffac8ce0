"""Parsing of a table that has one row for each study and outcome."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from desktop_screener.evaluation.meta_analysis.number_parser import NumberParser
from desktop_screener.evaluation.meta_analysis.studies import (
    DATA_TYPES,
    MEASURE_NAMES,
    MEASURES_BY_DATA_TYPE,
    DichotomousData,
    EffectSize,
    Outcome,
    PoolingMethod,
    Publication,
    Review,
    StudyData,
    StudyResult,
    find_data_error,
)
from desktop_screener.evaluation.meta_analysis.table_rows import StudyRow
from desktop_screener.formats.tabular.cells import clean_cell
from desktop_screener.util.text import extract_doi

NUMBER_COLUMNS = (
    *dict.fromkeys(field for data_type in DATA_TYPES for field in data_type._fields),
    "log_ratio",
)
_RATIO_MEASURE = re.compile(r"\b(?:ratio|[rohi]r|irr)\b", re.IGNORECASE)
_TOTAL_LABEL = re.compile(r"(?:(?:sub|grand )?totals?|sum|overall)(?: ?\(.*\))?:?", re.IGNORECASE)
# A DOI may itself contain a semicolon.
_DOI_SEPARATOR = re.compile(r"\s|[;,|](?=10\.\d{4}|http|doi)", re.IGNORECASE)
# A spreadsheet may group the digits. PubMed Central IDs are not PMIDs.
_PMID = re.compile(r"(?<!PMC)(?<![\d.])(?:\d\d?(?:[,. ]\d{3}){2}(?!\d)|\d+)", re.IGNORECASE)
_MEASURES_BY_ALIAS = {
    alias.casefold(): key for key, name in MEASURE_NAMES.items() for alias in (key, name)
} | {
    "std. mean difference": "SMD",
    "standardized mean difference": "SMD",
    "relative risk": "RR",
}


def normalize_measure(name: str) -> str:
    """Return the key of `MEASURE_NAMES` that `name` denotes, or `name` if it is unknown."""
    return _MEASURES_BY_ALIAS.get(name.casefold(), name)


def is_ratio_measure(measure: str) -> bool:
    """Return whether `measure` is the name or the abbreviation of a ratio."""
    return bool(_RATIO_MEASURE.search(measure))


def parse_review(source: str, rows: Sequence[StudyRow]) -> Review:
    """Return the review in `rows`. Letter case is ignored when names are compared."""
    rows = _unify_letter_case(rows)
    return Review(
        source=source,
        outcomes=tuple(parse_outcomes(rows)),
        publications=tuple(publication for row in rows for publication in _parse_publications(row)),
    )


def parse_outcomes(rows: Sequence[StudyRow]) -> list[Outcome]:
    """Return the outcomes in `rows`. Raise `FormatError` at the first invalid row."""
    parser = NumberParser(row.cells.get(column, "") for row in rows for column in NUMBER_COLUMNS)
    has_outcome_names = any("outcome" in row.cells for row in rows)
    required_columns = ("study", "outcome") if has_outcome_names else ("study",)
    rows_by_outcome: dict[str, list[StudyRow]] = defaultdict(list)
    for row in rows:
        if any(column in row.cells for column in NUMBER_COLUMNS):
            for column in required_columns:
                if column not in row.cells:
                    raise row.create_error(f"the {column} is not named")
            if _TOTAL_LABEL.fullmatch(row.cells["study"]):
                raise row.create_error("this seems to be a sum of other rows, not a study. Delete the row")
            rows_by_outcome[row.cells.get("outcome", "Outcome")].append(row)
        elif {"study", "outcome"} <= row.cells.keys() and not row.cells.keys() & {"title", "doi", "pmid"}:
            raise row.create_error("it has no numbers under any of the template's headings")
    return [_parse_outcome(name, outcome_rows, parser) for name, outcome_rows in rows_by_outcome.items()]


def _unify_letter_case(rows: Sequence[StudyRow]) -> list[StudyRow]:
    """Return `rows` with the first spelling in each column replacing those that differ only in case."""
    first_spellings: dict[tuple[str, str], str] = {}
    unified_rows = []
    for row in rows:
        cells = {
            column: first_spellings.setdefault((column, cell.casefold()), cell)
            for column, cell in row.cells.items()
        }
        unified_rows.append(StudyRow(row.number, cells))
    return unified_rows


def _parse_publications(row: StudyRow) -> Iterator[Publication]:
    """Yield one publication, or one per identifier if a cell lists several DOIs or several PMIDs."""
    study = row.cells.get("study")
    if not study:
        return
    title = row.cells.get("title", "")
    dois = [doi for part in _DOI_SEPARATOR.split(row.cells.get("doi", "")) if (doi := extract_doi(part))]
    pmid_cell = clean_cell(row.cells.get("pmid", ""), "pmid")
    pmids = [re.sub(r"\D", "", pmid) for pmid in _PMID.findall(pmid_cell)]
    if len(dois) > 1 or len(pmids) > 1:
        yield from (Publication(study, doi=doi) for doi in dois)
        yield from (Publication(study, pmid=pmid) for pmid in pmids)
        if title:
            yield Publication(study, title=title)
    elif title or dois or pmids:
        yield Publication(study, title=title, doi=dois[0] if dois else "", pmid=pmids[0] if pmids else "")


def _parse_outcome(name: str, rows: Sequence[StudyRow], parser: NumberParser) -> Outcome:
    data_type = _detect_data_type(rows[0])
    is_logarithmic = "log_ratio" in rows[0].cells
    results: dict[tuple[str, str], StudyResult] = {}
    for row in rows:
        if _detect_data_type(row) is not data_type or ("log_ratio" in row.cells) != is_logarithmic:
            raise row.create_error(
                f"its numbers are of another kind than in row {rows[0].number} of this outcome"
            )
        study = row.cells["study"]
        subgroup = row.cells.get("subgroup", "")
        if (study, subgroup) in results:
            raise row.create_error(
                "the study is in this outcome twice. If that is meant, give each a subgroup"
            )
        results[study, subgroup] = StudyResult(study, _parse_data(row, data_type, parser), subgroup)
    return Outcome(
        name=name,
        results=tuple(results.values()),
        measure=_parse_measure(rows, data_type, is_logarithmic=is_logarithmic),
        method=_parse_method(rows, data_type),
        logarithmic=is_logarithmic,
    )


def _detect_data_type(row: StudyRow) -> type[StudyData]:
    for data_type in DATA_TYPES:
        if any(field in row.cells for field in data_type._fields if not field.startswith("total")):
            return data_type
    if "log_ratio" in row.cells:
        return EffectSize
    raise row.create_error("it needs events, or means and SDs, or an effect and its SE")


def _parse_data(row: StudyRow, data_type: type[StudyData], parser: NumberParser) -> StudyData:
    values = []
    for field in data_type._fields:
        column = "log_ratio" if field == "effect" and "log_ratio" in row.cells else field
        if column not in row.cells:
            raise row.create_error(f"{column} is missing")
        cell = row.cells[column]
        try:
            values.append(parser.parse_cell(cell, is_integer=column.startswith(("events", "total"))))
        except ValueError as error:
            raise row.create_error(f"{column} “{cell[:40]}” {error}") from error
    data = data_type._make(values)
    if message := find_data_error(data):
        raise row.create_error(message)
    return data


def _find_setting_row(rows: Sequence[StudyRow], column: str) -> StudyRow | None:
    """Return the first row with a value in `column`. Raise `FormatError` if another row's value differs."""
    setting_rows = [row for row in rows if column in row.cells]
    if not setting_rows:
        return None
    first_row = setting_rows[0]
    for row in setting_rows:
        if row.cells[column] != first_row.cells[column]:
            raise row.create_error(f"its {column} is not the one in row {first_row.number} of this outcome")
    return first_row


def _parse_measure(rows: Sequence[StudyRow], data_type: type[StudyData], *, is_logarithmic: bool) -> str:
    generic_measure = "Ratio" if is_logarithmic else "Effect"
    supported_measures = MEASURES_BY_DATA_TYPE.get(data_type, (generic_measure,))
    row = _find_setting_row(rows, "measure")
    if row is None:
        return supported_measures[0]
    measure = normalize_measure(row.cells["measure"])
    if data_type is not EffectSize and measure not in supported_measures:
        raise row.create_error(
            f"the measure “{measure[:40]}” is not {' or '.join(supported_measures)}, which its data fits"
        )
    if data_type is EffectSize and is_ratio_measure(measure) and not is_logarithmic:
        raise row.create_error("a ratio goes in the column log_ratio, as its natural logarithm")
    return measure


def _parse_method(rows: Sequence[StudyRow], data_type: type[StudyData]) -> PoolingMethod:
    is_dichotomous = data_type is DichotomousData
    row = _find_setting_row(rows, "method")
    if row is None:
        return PoolingMethod.MH_FIXED if is_dichotomous else PoolingMethod.IV_FIXED
    name = row.cells["method"]
    for method in PoolingMethod:
        if method.casefold() == re.sub(r"\W+", "_", name.casefold()):
            if method.is_mantel_haenszel and not is_dichotomous:
                raise row.create_error("Mantel-Haenszel needs counts of events. Use IV_fixed or IV_random")
            return method
    raise row.create_error(f"this program lacks the method “{name[:40]}”. It has {', '.join(PoolingMethod)}")
