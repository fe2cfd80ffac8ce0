"""The texts on key papers."""

from collections import Counter
from collections.abc import Sequence

from desktop_screener.core.records import Record
from desktop_screener.presentation.messages import format_citation, format_title
from desktop_screener.services.key_papers import KeyPaperEntry
from desktop_screener.stopping.key_papers import KeyPaperOutcome, KeyPaperResult

_OUTCOME_LABELS = {
    KeyPaperOutcome.FOUND: "found",
    KeyPaperOutcome.NOT_REACHED: "not yet reached",
    KeyPaperOutcome.EXCLUDED: "excluded",
    KeyPaperOutcome.REMOVED_IN_BULK: "removed in bulk",
    KeyPaperOutcome.INCLUDED_OUTSIDE_RANKING: "included outside the ranked order",
    KeyPaperOutcome.NAMED_AFTER_DECISION: "named after its decision",
    KeyPaperOutcome.NOT_IN_RESULTS: "not in the search results",
    KeyPaperOutcome.WITHDRAWN: "withdrawn",
}


def format_key_paper_name(record: Record) -> str:
    """Return the title of `record`, or else its identifiers."""
    return record.title or format_citation(record) or format_title(record)


def format_key_paper_state(entry: KeyPaperEntry) -> str:
    """Return the outcome of `entry` as a label, such as "Found at position 12"."""
    position = f" at position {entry.position:,}" if entry.position else ""
    suffix = "; held back the stop" if entry.result.paper.has_blocked_stop else ""
    return f"{_OUTCOME_LABELS[entry.result.outcome].capitalize()}{position}{suffix}"


def format_key_paper_counts(results: Sequence[KeyPaperResult]) -> str:
    """Return a line such as "Key papers: 3 found, 1 not yet reached", or "" if `results` is empty."""
    counts = Counter(result.outcome for result in results)
    parts = [f"{counts[outcome]} {label}" for outcome, label in _OUTCOME_LABELS.items() if counts[outcome]]
    return f"Key papers: {', '.join(parts)}" if parts else ""
