"""Readers for runs and qrels in the formats of TREC and CLEF TAR."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from desktop_screener.core.errors import FormatError
from desktop_screener.formats import data_files
from desktop_screener.util.progress import ProgressCallback, ignore_progress
from desktop_screener.util.text import normalize_whitespace

_RUN_COLUMNS = ("topic", "Q0", "record", "rank", "score", "run name")
_QRELS_COLUMNS = ("topic", "0", "record", "relevance")
_NOT_SHOWN_ACTION = "NS"
# Any other suffix may distinguish two runs, as in TREC's input.first and input.second.
_KNOWN_SUFFIXES = re.compile(r"(?<=.)(?:\.(?:run|res|trec|txt|tsv|gz))+$", re.IGNORECASE)
_PROGRESS_INTERVAL_LINES = 5000

# Maps a topic and a record ID to whether the record is an include.
type Qrels = dict[str, dict[str, bool]]


@dataclass(frozen=True)
class Run:
    """A system's rankings: for each topic, the distinct record IDs in rank order."""

    path: Path
    rankings: dict[str, list[str]]

    @property
    def name(self) -> str:
        """The file name without its known suffixes."""
        return normalize_whitespace(_KNOWN_SUFFIXES.sub("", self.path.name))


def read_run(
    path: Path, progress: ProgressCallback = ignore_progress, *, keep_file_order: bool = False
) -> Run:
    """Read a run. A TREC run, with Q0 in its second column, is sorted by score; a CLEF TAR run by rank."""
    entries: dict[str, list[tuple[tuple[float, float], str]]] = defaultdict(list)
    with data_files.translate_format_errors(path):
        for line_number, values in _split_lines(path, progress):
            # The run name may be missing or contain spaces.
            if len(values) < len(_RUN_COLUMNS) - 1:
                raise _create_column_count_error("run", _RUN_COLUMNS, len(values), line_number)
            topic, action, record_id, rank_text, score_text, *_ = values
            rank = _parse_number(rank_text, "rank", line_number)
            score = _parse_number(score_text, "score", line_number)
            sort_key = (-score, rank) if action.upper() == "Q0" else (rank, -score)
            if action.upper() != _NOT_SHOWN_ACTION:
                entries[topic].append((sort_key, record_id))
    rankings = {}
    for topic, topic_entries in entries.items():
        if not keep_file_order:
            topic_entries.sort(key=itemgetter(0))
        rankings[topic] = list(dict.fromkeys(record_id for _, record_id in topic_entries))
    return Run(path, rankings)


def read_qrels(path: Path, progress: ProgressCallback = ignore_progress) -> Qrels:
    """Read relevance judgments. A record with a positive relevance is an include."""
    qrels: Qrels = defaultdict(dict)
    with data_files.translate_format_errors(path):
        for line_number, values in _split_lines(path, progress):
            if len(values) != len(_QRELS_COLUMNS):
                raise _create_column_count_error("qrels file", _QRELS_COLUMNS, len(values), line_number)
            topic, _, record_id, relevance = values
            is_include = _parse_number(relevance, "relevance", line_number) > 0
            if qrels[topic].setdefault(record_id, is_include) != is_include:
                raise FormatError(
                    f"record {record_id} of topic {topic} is both included and excluded.", line_number
                )
    return dict(qrels)


def _split_lines(path: Path, progress: ProgressCallback) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the values of each line that is neither blank nor a comment."""
    lines = data_files.read_lines(data_files.read_bytes(path))
    for line_number, line in enumerate(lines, 1):
        if line_number % _PROGRESS_INTERVAL_LINES == 1:
            progress(f"Reading {path.name}", line_number / len(lines))
        values = normalize_whitespace(line).split()
        if values and not values[0].startswith("#"):
            yield line_number, values


def _create_column_count_error(
    file_type: str, columns: Sequence[str], value_count: int, line_number: int
) -> FormatError:
    return FormatError(
        f"a line of a {file_type} has {len(columns)} values with spaces or tabs between them "
        f"({', '.join(columns)}), but this has {value_count}. The run comes first, then the qrels.",
        line_number,
    )


def _parse_number(text: str, column: str, line_number: int) -> float:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise FormatError(f"the {column} “{text[:40]}” is not a number.", line_number)
    return number
