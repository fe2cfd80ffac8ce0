"""Find the exports in a zip archive."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from desktop_screener.core.errors import ColumnMappingRequiredError, FileError, FormatError
from desktop_screener.formats import archives
from desktop_screener.formats.archives import Member
from desktop_screener.formats.data_files import translate_format_errors
from desktop_screener.formats.json_documents import parse_documents
from desktop_screener.formats.reader import RecordReader, load_file
from desktop_screener.formats.registers import clinical_trials
from desktop_screener.formats.unsupported import reject_library_data
from desktop_screener.util.files import translate_os_errors
from desktop_screener.util.progress import ProgressCallback

# The studies of ClinicalTrials.gov count as one file.
MAX_FILE_COUNT = 1000
_MAX_LISTED_NAMES = 20
_HEAD_BYTES = 1 << 17
# A member with such a name is meant as an export, so it is an error if it cannot be read.
_EXPORT_SUFFIXES = (".ris", ".nbib", ".bib", ".enw", ".ciw", ".ovd")


@dataclass(frozen=True)
class ArchivedExport:
    """An export in the archive at `archive_path`."""

    archive_path: Path
    reader: RecordReader
    # The name for the search log if the export states none, or "" to use its file name.
    source_name: str = ""
    # The first export carries the warnings about the members that are no exports.
    warnings: list[str] = field(default_factory=list)


def open_exports(
    path: Path, get_columns: Callable[[Path], Mapping[str, str]], progress: ProgressCallback
) -> list[ArchivedExport]:
    """Return the exports in the zip archive at `path`, or [] if it is any other file.

    `get_columns` returns the column mapping for a member's path.
    """
    members = _unpack_file(path, progress)
    if members is None:
        return []
    readers = []
    errors: list[FileError] = []
    for member in members:
        progress(f"Reading {path.name}", 0)
        try:
            readers.append(RecordReader(member.path, get_columns(member.path), member.data))
        except FileError as error:
            if _is_export_error(error):
                raise
            errors.append(error)
    if not readers:
        raise next((error for error in errors if isinstance(error, ColumnMappingRequiredError)), errors[0])
    stem_counts = Counter(reader.path.stem for reader in readers)
    exports = [
        ArchivedExport(
            path,
            reader,
            reader.path.relative_to(path).as_posix() if stem_counts[reader.path.stem] > 1 else "",
        )
        for reader in readers
    ]
    exports[0].warnings.extend(_format_warnings(path, errors))
    return exports


def _unpack_file(path: Path, progress: ProgressCallback) -> list[Member] | None:
    """Return at least one member of the zip archive at `path`, or None if it is any other file."""
    # A pipe can be read only once.
    if not path.is_file():
        return None
    with translate_os_errors(path, "read"), path.open("rb") as file:
        if file.read(4) not in archives.ZIP_SIGNATURES:
            return None
    data = load_file(path)
    if not archives.is_zip_archive(data):
        return None
    with translate_format_errors(path):
        reject_library_data(data)
    members = _join_studies(path, archives.unpack_zip(path, data, progress))
    if not members:
        raise FileError(path, "the archive is empty.")
    if len(members) > MAX_FILE_COUNT:
        raise FileError(path, f"it holds more than {MAX_FILE_COUNT:,} files. Zip only the exports.")
    return members


def _join_studies(path: Path, members: list[Member]) -> list[Member]:
    """Replace the members that hold one study of ClinicalTrials.gov each with one member at `path`."""
    studies = []
    other_members = []
    for member in members:
        if _is_single_study(member):
            studies.append(member.data)
        else:
            other_members.append(member)
    return [Member(path, b"\n".join(studies)), *other_members] if studies else members


def _is_single_study(member: Member) -> bool:
    if not clinical_trials.SIGNATURE.match(member.data[:_HEAD_BYTES].decode("utf-8-sig", "replace")):
        return False
    with translate_format_errors(member.path):
        documents = list(parse_documents(member.data.decode("utf-8-sig", "replace")))
    return len(documents) == 1 and isinstance(documents[0], dict) and "protocolSection" in documents[0]


def _is_export_error(error: FileError) -> bool:
    """Return whether `error`, from detecting a member's format, concerns an export and not another file."""
    if isinstance(error, ColumnMappingRequiredError):
        return not error.parse_error.guesses.keys().isdisjoint({"title", "abstract", "authors", "doi"})
    is_parse_error = isinstance(error.__cause__, FormatError) and error.__cause__.line is not None
    return is_parse_error or error.path.suffix.lower() in _EXPORT_SUFFIXES


def _format_warnings(path: Path, errors: list[FileError]) -> list[str]:
    """Return a warning for each cause in `errors`, so that many PDFs do not hide another skipped member."""
    names_by_cause: defaultdict[str, list[str]] = defaultdict(list)
    for error in errors:
        cause = str(error.__cause__ or error).partition(". ")[0].rstrip(".")
        names_by_cause[cause].append(error.path.relative_to(path).as_posix())
    warnings = []
    for cause, names in names_by_cause.items():
        omitted_count = len(names) - _MAX_LISTED_NAMES
        name_list = ", ".join(names[:_MAX_LISTED_NAMES]) + (
            f" and {omitted_count:,} more" if omitted_count > 0 else ""
        )
        warnings.append(f"Warning: {path.name}: skipped {name_list}: {cause}.")
    return warnings
