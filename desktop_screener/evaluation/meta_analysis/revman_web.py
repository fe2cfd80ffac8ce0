"""Reading of RevMan Web's data rows, with the settings and references that are exported beside them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from desktop_screener.evaluation.meta_analysis.studies import (
    DichotomousData,
    EffectSize,
    Outcome,
    PoolingMethod,
    Publication,
    Review,
    format_substitution_note,
)
from desktop_screener.evaluation.meta_analysis.study_table import (
    is_ratio_measure,
    normalize_measure,
    parse_outcomes,
)
from desktop_screener.evaluation.meta_analysis.table_rows import StudyRow
from desktop_screener.formats import data_files
from desktop_screener.formats.reader import RecordReader

# The exported files share a name prefix, which these strings follow.
_DATA_ROWS_STEM = "data-rows"
_SETTINGS_STEM = "overall-estimates-and-settings"
_REFERENCES_NAME = "included.ris"
_ANALYSIS_ID_HEADINGS = ("Analysis group", "Analysis number")
_SUPPORTED_METHODS = ("IV", "MH", "Wald", "DL")
_CONFIDENCE_LEVELS = {"90%": 0.9, "99%": 0.99}
_MISSING_SETTINGS_NOTE = (
    f"The review's own method is unknown, as its file {_SETTINGS_STEM}.csv is not beside the data rows. "
    "Ready-made effects are pooled as they stand, even if they are logarithms."
)


def has_analysis_columns(rows: Sequence[StudyRow]) -> bool:
    """Return whether `rows` have the columns that identify RevMan Web's data rows."""
    return {"comparison", "analysis"} <= rows[0].cells.keys()


def read_review(path: Path, rows: Sequence[StudyRow]) -> Review:
    """Return the review in `rows`, completed from the files beside `path` if they exist."""
    prefix = path.name.partition(_DATA_ROWS_STEM)[0]
    settings_by_analysis = _read_settings(path.with_name(f"{prefix}{_SETTINGS_STEM}{path.suffix}"))
    result_rows = []
    not_pooled = {}
    for row in rows:
        analysis_id = f"{row.cells.get('comparison')}.{row.cells.get('analysis')}"
        name = f"{analysis_id} {row.cells.get('outcome', '')}"
        # A study that is split across subgroups has an additional, combined row for the overall total.
        has_overall_total = _has_overall_total(settings_by_analysis.get(analysis_id, {}))
        skipped_applicability = "SUBGROUP_ONLY" if has_overall_total else "OVERALL_ONLY"
        if not any(column.startswith(("events", "mean", "effect")) for column in row.cells):
            not_pooled[name] = "it has O-E and variance, which this program lacks, or no results."
        elif row.cells.get("applicability") != skipped_applicability:
            result_rows.append(StudyRow(row.number, {**row.cells, "outcome": name}))
    outcomes = []
    for outcome in parse_outcomes(result_rows):
        not_pooled.pop(outcome.name, None)
        if settings := settings_by_analysis.get(outcome.name.split()[0]):
            configured = _apply_settings(outcome, settings)
            outcomes += configured.list_reported_outcomes(has_overall_total=_has_overall_total(settings))
        else:
            outcomes.append(replace(outcome, note=_MISSING_SETTINGS_NOTE))
    return Review(
        source=path.name,
        outcomes=tuple(outcomes),
        publications=tuple(_read_publications(path.with_name(prefix + _REFERENCES_NAME))),
        not_pooled=tuple(not_pooled.items()),
    )


def _read_settings(path: Path) -> dict[str, dict[str, str]]:
    """Return the settings of each analysis by its ID, such as "1.2"."""
    if not path.is_file():
        return {}
    with data_files.translate_format_errors(path):
        sheets = data_files.read_sheets(data_files.read_bytes(path), _ANALYSIS_ID_HEADINGS)
        rows = [cells for sheet in sheets for _, cells in sheet]
    settings_by_analysis = {}
    for cells in rows[1:]:
        settings = dict(zip(rows[0], cells, strict=False))
        analysis_id = ".".join(settings.get(heading, "") for heading in _ANALYSIS_ID_HEADINGS)
        settings_by_analysis[analysis_id] = settings
    return settings_by_analysis


def _has_overall_total(settings: Mapping[str, str]) -> bool:
    return settings.get("Overall estimates", "").lower() != "false"


def _apply_settings(outcome: Outcome, settings: Mapping[str, str]) -> Outcome:
    is_dichotomous = outcome.data_type is DichotomousData
    weighting = settings.get("Statistical method", "")
    method = PoolingMethod.from_flags(
        is_mantel_haenszel=is_dichotomous and weighting != "IV",
        is_random=settings.get("Analysis model", "").startswith("Random"),
    )
    requested_methods = [weighting, settings.get("CI method", "")]
    if method.is_random:
        requested_methods.append(settings.get("Heterogeneity estimator", ""))
    measure = normalize_measure(settings.get("Effect measure", "").removeprefix("Peto "))
    if outcome.data_type is not EffectSize and measure not in outcome.supported_measures:
        requested_methods.append(measure)
        measure = outcome.measure
    unsupported_methods = [name for name in requested_methods if name and name not in _SUPPORTED_METHODS]
    results = outcome.results
    if is_dichotomous and settings.get("Swap event and non-event", "").lower() == "true":
        results = tuple(
            result._replace(data=DichotomousData(*result.data).swap_events()) for result in results
        )
    return replace(
        outcome,
        results=results,
        measure=measure or outcome.measure,
        method=method,
        logarithmic=settings.get("Log-scale data", "").lower() == "true" or is_ratio_measure(measure),
        confidence=_CONFIDENCE_LEVELS.get(settings.get("CI/PI level", ""), 0.95),
        note=format_substitution_note(unsupported_methods, method),
    )


def _read_publications(path: Path) -> Iterator[Publication]:
    if not path.is_file():
        return
    for record, fields in RecordReader(path).read_entries():
        if study := dict(fields).get("NS"):
            yield Publication(study, title=record.title, doi=record.doi, pmid=record.pmid)
