"""What happened to the records of each round that a report covers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from desktop_screener.core.decision_log import QUEUE_METHODS, SelectionMethod, Verdict
from desktop_screener.report.flow_boxes import NO_REASON
from desktop_screener.report.scope import ReportScope, is_decided_in_bulk
from desktop_screener.services.reviewers import select_screened
from desktop_screener.services.state import ProjectState
from desktop_screener.stopping.status import ScreeningStatus


@dataclass(frozen=True, kw_only=True)
class RoundSummary:
    """The reported records of a round. Each is read, imported, delegated, decided in bulk or unread."""

    status: ScreeningStatus
    source_names: Sequence[str]
    record_count: int
    # Whether the round precedes the reported update, which covers some of its records.
    is_earlier: bool
    # Whether the round holds only known records, all with their imported decisions.
    is_known: bool
    # Whether the advice in `status` is about the reported records alone. An update can start within a round.
    has_own_advice: bool
    # Whether any of the records was decided from the queue.
    has_screened: bool
    # The records that the project's reviewer read, and those whose decisions they imported.
    read_count: int
    imported_count: int
    # The records that only others screened or resolved, and those of them that went on to full text.
    delegated_count: int
    delegated_include_count: int
    # The records that were decided in bulk and that nobody read.
    bulk_counts_by_reason: dict[str, int]
    bulk_include_count: int
    unread_count: int

    @property
    def bulk_exclude_count(self) -> int:
        """The number of records that were removed in bulk."""
        return sum(self.bulk_counts_by_reason.values())

    @property
    def has_bulk_decisions(self) -> bool:
        """Whether any record was decided without being read."""
        return self.bulk_exclude_count + self.bulk_include_count > 0


def summarize_rounds(state: ProjectState, scope: ReportScope) -> list[RoundSummary]:
    """Return a summary of each round that has records in `scope`, oldest first."""
    summaries = [_summarize_round(state, scope, status) for status in state.rounds]
    return [summary for summary in summaries if summary.record_count]


def _summarize_round(state: ProjectState, scope: ReportScope, status: ScreeningStatus) -> RoundSummary:
    round_ids = set(state.membership.get_record_ids(status.round.id).tolist())
    record_ids = round_ids & scope.new_ids
    omitted_ids = round_ids - record_ids if scope.is_update else set()
    own = select_screened({id_: state.decisions[id_] for id_ in record_ids if id_ in state.decisions})
    method_counts = Counter(decision.method for decision in own.values())
    combined = state.consensus.screened
    remaining_ids = {id_ for id_ in record_ids if id_ in combined and id_ not in own}
    bulk_ids = {id_ for id_ in remaining_ids if is_decided_in_bulk(state.consensus, id_)}
    include_ids = {id_ for id_ in remaining_ids if combined[id_].verdict is not Verdict.EXCLUDE}
    reason_counts = Counter(combined[id_].reason or NO_REASON for id_ in sorted(bulk_ids - include_ids))
    is_earlier = all(other.round != status.round for other in scope.rounds)
    sources = {*scope.searches, *(scope.origins[record_id] for record_id in record_ids)}
    source_names = [file.source for file in sorted(sources) if file.round_id == status.round.id]
    # Decided records that do not count toward the target, as in an imported review, affect no advice.
    has_own_advice = omitted_ids <= state.decisions.keys() and omitted_ids.isdisjoint(
        status.screened_ids.tolist()
    )
    return RoundSummary(
        status=status,
        source_names=list(dict.fromkeys(source_names)),
        record_count=len(record_ids),
        is_earlier=is_earlier,
        is_known=status.round.id in scope.known_round_ids
        and method_counts[SelectionMethod.IMPORTED] == len(record_ids),
        has_own_advice=has_own_advice and not is_earlier,
        has_screened=any(map(method_counts.get, QUEUE_METHODS)) or (status.has_screened and not omitted_ids),
        read_count=len(own) - method_counts[SelectionMethod.IMPORTED],
        imported_count=method_counts[SelectionMethod.IMPORTED],
        delegated_count=len(remaining_ids - bulk_ids),
        delegated_include_count=len(include_ids - bulk_ids),
        bulk_counts_by_reason=dict(reason_counts.most_common()),
        bulk_include_count=len(include_ids & bulk_ids),
        unread_count=len(record_ids) - len(own) - len(remaining_ids),
    )
