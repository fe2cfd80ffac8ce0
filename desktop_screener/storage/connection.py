"""Connections to a project file, and transactions on them."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from sqlite_utils import Database

from desktop_screener import APP_NAME
from desktop_screener.core.errors import CorruptProjectError, FileError, ProjectWriteError
from desktop_screener.storage import backups, integrity, migrations, verification
from desktop_screener.storage.project_file import build_uri, check_path_length, is_project_file
from desktop_screener.util.files import IS_WINDOWS, check_file_name, translate_os_errors, write_atomically

BUSY_TIMEOUT_SECONDS = 5
_LARGE_CACHE_KIBIBYTES = 256 * 1024
# Only two abstracts fit in a default page of 4 KiB, which makes a file 15% larger and slower to write.
_PAGE_BYTES = 16 * 1024
_PRAGMAS = (
    # A commit is the deletion of the rollback journal, and only EXTRA syncs the directory after it.
    "synchronous=EXTRA",
    # On macOS, fsync does not flush the drive's cache.
    "fullfsync=ON",
    # With the rollback journal and no spilling, a copy of the open file is a consistent project.
    "cache_spill=OFF",
    "foreign_keys=ON",
    "trusted_schema=OFF",
)
_WRITE_ERROR_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the project or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the project or its folder cannot be opened",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
}


@dataclass(frozen=True)
class DatabaseLocation:
    """What any thread needs to connect to an open project."""

    # The path that error messages name.
    path: Path
    # The file that holds the data. While a project is being created, it is a temporary file.
    data_path: Path
    uri: str
    # The device and inode of `data_path` when it was opened.
    file_id: tuple[int, int] | None

    def check_file_identity(self) -> None:
        """Raise `ProjectWriteError` if `data_path` is not the file that was opened."""
        if _get_file_id(self.data_path) != self.file_id:
            raise create_replaced_file_error(self.path)


class Connection:
    """A connection for the thread that created it. Use `db` only inside a transaction."""

    def __init__(self, location: DatabaseLocation, *, read_only: bool = False) -> None:
        """Connect to `location` without checking its content."""
        self.location = location
        self.path = location.path
        # The file's latest signature that only this connection's commits separate from a passed check.
        self._verified_signature: str | None = None
        with self.translate_errors():
            self.db = _connect(location.uri, read_only=read_only)

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False, verify: bool = True) -> Self:
        """Open the project at `path`, and migrate it to the current format.

        With `verify`, check the integrity of the whole file unless it is known to be intact, and rebuild a
        damaged search index. With `read_only`, damage to the texts of records is found only on reading them.
        """
        check_project_file(path)
        signature = verification.get_signature(path)
        is_verified = signature is not None and signature == verification.load_verified_signature(path)
        needs_check = verify and not is_verified
        if needs_check and signature and not read_only:
            verification.prefetch_file(path)
        connection = cls(locate_database(path, read_only=read_only))
        try:
            with connection.translate_errors():
                if not read_only and (is_verified or verify):
                    connection._verified_signature = signature
                connection._prepare(read_only=read_only, verify=needs_check)
        except BaseException:
            connection.db.close()
            raise
        return connection

    @classmethod
    @contextmanager
    def create(cls, path: Path) -> Iterator[Self]:
        """Yield a connection to a new project, which appears at `path` only if the block succeeds."""
        check_new_project_path(path)
        with write_atomically(path) as temporary_path:
            with cls(replace(locate_database(temporary_path), path=path)) as connection:
                with connection.translate_errors():
                    # Nobody copies the temporary file, so its pages need not stay in memory until the commit.
                    connection.db.execute("PRAGMA cache_spill=ON")
                    connection.db.execute(f"PRAGMA page_size={_PAGE_BYTES}")
                    migrations.migrate(connection.db)
                yield connection
            check_new_project_path(path)
        verification.save_verified_signature(path, verification.get_signature(path))

    @contextmanager
    def begin_read(self) -> Iterator[Database]:
        """Start a read transaction, or join the open one. Other connections cannot commit until it ends."""
        with self.translate_errors(), nullcontext() if self.db.conn.in_transaction else self.db.atomic():
            yield self.db

    @contextmanager
    def begin_write(self) -> Iterator[Database]:
        """Start a write transaction, which is committed if the block succeeds."""
        self.location.check_file_identity()
        with self.translate_errors():
            try:
                # The lock is taken first, so that what the block reads still holds when it writes.
                self.db.execute("BEGIN IMMEDIATE")
                with self._track_signature():
                    yield self.db
                    self.db.commit()
            finally:
                self.db.rollback()

    def clear_page_cache(self) -> None:
        """Drop cached pages, which may be from before the file was overwritten."""
        self.db.execute("PRAGMA shrink_memory")

    @contextmanager
    def enlarge_page_cache(self) -> Iterator[None]:
        """Use a large page cache in the block, for statements on all copies and their decisions.

        Modified pages stay in memory until the commit, and would displace all others from the default cache.
        """
        cache_size = self.db.execute("PRAGMA cache_size").fetchone()[0]
        self.db.execute(f"PRAGMA cache_size=-{_LARGE_CACHE_KIBIBYTES}")
        try:
            yield
        finally:
            self.db.execute(f"PRAGMA cache_size={cache_size}")

    def get_data_version(self) -> int:
        """Return a number that changes whenever another connection commits."""
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])

    def close(self) -> None:
        """Close the connection, and store that the file is still intact unless a connection had an error."""
        if self._is_file_verified() and verification.load_verified_signature(self.path):
            verification.save_verified_signature(self.path, self._verified_signature)
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def translate_errors(self, path: Path | None = None) -> Iterator[None]:
        """Convert a `sqlite3.Error` to a `FileError` that names `path`, by default the project."""
        path = path or self.path
        try:
            yield
        except CorruptProjectError:
            verification.save_verified_signature(self.path, None)
            raise
        except sqlite3.Error as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if primary_code not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_INTERRUPT):
                verification.save_verified_signature(self.path, None)
            if cause := _WRITE_ERROR_CAUSES.get(primary_code):
                check_path_length(path)
                raise ProjectWriteError(path, f"{cause}, so the change was not saved.") from error
            if primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise CorruptProjectError(path) from error
            if primary_code == sqlite3.SQLITE_BUSY:
                cause = "another program is using it. Try again when that has finished."
                raise FileError(path, cause) from error
            raise FileError(path, f"the project cannot be used ({error}).") from error

    def check_format_version(self) -> int:
        """Return the file's format version. Raise `FileError` if it is newer than this release supports."""
        with self.translate_errors():
            version = migrations.get_format_version(self.db)
        if version > len(migrations.MIGRATIONS):
            cause = f"a newer version of {APP_NAME} saved it (format {version}). Update to open it."
            raise FileError(self.path, cause)
        return version

    def _is_file_verified(self) -> bool:
        """Return whether the file is unchanged since its check, but for this connection's commits."""
        signature = self._verified_signature
        return signature is not None and signature == verification.get_signature(self.path)

    @contextmanager
    def _track_signature(self) -> Iterator[None]:
        """Keep a verified file verified through the writes of the block."""
        is_verified = self._is_file_verified()
        yield
        self._verified_signature = verification.get_signature(self.path) if is_verified else None

    def _prepare(self, *, read_only: bool, verify: bool) -> None:
        version = self.check_format_version()
        if verify and not integrity.is_data_valid(self.db, include_texts=not read_only):
            raise CorruptProjectError(self.path)
        if version < len(migrations.MIGRATIONS):
            if read_only or not _is_writable(self.path):
                self._verified_signature = None
                self._migrate_in_memory()
                return
            backups.create_backup(self.db, self.path, before_upgrade=True)
            with self._track_signature():
                migrations.migrate(self.db)
        if verify and not read_only:
            if not integrity.is_index_valid(self.db):
                integrity.rebuild_index(self.db)
            verification.save_verified_signature(self.path, self._verified_signature)

    def _migrate_in_memory(self) -> None:
        """Switch to a migrated, read-only copy in memory, and leave the file unchanged."""
        # A memdb name that starts with a slash is shared by all connections of the process.
        self.location = replace(self.location, uri=f"file:/{secrets.token_hex()}?vfs=memdb")
        file_db = self.db
        self.db = _connect(self.location.uri)
        try:
            file_db.conn.backup(self.db.conn)
        finally:
            file_db.close()
        migrations.migrate(self.db)
        self.db.execute("PRAGMA query_only=ON")


def locate_database(path: Path, *, read_only: bool = False) -> DatabaseLocation:
    """Return the location of the existing database file at `path`."""
    uri = f"{build_uri(path.absolute())}?mode={'ro' if read_only else 'rw'}"
    return DatabaseLocation(path=path, data_path=path, uri=uri, file_id=_get_file_id(path))


def check_project_file(path: Path) -> None:
    """Raise `FileError` unless `path` is a readable project. SQLite may modify other databases on opening."""
    with translate_os_errors(path, "opened"):
        path.stat()
        # `os.access` ignores Windows' permissions and locks. Elsewhere, this would release SQLite's locks.
        if IS_WINDOWS and path.is_file():
            path.open("rb").close()
    if not os.access(path, os.R_OK):
        raise FileError(path, "could not be opened (Permission denied).")
    if is_project_file(path):
        return
    if backups.list_backups(path):
        raise CorruptProjectError(path)
    advice = " If it is a project archive, unpack it with `extract-archive`." if path.suffix == ".zip" else ""
    raise FileError(path, f"this is not a {APP_NAME} project.{advice}")


def check_new_project_path(path: Path) -> None:
    """Raise `FileError` unless a project can be created at `path` without replacing a file."""
    check_file_name(path)
    if path.exists():
        raise FileError(path, "a file of this name already exists. Choose another name.")
    check_path_length(path)


def create_replaced_file_error(path: Path) -> ProjectWriteError:
    """Return the error for a project file that was moved, deleted or overwritten while open."""
    return ProjectWriteError(
        path, "it was moved, deleted or replaced while open, so the last change or export was not saved."
    )


def _connect(uri: str, *, read_only: bool = False) -> Database:
    db = Database(sqlite3.connect(uri, uri=True, timeout=BUSY_TIMEOUT_SECONDS), execute_plugins=False)
    try:
        for pragma in (*_PRAGMAS, f"query_only={read_only:d}"):
            db.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _is_writable(path: Path) -> bool:
    try:
        check_path_length(path)
    except ProjectWriteError:
        return False
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)


def _get_file_id(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
