"""Reading a published state on any thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from threading import Event

from desktop_screener.services.project import ProjectReader
from desktop_screener.services.state import ProjectState
from desktop_screener.storage.connection import Connection

_CANCEL_CHECK_INSTRUCTION_COUNT = 100_000


class _StateReader(ProjectReader):
    """A reader that connects on first use, because many queries need only `state`."""

    def __init__(self, state: ProjectState, cancelled: Event | None, exit_stack: ExitStack) -> None:
        self.state = state
        self.path = state.path
        self._cancelled = cancelled
        self._exit_stack = exit_stack

    @cached_property
    def connection(self) -> Connection:  # type: ignore[override]
        """The read-only connection, which `exit_stack` closes."""
        self.state.location.check_file_identity()
        connection = self._exit_stack.enter_context(Connection(self.state.location, read_only=True))
        if self._cancelled:
            connection.db.conn.set_progress_handler(self._cancelled.is_set, _CANCEL_CHECK_INSTRUCTION_COUNT)
        return connection


@contextmanager
def open_reader(state: ProjectState, cancelled: Event | None = None) -> Iterator[ProjectReader]:
    """Yield a reader of `state` for the calling thread. It opens a read-only connection on first use.

    Once `cancelled` is set, a long SQL statement is interrupted and raises `FileError`.
    """
    with ExitStack() as exit_stack:
        yield _StateReader(state, cancelled, exit_stack)
