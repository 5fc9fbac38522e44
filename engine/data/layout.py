"""Finds the table among the first rows of a file: its titles, its header and its first row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from engine.data.dates import parse_date
from engine.data.grid import Raw, Row, is_missing, text_of
from engine.data.names import is_unit_row
from engine.data.numbers import parse_number
from engine.errors import InputError
from engine.i18n import _

Sort = Literal["blank", "number", "date", "word"]

_COLUMNS_EXAMINED = 40
_MOST_HEADER_ROWS = 4
_REPORT_TITLE = "SUMMARY OUTPUT"  # Excel's regression report, in English and in Chinese


@dataclass(frozen=True)
class Layout:
    titles: list[Row]
    header: list[Row]
    body: list[Row]  # as far as the head goes
    sample: list[Row]  # the rows of the body that are surely observations
    is_table: bool  # rather than a cover page or a report


@lru_cache(maxsize=4096)
def sort_of(cell: Raw) -> Sort:
    if is_missing(cell):
        return "blank"
    if parse_number(cell, ".") is not None or parse_number(cell, ",") is not None:
        return "number"
    text = text_of(cell)
    is_date = re.search(r"\d", text) and any(
        parse_date(text, f) is not None for f in ("dmy", "mdy", "ymd")
    )
    return "date" if is_date else "word"


def find_layout(head: list[Row], header_row: int | None = None, stacks: bool = True) -> Layout:
    """`stacks` is off where any line of words splits into cells, and so may look like a header."""
    if header_row:
        above = [row for row in head if row.number < header_row]
        head = head[len(above) :]
        if not head or head[0].number != header_row:
            message = _("Row {row} is empty, so it cannot be the header.")
            raise InputError(message.format(row=header_row), "header_row")
        survey = _Survey(head)
        top, start = 0, 1 + (len(head) > 2 and is_unit_row(head[1]))
    else:
        above, survey = [], _Survey(head)
        top, start = survey.header(stacks)
        if header_row == 0:
            start = top
    sample = survey.observations(start)
    is_table = survey.is_table(start) and text_of(head[0].cell(head[0].filled[0])) != _REPORT_TITLE
    return Layout(
        above + head[:top], head[top:start], head[start:], sample or head[start:], is_table
    )


class _Survey:
    """Rows are known here by their place in the head."""

    def __init__(self, rows: list[Row]):
        self.rows = rows
        used = sorted(
            {index for row in rows[:: len(rows) // 20 + 1] + rows[-3:] for index in row.filled}
        )
        self.columns = used[:_COLUMNS_EXAMINED]
        self.sorts = [{i: sort_of(row.cell(i)) for i in self.columns} for row in rows]
        self.values = [sum(s in ("number", "date") for s in row.values()) for row in self.sorts]
        self.run = self._first_large_run()
        self.width = Counter(
            len(rows[at].cells) for at in self.run or range(len(rows))
        ).most_common(1)[0][0]
        self.value_columns = self._value_columns()

    def _first_large_run(self) -> range:
        """The table is the first stretch of rows with values that is not dwarfed by another."""
        breaks = [-1, *(at for at, count in enumerate(self.values) if not count), len(self.rows)]
        runs = [range(a + 1, b) for a, b in pairwise(breaks)]
        sizes = [sum(self.values[at] for at in run) for run in runs]
        return (
            next(run for run, size in zip(runs, sizes, strict=True) if size * 2 > max(sizes) - 1)
            if max(sizes)
            else range(0)
        )

    def _value_columns(self) -> dict[int, Sort]:
        found: dict[int, Sort] = {}
        for index in self.columns:
            count = Counter(self.sorts[at][index] for at in self.run)
            sort: Sort = "number" if count["number"] >= count["date"] else "date"
            if count[sort] >= max(count["word"], len(self.run) / 3, 1):
                found[index] = sort
        return found

    def _fits(self, at: int) -> int:
        return sum(self.sorts[at][index] == sort for index, sort in self.value_columns.items())

    def _is_lone(self, at: int) -> bool:
        """One cell at the left edge: a title, a note or the label of a section."""
        return len(self.columns) > 1 and self.width > 1 and self.rows[at].filled == self.columns[:1]

    def _is_data(self, at: int) -> bool:
        return self._fits(at) > 0 and not self._is_header(at) and not _is_caption(self.rows[at])

    def _is_header(self, at: int) -> bool:
        """Words stand over half the columns of values. "12 kg" is a slip, not a name."""
        names = sum(
            self.sorts[at][index] not in (sort, "blank")
            and not (
                self._fits(at) and re.match(r"[<>~≈]?-?\d", text_of(self.rows[at].cell(index)))
            )
            for index, sort in self.value_columns.items()
        )
        return names * 2 >= max(len(self.value_columns), 1) and not self._is_lone(at)

    def header(self, stacks: bool) -> tuple[int, int]:
        """Where the header starts and where the body starts: the same row if there is none."""
        if not self.value_columns:
            top = next(
                at
                for at, row in enumerate(self.rows)
                if (len(row.cells) >= self.width
                and not self._is_lone(at))
                or at == len(self.rows) - 1
            )
            return top, top + 1
        data = [at for at in self.run if self._is_data(at)] or [self.run[-1]]
        # Export details such as "Rows, 31" can touch the table, but are narrower than it.
        first = next(
            (at for at in data[:10] if self._fits(at) * 2 > len(self.value_columns)), data[0]
        )
        last = first if self._is_numeric_header(first) else self._header_above(first)
        if last is None:
            while first and self._is_data(first - 1) and self._touches(first):
                first -= 1
            first = (
                min(first, data[0])
                if self._touches(data[0] + 1) and len(self.rows[data[0]].cells) == self.width
                else first
            )
            return first, first + self._has_corner_name(first)
        top = last
        while top and last - top + 1 < _MOST_HEADER_ROWS and self._stacks_on(top, stacks):
            top -= 1
        return top, last + 1 + self._continues_header(last + 1)

    def _touches(self, at: int) -> bool:
        return 0 < at < len(self.rows) and self.rows[at].number == self.rows[at - 1].number + 1

    def _header_above(self, first: int) -> int | None:
        headers = [at for at in range(first) if self._is_header(at)]
        if not headers or (
            _is_caption(self.rows[headers[-1]]) and not self._touches(headers[-1] + 1)
        ):
            return None
        last = headers.pop()
        while headers:
            # A repeated header, or a row of words, can interrupt the table after a few rows.
            between = range(headers[-1] + 1, last)
            full = sum(
                self._is_data(at) and self._fits(at) == len(self.value_columns) for at in between
            )
            repeats = self.rows[headers[-1]].text == self.rows[last].text
            if not (
                full and (repeats or (self._touches(last) and full * len(self.value_columns) > 1))
            ):
                break
            last = headers.pop()
        return last

    def _is_numeric_header(self, at: int) -> bool:
        """Years over columns that are not years, or the 0, 1, 2 that pandas writes."""
        columns = [i for i in self.value_columns if self.sorts[at][i] == "number"]
        below = [row for row in self.rows[at + 1 : at + 20]]
        if len(columns) < 2 or not below:
            return False
        names = [text_of(self.rows[at].cell(index)) for index in columns]
        cells = [text_of(row.cell(index)) for row in below for index in columns]
        if names == [str(count) for count in range(len(names))]:
            has_header = at > 0 and self._is_header(at - 1)
            corner = not text_of(self.rows[at].cell(0))
            return not has_header and (
                corner or (len(names) > 2 and not any(map(str.isdigit, cells)))
            )
        if not all(map(_is_year, names)) or sum(map(_is_year, cells)) * 4 > len(cells):
            return False
        return all(0 < abs(int(b) - int(a)) <= 10 for a, b in pairwise(names))

    def _has_corner_name(self, at: int) -> bool:
        """As in "dose, 0.5, 1, 2": only the first column's name is a word."""
        corner = self.columns[0]
        is_word = (
            self.sorts[at][corner] == "word" and text_of(self.rows[at].cell(corner))[0].isalpha()
        )
        return corner in self.value_columns and is_word

    def _stacks_on(self, top: int, stacks: bool) -> bool:
        """Whether the row above belongs to the header too."""
        row = self.rows[top - 1]
        if not self._touches(top) or self._is_lone(top - 1) or len(self.value_columns) < 1:
            return False
        if is_unit_row(self.rows[top]):
            return True
        is_wide = len(row.cells) >= min(self.width, len(self.rows[top].cells)) > 1
        labels_table = (
            len(row.filled) == 1
            and len(self.rows[top].filled) >= len(self.columns)
            and _is_caption(row)
        )
        return (
            stacks
            and is_wide
            and not labels_table
            and not _is_caption(row)
            and not self._is_data(top - 1)
        )

    def _continues_header(self, at: int) -> bool:
        """A sparse row of units, or a line of its own for the name of the first column."""
        if at >= len(self.rows) - 1 or self._fits(at):
            return False
        names_index = self._is_lone(at) and self.value_columns.get(self.columns[0]) == "date"
        return is_unit_row(self.rows[at]) or (
            names_index
            and len(self.rows[at].cells) == self.width
            and self.sorts[at][self.columns[0]] == "word"
        )

    def observations(self, start: int) -> list[Row]:
        found = []
        for at in range(start, len(self.rows)):
            if found and self._is_header(at) and not self._fits(at) and not self._touches(at):
                break  # another table
            if self._fits(at):
                found.append(self.rows[at])
        return found

    def is_table(self, start: int) -> bool:
        rows = len(self.observations(start))
        has_numbers = "number" in self.value_columns.values()
        return (
            has_numbers
            and rows >= 2
            and rows * 3 >= len(self.rows) - start
            and (len(self.value_columns) > 1 or rows > 3)
        )


def _is_caption(row: Row) -> bool:
    """As in "Source:, the lab" or "# exported today"."""
    first = text_of(row.cell(row.filled[0]))
    return bool(re.search(r"[:：]$|^#.|^\D+[:：]", first)) and not is_missing(first)


def _is_year(text: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", text))


def most_common_length(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]
