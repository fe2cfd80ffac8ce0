"""Fixtures for the tests of the formats."""

import pytest

from desktop_screener.formats.reader import RecordReader


@pytest.fixture(scope="session")
def read_entries(tmp_path_factory):
    """Return a function that saves text or bytes as export.txt and returns its records with their fields."""
    path = tmp_path_factory.mktemp("formats") / "export.txt"

    def read_content(content, **column_mapping):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(RecordReader(path, column_mapping).read_entries())

    return read_content


@pytest.fixture(scope="session")
def read_records(read_entries):
    """Return a function like `read_entries` that returns only the records."""

    def read_content(content, **column_mapping):
        return [record for record, _ in read_entries(content, **column_mapping)]

    return read_content
