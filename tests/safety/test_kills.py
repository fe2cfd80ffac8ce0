"""A killed process loses no acknowledged change and leaves none partial. SCREENER_KILLS sets the count."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from desktop_screener.core.decision_log import Verdict
from desktop_screener.services import imports
from desktop_screener.services.project import Project
from desktop_screener.storage import migrations
from tests.helpers.projects import create_reviewer_file

OPERATION_COUNT = 4
pytestmark = pytest.mark.parametrize(
    "seed", range(int(os.environ.get("SCREENER_KILLS", 8)) // OPERATION_COUNT)
)


def kill_during(operation, project_path, input_path, seed):
    """Kill victim.py after a random delay, and return the possible numbers of committed operations.

    The last commit may have happened without being acknowledged.
    """
    command = [sys.executable, Path(__file__).with_name("victim.py"), operation, project_path, input_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        time.sleep(random.Random(f"{operation} {seed}").uniform(0.02, 0.25))
        assert process.poll() is None
        process.kill()
        acknowledged_count = len(process.stdout.readlines())
    return acknowledged_count, acknowledged_count + 1


def assert_integrity(project):
    assert project.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_kill_during_decision_keeps_acknowledged_decisions(project_path, ris_path, seed):
    expected_counts = kill_during("decide", project_path, ris_path, seed)
    with Project.open(project_path) as project:
        assert_integrity(project)
        numbers = [int(decision.reason) for decision in project.state.decisions.values()]
        assert max(numbers, default=0) == project.screening.decision_log.revision
        assert max(numbers, default=0) in expected_counts


def test_kill_during_import_leaves_only_complete_imports(project_path, ris_path, seed):
    expected_counts = kill_during("import", project_path, ris_path, seed)
    with Project.open(project_path) as project:
        assert_integrity(project)
        import_count = len(imports.list_imports(project))
        assert len(project.state.record_ids) == project.db.table("originals").count == 100 * import_count
        assert import_count - 1 in expected_counts


def test_kill_during_merge_leaves_only_complete_merges(project_path, seed):
    with Project.open(project_path) as project:
        reviewer_path = create_reviewer_file(project, range(1, 101), Verdict.INCLUDE)
    expected_counts = kill_during("merge", project_path, reviewer_path, seed)
    with Project.open(project_path) as project:
        assert_integrity(project)
        assert all(len(decisions) == 100 for decisions in project.state.reviewers.values())
        assert max(map(int, project.state.reviewers), default=0) in expected_counts


def test_kill_during_migration_leaves_only_complete_migrations(project_path, ris_path, monkeypatch, seed):
    expected_counts = kill_during("migrate", project_path, ris_path, seed)
    initial_version = len(migrations.MIGRATIONS)
    # A copy is inspected, so that the project's hot journal is left for `Project.open` to roll back.
    for path in list(project_path.parent.glob(f"{project_path.name}*")):
        path.copy(path.with_name(f"copy of {path.name}"))
    with closing(sqlite3.connect(project_path.with_name(f"copy of {project_path.name}"))) as db:
        [(version,)] = db.execute("PRAGMA user_version")
    assert version - initial_version in expected_counts
    monkeypatch.setattr(migrations, "MIGRATIONS", [None] * version)
    with Project.open(project_path) as project:
        assert_integrity(project)
        if version > initial_version:
            assert project.db.table("later").count == 100
        else:
            assert not project.db.table("later").exists()
