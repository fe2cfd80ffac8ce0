"""The command line under resource limits, with an unexpected error, and without network access."""

import sys
import zipfile
from pathlib import Path

import pytest

from desktop_screener.formats.reader import MAX_FILE_BYTES
from tests.helpers.commands import format_limit_setup, load_state, run_cli_with_setup
from tests.helpers.support import DATA_DIRECTORY, make_rows, write_ris

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's resource limits")

SOCKET_EXIT_CODE = 9
SOCKET_GUARD_SETUP = f"""
import os, sys

def exit_on_socket_event(event, arguments):
    if event in ("socket.__new__", "socket.getaddrinfo"):
        os._exit({SOCKET_EXIT_CODE})

sys.addaudithook(exit_on_socket_event)
"""


def write_oversized_file(path):
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)


def write_oversized_archive(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 1000)
        archive.filelist[0].file_size = 2_100_000_000


def test_import_on_full_disk_changes_nothing(project_path, tmp_path):
    file_path = write_ris(tmp_path / "update.ris", make_rows(900, first=101))
    setup_code = format_limit_setup(RLIMIT_FSIZE=project_path.stat().st_size)
    result = run_cli_with_setup(setup_code, "import", project_path, file_path)
    assert "review.screen: the disk is full" in result.stderr
    assert len(load_state(project_path).record_ids) == 100


@pytest.mark.parametrize(
    ("write_file", "expected_message"),
    [
        (write_oversized_file, "larger than"),
        (write_oversized_archive, "unpacks to more than"),
        (lambda path: path.write_text("TY  - JOUR\nAB  - " + "<" * 5_000_000), "field of over"),
        (lambda path: path.write_text("<PubmedArticleSet>" + "<a>" * 2_000_000), "deep"),
        (lambda path: path.write_text("title\n" + "a\n" * 1_000_001), "1,000,000 records"),
    ],
    ids=["file size", "uncompressed size", "field length", "nesting depth", "record count"],
)
def test_import_rejects_oversized_input_within_resource_limits(tmp_path, write_file, expected_message):
    file_path = tmp_path / "export"
    write_file(file_path)
    setup_code = format_limit_setup(RLIMIT_DATA=900_000_000, RLIMIT_CPU=10)
    result = run_cli_with_setup(setup_code, "import", tmp_path / "new.screen", file_path)
    assert expected_message in result.stderr
    assert list(tmp_path.iterdir()) == [file_path]


def test_unexpected_error_prints_one_line_and_logs_traceback(project_path):
    setup_code = (
        "from desktop_screener.presentation import advice_messages as module; module.format_advice = None"
    )
    result = run_cli_with_setup(setup_code, "status", project_path)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    message, _, log_path = line.removesuffix(".").partition(" The details are in ")
    assert message.startswith("Error: Something went wrong (TypeError).")
    assert "in print_status" in Path(log_path).read_text("utf-8")


def test_socket_guard_detects_socket_creation():
    result = run_cli_with_setup(f"{SOCKET_GUARD_SETUP}\nimport socket; socket.socket()", "--version")
    assert result.returncode == SOCKET_EXIT_CODE


def test_commands_create_no_socket(project_path, tmp_path):
    for arguments in (
        ("import", project_path, DATA_DIRECTORY / "everything.xml", "--question", "otters"),
        ("next", project_path),
        ("export", project_path, tmp_path / "out.xlsx"),
        ("report", project_path, tmp_path / "out.pdf"),
    ):
        result = run_cli_with_setup(SOCKET_GUARD_SETUP, *arguments)
        assert result.returncode == 0, (arguments, result.stderr)
