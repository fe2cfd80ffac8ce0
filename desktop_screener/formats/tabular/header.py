"""Locate a table's column names: in a row below any preamble, or in the first column."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from desktop_screener.formats.tabular.cells import Row, trim_row
from desktop_screener.formats.tabular.columns import get_role, is_same_name
from desktop_screener.util.text import extract_doi

HEADER_SEARCH_ROW_COUNT = 100
_MAX_NAME_WORD_COUNT = 12


def find_roles(cells: Iterable[str], column_mapping: Mapping[str, str]) -> set[str]:
    """Return the roles that `cells` name, by a known column name or through `column_mapping`."""
    names = set(cells)
    mapped_roles = {
        role
        for role, mapped_name in column_mapping.items()
        if any(is_same_name(name, mapped_name) for name in names)
    }
    return mapped_roles.union(filter(None, map(get_role, names)))


def is_definite_header(roles: set[str]) -> bool:
    """Return whether a row that names `roles` must be a header. A data cell may be the word "Abstract"."""
    return len(roles) >= 3 or {"title", "abstract"} <= roles


def find_header(rows: Sequence[Sequence[str]], column_mapping: Mapping[str, str]) -> int | None:
    """Return the index of the header row, or None.

    This is the first definite header, or else the row with the most roles, or else the first full-width row.
    """
    row_roles = [find_roles(row, column_mapping) for row in rows]
    for index, roles in enumerate(row_roles):
        if is_definite_header(roles):
            return index
    if not rows or _has_header_column(rows):
        return None
    best_roles = max(row_roles, key=lambda roles: (len(roles), "title" in roles))
    if len(best_roles) > 1 or best_roles & {"title", *column_mapping}:
        return row_roles.index(best_roles)
    widths = [len(trim_row(row)) for row in rows]
    if width_counts := Counter(width for width in widths if width > 1):
        [(modal_width, row_count)] = width_counts.most_common(1)
        nonempty_row_count = len(widths) - widths.count(0)
        if row_count >= max(2, nonempty_row_count / 2):
            return next(index for index, width in enumerate(widths) if width >= modal_width)
    return 0 if row_roles[0] else None


def is_data_row(cells: Sequence[str]) -> bool:
    """Return whether a presumed header is really the first record of a table without column names."""
    return not find_roles(cells, {}) and any(
        len(cell.split()) > _MAX_NAME_WORD_COUNT or cell.isdecimal() or extract_doi(cell) for cell in cells
    )


def is_transposed(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether each row is a field name and its values, as in Embase's "fields by row"."""
    return _has_header_column([row for row in rows if any(row[1:])]) and not any(
        is_definite_header(find_roles(row, {})) for row in rows
    )


def _has_header_column(rows: Sequence[Sequence[str]]) -> bool:
    return is_definite_header(find_roles((row[0] for row in rows if row), {}))


def transpose_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """Convert a transposed table to a header and one row per record, all with the row number 0."""
    # A repeated field name starts a new block.
    blocks: list[dict[str, list[str]]] = []
    for _, (name, *values) in rows:
        if blocks and name not in blocks[-1]:
            blocks[-1][name] = values
        elif get_role(name):
            blocks.append({name: values})
    names = list(dict.fromkeys(name for block in blocks for name in block))
    yield 0, names
    for block in blocks:
        columns = [block.get(name, []) for name in names]
        has_several_records = any(
            get_role(name) == "title" and len(values) > 1 for name, values in block.items()
        )
        if has_several_records:
            yield from ((0, list(cells)) for cells in zip_longest(*columns, fillvalue=""))
        else:
            yield 0, ["; ".join(filter(None, values)) for values in columns]
