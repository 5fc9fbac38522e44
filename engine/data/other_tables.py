"""Finds where the file's other tables are, so that their rows are not taken for this one's."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.comments import is_comment, names_in
from engine.data.grid import HEAD_ROWS, Row, text_of
from engine.data.layout import Layout
from engine.data.looks import (
    FIRST_YEAR,
    LAST_YEAR,
    VALUES,
    heads,
    is_caption,
    is_detail,
    sort_of,
    value_places,
)
from engine.data.names import is_unit_row
from engine.data.numbers import parse_number
from engine.data.rows import Body

_NEAR = 5  # rows from a title to the first values under it
_KEY_ROWS = 50
_PAGE = re.compile(r"\bpage\W*\d|\bcont(?:inued|'?d)\b|第.{1,6}页|[续續][表上前]", re.I)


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
    start -= (
        start > 0 and start not in headers and heads(rows[start - 1], rows[start : start + _NEAR])
    )
    while end < len(rows) and _goes_on(rows[end - 1], rows[end]):
        end += 1
    return list(rows[start:end]), [rows[at].number for at in headers]


def _headers_among(rows: Sequence[Row]) -> list[int]:
    """The places of the headers that have at least two rows of values under them."""
    found: list[int] = []
    below: list[Row] = []
    for at in reversed(range(len(rows))):
        header = _as_header(rows[at], below)
        if header and not is_unit_row(header):
            if (
                found
                and rows[at].cells == rows[found[0]].cells
                and _goes_on(below[-1], rows[found[0]])
            ):
                found[0] = at  # the later one only opens a new page
            elif len(below) > 1 and len(below[0].cells) == len(below[1].cells):
                found.insert(0, at)
            below = []
        elif _has_values(rows[at]):
            below = [rows[at], *below[:_NEAR], *below[_NEAR:][-1:]]  # the nearest, and the last
    return found


def _shape(row: Row) -> tuple[list[int], int]:
    is_remark = is_detail(row) or is_caption(row)
    return [] if is_remark else value_places(row), len(row.cells)


def _is_tabular(rows: Sequence[Row], at: int) -> bool:
    """The row has several values, and one of the next has them in the same places."""
    shape = _shape(rows[at])
    later = islice(filter(_has_values, rows[at + 1 : at + HEAD_ROWS]), 2)
    return len(shape[0]) > 1 and shape in map(_shape, later)


def _goes_on(row: Row, after: Row) -> bool:
    """The row after it is of the same table, rather than the title of the next."""
    is_title = len(after.filled) == 1 and after.filled[0] in value_places(row)
    return after.number == row.number + 1 and len(after.cells) == len(row.cells) and not is_title


def _as_header(row: Row, below: Sequence[Row]) -> Row | None:
    """The row less any comment mark, if it names the columns of the first values below it."""
    start = next((at for at, other in enumerate(below) if _has_values(other)), None)
    if start is None:
        return None
    header = names_in(row, below[start]) if is_comment(row.opening) else row
    return header if header and heads(header, below[start:]) else None


def _has_values(row: Row) -> bool:
    is_valued = any(sort_of(cell) in VALUES for cell in row.cells)
    return is_valued and not is_caption(row) and not is_comment(row.opening)


class LaterHeaders:
    """Every header under the table's own either repeats it on a new page or starts another table.

    Rows are known here by their place among all that are not empty, misfits included.
    """

    def __init__(self, body: Body, misfits: Sequence[Row], layout: Layout, is_spaced: bool):
        self.repeats: list[int] = []  # all three are numbers of rows in the file
        self.tables: list[int] = []  # the row that names the columns of each
        self.end: int | None = None  # the first row of the first of them
        self._body = body
        self._layout = layout
        self._is_spaced = is_spaced
        self._misfits = {row.number: row for row in misfits}
        self._own = [_keys(row) for row in body.header]
        has_gaps = body.numbers[-1] - body.numbers[0] >= np.count_nonzero(body.kept)
        if has_gaps or misfits or body.void.any() or any(map(value_places, body.header)):
            self._numbers = body.numbers[body.kept]
            is_void = body.void.copy()
            is_void[body.comments()] = True
            self._is_void = is_void[body.kept]
            self._search(self._add_misfits(self._suspects()))

    def _suspects(self) -> NDArray[np.bool_]:
        """The few rows of the body that are worth a closer look."""
        body = self._body
        after_gap = np.diff(self._numbers, prepend=self._numbers[:1]) > 1
        is_wordy = np.zeros(len(body.numbers), bool)
        is_wordy[body.wordy()] = True
        is_wordy = is_wordy[body.kept]
        # Of a long stretch of words, only the end can be a header.
        words = np.flatnonzero(is_wordy)
        stretch = np.cumsum(~self._is_void)[words]
        is_wordy[words[:-_NEAR][stretch[:-_NEAR] == stretch[_NEAR:]]] = False
        is_near_gap = after_gap | np.roll(after_gap, 1) | np.roll(after_gap, 2)
        suspects = is_wordy | (self._is_void & is_near_gap) | self._hold_own_numbers()
        return suspects | self._hold_years(after_gap | np.roll(self._is_void, 1))

    def _hold_own_numbers(self) -> NDArray[np.bool_]:
        """The rows that agree with a header such as "Region, 2019, 2020" in its last number."""
        body = self._body
        found = np.zeros(len(self._numbers), bool)
        for row in body.header:
            places = [at for at in value_places(row) if at < len(body.columns)]
            if places and (len(places) < len(row.filled) or self._layout.dates_across):
                column = body.columns[places[-1]]
                if column.style.kind == "number":
                    found |= column.values[body.kept] == column.style.parse(row.cells[places[-1]])
        return found

    def _hold_years(self, are_apart: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The rows, among those set apart, whose numbers are all years."""
        positions = np.flatnonzero(self._body.kept)[are_apart]
        are_years = np.ones(len(positions), bool)
        for column in self._body.numeric:
            values = column.values[positions]
            are_years &= ~((values < FIRST_YEAR) | (values > LAST_YEAR) | (values % 1 > 0))
        found = np.zeros(len(are_apart), bool)
        found[are_apart] = are_years
        return found & ~self._is_void

    def _add_misfits(self, suspects: NDArray[np.bool_]) -> NDArray[np.bool_]:
        rows = list(self._misfits.values())
        places = np.searchsorted(self._numbers, list(self._misfits))
        are_void = [not _has_values(row) for row in rows]
        are_apart = [row.number - 1 not in self._misfits for row in rows]
        may_head = np.logical_or(are_void, are_apart) | np.roll(np.array(are_void, bool), 1)
        self._numbers = np.insert(self._numbers, places, list(self._misfits))
        self._is_void = np.insert(self._is_void, places, are_void)
        return np.insert(suspects, places, may_head)

    def _search(self, suspects: NDArray[np.bool_]) -> None:
        observed = np.flatnonzero(~self._is_void & ~suspects)
        headers = self._headers(np.flatnonzero(suspects).tolist(), observed)
        for count, group in groupby(headers, lambda found: np.searchsorted(observed, found[0])):
            places, rows = zip(*group, strict=True)
            naming = [row for row in rows if not is_unit_row(row)] or rows
            if count and self._starts_table(int(observed[count - 1]), places, naming[-1]):
                self.tables.append(naming[-1].number)
                self.end = self.end or rows[0].number

    def _headers(self, places: list[int], observed: NDArray[Any]) -> Iterator[tuple[int, Row]]:
        for place in places:
            self._body.progress(1)
            row = self._row(place)
            first = int(np.searchsorted(observed, place))
            near = range(place + 1, min(place + _NEAR, len(self._numbers)))
            below = [self._row(at) for at in sorted({*near, *observed[first : first + _NEAR]})]
            header = _as_header(row, below)
            if self._is_own(header or row):
                self.repeats.append(row.number)
                yield place, header or row
            elif header and self._may_differ(header, below):
                yield place, header

    def _may_differ(self, header: Row, below: Sequence[Row]) -> bool:
        """Between spaces any sentence has words over values, so their counts must agree too."""
        lacking = len(next(filter(_has_values, below)).filled) - len(header.filled)
        return lacking in (0, 1) or not self._is_spaced

    def _starts_table(self, last: int, places: Sequence[int], header: Row) -> bool:
        """`last` is the observation before the header, and `places` are the header's rows."""
        between = [at for at in range(last + 1, places[-1]) if self._is_title(at, last)]
        titles = [self._row(at).text for at in between]
        has_gap = self._numbers[places[-1]] - self._numbers[last] > places[-1] - last
        if not self._is_own(header):
            if titles or has_gap:
                return True
            is_unmistakable = last > 0 and self._is_unmistakable(header, places[-1])
            return is_unmistakable and not self._key_goes_on(header.number)
        is_page = any(map(_PAGE.search, titles))
        if not is_page and set(titles) - {row.text for row in self._layout.above}:
            return True
        return bool(has_gap) and not is_page and self._key_goes_on(header.number) is False

    def _is_title(self, place: int, last: int) -> bool:
        """Rather than an observation that has a name but no values."""
        row = self._row(place)
        if not self._is_void[place] or self._is_own(row) or not re.search(r"\w", row.text):
            return False
        is_apart = row.number - self._numbers[last] > place - last
        is_astray = row.number in self._misfits or row.filled[0] in value_places(self._row(last))
        is_astray = is_astray or is_comment(row.opening)
        return bool(is_astray or (is_apart and len(row.filled) == 1))

    def _is_unmistakable(self, header: Row, place: int) -> bool:
        """With nothing to set it apart, it is neither a remark nor a named row of odd cells."""
        row = self._row(place)
        if len(header.filled) < 2 or is_comment(row.opening):
            return False
        own = {key for keys in self._own for key in keys}
        if self._is_spaced:
            return not own.isdisjoint(_keys(header))
        names = (at for at, c in enumerate(self._body.columns) if c.style.kind == "text")
        return all(text_of(row.cell(at)) in {"", *own} for at in names)

    def _key_goes_on(self, number: int) -> bool | None:
        """Whether the first column goes on under this header as it ran. None if it cannot tell."""
        body = self._body
        at = int(np.searchsorted(body.numbers, number))
        start = max(at - _KEY_ROWS, 0)
        near = np.arange(start, min(at + _KEY_ROWS, len(body.numbers)))
        near = near[body.kept[near] & ~body.void[near] & (body.numbers[near] != number)]
        key = next(column for column in body.columns if column.count_filled())
        above, below = key.values[near[near < at]], key.values[near[near >= at]]
        if len(above) < 2 or not len(below):
            return None
        if key.style.kind == "text":
            recurs = len(set(above)) == len(above) and below[0] in (*above, key.values[0])
            return False if recurs else None
        above = above[~np.isnan(above)]  # a total has no key
        steps = set(np.sign(np.diff(above).astype(float)).tolist()) - {0}
        goes_on = below[0] >= above[-1:] if steps == {1} else below[0] <= above[-1:]
        return bool(goes_on.all()) if len(steps) == 1 else None

    def _is_own(self, row: Row) -> bool:
        keys = _keys(row)
        words = {key for own in self._own for key in own if isinstance(key, str)}
        return keys in self._own or (len(keys) > 1 and words.issuperset(keys))

    def _row(self, place: int) -> Row:
        number = int(self._numbers[place])
        body = self._body
        return self._misfits.get(number) or body.row(int(np.searchsorted(body.numbers, number)))


def _keys(row: Row) -> list[str | float]:
    """A header's cells in a form that survives being read as values."""
    texts = (text_of(row.cells[index]) for index in row.filled)
    return [parse_number(text, ".") or text for text in texts]
