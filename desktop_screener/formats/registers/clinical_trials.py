"""Read the JSON of ClinicalTrials.gov: one study, a list of studies, or a page of its API."""

import re
from collections.abc import Iterable, Iterator

from desktop_screener.core.errors import FormatError
from desktop_screener.core.records import Field
from desktop_screener.formats.json_documents import parse_documents
from desktop_screener.formats.read_warnings import report_warning
from desktop_screener.formats.registers import summary
from desktop_screener.formats.translation import translate_fields
from desktop_screener.util.text import extract_year, normalize_whitespace

SIGNATURE = re.compile(r'\A\s*[\[{](?s:.*?)"(?:protocol|derived)Section"\s*:\s*\{')

_MARKDOWN_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_MARKDOWN_BULLET = re.compile(r"^[ \t]*[*-] ", re.MULTILINE)
# The paths below are relative to "protocolSection".
_DESIGN_PATHS = {
    "designModule.studyType": "",
    "designModule.designInfo.allocation": "allocation: ",
    "designModule.designInfo.interventionModel": "model: ",
    "designModule.designInfo.observationalModel": "model: ",
    "designModule.designInfo.timePerspective": "time perspective: ",
    "designModule.designInfo.maskingInfo.masking": "masking: ",
    "designModule.phases": "",
}
_NOTE_PATHS = {
    "Acronym": "identificationModule.acronym",
    "Secondary ID": "identificationModule.secondaryIdInfos.id",
    "Study Status": "statusModule.overallStatus",
    "Start Date": "statusModule.startDateStruct.date",
    "Completion Date": "statusModule.completionDateStruct.date",
    "Sex": "eligibilityModule.sex",
    "Minimum Age": "eligibilityModule.minimumAge",
    "Maximum Age": "eligibilityModule.maximumAge",
    "Countries": "contactsLocationsModule.locations.country",
}


def read_entries(lines: Iterable[str]) -> Iterator[list[Field]]:
    """Yield the RIS fields of each study."""
    document: object = None
    for document in parse_documents("".join(lines)):
        studies = document.get("studies", document) if isinstance(document, dict) else document
        for position, study in enumerate(studies if isinstance(studies, list) else [studies], 1):
            if not _get_text(study, "protocolSection.identificationModule.nctId"):
                raise FormatError(f"study {position} has no “nctId”. Download the studies with all fields.")
            yield _translate_study(study)
    if _get_text(document, "nextPageToken"):
        report_warning("this is one page of a longer result. Import the other pages too.")


def _translate_study(study: object) -> list[Field]:
    protocol = _find_values(study, "protocolSection")
    number = _get_text(protocol, "identificationModule.nctId")
    title = _get_text(protocol, "identificationModule.briefTitle", "identificationModule.officialTitle")
    date = _get_text(
        protocol, "statusModule.studyFirstPostDateStruct.date", "statusModule.studyFirstSubmitDate"
    )
    keyword_paths = ("conditionsModule.conditions", "conditionsModule.keywords")
    fields = [
        ("TY", summary.REFERENCE_TYPE),
        ("TI", title),
        ("AB", _build_abstract(protocol, title)),
        ("PY", str(extract_year(date) or "")),
        ("T2", "ClinicalTrials.gov"),
        ("PB", _get_text(protocol, "sponsorCollaboratorsModule.leadSponsor.name")),
        ("AN", number),
        ("UR", f"https://clinicaltrials.gov/study/{number}"),
        ("DB", "ClinicalTrials.gov"),
        *(("KW", keyword) for path in keyword_paths for keyword in _get_texts(protocol, path)),
    ]
    other_values = [
        (name, summary.join_parts(_get_texts(protocol, path))) for name, path in _NOTE_PATHS.items()
    ]
    other_values.append(("Has Results", _get_text(study, "hasResults")))
    other_values += [
        ("MeSH", "; ".join(_get_texts(study, f"derivedSection.{module}BrowseModule.meshes.term")))
        for module in ("condition", "intervention")
    ]
    return [field for field in fields if field[1]] + translate_fields(other_values, {"MeSH": "MESH"})


def _build_abstract(protocol: object, title: str) -> str:
    def join_texts(path: str) -> str:
        return summary.join_parts(_get_texts(protocol, path))

    official_title = _get_text(protocol, "identificationModule.officialTitle")
    design = [
        label + code.lower().replace("_", " ").replace("phase", "phase ")
        for path, label in _DESIGN_PATHS.items()
        for code in _get_texts(protocol, path)
        if code != "NA"
    ]
    criteria = _get_text(protocol, "eligibilityModule.eligibilityCriteria")
    return summary.build_summary(
        [
            (
                "Summary",
                _get_text(
                    protocol, "descriptionModule.briefSummary", "descriptionModule.detailedDescription"
                ),
            ),
            ("Scientific title", "" if official_title.casefold() == title.casefold() else official_title),
            ("Condition", join_texts("conditionsModule.conditions")),
            ("Intervention", join_texts("armsInterventionsModule.interventions.name")),
            *summary.split_criteria("Eligibility", criteria),
            ("Primary outcome", join_texts("outcomesModule.primaryOutcomes.measure")),
            ("Secondary outcome", join_texts("outcomesModule.secondaryOutcomes.measure")),
            ("Study design", summary.join_parts(design).capitalize()),
            ("Enrollment", join_texts("designModule.enrollmentInfo.count")),
        ]
    )


def _find_values(node: object, path: str) -> list[object]:
    """Return the values at the dotted `path` below `node`, descending into each item of a list."""
    values = node if isinstance(node, list) else [node]
    for key in path.split("."):
        children = [value[key] for value in values if isinstance(value, dict) and key in value]
        values = [item for child in children for item in (child if isinstance(child, list) else [child])]
    return values


def _get_texts(node: object, path: str) -> list[str]:
    """Return the strings and numbers at `path` as plain text. The register writes long texts in Markdown."""
    return [
        normalize_whitespace(_MARKDOWN_ESCAPE.sub(r"\1", _MARKDOWN_BULLET.sub("• ", str(value))))
        for value in _find_values(node, path)
        if isinstance(value, str | int)
    ]


def _get_text(node: object, *paths: str) -> str:
    """Return the first non-empty text at any of `paths`, or ""."""
    return next((text for path in paths for text in _get_texts(node, path) if text), "")
