"""Identifying a project file, and the paths at which SQLite can use one."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

from desktop_screener.core.errors import ProjectWriteError
from desktop_screener.storage import schema

# The rollback journal has the database's path with this suffix.
_JOURNAL_SUFFIX = "-journal"
_MAX_NAME_LENGTH = 255 - len(_JOURNAL_SUFFIX)
# MAX_PATHNAME in SQLite's Unix VFS. On Windows the limit depends on the system's settings.
_MAX_PATH_LENGTH = (32_767 if os.name == "nt" else 512) - len(_JOURNAL_SUFFIX)


def build_uri(path: PurePath) -> str:
    """Return the SQLite URI of the absolute `path`.

    The authority is always empty: SQLite rejects `file://server/share` and accepts `file:////server/share`.
    """
    return f"file://{quote(os.fsencode('/' + path.as_posix().removeprefix('/')), safe='/:')}"


def is_project_file(path: Path) -> bool:
    """Return whether the SQLite header at `path` has this application's id, without modifying the file.

    SQLite does the reading. Closing any other descriptor of the file would release the POSIX locks.
    """
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(f"{build_uri(path.absolute())}?immutable=1", uri=True)) as connection:
            # Skips the comparison of the header's page count with the size of a truncated or growing file.
            connection.execute("PRAGMA writable_schema=ON")
            return bool(connection.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID)
    except sqlite3.DatabaseError:
        return False


def check_path_length(path: Path) -> None:
    """Raise `ProjectWriteError` if SQLite could not create the rollback journal of a project at `path`."""
    resolved = Path(os.path.realpath(path))
    for part, text, limit in (
        ("name", resolved.name, _MAX_NAME_LENGTH),
        ("path", str(resolved), _MAX_PATH_LENGTH),
    ):
        length = len(text if os.name == "nt" else os.fsencode(text))
        if length > limit:
            raise ProjectWriteError(
                path,
                f"its {part} is too long to save changes (length {length}, limit {limit}). Shorten it.",
            )
