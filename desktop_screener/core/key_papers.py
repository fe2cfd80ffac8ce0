"""Key papers: known relevant papers that are hidden from the model, and test the search and the stop."""

from dataclasses import dataclass

from desktop_screener.core.decision_log import DecisionLog
from desktop_screener.core.records import Record


@dataclass(frozen=True, kw_only=True)
class KeyPaper:
    """A paper that the reviewer named. It is not a record of the project."""

    number: int
    citation: Record
    # The revision of the title and abstract log when it was named.
    named_step: int
    # A copy of the first record that it matched, which identifies that record after a merge.
    copy_id: int | None = None
    # Whether it was named by selecting the record of `copy_id`.
    is_selected: bool = False
    # Whether it is known to have been unread while the stopping rule was met.
    has_blocked_stop: bool = False
    # Whether it was removed during screening, and is kept only for the report.
    is_withdrawn: bool = False
    # The records that it matches. There are several if duplicates were not merged.
    record_ids: tuple[int, ...] = ()
    # The records that it was compared with, or None if unknown. A change to one can change `record_ids`.
    candidate_ids: tuple[int, ...] | None = None

    def select_record_id(self, log: DecisionLog) -> int | None:
        """Return an included match, else an undecided one, else an excluded one, or None if there is none."""
        return min(
            self.record_ids,
            key=lambda record_id: (not log.labels.get(record_id), record_id in log.decisions),
            default=None,
        )
