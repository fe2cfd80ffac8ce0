"""Recognize the decisions that this application, ASReview and Rayyan embed in exports."""

import re
from collections.abc import Mapping, Sequence

from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.core.errors import FormatError
from desktop_screener.core.imported_work import EntryWork, Outcome, ReviewerWork
from desktop_screener.core.records import Field
from desktop_screener.formats import markers, rayyan
from desktop_screener.formats.markers import MARKER as MARKER
from desktop_screener.util.text import has_any_substring, normalize_whitespace, replace_control_characters

VERDICT_LABELS = {
    Verdict.INCLUDE: "included",
    Verdict.MAYBE: "maybe",
    Verdict.EXCLUDE: "excluded",
    None: "unscreened",
}
# A field with one of these prefixes reveals a decision, so the ranking must not train on it.
DECISION_MARKERS = (MARKER, "ASReview_", *rayyan.MARKERS)

_SPELLINGS = {
    Verdict.INCLUDE: "1 i y yes true in include included relevant",
    Verdict.MAYBE: "m ? maybe unsure unclear uncertain",
    Verdict.EXCLUDE: "0 e n no false out exclude excluded irrelevant",
    None: "unscreened undecided not_seen na n/a nan none null -",
}
_VERDICTS = {word: verdict for verdict, words in _SPELLINGS.items() for word in words.split()} | {"": None}
_FULL_TEXT_VERDICTS = {
    "include": Verdict.INCLUDE,
    "included": Verdict.INCLUDE,
    "exclude": Verdict.EXCLUDE,
    "excluded": Verdict.EXCLUDE,
    "not_retrieved": Verdict.NOT_RETRIEVED,
    "not retrieved": Verdict.NOT_RETRIEVED,
}
_KEYWORD_PREFIXES = ("tag: ", f"{markers.ABSTRACT_STAGE_NAME}: ", f"{markers.FULL_TEXT_STAGE_NAME}: ")
_KEYWORD_END = re.compile(r"[;|]")
_MAX_ORDER_DIGITS = 9
_ASREVIEW_LABEL = re.compile(r"\bASReview_(relevant|irrelevant|not_seen)\b")


def is_decision(text: str) -> bool:
    """Return whether `text` is a known spelling of a verdict or of "unscreened"."""
    return _normalize_label(text) in _VERDICTS


def extract_verdict(fields: Sequence[Field]) -> Verdict | None:
    """Return the combined title and abstract verdict in `fields`. Reviewers who disagree give a maybe."""
    work = extract_work(fields)
    return None if work is None else work.verdict


def extract_work(fields: Sequence[Field]) -> EntryWork | None:
    """Return the decisions and annotations in a record's notes and keywords, or None if it has no marker.

    This application's marker takes precedence over other tools' markers, unless Rayyan appended to it.
    """
    notes = [value for tag, value in fields if tag in ("N1", "KW")]
    text = "\n".join(notes)
    if not has_any_substring(text, DECISION_MARKERS):
        return None
    if MARKER in text:
        first_note = next((value for tag, value in fields if tag == "N1" and MARKER in value), "")
        if " | RAYYAN-INCLUSION:" in first_note:
            return rayyan.parse_work(first_note)
        return _parse_own_work([segment for note in notes for segment in markers.split_marked_values(note)])
    verdicts = {_VERDICTS[label] for label in _ASREVIEW_LABEL.findall(text)} - {None}
    if not verdicts:
        return rayyan.parse_work(text)
    # ASReview keeps the notes of a file from Rayyan, and its own label is the later decision.
    verdict = Verdict.MAYBE if len(verdicts) > 1 else verdicts.pop()
    return EntryWork(verdict=verdict, own=ReviewerWork(_build_outcome(Stage.ABSTRACT, verdict, "")))


def _parse_own_work(segments: Sequence[str]) -> EntryWork:
    values, tags = _collect_values(segments)
    verdict = _VERDICTS.get(_normalize_label(values.get("decision", "")))
    names = dict.fromkeys(match[2] for match in map(markers.REVIEWER_COLUMN.fullmatch, values) if match)
    reviewers = {
        normalize_whitespace(name): work for name in names if (work := _parse_reviewer_work(values, name))
    }
    order = values.get("order_screened", "")
    return EntryWork(
        verdict=verdict,
        own=ReviewerWork(
            _parse_own_outcomes(values, verdict, reviewers),
            tuple(dict.fromkeys([*tags, *_split_tags(values.get("tags", ""))])),
            values.get("note", ""),
        ),
        reviewers=reviewers,
        study=normalize_whitespace(values.get("study", "")),
        order=int(order) if order.isdecimal() and len(order) <= _MAX_ORDER_DIGITS else 0,
    )


def _collect_values(segments: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Return the texts of the marked `segments` by column name, and the tags among them."""
    values: dict[str, str] = {}
    tags = []
    unknown_labels = []
    for segment in segments:
        # A reference manager may have joined a keyword with those that follow it.
        keyword = _KEYWORD_END.split(segment, maxsplit=1)[0]
        name, text = markers.parse_marked_value(keyword if keyword.startswith(_KEYWORD_PREFIXES) else segment)
        if is_decision(keyword):
            values.setdefault("decision", keyword)
        elif name == markers.ABSTRACT_STAGE_NAME and is_decision(text):
            values.setdefault("decision", text)
        elif name == "tag":
            tags += _split_tags(text)
        elif text and (markers.is_review_column(name) or name == markers.FULL_TEXT_STAGE_NAME):
            values.setdefault(name, replace_control_characters(text).strip())
        else:
            unknown_labels.append(keyword)
    if unknown_labels and "decision" not in values:
        raise FormatError(
            f"“{unknown_labels[0]}” is no decision. Use 1 and 0, or include, maybe and exclude."
        )
    return values, tags


def _parse_reviewer_work(values: Mapping[str, str], name: str) -> ReviewerWork:
    outcomes = _parse_outcome(Stage.ABSTRACT, values, f"decision of {name}", f"reason of {name}")
    outcomes |= _parse_outcome(
        Stage.FULL_TEXT, values, f"full-text decision of {name}", f"full-text reason of {name}"
    )
    tags = _split_tags(values.get(f"tags of {name}", ""))
    return ReviewerWork(outcomes, tuple(tags), values.get(f"note of {name}", ""))


def _parse_own_outcomes(
    values: Mapping[str, str], verdict: Verdict | None, reviewers: Mapping[str, ReviewerWork]
) -> dict[Stage, Outcome]:
    """Return the user's decisions and resolutions. The plain columns combine those of all `reviewers`."""
    shared_stages = {stage for work in reviewers.values() for stage in work.outcomes}
    if Stage.ABSTRACT in shared_stages:
        reason_name = "own_reason" if "conflict" in values else "reason"
        outcomes = _parse_outcome(Stage.ABSTRACT, values, "own_decision", reason_name)
        all_outcomes = [outcomes, *(work.outcomes for work in reviewers.values())]
        verdicts = {item[Stage.ABSTRACT].verdict for item in all_outcomes if Stage.ABSTRACT in item}
        has_conflict = Verdict.EXCLUDE in verdicts and len(verdicts) > 1
        # Exports of earlier versions have no column `conflict`, and give an open conflict a maybe.
        if has_conflict and (verdict is not Verdict.MAYBE or values.get("conflict") == "resolved"):
            outcomes |= _parse_outcome(Stage.CONSENSUS, values, "decision", "reason")
    else:
        outcomes = _parse_outcome(Stage.ABSTRACT, values, "decision", "reason")
    decision_name = "full_text_decision" if "full_text_decision" in values else markers.FULL_TEXT_STAGE_NAME
    if Stage.FULL_TEXT not in shared_stages:
        return outcomes | _parse_outcome(Stage.FULL_TEXT, values, decision_name, "full_text_reason")
    outcomes |= _parse_outcome(Stage.FULL_TEXT, values, "own_full_text_decision", "own_full_text_reason")
    if values.get("full_text_conflict") == "resolved":
        outcomes |= _parse_outcome(Stage.FULL_TEXT_CONSENSUS, values, decision_name, "full_text_reason")
    return outcomes


def _parse_outcome(
    stage: Stage, values: Mapping[str, str], decision_name: str, reason_name: str
) -> dict[Stage, Outcome]:
    label = _normalize_label(values.get(decision_name, ""))
    verdict = _FULL_TEXT_VERDICTS.get(label) if stage.is_full_text else _VERDICTS.get(label)
    return _build_outcome(stage, verdict, values.get(reason_name, ""))


def _build_outcome(stage: Stage, verdict: Verdict | None, reason: str) -> dict[Stage, Outcome]:
    """Return a mapping with the outcome at `stage`, which is empty if `verdict` is None."""
    if verdict is None:
        return {}
    return {stage: Outcome(verdict, normalize_whitespace(reason) if verdict is Verdict.EXCLUDE else "")}


def _split_tags(text: str) -> list[str]:
    return list(filter(None, map(normalize_whitespace, text.split(";"))))


def _normalize_label(text: str) -> str:
    return text.strip().lower().removesuffix(".0").removesuffix(",0")
