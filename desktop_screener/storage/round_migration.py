"""The migration to format version 3, which adds rounds, bulk decisions and the search log.

It uses only SQL and its own constants, so that later changes to the rules cannot alter it.
"""

from sqlite_utils import Database

from desktop_screener.storage import schema

_MAX_JOINING_DECISION_COUNT = 15
_CREATE_TEMPORARY_TABLES = """
CREATE TEMP TABLE effective_decisions AS
SELECT decisions.id, step, record_id, verdict, route FROM decisions JOIN copies ON copies.id = copy_id
WHERE stage = 'abstract' AND step NOT IN (
    SELECT target FROM steps WHERE stage = 'abstract' AND target IS NOT NULL
    GROUP BY target HAVING sum(action = 'undo') > sum(action = 'redo')
);
CREATE TEMP TABLE first_decisions (record_id INTEGER PRIMARY KEY, step INTEGER, route TEXT);
INSERT INTO first_decisions
SELECT record_id, min(step), route FROM effective_decisions WHERE verdict != 'skip' GROUP BY record_id;
"""
# A decision on several records at once was logged as manual. It is a bulk decision on the unread ones.
_MARK_BULK_DECISIONS = """
UPDATE decisions SET route = 'bulk' WHERE stage = 'abstract' AND route = 'chosen' AND verdict != 'skip'
AND step IN (SELECT step FROM decisions WHERE stage = 'abstract' GROUP BY step HAVING count(*) > 1)
AND NOT EXISTS (
    SELECT 1 FROM copies JOIN first_decisions USING (record_id)
    WHERE copies.id = copy_id AND first_decisions.step < decisions.step
);
DELETE FROM first_decisions WHERE route = 'chosen'
AND step IN (SELECT step FROM decisions WHERE route = 'bulk');
"""
_DESCRIBE_IMPORTS = """
UPDATE {prefix}imports SET source_type = 'known' WHERE source IN ('Known includes', 'Known excludes');
-- Known includes that were renamed: every entry was imported as an include.
UPDATE {prefix}imports SET source_type = 'known'
WHERE after_step IS NULL AND instr(file, source || '.') != 1 AND id IN (
    SELECT import_id FROM {prefix}decisions GROUP BY import_id HAVING min(verdict = 'include')
);
UPDATE {prefix}imports SET is_decided = 1
WHERE after_step IS NULL AND id IN (SELECT import_id FROM {prefix}decisions);
UPDATE {prefix}imports SET after_step = coalesce(
    (SELECT min(step) - 1 FROM {prefix}decisions WHERE import_id = {prefix}imports.id),
    (SELECT max(number) FROM steps WHERE stage = 'abstract' AND steps.time < {prefix}imports.time),
    0
) WHERE after_step IS NULL;
UPDATE {prefix}copies SET entry_step = after_step FROM {prefix}imports
WHERE {prefix}imports.id = import_id AND after_step > 0;
"""
# A screening export repeats earlier records, and has this application's marker or imported decisions.
_MARK_EXPORTS = """
UPDATE imports SET source_type = 'export' WHERE source_type != 'known' AND id IN (
    SELECT copies.import_id FROM copies JOIN originals ON copy_id = copies.id
    JOIN copies first_copy ON first_copy.id = copies.record_id GROUP BY copies.import_id
    HAVING avg(first_copy.import_id < copies.import_id) > 0.5
        AND avg(instr(fields, 'Desktop Screener: ') > 0) > 0.5
    OR avg(first_copy.import_id < copies.import_id) >= 0.9
        AND copies.import_id IN (SELECT import_id FROM decisions)
);
"""
# One queue held the records of all rounds, so a decision is evidence for the round of its record.
_ASSIGN_STEPS = """
UPDATE {prefix}steps SET round_id = queued.round_id FROM (
    SELECT step, round_id FROM {prefix}decisions JOIN {prefix}copies copy ON copy.id = copy_id
    JOIN {prefix}copies first_copy ON first_copy.id = copy.record_id
    JOIN {prefix}imports ON {prefix}imports.id = first_copy.import_id
    WHERE stage = 'abstract' AND route IN ('ranked', 'random')
) queued WHERE stage = 'abstract' AND number = queued.step;
ALTER TABLE {prefix}imports DROP COLUMN after_step;
"""
_FINISH = """
-- A sample of several rounds' records bounds none of them.
UPDATE state SET name = 'sample 1' WHERE name = 'sample' AND (SELECT count(*) FROM rounds) = 1;
DELETE FROM state WHERE name = 'sample' OR (name = 'place' AND (SELECT count(*) FROM rounds) > 1);
DROP TABLE effective_decisions;
DROP TABLE first_decisions;
"""
_TABLE_PREFIXES = ("", "removed_")


def add_rounds(db: Database) -> None:
    """Add the tables and columns of version 3, and assign each import and ranked decision to a round."""
    db.executescript(schema.VERSION_3_TABLES + _CREATE_TEMPORARY_TABLES + _MARK_BULK_DECISIONS)
    for prefix in _TABLE_PREFIXES:
        for table, columns in schema.VERSION_3_COLUMNS.items():
            for column in columns:
                db.execute(f"ALTER TABLE {prefix}{table} ADD COLUMN {column}")
        db.executescript(_DESCRIBE_IMPORTS.format(prefix=prefix))
    db.executescript(_MARK_EXPORTS)
    _assign_imports(db)
    for prefix in _TABLE_PREFIXES:
        db.executescript(_ASSIGN_STEPS.format(prefix=prefix))
    db.executescript(_FINISH)


def _assign_imports(db: Database) -> None:
    """Start a round at each search that added records while the latest round was under way."""
    rows = db.execute(
        """SELECT id, after_step, source_type != 'known'
            AND EXISTS (SELECT 1 FROM copies WHERE import_id = imports.id AND record_id = copies.id)
        FROM imports ORDER BY id"""
    ).fetchall()
    round_id = 1
    for import_id, step_number, has_new_records in rows:
        if has_new_records and _is_under_way(db, round_id, step_number):
            round_id += 1
            db.execute("INSERT INTO rounds VALUES (?, ?)", [round_id, f"Round {round_id}"])
        db.execute("UPDATE imports SET round_id = ? WHERE id = ?", [round_id, import_id])
    db.execute(
        """UPDATE removed_imports
        SET round_id = coalesce((SELECT max(round_id) FROM imports WHERE id < removed_imports.id), 1)"""
    )


def _is_under_way(db: Database, round_id: int, step_number: int) -> bool:
    record_count, decided_count, read_count = db.execute(
        """SELECT count(*), count(step), total(route != 'imported')
        FROM imports JOIN copies ON import_id = imports.id AND copies.record_id = copies.id
        LEFT JOIN first_decisions ON first_decisions.record_id = copies.id AND step <= ?
        WHERE round_id = ?""",
        [step_number, round_id],
    ).fetchone()
    return bool(decided_count > _MAX_JOINING_DECISION_COUNT or 2 * read_count > record_count)
