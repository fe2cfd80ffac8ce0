"""Opening, migrating and locking a project file."""

import gc
import os
import sqlite3
import subprocess
import sys
import warnings
from contextlib import closing, suppress
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from desktop_screener.core.errors import CorruptProjectError, FileError, ProjectWriteError
from desktop_screener.storage import backups, migrations
from desktop_screener.storage.connection import Connection, locate_database
from desktop_screener.storage.project_file import build_uri, is_project_file
from tests.helpers.support import corrupt_table_page

TRIGGER_SCRIPT = "CREATE TRIGGER t AFTER INSERT ON steps BEGIN DELETE FROM state; END"


def execute_script(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def truncate_file(path):
    os.truncate(path, 5000)


def read_directory(directory):
    return {path: path.read_bytes() for path in directory.iterdir()}


def append_migration(monkeypatch, script):
    monkeypatch.setattr(
        migrations, "MIGRATIONS", [*migrations.MIGRATIONS, lambda db: db.executescript(script)]
    )


@pytest.mark.parametrize(
    ("modify_file", "cause"),
    [
        pytest.param(lambda path: execute_script(path, "PRAGMA user_version = 99"), "newer", id="newer"),
        pytest.param(
            lambda path: execute_script(path, "PRAGMA application_id = 7; PRAGMA journal_mode = wal"),
            "not a Desktop",
            id="other application",
        ),
        pytest.param(lambda path: path.write_text("TY  - JOUR"), "not a Desktop", id="text"),
        pytest.param(lambda path: path.write_text(""), "not a Desktop", id="empty"),
        pytest.param(lambda path: execute_script(path, TRIGGER_SCRIPT), "damaged", id="trigger"),
        pytest.param(lambda path: corrupt_table_page(path, "originals"), "damaged", id="corrupt page"),
        pytest.param(truncate_file, "damaged", id="truncated"),
    ],
)
def test_open_rejects_unusable_file_without_modifying_it(project_path, modify_file, cause):
    modify_file(project_path)
    expected = read_directory(project_path.parent)
    with pytest.raises(FileError, match=f"review.screen.*{cause}"):
        Connection.open(project_path)
    assert read_directory(project_path.parent) == expected


def test_open_closes_connection_to_truncated_file(project_path):
    truncate_file(project_path)
    gc.collect()
    with warnings.catch_warnings(record=True, action="always", category=ResourceWarning) as caught_warnings:
        with suppress(CorruptProjectError):
            Connection.open(project_path)
        gc.collect()
    assert [str(warning.message) for warning in caught_warnings] == []


def test_open_migrates_older_file(project_path, monkeypatch):
    append_migration(monkeypatch, "CREATE TABLE later (x);")
    with Connection.open(project_path) as connection:
        assert migrations.get_format_version(connection.db) == len(migrations.MIGRATIONS)
        assert connection.db.table("later").exists()
        assert connection.db.table("records").count == 100


def test_open_backs_up_before_migration(project_path, monkeypatch):
    append_migration(monkeypatch, "CREATE TABLE later (x);")
    Connection.open(project_path).close()
    [backup] = backups.list_backups(project_path)
    assert backup.before_upgrade
    with Connection(locate_database(backup.path)) as connection:
        assert migrations.get_format_version(connection.db) == len(migrations.MIGRATIONS) - 1


def test_open_rolls_back_failed_migration(project_path, monkeypatch):
    append_migration(monkeypatch, "DROP TABLE doubts; SELECT * FROM missing;")
    expected = project_path.read_bytes()
    with pytest.raises(FileError, match="no such table: missing"):
        Connection.open(project_path)
    assert project_path.read_bytes() == expected


def test_open_unwritable_older_file_migrates_in_memory(project_path, monkeypatch):
    append_migration(monkeypatch, "CREATE TABLE later (x);")
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    expected = project_path.read_bytes()
    with Connection.open(project_path) as connection:
        assert connection.db.table("records").count == 100
        assert connection.db.table("later").exists()
        with pytest.raises(ProjectWriteError, match="read-only"), connection.begin_write() as db:
            db.execute("DELETE FROM state")
    assert project_path.read_bytes() == expected


@pytest.mark.parametrize("open_again", [lambda path: Connection.open(path).close(), is_project_file])
def test_open_keeps_write_lock_of_other_connection(project_path, open_again):
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    with Connection.open(project_path) as connection, connection.begin_write():
        open_again(project_path)
        result = subprocess.run([sys.executable, "-c", script, project_path], capture_output=True, text=True)
    assert "database is locked" in result.stderr


@pytest.mark.parametrize(("pragma", "expected"), [("synchronous", 3), ("fullfsync", 1), ("cache_spill", 0)])
def test_open_sets_durability_pragma(project_path, pragma, expected):
    with Connection.open(project_path) as connection:
        assert connection.db.execute(f"PRAGMA {pragma}").fetchone() == (expected,)


def test_create_leaves_no_file_after_failure(tmp_path):
    with pytest.raises(KeyboardInterrupt), Connection.create(tmp_path / "new.screen"):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (PureWindowsPath(r"\\server\share\a b.screen"), "file:////server/share/a%20b.screen"),
        (PureWindowsPath(r"C:\Zoë\50%#?.screen"), "file:///C:/Zo%C3%AB/50%25%23%3F.screen"),
        (PurePosixPath("/home/a.screen"), "file:///home/a.screen"),
    ],
)
def test_build_uri_has_empty_authority(path, expected):
    assert build_uri(path) == expected
