"""Judges the headers under a table's own: each opens a new page, or another table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices
from engine.data.cells.cell_kind import FIRST_YEAR, LAST_YEAR, value_places
from engine.data.cells.numbers import parse_number
from engine.data.grid import Row, text_of
from engine.data.receipt import Reason
from engine.data.structure.comments import is_comment
from engine.data.structure.layout import TableLayout
from engine.data.structure.names import is_unit_row
from engine.data.structure.other_tables import NEAR, as_header, ends_in_a_figure, has_values
from engine.data.structure.rows import Body

_ROWS_COMPARED = 50
_MOST_RECURRENCES = 20
_PAGE = re.compile(r"\bpage\W*\d|\bcont(?:inued|'?d)\b|第.{1,6}页|[续續][表上前]", re.I)

Mask = NDArray[np.bool_]


class LaterHeaders:
    """Searches the rows under a header for more headers.

    A row's "place" counts all the rows that are not empty, misfits included. Its "number" is
    the one that it has in the file.
    """

    def __init__(self, body: Body, misfits: Sequence[Row], layout: TableLayout, is_spaced: bool):
        self.reasons: dict[int, Reason] = {}  # for repeated headers and their titles, by number
        self.tables: list[int] = []  # the number of the row that names each one's columns
        self.end: int | None = None  # the number of the first row of the first of them
        self._body = body
        self._layout = layout
        self._is_spaced = is_spaced
        self._misfits = {row.number: row for row in misfits}
        self._own = [_keys(row) for row in body.header]
        self._own_words = {key for keys in self._own for key in keys if isinstance(key, str)}
        has_gaps = body.numbers[-1] - body.numbers[0] >= np.count_nonzero(body.kept)
        has_words = any(column.odd for column in body.valued)
        if has_gaps or has_words or misfits or any(map(value_places, body.header)):
            self._search()

    def _search(self) -> None:
        suspects = self._add_misfits(self._suspects())
        observed = np.flatnonzero(~self._is_void & ~suspects)
        headers = self._headers(np.flatnonzero(suspects).tolist(), observed)
        for count, group in groupby(headers, lambda found: np.searchsorted(observed, found[0])):
            places, rows = zip(*group, strict=True)
            if not count:
                continue
            last = int(observed[count - 1])
            naming = [row for row in rows if not is_unit_row(row)] or rows
            titles = [
                self._row(at) for at in range(last + 1, places[-1]) if self._is_title(at, last)
            ]
            self.reasons |= {title.number: "note" for title in titles}
            if self._starts_table(naming[-1], titles, places[-1], last):
                self.tables.append(naming[-1].number)
                self.end = self.end or rows[0].number

    def _suspects(self) -> Mask:
        """The few rows of the body that are worth a closer look."""
        body = self._body
        self._numbers = numbers = body.numbers[body.kept]
        steps = np.diff(numbers, prepend=numbers[:1])
        is_double_spaced = len(steps) > 3 and (steps[1:_ROWS_COMPARED] > 1).all()
        self._step = 2 if is_double_spaced else 1
        after_gap = steps > self._step
        # Neither a comment nor a title such as "Run 2" is an observation, though it has a number.
        first_words = self._mask(list(body.columns[0].odd))
        self._is_void = body.void[body.kept] | self._mask(body.comments()) | first_words & after_gap
        suspects = self._mask(self._rare_words()) & self._is_void
        # Of a long stretch of words, only the end can be a header.
        words = np.flatnonzero(suspects)
        stretch = np.cumsum(~self._is_void)[words]
        suspects[words[:-NEAR][stretch[:-NEAR] == stretch[NEAR:]]] = False
        if len(body.columns) - len(body.valued) > 1:  # its names may all stand over our text
            suspects |= self._is_void & (after_gap | np.roll(after_gap, 1) | np.roll(after_gap, 2))
        is_apart = after_gap | np.roll(self._is_void, 1)
        return suspects | self._hold_own_numbers() | self._hold_years(is_apart & ~self._is_void)

    def _mask(self, positions: Sequence[int]) -> Mask:
        mask = np.zeros(len(self._body.numbers), bool)
        mask[np.array(positions, np.intp)] = True
        return mask[self._body.kept]

    def _rare_words(self) -> list[int]:
        """Where words stand among values. One that comes again and again is only a stand-in."""
        found = []
        for column in self._body.valued:
            seen: Counter[str] = Counter()
            for at, word in column.odd.items():
                seen[word] += 1
                if seen[word] <= _MOST_RECURRENCES or word in self._own_words or is_comment(word):
                    found.append(at)
        return found

    def _hold_own_numbers(self) -> Mask:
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

    def _hold_years(self, among: Mask) -> Mask:
        """Those of these rows whose numbers are all years."""
        positions = np.flatnonzero(self._body.kept)[among]
        are_years = np.full(len(positions), len(self._body.numeric) > 1)
        for column in self._body.numeric:
            values = column.values[positions]
            are_years &= ~((values < FIRST_YEAR) | (values > LAST_YEAR) | (values % 1 > 0))
        found = np.zeros(len(among), bool)
        found[among] = are_years
        return found

    def _add_misfits(self, suspects: Mask) -> Mask:
        rows = self._misfits.values()
        places = np.searchsorted(self._numbers, list(self._misfits))
        are_void = [not has_values(row) for row in rows]
        may_head = [
            is_void or (not ends_in_a_figure(row) and bool(as_header(row, self._after(row))))
            for row, is_void in zip(rows, are_void, strict=True)
        ]
        self._numbers = np.insert(self._numbers, places, list(self._misfits))
        self._is_void = np.insert(self._is_void, places, are_void)
        return np.insert(suspects, places, may_head)

    def _after(self, misfit: Row) -> list[Row]:
        numbers = range(misfit.number + 1, misfit.number + NEAR)
        return [self._misfits[number] for number in numbers if number in self._misfits]

    def _headers(self, places: list[int], observed: Indices) -> Iterator[tuple[int, Row]]:
        for place in places:
            self._body.progress(1)
            header = self._row(place)
            if not self._is_own(header):
                first = int(np.searchsorted(observed, place))
                near = range(place + 1, min(place + NEAR, len(self._numbers)))
                below = [self._row(at) for at in sorted({*near, *observed[first : first + NEAR]})]
                named = as_header(header, below)
                if not named or not (self._is_own(named) or self._lines_up(named, below)):
                    continue
                header = named
            if self._is_own(header):
                self.reasons[header.number] = "header"
            yield place, header

    def _lines_up(self, header: Row, below: Sequence[Row]) -> bool:
        """Between spaces any sentence has words over values, so their counts must agree too."""
        lacking = len(next(filter(has_values, below)).filled) - len(header.filled)
        return lacking in (0, 1) or not self._is_spaced

    def _starts_table(self, header: Row, titles: Sequence[Row], place: int, last: int) -> bool:
        """`last` is the place of the observation before this header."""
        has_gap = self._has_gap(last, place)
        if not self._is_own(header):
            return bool(titles) or has_gap or (last > 0 and self._is_unmistakable(header, place))
        if any(_PAGE.search(title.text) for title in titles):
            return False
        is_retitled = {title.text for title in titles} - {row.text for row in self._layout.above}
        return bool(is_retitled) or (has_gap and self._key_goes_on(header.number) is False)

    def _has_gap(self, first: int, last: int) -> bool:
        return bool(self._numbers[last] - self._numbers[first] > (last - first) * self._step)

    def _is_title(self, place: int, last: int) -> bool:
        """Rather than an observation that has a name but no values."""
        row = self._row(place)
        if not self._is_void[place] or row.number in self.reasons or not re.search(r"\w", row.text):
            return False
        if row.number in self._misfits or is_comment(row.opening):
            return True
        is_unusual = not self._is_void[max(last - _ROWS_COMPARED, 0) : place].any()
        is_lone = len(row.filled) == 1 and (is_unusual or self._has_gap(last, place))
        return is_lone or row.filled[0] in value_places(self._row(last))

    def _is_unmistakable(self, header: Row, place: int) -> bool:
        """With nothing to set it apart, it is neither a remark nor a named row of odd cells."""
        row, goes_on = self._row(place), self._key_goes_on(header.number)
        if goes_on or len(header.filled) < 2 or is_comment(row.opening):
            return False
        if self._is_spaced:
            return not self._own_words.isdisjoint(_keys(header))
        texts = [at for at, column in enumerate(self._body.columns) if column.style.kind == "text"]
        is_unnamed = all(text_of(row.cell(at)) in {"", *self._own_words} for at in texts)
        names_recur = goes_on is False and 0 in texts
        is_full = all(row.cell(at) for at in value_places(self._row(place - 1)) if at)
        return is_full and (is_unnamed or names_recur)

    def _key_goes_on(self, number: int) -> bool | None:
        """Whether the first column goes on under this header as it ran. None if it cannot tell."""
        body = self._body
        at = int(np.searchsorted(body.numbers, number))
        near = np.arange(max(at - _ROWS_COMPARED, 0), min(at + _ROWS_COMPARED, len(body.numbers)))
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
        return keys in self._own or (len(keys) > 1 and self._own_words.issuperset(keys))

    def _row(self, place: int) -> Row:
        number = int(self._numbers[place])
        body = self._body
        return self._misfits.get(number) or body.row(int(np.searchsorted(body.numbers, number)))


def _keys(row: Row) -> list[str | float]:
    """A header's cells in a form that survives being read as values."""
    texts = (text_of(row.cells[index]) for index in row.filled)
    return [parse_number(text, ".") or text for text in texts]
