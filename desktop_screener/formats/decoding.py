"""Decode bytes of an unknown encoding into lines of text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator

import chardet

from desktop_screener.core.errors import FormatError
from desktop_screener.formats.encoding_checks import check_encoding, get_line_number

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "iso8859-2", "koi8-r"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
]
# One accent can score higher as Windows-1250 than as Windows-1252, which turns "naïve" into "naďve".
# This text adds to the detector's score for English, so that a tie of that kind stays Western.
_WESTERN_PRIOR = b" The effect of exercise on sleep with the other things that th"
_SINGLE_BYTE_LINE_BREAK = re.compile(rb"[\r\n](?<!\0.)(?!\0)", re.DOTALL)
_BATCH_LENGTH = 1 << 17
_SAMPLE_BYTES = 1 << 17


def decode_lines(data: bytes, report_progress: Callable[[float], None] | None = None) -> Iterator[str]:
    """Yield the lines of `data` with "\\n" line endings. `report_progress` receives the fraction read."""
    encoding = _detect_encoding(data)
    check_encoding(data, encoding)
    if encoding is None:
        raise FormatError("this is not a text file.")
    buffer = io.BytesIO(data)
    text_stream = io.TextIOWrapper(buffer, encoding)
    try:
        while batch := text_stream.readlines(_BATCH_LENGTH):
            if report_progress:
                report_progress(buffer.tell() / len(data))
            # Concatenated files have a byte-order mark at each boundary.
            yield from [line.replace("\ufeff", "") for line in batch]
    except UnicodeError as error:
        raise FormatError(
            "its text is cut short, damaged or in two encodings. Export it again, as UTF-8.",
            _find_undecodable_line(data, encoding),
        ) from error


def _detect_encoding(data: bytes) -> str | None:
    """Return the encoding of `data`, or None if it is binary."""
    # The detector copies and scans its input several times, which a large file in UTF-8 does not need.
    if len(data) > _SAMPLE_BYTES and b"\0" not in data:
        encoding = _run_detector(data[:_SAMPLE_BYTES])
        if encoding and codecs.lookup(encoding).name.startswith("utf-8") and _is_valid_utf8(data):
            return encoding
    # The only non-ASCII character may be in the last record, so the detector gets the whole file.
    return _run_detector(data)


def _run_detector(data: bytes) -> str | None:
    # The prior follows the first line: a byte-order mark must stay first, and a cut character last.
    return chardet.detect(
        _SINGLE_BYTE_LINE_BREAK.sub(rb"\g<0>" + _WESTERN_PRIOR, data, count=1),
        include_encodings=_ENCODINGS,
        max_bytes=len(data) + len(_WESTERN_PRIOR),
    )["encoding"]


def _is_valid_utf8(data: bytes) -> bool:
    chunks = (data[start : start + _BATCH_LENGTH] for start in range(0, len(data), _BATCH_LENGTH))
    try:
        for _ in codecs.iterdecode(chunks, "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


def _find_undecodable_line(data: bytes, encoding: str) -> int | None:
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        # `error.object` may lack the byte-order mark.
        return get_line_number(data, len(data) - len(error.object) + error.start, encoding)
    return None
