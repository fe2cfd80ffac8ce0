"""Reading files that hold data other than records."""

import gzip

import openpyxl
import pytest

from desktop_screener.core.errors import FileError
from desktop_screener.formats import data_files

HEADINGS = ["study", "events"]


def test_read_sheets_skips_csv_preamble():
    data = b"\n\nMy trials\n\nstudy;events\nAsh;3\n"
    assert data_files.read_sheets(data, HEADINGS) == [[(5, HEADINGS), (6, ["Ash", "3"])]]


def test_read_sheets_returns_every_sheet_with_headings(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet()):
        sheet.append(HEADINGS)
    path = tmp_path / "book.xlsx"
    book.save(path)
    assert data_files.read_sheets(path.read_bytes(), HEADINGS) == [[(1, HEADINGS)]] * 2


def test_read_bytes_decompresses_gzip(tmp_path):
    path = tmp_path / "run.gz"
    path.write_bytes(gzip.compress(b"study"))
    assert data_files.read_bytes(path) == b"study"


def test_read_bytes_rejects_truncated_gzip(tmp_path):
    path = tmp_path / "run.gz"
    path.write_bytes(gzip.compress(b"study")[:-9])
    with pytest.raises(FileError, match=r"run\.gz: the gzip archive is damaged"):
        data_files.read_bytes(path)
