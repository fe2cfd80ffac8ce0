"""Comparable forms of a project's state and of its decision logs."""

from dataclasses import fields, replace

# They depend on the connection, or are not stored.
_TRANSIENT_FIELDS = {"location", "edits", "review_queue", "current"}


def serialize_state(state):
    """Return the text of each stored field of `state`, which also makes its arrays comparable."""
    consensus = state.consensus
    combined = (sorted(consensus.screened.items()), consensus.conflicts, consensus.full_text_ids)
    reviewers = {name: sorted(votes.items()) for name, votes in state.reviewers.items()}
    abstract_consensus = replace(state.abstract_consensus, reviewers=reviewers)
    state = replace(state, reviewers=reviewers, abstract_consensus=abstract_consensus)
    return {"combined": repr(combined)} | {
        field.name: repr(getattr(state, field.name))
        for field in fields(state)
        if field.name not in _TRANSIENT_FIELDS
    }


def serialize_log(log):
    """Return the contents of `log` in their order."""
    return {
        "revision": log.revision,
        "decisions": list(log.decisions.items()),
        "labels": list(log.labels.items()),
        "skipped_ids": log.skipped_ids,
        "reentry_steps": dict(log.reentry_steps),
        "sequence": [column.tolist() for column in log.get_sequence()],
        "histories": {id_: log.get_step_numbers(id_) for id_ in (*log.decisions, *log.skipped_ids)},
        "regroupings": log.get_regroupings(),
        "target_steps": (log.undoable_step, log.redoable_step),
    }
