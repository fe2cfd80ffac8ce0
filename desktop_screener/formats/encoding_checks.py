"""Report text that the detected encoding would misread. Nothing here affects how a file is decoded."""

import codecs
import io
import re
from collections.abc import Callable

from desktop_screener.core.errors import FormatError
from desktop_screener.formats.read_warnings import report_warning

_ADVICE = "Import the exports as separate files."
_UTF16_TEXT = re.compile(rb"\0(?:[ -~]\0){8}")
_ASCII_RUN = re.compile(rb"[\t\n\r -~]{32,}")
# Kana in UTF-16 are also ASCII bytes, but every second one is "0".
_ASCII_WORD = re.compile(rb"[a-z]{4}")
# A byte-order mark, punctuation, an accent in a Latin word, a Cyrillic word, or East Asian text.
_UTF8_TEXT = re.compile(
    rb"\xef\xbb\xbf|\xe2\x80[\x90-\xa6]|[\xc2-\xc5](?:(?<=[a-z].)[\x80-\xbf]|[\x80-\xbf][a-z])"
    rb"|[\xd0\xd1][\x80-\xbf](?:[\xd0\xd1][\x80-\xbf]){5}|[\xe3-\xed][\x80-\xbf]{2}(?:[\xe3-\xed][\x80-\xbf]{2}){3}"
)
# Windows-1254 has Turkish letters where Windows-1252 has "ý", "ð" and "þ". A line with both kinds is
# Icelandic only if it also has other accents. The detector would take many Czech names for Turkish.
_TURKISH_LINE = re.compile("(?=.*[ýÝ])(?=.*[ðÐþÞ])(?!.*[áÁéÉíÍóÓúÚæÆ])".encode("cp1252"))


def check_encoding(data: bytes, encoding: str | None) -> None:
    """Raise if a part of `data` would be unreadable in `encoding`, and warn if only its accents would be."""
    codec_name = codecs.lookup(encoding or "ascii").name
    if codec_name.startswith("utf-16"):
        offset = _find_ascii_lines(data)
    else:
        # A binary file can also hold UTF-16, but its first null byte comes earlier.
        null_offset = data.find(b"\0")
        match = _UTF16_TEXT.search(data, null_offset) if null_offset >= 0 else None
        offset = match.start() if match and (encoding or match.start() - null_offset < 8) else None
    if offset is not None:
        line_number = get_line_number(data, offset, codec_name)
        raise FormatError(f"text in another encoding starts here. {_ADVICE}", line_number)
    if encoding is None or codec_name.startswith("utf"):
        return
    if (offset := _find_non_ascii_line(data, _is_utf8_line)) is not None:
        report_warning(
            f"this line is UTF-8 but the file was read as {encoding}, so some letters are wrong. {_ADVICE}",
            get_line_number(data, offset, codec_name),
        )
    elif codec_name == "cp1252" and (offset := _find_non_ascii_line(data, _TURKISH_LINE.match)) is not None:
        report_warning(
            f"this line looks like Turkish in Windows-1254 but the file was read as {encoding}, "
            "so some letters are wrong. Save the file as UTF-8, and import that instead.",
            get_line_number(data, offset, codec_name),
        )


def get_line_number(data: bytes, offset: int, encoding: str) -> int:
    """Return the number of the line that holds the byte at `offset`."""
    text = data[:offset].decode(encoding, "replace")
    return text.count("\n") + text.count("\r") - text.count("\r\n") + 1


def _find_ascii_lines(data: bytes) -> int | None:
    for match in _ASCII_RUN.finditer(data):
        if b"\n" in match[0] and _ASCII_WORD.search(match[0]):
            return match.start()
    return None


def _is_utf8_line(line: bytes) -> bool:
    """Return whether `line` has typical UTF-8 sequences and no invalid one."""
    return "\ufffd" not in line.decode(errors="replace") and bool(_UTF8_TEXT.search(line))


def _find_non_ascii_line(data: bytes, predicate: Callable[[bytes], object]) -> int | None:
    """Return the offset of the first non-ASCII line for which `predicate` is true."""
    if data.isascii():
        return None
    offset = 0
    for line in io.BytesIO(data):
        if not line.isascii() and predicate(line):
            return offset
        offset += len(line)
    return None
