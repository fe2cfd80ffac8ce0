"""The imported files."""

from pathlib import PurePath
from typing import NamedTuple

from sqlite_utils import Database

from desktop_screener.core.sources import SourceType
from desktop_screener.storage.sql import fetch_integers, get_table, get_timestamp
from desktop_screener.storage.tables import removal_table


class Import(NamedTuple):
    """An imported file and its counts."""

    id: int
    file: str
    source: str
    format: str
    time: str
    copy_count: int
    # The number of its copies that are not duplicates of an earlier copy.
    record_count: int
    round_id: int
    source_type: SourceType
    platform: str
    search_date: str
    strategy: str
    # The duplicates that were removed from the search before it was imported.
    prior_duplicate_count: int


def add_import(
    db: Database,
    file_name: str,
    format_name: str,
    digest: str,
    source: str = "",
    path: str = "",
    source_type: SourceType = SourceType.DATABASE,
) -> int:
    """Insert an import and return its id. `source` defaults to the stem of `file_name`."""
    row = {
        "file": file_name,
        "source": source or PurePath(file_name).stem,
        "format": format_name,
        "digest": digest,
        "time": get_timestamp(),
        "path": path,
        "source_type": source_type,
    }
    import_id = get_table(db, "imports").insert(row).last_rowid
    assert import_id is not None
    return import_id


def find_by_digest(db: Database, digest: str) -> int | None:
    """Return the id of the first import of a file with `digest`, or None."""
    row = db.execute("SELECT id FROM imports WHERE digest = ? ORDER BY id", [digest]).fetchone()
    return int(row[0]) if row else None


def find_removed_by_digest(db: Database, digest: str) -> int | None:
    """Return the id of the most recently removed import of a file with `digest`, or None."""
    query = """SELECT id FROM removed_imports JOIN removals ON import_id = id
        WHERE digest = ? ORDER BY removals.time DESC, id DESC"""
    row = db.execute(query, [digest]).fetchone()
    return int(row[0]) if row else None


def find_identical_imports(db: Database, import_id: int) -> list[int]:
    """Return the ids of the other imports with the digest of `import_id`, oldest first."""
    query = """SELECT other.id FROM imports JOIN imports other USING (digest)
        WHERE imports.id = ? AND other.id != imports.id ORDER BY other.id"""
    return fetch_integers(db, query, [import_id])


def get_creation_time(db: Database) -> str:
    """Return the time of the first import, including removed imports, or "" if there is none."""
    query = "SELECT time FROM imports UNION ALL SELECT time FROM removed_imports ORDER BY time"
    row = db.execute(query).fetchone()
    return str(row[0]) if row else ""


def get_source_files(db: Database) -> list[tuple[str, str]]:
    """Return the path and SHA-256 digest of every imported file, including removed imports."""
    query = "SELECT path, digest FROM imports UNION SELECT path, digest FROM removed_imports"
    return db.execute(query).fetchall()


def list_imports(db: Database) -> list[Import]:
    """Return the imports, oldest first."""
    rows = db.execute(
        """SELECT imports.id, file, source, format, time, count(*), sum(record_id = copies.id),
            round_id, source_type, platform, search_date, strategy, prior_duplicate_count
        FROM imports JOIN copies ON import_id = imports.id GROUP BY imports.id ORDER BY imports.id"""
    )
    imports = map(Import._make, rows)
    return [file._replace(source_type=SourceType(file.source_type)) for file in imports]


def list_sources(db: Database) -> list[tuple[SourceType, str, str]]:
    """Return the (source_type, source, format) of `list_imports`, without counting the copies."""
    rows = db.execute(
        """SELECT source_type, source, format FROM imports
        WHERE EXISTS (SELECT 1 FROM copies WHERE import_id = imports.id) ORDER BY id"""
    )
    return [(SourceType(source_type), source, format_name) for source_type, source, format_name in rows]


def get_file_names(db: Database) -> dict[int, str]:
    """Return the file name by import id."""
    return dict(db.execute("SELECT id, file FROM imports"))


def get_copy_ids(db: Database, import_id: int) -> list[int]:
    """Return the copy ids of `import_id`, in file order."""
    return fetch_integers(db, "SELECT id FROM copies WHERE import_id = ? ORDER BY id", [import_id])


def get_record_ids(db: Database, import_id: int) -> list[int]:
    """Return the record id of every copy of `import_id`. An id repeats for duplicates within the file."""
    return fetch_integers(db, "SELECT record_id FROM copies WHERE import_id = ?", [import_id])


def remove_import(db: Database, import_id: int) -> None:
    """Archive the row of `import_id`, whose copies must already be removed."""
    removal_table.archive_rows(db, import_id, "imports", "id = ?", [import_id])
