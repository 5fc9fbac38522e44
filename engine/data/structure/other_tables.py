"""Finds the tables above the one that is read, so that their rows are not called titles."""

from collections.abc import Sequence
from itertools import islice

from engine.data.cells.cell_kind import (
    VALUES,
    cell_kind,
    heads,
    is_caption,
    is_detail,
    is_period,
    value_places,
)
from engine.data.grid import HEAD_ROWS, Row
from engine.data.structure.comments import is_comment, names_in
from engine.data.structure.names import is_unit_row

NEAR = 5  # rows from a title to the first values under it


def tables_above(rows: Sequence[Row], first: Row) -> tuple[list[Row], list[int]]:
    """Of the rows above a table, those that belong to others, and the rows of their headers.

    `first` is the table's first observation.
    """
    headers = _headers_among(rows)
    shape = value_places(first), len(first.cells)
    # Whatever lies between the first table and the last is no title, so only the ends matter.
    ends = {*range(len(rows))[:HEAD_ROWS], *range(len(rows))[-HEAD_ROWS:]}
    found = headers + [
        at for at in ends if _is_tabular(rows, at) or (shape[0] and _shape(rows[at]) == shape)
    ]
    if not found:
        return [], []
    start, end = min(found), max(found) + 1
    if start and start not in headers and heads(rows[start - 1], rows[start : start + NEAR]):
        start -= 1
    while end < len(rows) and _goes_on(rows[end - 1], rows[end]):
        end += 1
    return list(rows[start:end]), [rows[at].number for at in headers]


def _headers_among(rows: Sequence[Row]) -> list[int]:
    """The places of the headers that have at least two rows of values under them."""
    found: list[int] = []
    below: list[Row] = []
    for at in reversed(range(len(rows))):
        header = None if ends_in_a_figure(rows[at]) else as_header(rows[at], below)
        if header and not is_unit_row(header):
            repeats = found and rows[at].cells == rows[found[0]].cells
            if repeats and _goes_on(below[-1], rows[found[0]]):
                found[0] = at  # the later one only opens a new page
            elif len(below) > 1 and len(below[0].cells) == len(below[1].cells):
                found.insert(0, at)
            below = []
        elif has_values(rows[at]):
            below = [rows[at], *below[:NEAR], *below[NEAR:][-1:]]  # the nearest, and the last
    return found


def _shape(row: Row) -> tuple[list[int], int]:
    is_remark = is_detail(row) or is_caption(row)
    return [] if is_remark else value_places(row), len(row.cells)


def _is_tabular(rows: Sequence[Row], at: int) -> bool:
    """The row has several values, and one of the next has them in the same places."""
    shape = _shape(rows[at])
    later = islice(filter(has_values, rows[at + 1 : at + HEAD_ROWS]), 2)
    return len(shape[0]) > 1 and shape in map(_shape, later)


def _goes_on(row: Row, after: Row) -> bool:
    """The row after it is of the same table, rather than the title of the next."""
    is_title = len(after.filled) == 1 and after.filled[0] in value_places(row)
    return after.number == row.number + 1 and len(after.cells) == len(row.cells) and not is_title


def as_header(row: Row, below: Sequence[Row]) -> Row | None:
    """The row less any comment mark, if it names the columns of the first values below it."""
    start = next((at for at, other in enumerate(below) if has_values(other)), None)
    if start is None:
        return None
    header = names_in(row, below[start]) if is_comment(row.opening) else row
    return header if header and heads(header, below[start:]) else None


def ends_in_a_figure(row: Row) -> bool:
    """A quick way to know most observations from a header."""
    return cell_kind(row.cells[-1]) == "number" and not is_period(row.cells[-1])


def has_values(row: Row) -> bool:
    is_valued = any(cell_kind(cell) in VALUES for cell in row.cells)
    return is_valued and not is_caption(row) and not is_comment(row.opening)
