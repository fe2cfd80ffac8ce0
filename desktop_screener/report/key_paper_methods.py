"""The sentence of the methods on key papers."""

from collections import Counter
from collections.abc import Iterator

from desktop_screener.presentation.messages import format_count
from desktop_screener.report.phrases import join_phrases
from desktop_screener.report.scope import ReportScope
from desktop_screener.services.state import ProjectState
from desktop_screener.stopping.key_papers import KeyPaperOutcome

# Each follows "was" or "were".
_PREDICATES = {
    KeyPaperOutcome.FOUND: "found in the software’s order while hidden from the model",
    KeyPaperOutcome.NOT_REACHED: "not yet reached",
    KeyPaperOutcome.EXCLUDED: "excluded on title and abstract",
    KeyPaperOutcome.REMOVED_IN_BULK: "removed in bulk without being read",
    KeyPaperOutcome.INCLUDED_OUTSIDE_RANKING: "included without being reached by the ranking",
    KeyPaperOutcome.NAMED_AFTER_DECISION: "named only after being screened and thus no test of the ranking",
    KeyPaperOutcome.NOT_IN_RESULTS: "not in the search results",
    KeyPaperOutcome.WITHDRAWN: "withdrawn from the list during screening",
}


def describe_key_papers(state: ProjectState, scope: ReportScope) -> Iterator[str]:
    """Yield one sentence with the outcomes of the key papers, omitting those of a previous version."""
    results = [result for result in state.key_papers if result.record_id not in scope.previous_statuses]
    counts = Counter(result.outcome for result in results)
    blocking_counts = Counter(result.outcome for result in results if result.paper.has_blocked_stop)
    clauses = []
    for outcome, predicate in _PREDICATES.items():
        if count := counts[outcome]:
            clause = f"{count} {'was' if count == 1 else 'were'} {predicate}"
            if blocking_count := blocking_counts[outcome]:
                subset = "" if blocking_count == count else f"{blocking_count} of them "
                clause += f" ({subset}having held back the advice to stop)"
            clauses.append(clause)
    if clauses:
        yield f"Of {format_count(len(results), 'key paper')} known to be relevant, {join_phrases(clauses)}."
