"""Read the records of an export file, detecting its format from the content."""

import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import batched, chain, dropwhile, tee
from pathlib import Path

from desktop_screener.core.errors import ColumnMappingRequiredError, FileError, FormatError
from desktop_screener.core.records import Field, Record
from desktop_screener.formats import archives
from desktop_screener.formats.asreview_project import is_asreview_project
from desktop_screener.formats.data_files import translate_format_errors
from desktop_screener.formats.decoding import decode_lines
from desktop_screener.formats.fields import build_records
from desktop_screener.formats.provenance import Provenance, ProvenanceDetector
from desktop_screener.formats.read_warnings import WarningCallback, WarningLog, report_warning
from desktop_screener.formats.registry import (
    ASREVIEW_PROJECT,
    DELIMITED,
    ENTRY_FORMATS,
    HTML_TABLE,
    JSON,
    LEGACY_WORKBOOK,
    WORKBOOK,
    Format,
)
from desktop_screener.formats.tabular import delimited, html_table
from desktop_screener.formats.tabular.cells import Row
from desktop_screener.formats.tabular.table import Table
from desktop_screener.formats.unsupported import (
    reject_library_data,
    reject_library_path,
    reject_unsupported_text,
)
from desktop_screener.util.files import translate_os_errors
from desktop_screener.util.progress import ProgressCallback, ignore_progress

MAX_FILE_BYTES = 1_000_000_000
MAX_FIELD_LENGTH = 1_000_000
MAX_RECORDS = 1_000_000
_HEAD_LENGTH = 1 << 17
# Running each step on many entries in turn keeps its code in the CPU's caches.
_BATCH_SIZE = 100
_WEB_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_JSON_OBJECT = re.compile(r'^\s*\[?\s*\{\s*"', re.MULTILINE)
_ADVICE = "Export the records as RIS, PubMed format, BibTeX, EndNote XML, CSV or XLSX."
_UNSUPPORTED_SIGNATURES = {
    b"%PDF": f"a PDF, which cannot be imported. {_ADVICE}",
    b"\x1f\x8b": "a compressed archive. Unpack it first.",
    b"{\\rtf": f"a Rich Text document, which cannot be imported. {_ADVICE}",
    b"SQLite format 3": f"a database or a project, which cannot be imported. {_ADVICE}",
}
_RECORD_STARTS = {
    file_format.name: re.compile(rf"{file_format.record_start}\s*$")
    for file_format in ENTRY_FORMATS
    if file_format.record_start
} | {"XML": re.compile(r"<\?xml ")}
# By format, a substring and a pattern of a line in which a download stopped and another one was appended.
_EMBEDDED_STARTS = {
    "RIS": ("TY  - ", re.compile(r"(?!\s*+(?:ER\s|TY  - \w*\s*$)).+TY  - [A-Z]{2,8}\s*$")),
    "PubMed": ("PMID- ", re.compile(r"\s*+.+PMID- \d+\s*$")),
    "Ovid": ("<1", re.compile(r".+<1\.? ?>\s*$")),
    "BibTeX": ("@", re.compile(r"\s*+(?!%).*[^}\s] ?@[A-Za-z]+\{[^\s,{}@]*,\s*$")),
}


class RecordReader:
    """An export file whose format has been detected. Its entries can be read once."""

    def __init__(
        self, path: Path, columns: Mapping[str, str] | None = None, data: bytes | None = None
    ) -> None:
        """Load `path`, unless `data` is its content, as for a member of an archive.

        `columns` maps roles to the columns of a table whose header is ambiguous.
        """
        self.path = path
        self._column_mapping = columns or {}
        self._progress: ProgressCallback = ignore_progress
        # The columns of a table that hold decisions. Entries carry a decision only if there is exactly one.
        self.decision_columns: list[str] = []
        # Complete once the entries have been read.
        self.warning_log = WarningLog()
        self._detector = ProvenanceDetector()
        self._data = archives.decompress_gzip(path, load_file(path)) if data is None else data
        self.digest = hashlib.sha256(self._data).hexdigest()
        with translate_format_errors(path):
            file_format, self._entries = self.warning_log.run_parser(self._detect_format)
        self.format_name = file_format.name

    def read_entries(
        self, progress: ProgressCallback = ignore_progress
    ) -> Iterator[tuple[Record, list[Field]]]:
        """Yield each record with its original fields."""
        self._progress = progress
        entry_count = 0
        with translate_format_errors(self.path):
            for batch in batched(self.warning_log.iterate_parser(self._entries), _BATCH_SIZE, strict=False):
                for position, fields in enumerate(batch, entry_count + 1):
                    if fields and max([len(value) for _, value in fields]) > MAX_FIELD_LENGTH:
                        raise FormatError(
                            f"record {position} has a field of over {MAX_FIELD_LENGTH:,} characters."
                        )
                    self._detector.add_entry(fields, has_decision_column=bool(self.decision_columns))
                entry_count += len(batch)
                yield from zip(build_records(batch), batch, strict=True)
            if entry_count == 0:
                raise FormatError("it holds no records.")

    def emit_warnings(self, on_warning: WarningCallback) -> None:
        """Pass each warning message to `on_warning`. Call this after reading the entries."""
        for message in self.warning_log.format_messages(self.path.name):
            on_warning(message)

    def get_provenance(self) -> Provenance:
        """Return what the file states about its search. Call this after reading the entries."""
        return self._detector.get_provenance()

    def _detect_format(self) -> tuple[Format, Iterator[list[Field]]]:
        """Return the file's format and a lazy iterator over its entries."""
        reject_library_data(self._data)
        for signature, description in _UNSUPPORTED_SIGNATURES.items():
            if self._data.startswith(signature):
                raise FormatError(f"this is {description}")
        if is_asreview_project(self._data):
            return ASREVIEW_PROJECT, ASREVIEW_PROJECT.read(self._data, self._read_dataset)
        if archives.is_other_archive(self._data):
            raise FormatError("this is an archive that cannot be read here. Unpack it first.")
        for workbook in (WORKBOOK, LEGACY_WORKBOOK):
            if workbook.find_signature(self._data) is not None:
                sheets = workbook.read(self._data, self._column_mapping, self._report_progress)
                return workbook, self._read_tables(sheets)
        head, lines = _peek_head(decode_lines(self._data, self._report_progress))
        if not head:
            raise FormatError("the file is empty.")
        reject_unsupported_text(head)
        if html_table.has_header(head):
            return HTML_TABLE, self._read_tables([HTML_TABLE.read(lines)])
        if _WEB_PAGE.match(head):
            raise FormatError(f"this is a web page, so the download may have failed. {_ADVICE}")
        if JSON.find_signature(head) is not None:
            return JSON, self._read_tables([JSON.read(lines)])
        offsets = {
            candidate: offset
            for candidate in ENTRY_FORMATS
            if (offset := candidate.find_signature(head)) is not None
        }
        # A cell can hold any text, so a header row before the first signature makes the file a table.
        layout = delimited.detect_layout(head[: min(offsets.values(), default=None)], self._column_mapping)
        if offsets and (layout is None or layout.role_count < 2):
            file_format = min(offsets, key=offsets.__getitem__)
            _check_record_count(self._data.count(file_format.record_marker))
            self._detector.add_preamble(head[: offsets[file_format]], file_format.name)
            # An XML parser rejects other formats by itself.
            if file_format.record_start:
                lines = _reject_other_formats(lines, file_format.name)
            return file_format, file_format.read(lines)
        if layout is None or head.lstrip().startswith(("<", "{")) or _JSON_OBJECT.search(head[:200]):
            raise FormatError(f"its format is not recognised. {_ADVICE}")
        if self._data.count(DELIMITED.record_marker) > MAX_RECORDS:
            row_count = sum(any(cells) for _, cells in DELIMITED.read(decode_lines(self._data), layout))
            _check_record_count(row_count - 1)
        return DELIMITED, self._read_tables([DELIMITED.read(lines, layout)], layout.width)

    def _read_dataset(self, name: str, data: bytes) -> list[list[Field]]:
        """Return the entries of the dataset in an ASReview project. A column mapping applies to it."""
        try:
            reader = RecordReader(self.path / name, self._column_mapping, data)
        except ColumnMappingRequiredError as error:
            raise error.parse_error from error
        return [fields for _, fields in reader.read_entries(self._progress)]

    def _read_tables(
        self, sheets: Iterable[Iterator[Row]], width: int | None = None
    ) -> Iterator[list[Field]]:
        tables = [Table(rows, self._column_mapping, width) for rows in sheets]
        for table in tables:
            self._detector.add_table_rows(table.leading_rows)
        self.decision_columns = list(
            dict.fromkeys(name for table in tables for name in table.decision_columns)
        )
        return chain.from_iterable(table.read_entries() for table in tables)

    def _report_progress(self, fraction: float) -> None:
        self._progress(f"Reading {self.path.name}", fraction)


def load_file(path: Path) -> bytes:
    """Return the content of `path`, which may have at most `MAX_FILE_BYTES`."""
    with translate_os_errors(path, "read"), translate_format_errors(path):
        reject_library_path(path)
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FileError(path, f"it is larger than {MAX_FILE_BYTES // 10**9} GB. Export it in parts.")
        with path.open("rb") as file:
            # A pipe or a device reports no size.
            return file.read(None if path.is_file() else MAX_FILE_BYTES)


def _check_record_count(estimated_count: int) -> None:
    """Reject an oversized file from an estimate, because parsing it would take minutes."""
    if estimated_count > MAX_RECORDS:
        raise FormatError(f"it holds more than {MAX_RECORDS:,} records.")


def _peek_head(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Return the start of the text, without leading blank lines, and an iterator over all lines."""
    lines, lookahead = tee(lines)
    head = io.StringIO()
    for line in dropwhile(lambda line: not line.strip(), lookahead):
        head.write(line[:_HEAD_LENGTH])
        if head.tell() >= _HEAD_LENGTH:
            break
    return head.getvalue(), lines


def _reject_other_formats(lines: Iterable[str], format_name: str) -> Iterator[str]:
    """Yield `lines`, and raise at a record in another format, which the parser would skip silently."""
    other_starts = {name: pattern for name, pattern in _RECORD_STARTS.items() if name != format_name}
    any_other_start = re.compile("|".join(pattern.pattern for pattern in other_starts.values()))
    # Testing the first character spares most lines the regular expression.
    initials = frozenset(pattern.pattern[0] for pattern in other_starts.values())
    previous_line = ""
    marker, embedded_start = _EMBEDDED_STARTS.get(format_name, ("", None))
    for line_number, line in enumerate(lines, 1):
        if embedded_start and marker in line and embedded_start.match(line):
            report_warning("a record is cut short, and the next one starts on its line.", line_number)
        if line[:1] in initials and any_other_start.match(line):
            other_name = next(name for name, pattern in other_starts.items() if pattern.match(line))
            # Inside a RIS record, the first line of an Ovid or PubMed record is an ordinary field.
            is_ris_field = (
                format_name == "RIS"
                and other_name in ("Ovid", "PubMed")
                and previous_line.strip()
                and not previous_line.startswith(("ER", "<"))
            )
            if not is_ris_field:
                raise FormatError(
                    f"{other_name} records follow {format_name} ones. "
                    "Import the two exports as separate files.",
                    line_number,
                )
        yield line
        previous_line = line
