"""The SQL that a command on one record runs does not depend on the size of the project."""

import random
from collections import Counter

from desktop_screener.core.records import Record
from desktop_screener.services.importing import ImportRequest, import_files
from desktop_screener.services.project import Project
from desktop_screener.storage.connection import Connection
from desktop_screener.storage.tables import record_table
from tests.helpers.record_commands import create_commands, prepare_project
from tests.helpers.rounds import write_rows


def count_instructions(directory, record_count):
    """Return by command the number of instructions that SQLite's virtual machine runs."""
    path = directory / f"{record_count}.screen"
    import_files(path, [ImportRequest(write_rows(path.with_suffix(".ris"), range(1, record_count + 1)))])
    counts = Counter()
    with Project.open(path) as project:
        prepare_project(project, record_count * 3 // 4)
        for name, run_command in create_commands(project, 2, 3).items():
            project.db.conn.set_progress_handler(lambda name=name: counts.update([name]), 1)
            run_command()
    return counts


def test_sql_instruction_count_is_independent_of_record_count(tmp_path):
    small_counts, large_counts = (count_instructions(tmp_path, count) for count in (200, 2000))
    assert min(small_counts.values()) > 0
    # A scan of any table takes several instructions for each of the 1,800 additional records.
    assert {name: count for name, count in (large_counts - small_counts).items() if count > 500} == {}


def test_single_record_never_rewrites_search_index_of_large_import(tmp_path):
    rng = random.Random(0)
    batch_count, batch_size = 40, 100
    with Connection.create(tmp_path / "review.screen") as connection, connection.begin_write() as db:
        for start in range(1, batch_count * batch_size, batch_size):
            records = {
                record_id: Record(abstract=rng.randbytes(600).hex(" ", 4))
                for record_id in range(start, start + batch_size)
            }
            with db.atomic():
                record_table.add_records(db, records, add_blocking_keys=False)
        page_count = db["words_data"].count
        change_counts = []
        # More than the 256 segments at which FTS5 merges a whole level at once.
        for record_id in range(10_000, 10_300):
            previous_count = db.conn.total_changes
            with db.atomic():
                record_table.add_records(db, {record_id: Record("Heron colony")}, add_blocking_keys=False)
            change_counts.append(db.conn.total_changes - previous_count)
    assert max(change_counts) < page_count
