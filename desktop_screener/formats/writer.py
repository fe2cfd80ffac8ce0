"""Write records and their decisions in the format that a file's extension selects."""

from collections.abc import Iterable
from pathlib import Path

from desktop_screener.core.errors import FileError
from desktop_screener.formats.export_item import ExportItem as ExportItem
from desktop_screener.formats.registry import EXPORT_FORMATS
from desktop_screener.util.files import write_atomically


def write_records(path: Path, items: Iterable[ExportItem]) -> None:
    """Write `items` to `path`, replacing an existing file only once the new one is complete."""
    file_format = EXPORT_FORMATS.get(path.suffix.lower())
    if file_format is None or file_format.write is None:
        extensions = ", ".join(EXPORT_FORMATS)
        raise FileError(path, f"the name must end in one of {extensions}, which chooses the format.")
    with write_atomically(path) as temporary_path:
        file_format.write(temporary_path, items)
