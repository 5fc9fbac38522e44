"""Finds the table among the first rows of a file: its titles, its header and its first row."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from engine.data.grid import Row, is_stand_in, text_of
from engine.data.looks import Sort, attribute_rows, is_caption, is_detail, is_year, sort_of
from engine.data.names import is_unit_row
from engine.errors import InputError
from engine.i18n import _

_VALUES: tuple[Sort, ...] = ("number", "quantity", "date")
_COLUMNS_EXAMINED = 40
_MOST_HEADER_ROWS = 4
_LONGEST_GROUP_NAMES = 24
_REPORT_TITLE = "SUMMARY OUTPUT"  # Excel's regression report, in English and in Chinese


@dataclass(frozen=True)
class Layout:
    titles: list[Row]
    header: list[Row]
    body: list[Row]  # as far as the head goes
    sample: list[Row]  # the rows of the body that are surely observations
    is_table: bool  # rather than a cover page or a report
    is_header_in_doubt: bool  # its numbers may as well be the first observation


def find_layout(head: list[Row], header_row: int | None = None, stacks: bool = True) -> Layout:
    """`stacks` is off where any line of words splits into cells, and so may look like a header."""
    attributes = attribute_rows(head, header_row)
    head = [row for row in head if row not in attributes]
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
    is_table = survey.is_table(start) and head[0].opening != _REPORT_TITLE
    return Layout(
        above + head[:top] + attributes,
        head[top:start],
        head[start:],
        sample or head[start:],
        is_table,
        not header_row and start > top and not survey.names_columns(top) and survey.is_series(top),
    )


class _Survey:
    """Rows are known here by their place in the head."""

    def __init__(self, rows: list[Row]):
        self.rows = rows
        spread = rows[:: len(rows) // 20 + 1] + rows[-3:]
        self.columns = sorted({i for row in spread for i in row.filled})[:_COLUMNS_EXAMINED]
        self.sorts = [{i: sort_of(row.cell(i)) for i in self.columns} for row in rows]
        self.run = self._first_large_run()
        self.width = mode(len(rows[at].cells) for at in self.run or range(len(rows)))
        self.value_columns = self._value_columns()
        expected = self.value_columns.items()
        self.fits = [len(expected & sorts.items()) for sorts in self.sorts]

    def _first_large_run(self) -> range:
        """The table is the first stretch of rows with values that is not dwarfed by another."""
        values = [sum(sort in _VALUES for sort in row.values()) for row in self.sorts]
        breaks = [-1, *(at for at, count in enumerate(values) if not count), len(values)]
        runs = [range(a + 1, b) for a, b in pairwise(breaks)]

        def size(run: range) -> float:
            """Only rows of one length make a table, and "Rows:, 31" hardly counts."""
            length = mode([len(self.rows[at].cells) for at in run] or [0])
            alike = [at for at in run if len(self.rows[at].cells) == length]
            return sum(values[at] / (10 if is_detail(self.rows[at]) else 1) for at in alike)

        sizes = list(map(size, runs))
        return next(run for run, found in zip(runs, sizes, strict=True) if found >= max(sizes) / 2)

    def _value_columns(self) -> dict[int, Sort]:
        found: dict[int, Sort] = {}
        for index in self.columns:
            count = Counter(self.sorts[at][index] for at in self.run)
            sort = max(_VALUES, key=count.__getitem__)
            if count[sort] >= max(count["word"], len(self.run) / 3, 1):
                found[index] = sort
        return found

    def header(self, stacks: bool) -> tuple[int, int]:
        """Where the header starts and where the body starts: the same row if there is none."""
        if not self.value_columns:
            places = range(len(self.rows))
            wide = (at for at in places if len(self.rows[at].cells) >= self.width)
            top = next((at for at in wide if not self._is_lone(at)), 0)
            return top, top + 1
        data = [at for at in self.run if self._is_data(at)] or [self.run[-1]]
        # Export details such as "Rows, 31" can touch the table, but fill little of it.
        full = (at for at in data[:10] if self.fits[at] * 2 > len(self.value_columns))
        first = next(full, data[0])
        last = first if self._is_numeric_header(first) else self._header_above(first)
        if last is None:
            while self._touches(first) and self._is_data(first - 1):
                first -= 1
            return first, first + (self.names_columns(first) or self.is_series(first))
        top = last
        while last - top + 1 < _MOST_HEADER_ROWS and self._stacks_on(top, stacks):
            top -= 1
        return top, last + 1 + self._continues_header(last + 1)

    def observations(self, start: int) -> list[Row]:
        found: list[Row] = []
        for at in range(start, len(self.rows)):
            if self.fits[at]:
                found.append(self.rows[at])
            elif found and self._is_header(at) and not self._touches(at):
                break  # another table
        return found

    def is_table(self, start: int) -> bool:
        rows = len(self.observations(start))
        is_enough = rows >= (2 if len(self.value_columns) > 1 else 3)
        is_bulk = rows * 3 >= len(self.rows) - start
        return bool(set(self.value_columns.values()) - {"date"}) and is_enough and is_bulk

    def _text(self, at: int, index: int) -> str:
        return text_of(self.rows[at].cell(index))

    def _touches(self, at: int) -> bool:
        """No empty row comes before this one."""
        return 0 < at < len(self.rows) and self.rows[at].number == self.rows[at - 1].number + 1

    def _is_lone(self, at: int) -> bool:
        """One cell at the left edge: a title, a note or the label of a section."""
        return len(self.columns) > 1 and self.width > 1 and self.rows[at].filled == self.columns[:1]

    def _is_data(self, at: int) -> bool:
        return self.fits[at] > 0 and not self._is_header(at) and not is_detail(self.rows[at])

    def _is_header(self, at: int) -> bool:
        """Words stand over half the columns of values. Beside a value, "12 kg" is only a slip."""
        names = sum(
            self.sorts[at][index] not in (sort, "blank")
            and not (self.fits[at] and self._is_odd_value(at, index))
            for index, sort in self.value_columns.items()
        )
        return names * 2 >= max(len(self.value_columns), 1) and not self._is_lone(at)

    def _is_odd_value(self, at: int, index: int) -> bool:
        text = self._text(at, index)
        return bool(re.match(r"[<>~≈]?-?\d", text)) or is_stand_in(text) or self._recurs(at, index)

    def _recurs(self, at: int, index: int) -> bool:
        """A word such as "ND" comes again in its column, in a row that starts differently."""
        word, corner = self._text(at, index), self.columns[0]
        return self.sorts[at][index] == "word" and any(
            self._text(other, index) == word and self._text(other, corner) != self._text(at, corner)
            for other in range(max(at - 50, 0), min(at + 50, len(self.rows)))
        )

    def _header_above(self, first: int) -> int | None:
        headers = [at for at in range(first) if self._is_header(at)]
        if not headers:
            return None
        last = headers.pop()
        if is_detail(self.rows[last]) and not self._touches(last + 1):
            return None
        if self._ends_settings(last):
            return None
        for place, header in enumerate(headers):
            if all(self._is_slip(at, header) for at in (last, *headers[place + 1 :])):
                last, headers = header, headers[:place]
                break
        while headers and (self._interrupts(last, headers[-1]) or self._is_slip(last, headers[-1])):
            last = headers.pop()
        return last

    def _ends_settings(self, at: int) -> bool:
        """An instrument lists settings such as "NPOINTS, 12", and then gives no header."""
        corner = self.columns[0]
        return (
            corner in self.value_columns
            and at >= 2
            and all(
                self.sorts[row][corner] == "word"
                and not self._recurs(row, corner)
                and self.fits[row]
                and len(self.rows[row].filled) == 2
                for row in range(at - 2, at + 1)
            )
        )

    def _interrupts(self, at: int, header: int) -> bool:
        """A repeated header, or a row of words, can come after the table's first few rows."""
        whole = len(self.value_columns)
        values = sum(whole for n in range(header, at) if self.fits[n] == whole and self._is_data(n))
        repeats = self.rows[header].text == self.rows[at].text
        return values > 0 if repeats else values > 1 and self._touches(at)

    def _is_slip(self, at: int, header: int) -> bool:
        """An observation with an odd cell, under a header that names every column of values."""
        if self.fits[header] or any(self.sorts[header][i] == "blank" for i in self.value_columns):
            return False
        cells = [self._text(at, index) for index in self.value_columns]
        has_value = any(
            re.match(r"[<>~≈]? ?-?[\d.]+(?![\d./])", c) and not is_year(c) for c in cells
        )
        below = self.rows[at + 1 : at + 50]
        has_category = any(
            self.sorts[at][index] == "word"
            and any(row.cell(index) == self.rows[at].cell(index) for row in below)
            for index in set(self.columns) - set(self.value_columns)
        )
        has_stand_in = all(
            self._recurs(at, index) and self._text(at, index) != self._text(header, index)
            for index in self.value_columns
        )
        is_observation = has_value or has_category or has_stand_in or self._is_absent(at, header)
        is_near = self._touches(at) and not any(map(self._parts_rows, range(header + 1, at)))
        return is_observation and is_near and not is_caption(self.rows[header])

    def _is_absent(self, at: int, header: int) -> bool:
        """As in "Ann, absent, absent": a name of its own, and one word for all of its values."""
        words = {self._text(at, index) for index in self.value_columns}
        corner = self.columns[0]
        name = "" if corner in self.value_columns else self._text(at, corner)
        is_uniform = len(words) == 1 < len(self.value_columns) and not is_unit_row(self.rows[at])
        is_named = name not in ("", self._text(header, corner))
        return is_named and (is_uniform or all(map(is_stand_in, words)))

    def _parts_rows(self, at: int) -> bool:
        return not self.fits[at] and not (self._touches(at) and self._is_header(at))

    def _is_numeric_header(self, at: int) -> bool:
        """Years over columns that are not years, or the 0, 1, 2 that pandas writes."""
        names, cells = self._numbers_over_cells(at)
        if not names or not cells:
            return False
        if names == [str(count) for count in range(len(names))]:
            over_decimals = len(names) > 2 and not any(map(str.isdigit, cells))
            over_index = self.columns[0] == 0 and not self._text(at, 0)
            if at == 0 and (over_decimals or over_index):
                return True
        if (
            len(names) < 2
            or not all(map(is_year, names))
            or sum(map(is_year, cells)) * 4 > len(cells)
        ):
            return False
        return all(0 < abs(int(b[:4]) - int(a[:4])) <= 10 for a, b in pairwise(names))

    def _numbers_over_cells(self, at: int) -> tuple[list[str], list[str]]:
        columns = [i for i in self.value_columns if self.sorts[at][i] == "number"]
        cells = [text_of(row.cell(i)) for row in self.rows[at + 1 : at + 20] for i in columns]
        return [self._text(at, index) for index in columns], cells

    def names_columns(self, at: int) -> bool:
        return self._is_header(at) or self._has_corner_name(at) or self._is_numeric_header(at)

    def is_series(self, at: int) -> bool:
        """As in "sample, 400, 450, 500" over decimals, or "name, 1, 2, 3, total"."""
        names, cells = self._numbers_over_cells(at)
        if at or self.sorts[0][self.columns[0]] != "word" or not all(map(str.isdecimal, names)):
            return False
        steps = {int(b) - int(a) for a, b in pairwise(names)}
        is_series = len(steps) == 1 and min(steps) > 0 and (len(names) > 2 or names == ["1", "2"])
        over_decimals = len(cells) >= 3 * len(names) and not any(map(str.isdigit, cells))
        names_another = len(names) > 2 and any(
            self.sorts[0][i] == "word" for i in self.value_columns
        )
        return is_series and (over_decimals or names_another)

    def _has_corner_name(self, at: int) -> bool:
        """As in "dose, 0.5, 1, 2": only the first column's name is a word."""
        corner = self.columns[0]
        is_word = self.sorts[at][corner] == "word" and self._text(at, corner)[0].isalpha()
        return corner in self.value_columns and is_word

    def _stacks_on(self, top: int, stacks: bool) -> bool:
        """Whether the row above belongs to the header too."""
        if not self._touches(top) or self._is_lone(top - 1):
            return False
        if is_unit_row(self.rows[top]):
            return True
        row = self.rows[top - 1]
        is_wide = len(row.cells) >= min(self.width, len(self.rows[top].cells)) > 1
        if len(row.filled) < max(len(self.rows[top].filled), len(self.value_columns)):
            # The names of groups, unless they are few and long.
            is_title = len(row.filled) <= 2 and len(row.text) > _LONGEST_GROUP_NAMES
        else:
            is_title = self.fits[top - 1] > 0
        is_title = is_title or is_caption(row)
        return stacks and is_wide and not is_title and not self._is_data(top - 1)

    def _continues_header(self, at: int) -> bool:
        """A sparse row of units, or a row of its own for the name of the dates."""
        if at >= len(self.rows) - 1 or self.fits[at]:
            return False
        over_dates = self.value_columns.get(self.columns[0]) == "date"
        is_padded = len(self.rows[at].cells) == self.width
        return is_unit_row(self.rows[at]) or (over_dates and is_padded and self._is_lone(at))
