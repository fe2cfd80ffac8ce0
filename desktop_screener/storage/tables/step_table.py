"""The steps and decisions of the decision log."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap, takewhile
from typing import NamedTuple

from sqlite_utils import Database

from desktop_screener.core.decision_log import (
    Action,
    Decision,
    DecisionLog,
    Regrouping,
    SelectionMethod,
    Stage,
    Step,
    Verdict,
)
from desktop_screener.storage.sql import IN_LIST, encode_json, fetch_integer, fetch_integers, get_timestamp
from desktop_screener.storage.tables import removal_table

# Enum members by stored value. Calling the enum class per row would take longer than reading the row.
VERDICTS = {verdict.value: verdict for verdict in Verdict}
SELECTION_METHODS = {method.value: method for method in SelectionMethod}
_STAGES = {stage.value: stage for stage in Stage}
_ACTIONS = {action.value: action for action in Action}


class DecisionEvent(NamedTuple):
    """A decision, or its undo or redo."""

    time: str
    stage: Stage
    action: Action
    decision: Decision


def load_decision_log(db: Database, stage: Stage = Stage.ABSTRACT) -> DecisionLog:
    """Return the decision log of `stage`."""
    return DecisionLog(iterate_steps(db, stage))


def append_step(
    db: Database,
    step: Step,
    stage: Stage = Stage.ABSTRACT,
    *,
    target: int | None = None,
    import_id: int | None = None,
    details: str = "",
) -> None:
    """Insert `step` and its decisions.

    `target` is the number of the step that it undoes or redoes, `import_id` the import that contained its
    decisions, and `details` a description for the audit trail.
    """
    regrouping_json = _encode_regroupings(step.regroupings)
    db.execute(
        """INSERT INTO steps (stage, number, action, time, target, regrouping, details, round_id)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [stage, step.number, step.action, get_timestamp(), target, regrouping_json, details, step.round_id],
    )
    db.conn.executemany(
        """INSERT INTO decisions (stage, step, import_id, copy_id, verdict, route, reason)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        ((stage, step.number, import_id, *decision) for decision in step.decisions),
    )


def list_events(db: Database, record_id: int | None = None) -> list[DecisionEvent]:
    """Return the events of `record_id`, or of all records if it is None, in chronological order."""
    if record_id is None:
        decisions = _load_decisions_by_step(db)
    else:
        decisions = _load_decisions_by_step(db, "record_id = ?", [record_id])
    # Joined in Python, because `decisions.step` and `steps.target` have no index.
    rows = db.execute(
        f"""SELECT time, stage, action, coalesce(target, number) AS step FROM steps
        WHERE step {IN_LIST} ORDER BY time, stage, number""",
        [encode_json([step_number for _, step_number in decisions])],
    )
    return [
        DecisionEvent(time, _STAGES[stage], _ACTIONS[action], decision)
        for time, stage, action, step_number in rows
        for decision in decisions[stage, step_number]
    ]


def get_decision_timestamps(db: Database) -> list[int]:
    """Return the Unix times of the title and abstract steps that decided one record, in log order."""
    query = """SELECT CAST(strftime('%s', time) AS INTEGER) FROM steps WHERE stage = ? AND regrouping IS NULL
        AND number IN (SELECT step FROM decisions WHERE stage = ? GROUP BY step HAVING count(*) = 1)
        ORDER BY number"""
    return fetch_integers(db, query, [Stage.ABSTRACT, Stage.ABSTRACT])


def get_revision(db: Database, stage: Stage = Stage.ABSTRACT) -> int:
    """Return the number of the last step of `stage`, or 0 if it has none."""
    return fetch_integer(db, "SELECT max(number) FROM steps WHERE stage = ?", [stage])


def get_step_times(
    db: Database, stage: Stage = Stage.ABSTRACT, step_numbers: list[int] | None = None
) -> dict[int, str]:
    """Return the time by step number, in log order, for `step_numbers`, or for all steps if None."""
    query = "SELECT number, time FROM steps WHERE stage = ?"
    if step_numbers is None:
        return dict(db.execute(f"{query} ORDER BY number", [stage]))
    return dict(
        db.execute(f"{query} AND number {IN_LIST} ORDER BY number", [stage, encode_json(step_numbers)])
    )


def get_decisions_before(db: Database, import_id: int, stage: Stage = Stage.ABSTRACT) -> dict[int, Decision]:
    """Return the decisions of `stage` that were in effect when `import_id` was imported, by record id."""
    first_later_step = fetch_integer(
        db,
        "SELECT min(number) FROM steps WHERE stage = ? AND time >= (SELECT time FROM imports WHERE id = ?)",
        [stage, import_id],
    )
    earlier_steps = takewhile(lambda step: step.number != first_later_step, iterate_steps(db, stage))
    decisions = dict(DecisionLog(earlier_steps).decisions.items())
    if first_later_step:
        # When files are imported together, their decisions are logged after the last file is stored.
        condition = "stage = ? AND decisions.import_id < ? AND step >= ?"
        for step in _load_decisions_by_step(db, condition, [stage, import_id, first_later_step]).values():
            decisions.update((decision.record_id, decision) for decision in step)
    return decisions


def get_imported_verdicts(db: Database, import_id: int) -> list[Verdict]:
    """Return the distinct title and abstract verdicts that `import_id` logged."""
    rows = db.execute(
        "SELECT DISTINCT verdict FROM decisions WHERE import_id = ? AND stage = ?",
        [import_id, Stage.ABSTRACT],
    )
    return [VERDICTS[verdict] for (verdict,) in rows]


def list_record_changes(db: Database) -> list[tuple[str, Action, tuple[Regrouping, ...], str]]:
    """Return the (time, action, regroupings, details) of the steps that changed the set of records.

    These are manual merges and separations, their undos and redos, and removed or restored imports.
    """
    rows = db.execute(
        """SELECT steps.time, steps.action, coalesce(steps.regrouping, earlier.regrouping) AS change,
        steps.details
        FROM steps LEFT JOIN steps earlier ON earlier.stage = steps.stage AND earlier.number = steps.target
        WHERE steps.stage = ? AND (change IS NOT NULL OR steps.action IN (?, ?))""",
        [Stage.ABSTRACT, Action.REMOVE_IMPORT, Action.RESTORE_IMPORT],
    )
    return [
        (time, Action(action), _parse_regroupings(regrouping_json), details)
        for time, action, regrouping_json, details in rows
    ]


def has_removal_after(db: Database, step_number: int) -> bool:
    """Return whether an import was removed or restored after the title and abstract step `step_number`."""
    query = "SELECT count(*) FROM steps WHERE stage = ? AND number > ? AND action IN (?, ?)"
    return (
        fetch_integer(db, query, [Stage.ABSTRACT, step_number, Action.REMOVE_IMPORT, Action.RESTORE_IMPORT])
        > 0
    )


def get_decided_copy_ids(db: Database, record_id: int, step_numbers: list[int]) -> set[int]:
    """Return the ids of the copies of `record_id` that the decisions of `step_numbers` reference."""
    query = f"""SELECT copy_id FROM copies JOIN decisions ON copy_id = copies.id
        WHERE record_id = ? AND stage = ? AND step {IN_LIST}"""
    return set(fetch_integers(db, query, [record_id, Stage.ABSTRACT, encode_json(step_numbers)]))


def get_decisions_by_step(db: Database, record_ids: Iterable[int], stage: Stage) -> dict[int, list[Decision]]:
    """Return the decisions of `stage` on `record_ids`, even the undone ones, by step number."""
    decisions = _load_decisions_by_step(
        db, f"record_id {IN_LIST} AND stage = ?", [encode_json(list(record_ids)), stage]
    )
    return {step_number: step_decisions for (_, step_number), step_decisions in decisions.items()}


def has_decisions(db: Database, copy_ids: Iterable[int]) -> bool:
    """Return whether a decision of any stage, even an undone one, references one of `copy_ids`."""
    query = f"SELECT 1 FROM decisions WHERE copy_id {IN_LIST} LIMIT 1"
    return bool(fetch_integer(db, query, [encode_json(list(copy_ids))]))


def get_import_steps(db: Database, import_id: int) -> set[int]:
    """Return the numbers of the title and abstract steps that logged the decisions of `import_id`."""
    query = "SELECT DISTINCT step FROM decisions WHERE import_id = ? AND stage = ?"
    return set(fetch_integers(db, query, [import_id, Stage.ABSTRACT]))


def reassign_imported_decisions(db: Database, old_import_id: int, new_import_id: int) -> None:
    """Attribute the decisions imported with `old_import_id` to `new_import_id`."""
    db.execute("UPDATE decisions SET import_id = ? WHERE import_id = ?", [new_import_id, old_import_id])


def remove_imported_decisions(db: Database, import_id: int) -> None:
    """Archive the decisions imported with `import_id`."""
    removal_table.archive_rows(db, import_id, "decisions", "import_id = ?", [import_id])


def drop_empty_steps(db: Database, stage: Stage, import_id: int, details: str) -> None:
    """Archive the steps left without decisions by removing `import_id`, and log the removal.

    Undoing such a step would have no visible effect.
    """
    revision = get_revision(db, stage)
    empty_steps = fetch_integers(
        db,
        """SELECT number FROM steps WHERE stage = ? AND action = ? AND regrouping IS NULL
        AND number IN (SELECT step FROM removed_decisions WHERE removal_id = ? AND stage = ?)
        AND number NOT IN (SELECT step FROM decisions WHERE stage = ?)""",
        [stage, Action.DECIDE, import_id, stage, stage],
    )
    if empty_steps:
        condition = f"stage = ? AND coalesce(target, number) {IN_LIST}"
        removal_table.archive_rows(db, import_id, "steps", condition, [stage, encode_json(empty_steps)])
    append_step(db, Step(revision + 1, Action.REMOVE_IMPORT), stage, details=details)


def iterate_steps(db: Database, stage: Stage) -> Iterator[Step]:
    """Yield the steps of `stage` in log order."""
    rows = db.execute(
        "SELECT number, action, regrouping, target, round_id FROM steps WHERE stage = ? ORDER BY number",
        [stage],
    ).fetchall()
    if not rows:
        # Avoids a scan of `decisions` for a stage that has not started.
        return
    decisions = _load_decisions_by_step(db, "stage = ?", [stage])
    for number, action, regrouping_json, target, round_id in rows:
        yield Step(
            number=number,
            action=_ACTIONS[action],
            decisions=tuple(decisions[stage, number]),
            regroupings=_parse_regroupings(regrouping_json),
            target=target,
            round_id=round_id,
        )


def _load_decisions_by_step(
    db: Database, condition: str = "TRUE", parameters: Sequence[object] = ()
) -> defaultdict[tuple[str, int], list[Decision]]:
    """Return the decisions that meet the SQL `condition`, by (stage, step number).

    The `record_id` of a decision is that of the record to which its copy currently belongs.
    """
    rows = db.execute(
        f"""SELECT stage, step, record_id, verdict, route, reason FROM decisions
        JOIN copies ON copies.id = copy_id WHERE {condition} ORDER BY decisions.id""",
        parameters,
    )
    decisions = defaultdict(list)
    for stage, step_number, record_id, verdict, method, reason in rows:
        decision = Decision(record_id, VERDICTS[verdict], SELECTION_METHODS[method], reason)
        decisions[stage, step_number].append(decision)
    return decisions


def _encode_regroupings(regroupings: Sequence[Regrouping]) -> str | None:
    """Return the JSON of a single regrouping, or of the list of several, or None if there is none."""
    if not regroupings:
        return None
    return encode_json(regroupings[0] if len(regroupings) == 1 else regroupings)


def _parse_regroupings(regrouping_json: str | None) -> tuple[Regrouping, ...]:
    if not regrouping_json:
        return ()
    values = json.loads(regrouping_json)
    return tuple(starmap(_create_regrouping, values if isinstance(values[0], list) else [values]))


def _create_regrouping(
    is_merge: bool,
    first_copy_ids: list[int],
    second_copy_ids: list[int],
    entry_steps: Iterable[list[int]] = (),
) -> Regrouping:
    return Regrouping(
        is_merge, first_copy_ids, second_copy_ids, tuple((id_, step) for id_, step in entry_steps)
    )
