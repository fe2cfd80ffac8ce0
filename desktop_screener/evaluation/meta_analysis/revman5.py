"""Parsing of RevMan 5 files (.rm5)."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from desktop_screener.core.errors import FormatError
from desktop_screener.evaluation.meta_analysis.studies import (
    MEASURES_BY_DATA_TYPE,
    ContinuousData,
    DichotomousData,
    EffectSize,
    Outcome,
    PoolingMethod,
    Publication,
    Review,
    StudyData,
    StudyResult,
    find_data_error,
    format_substitution_note,
)
from desktop_screener.evaluation.meta_analysis.study_table import is_ratio_measure, normalize_measure
from desktop_screener.formats.xml import stream
from desktop_screener.util.text import extract_doi, normalize_whitespace

# Maps a tag prefix to the data type and the XML attributes of its fields.
_DATA_SCHEMAS: dict[str, tuple[type[StudyData], tuple[str, ...]]] = {
    "DICH": (DichotomousData, ("EVENTS_1", "TOTAL_1", "EVENTS_2", "TOTAL_2")),
    "CONT": (ContinuousData, ("MEAN_1", "SD_1", "TOTAL_1", "MEAN_2", "SD_2", "TOTAL_2")),
    "IV": (EffectSize, ("ESTIMATE", "SE")),
}
_CONFIDENCE_LEVELS = {"90": 0.9, "99": 0.99}


def parse_review(source: str, lines: list[str]) -> Review:
    """Return the review in the XML `lines`, with its own measures, methods and references."""
    study_names: dict[str, str] = {}
    publications: list[Publication] = []
    outcomes: list[Outcome] = []
    not_pooled = []
    for section in stream.iterate_elements(lines, ("INCLUDED_STUDIES", "COMPARISON")):
        for element in section:
            if element.tag == "STUDY":
                study = normalize_whitespace(element.get("NAME", ""))
                study_names[element.get("ID", "")] = study
                publications += _parse_publications(element, study)
            elif element.tag.endswith("_OUTCOME"):
                name = f"{section.get('NO')}.{element.get('NO')} {_get_child_text(element, 'NAME')}"
                if reason := _find_skip_reason(element):
                    not_pooled.append((name, reason))
                else:
                    outcome = _parse_outcome(element, name, study_names)
                    has_overall_total = element.get("TOTALS") != "SUB"
                    outcomes += outcome.list_reported_outcomes(has_overall_total=has_overall_total)
    return Review(
        source=source,
        outcomes=tuple(outcomes),
        publications=tuple(publications),
        not_pooled=tuple(not_pooled),
    )


def _find_skip_reason(element: Element) -> str | None:
    prefix = element.tag.removesuffix("_OUTCOME")
    if prefix == "IPD":
        return "it uses O-E and variance, which this program lacks."
    if prefix not in _DATA_SCHEMAS:
        return "it holds other data than effects."
    if element.find(f".//{prefix}_DATA") is None:
        return "it has no studies."
    if element.get("TOTALS") == "NO":
        return "the review does not pool it."
    return None


def _parse_outcome(element: Element, name: str, study_names: Mapping[str, str]) -> Outcome:
    results = tuple(_parse_results(element, name, study_names))
    data_type, _ = _DATA_SCHEMAS[element.tag.removesuffix("_OUTCOME")]
    weighting = element.get("METHOD", "MH") if data_type is DichotomousData else "IV"
    method = PoolingMethod.from_flags(
        is_mantel_haenszel=weighting != "IV", is_random=element.get("RANDOM") == "YES"
    )
    measure_name = element.get("EFFECT_MEASURE") or _get_child_text(element, "EFFECT_MEASURE") or "Effect"
    measure = normalize_measure(measure_name.removeprefix("PETO_"))
    if data_type is not EffectSize and measure not in MEASURES_BY_DATA_TYPE[data_type]:
        raise FormatError(f"analysis {name}: this program lacks the measure {measure_name}.")
    unsupported_methods = [] if weighting in ("MH", "IV") else [f"the {weighting.title()} method"]
    return Outcome(
        name=name,
        results=results,
        measure=measure,
        method=method,
        logarithmic=element.get("LOG_DATA") == "YES" or is_ratio_measure(measure),
        confidence=_CONFIDENCE_LEVELS.get(element.get("CI_TOTAL", ""), 0.95),
        note=format_substitution_note(unsupported_methods, method),
    )


def _parse_results(element: Element, name: str, study_names: Mapping[str, str]) -> Iterator[StudyResult]:
    prefix = element.tag.removesuffix("_OUTCOME")
    data_type, attributes = _DATA_SCHEMAS[prefix]
    for group in (element, *element.findall(f"{prefix}_SUBGROUP")):
        subgroup = "" if group is element else f"{group.get('NO')} {_get_child_text(group, 'NAME')}"
        for entry in group.findall(f"{prefix}_DATA"):
            study_id = entry.get("STUDY_ID", "")
            study = study_names.get(study_id) or study_id
            try:
                data = data_type._make(float(entry.get(attribute, "")) for attribute in attributes)
            except ValueError as error:
                raise FormatError(f"analysis {name}, {study}: a number is missing or unreadable.") from error
            if message := find_data_error(data):
                raise FormatError(f"analysis {name}, {study}: {message}.")
            if isinstance(data, DichotomousData) and element.get("SWAP_EVENTS") == "YES":
                data = data.swap_events()
            yield StudyResult(study, data, subgroup)


def _parse_publications(element: Element, study: str) -> Iterator[Publication]:
    for reference in element.iter("REFERENCE"):
        identifiers = {child.get("TYPE"): child.get("VALUE", "") for child in reference.iter("IDENTIFIER")}
        title = _get_child_text(reference, "TI")
        doi = extract_doi(identifiers.get("DOI", ""))
        pmid_match = re.fullmatch(r"\D*(\d+)\s*", identifiers.get("PUBMED") or identifiers.get("MEDLINE", ""))
        pmid = pmid_match[1] if pmid_match else ""
        if title or doi or pmid:
            yield Publication(study, title=title, doi=doi, pmid=pmid)


def _get_child_text(element: Element, tag: str) -> str:
    child = element.find(tag)
    return "" if child is None else normalize_whitespace("".join(child.itertext()))
