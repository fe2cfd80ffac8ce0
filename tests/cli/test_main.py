"""The entry point: errors, opening the window, startup and documentation."""

import re
import sqlite3
import sys
from contextlib import closing
from unittest.mock import Mock

import pytest

from desktop_screener import __version__
from desktop_screener.cli.main import main
from tests.helpers.commands import (
    invoke_command,
    invoke_failing_command,
    invoke_successfully,
    run_cli_with_setup,
)
from tests.helpers.support import ROOT_DIRECTORY, corrupt_table_page, run_cli


@pytest.fixture
def run_window(monkeypatch):
    """Replace `gui.application.run` with a mock, and return it."""
    application = Mock()
    monkeypatch.setitem(sys.modules, "desktop_screener.gui.application", application)
    return application.run


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["status", "missing.screen"], "missing.screen: could not be opened"),
        (["open", "otters.ris"], "otters.ris: this is not a Desktop Screener project"),
        (["import", "review.screen", "missing.ris"], "missing.ris: could not be read"),
        (["import", "review.screen", "."], "could not be read"),
        (["import", "missing/new.screen", "otters.ris"], "new.screen: could not be written"),
        (["decide", "review.screen", 10**30, "include"], "review.screen: there is no record"),
        (["export", "review.screen", "out.doc"], "out.doc: the name must end in"),
        (["export", "review.screen", "review.screen"], "the project itself"),
        (["report", "review.screen", "out.txt", "--update-from", 7], "no import with the number 7"),
        (["settings", "review.screen", "--target", "0.95"], "a percentage from 50"),
    ],
)
def test_user_error_prints_one_line(project_path, monkeypatch, arguments, expected_message):
    monkeypatch.chdir(project_path.parent)
    [line] = invoke_failing_command(*arguments).splitlines()
    assert expected_message in line


@pytest.mark.parametrize(
    "arguments",
    [
        ["decide", "review.screen", 1, "perhaps"],
        ["decide", "review.screen", 1, "include", "--reason", "Wrong outcome"],
        ["decide", "review.screen", 1, "include", "--answer", "Yes"],
        ["decide", "review.screen", 1, "include", "--answer", "first=Yes"],
        ["import", "review.screen", "table.csv", "--column", "color=Name"],
        ["import", "review.screen", "table.csv", "--as", "include", "--take-decisions"],
    ],
)
def test_usage_error_exits_with_2(arguments):
    assert invoke_command(*arguments).exit_code == 2


def test_version_is_printed():
    assert run_cli("--version").stdout == f"Desktop Screener {__version__}\n"


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_information_option_imports_no_heavy_library(option):
    result = run_cli_with_setup("import atexit, sys; atexit.register(lambda: print(*sys.modules))", option)
    modules = set(result.stdout.splitlines()[-1].split())
    assert "click" in modules
    assert modules.isdisjoint({"PySide6", "scipy", "sklearn", "sqlite_utils"})


def test_main_without_subcommand_opens_window(run_window):
    invoke_successfully()
    run_window.assert_called_once_with(None, demo=False)


def test_demo_opens_window_with_demo(run_window):
    invoke_successfully("demo")
    run_window.assert_called_once_with(None, demo=True)


def test_open_passes_corrupt_project_to_window(project_path, run_window):
    corrupt_table_page(project_path, "decisions")
    invoke_successfully("open", project_path)
    run_window.assert_called_once_with(project_path, demo=False)


def test_open_passes_truncated_project_to_window(project_path, run_window):
    project_path.write_bytes(project_path.read_bytes()[:5000])
    invoke_successfully("open", project_path)
    run_window.assert_called_once_with(project_path, demo=False)


def test_open_rejects_newer_format(project_path, run_window):
    with closing(sqlite3.connect(project_path)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "a newer version of Desktop Screener saved it" in invoke_failing_command("open", project_path)
    run_window.assert_not_called()


@pytest.mark.parametrize("name", main.commands)
def test_command_options_are_documented(name):
    manual = (ROOT_DIRECTORY / "docs/command-line.md").read_text("utf-8")
    [row] = [line for line in manual.splitlines() if re.match(rf"\| `{name}(?: [A-Z]|` \| Opens)", line)]
    flags = {
        flag
        for parameter in main.commands[name].params
        for flag in (*parameter.opts, *parameter.secondary_opts)
        if flag[0] == "-"
    }
    assert set(re.findall(r"--[a-z-]+", row.split("`")[1])) == flags
