"""Creating and rotating backups."""

import os

import pytest

from desktop_screener.core.errors import CorruptProjectError
from desktop_screener.services import recovery
from desktop_screener.services.project import Project
from tests.helpers.support import corrupt_table_page

ROTATING_NAMES = [f"2001-01-0{day} 0{hour}0000 UTC.screen" for day in (1, 2, 3) for hour in (1, 2, 3)]
PERMANENT_NAMES = {"2000-01-01 000000 UTC before upgrade.screen", "mine.screen"}


@pytest.fixture
def backup_directory(project_path):
    directory = project_path.with_name("review backups")
    directory.mkdir()
    for name in (*ROTATING_NAMES, *PERMANENT_NAMES):
        (directory / name).touch()
    return directory


def list_names(directory):
    return {path.name for path in directory.iterdir()}


def test_back_up_keeps_recent_daily_and_permanent_backups(project, backup_directory):
    recovery.back_up_if_changed(project)
    assert list_names(backup_directory) == {
        recovery.list_backups(project.path)[0].path.name,
        "2001-01-03 030000 UTC.screen",
        "2001-01-03 020000 UTC.screen",
        "2001-01-02 030000 UTC.screen",
        *PERMANENT_NAMES,
    }


def test_back_up_skips_project_older_than_latest_backup(project, backup_directory):
    os.utime(project.path, (0, 0))
    recovery.back_up_if_changed(project)
    assert list_names(backup_directory) == {*ROTATING_NAMES, *PERMANENT_NAMES}


def test_back_up_of_corrupt_project_deletes_no_backup(project_path, backup_directory):
    corrupt_table_page(project_path, "originals")
    with Project.open(project_path, verify=False) as project, pytest.raises(CorruptProjectError):
        recovery.back_up_if_changed(project)
    assert list_names(backup_directory) == {*ROTATING_NAMES, *PERMANENT_NAMES}
