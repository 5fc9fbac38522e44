"""Finds the table among the first rows of a file: its titles, its header and its first row."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.data.cells.cell_kind import (
    VALUES,
    CellKind,
    attribute_rows,
    cell_kind,
    is_caption,
    is_detail,
    is_period,
    names_periods,
)
from engine.data.cells.missing_codes import Codes
from engine.data.grid import Row, is_stand_in, text_of
from engine.data.options import ImportOptions
from engine.data.structure.comments import without_comments
from engine.data.structure.names import is_unit_row

_COLUMNS_EXAMINED = 30
_LABEL_COLUMNS = 10
_MOST_HEADER_ROWS = 4
_LONGEST_GROUP_NAMES = 24
_REPORT_TITLE = "SUMMARY OUTPUT"  # Excel's regression report, in English and in Chinese


@dataclass(frozen=True)
class TableLayout:
    """Where a table stands among the first rows of its file."""

    above: list[Row]  # titles, comments and earlier tables
    header: list[Row]
    body: list[Row]  # as far as the head goes
    sample: list[Row]  # the rows of the body that are surely observations
    is_table: bool  # rather than a cover page or a report
    is_header_in_doubt: bool  # its numbers may as well be the first observation

    @property
    def dates_across(self) -> bool:
        return any(names_periods(row, self.sample) for row in self.header)


def find_layout(head: list[Row], options: ImportOptions, stacks: bool = True) -> TableLayout:
    """`stacks` is off where any line of words splits into cells, and so may look like a header."""
    header_row, codes = options.header_row, Codes(options.missing)
    attributes = attribute_rows(head, header_row)
    rows = [row for row in head if row not in attributes and row.number >= (header_row or 0)]
    if header_row:
        survey = largest = _Survey(_from_header(rows, header_row), stacks, codes, is_headed=True)
        top, start = 0, 1 + (len(survey.rows) > 2 and is_unit_row(survey.rows[1]))
    else:
        survey = largest = _Survey(without_comments(rows), stacks, codes)
        while earlier := survey.earlier_table():
            survey = earlier
        top, start = survey.header()
        start = top if header_row == 0 else start
    header, body = survey.rows[top:start], survey.rows[start:]
    first = body[0].number if body else 0
    headed = {row.number for row in header}
    return TableLayout(
        [row for row in head if row.number < first and row.number not in headed],
        header,
        body,
        survey.observations(start) or body,
        largest.is_table() and head[0].opening != _REPORT_TITLE,
        not header_row and start == top + 1 and survey.may_be_observation(top),
    )


def _from_header(rows: list[Row], header_row: int) -> list[Row]:
    if not rows or rows[0].number != header_row:
        message = _("Row {row} is empty, so it cannot be the header.")
        raise InputError(message.format(row=header_row), "header_row")
    under = without_comments(rows[1:])
    header = without_comments([rows[0], *under])[0]
    return [header if header.number == header_row else rows[0], *under]


class _Survey:
    """Looks for a table in some rows, which are known here by their place in the list.

    Each cell is sorted as a value, a word or a blank. The first large run of rows with values shows
    which columns hold values. The header is then the row above it that has words in those columns,
    and `fits` counts how many of them each row fills with a value.
    """

    def __init__(self, rows: list[Row], stacks: bool, codes: Codes, is_headed: bool = False):
        """With `is_headed`, the table is the one under the first row."""
        self.rows = rows
        self.stacks = stacks
        self.codes = codes
        spread = rows[:: len(rows) // 20 + 1] + rows[-3:]
        filled = sorted({i for row in spread for i in row.filled})
        # Labels stand on the left, and a table of years may have values only on the right.
        step = len(filled) // _COLUMNS_EXAMINED + 1
        self.columns = sorted({*filled[:_LABEL_COLUMNS], *filled[::-step]})
        self.kinds: list[dict[int, CellKind]] = []
        for at in range(len(rows)):
            self.kinds.append(self._kinds(at, is_header=is_headed and not at))
        self.breaks: set[int] = set()  # rows with words over the next values
        runs = self._runs()
        self.run = runs[0] if is_headed else self._first_large(runs)
        self.width = mode(len(rows[at].cells) for at in self.run or range(len(rows)))
        self.value_columns = self._value_columns()
        expected = self.value_columns.items()
        self.fits = [len(expected & kinds.items()) for kinds in self.kinds]

    def _kinds(self, at: int, is_header: bool) -> dict[int, CellKind]:
        """The years of a header count as the words that they stand in for."""
        row = self.rows[at]
        kinds = {i: cell_kind(row.cell(i)) for i in self.columns}
        kinds |= {i: "blank" for i in kinds if text_of(row.cell(i)) in self.codes.words}
        values = [i for i, kind in kinds.items() if kind in VALUES]
        may_head = is_header or (values and not self._continues(at, values))
        if may_head and (is_header or names_periods(row, self.rows[at + 1 :])):
            kinds |= dict.fromkeys(values, "word")
        return kinds

    def _continues(self, at: int, values: list[int]) -> bool:
        """The row above has values in these columns too, or a name for each of them."""
        if not self._touches(at):
            return False
        above = [self.kinds[at - 1][index] for index in values]
        names = {self._text(at - 1, index) for index in values}
        is_named = set(above) == {"word"} and len(names) == len(values) and self.stacks
        is_under_names = is_named and bool(self._text(at, self.columns[0]))
        return is_under_names or sum(kind in VALUES for kind in above) * 2 > len(values)

    def _runs(self) -> list[list[int]]:
        """The rows with values, parted wherever words stand over them. Blanks part nothing."""
        runs: list[list[int]] = [[]]
        places: list[int] = []
        for at in reversed(range(len(self.rows))):
            if own := [i for i, kind in self.kinds[at].items() if kind in VALUES]:
                runs[-1].append(at)
                places = own
            elif any(self.kinds[at][index] == "word" for index in places):
                runs.append([])
                self.breaks.add(at)
        return [run[::-1] for run in reversed(runs) if run] or [[]]

    def _first_large(self, runs: list[list[int]]) -> list[int]:
        """The first run that is not dwarfed by another."""

        def size(run: list[int]) -> float:
            """Only several rows of one length make a table, and "Rows:, 31" hardly counts."""
            length = mode([len(self.rows[at].cells) for at in run] or [0])
            alike = [at for at in run if len(self.rows[at].cells) == length]
            return sum(
                sum(kind in VALUES for kind in self.kinds[at].values())
                / (10 if is_detail(self.rows[at]) else 1 if len(alike) > 1 else 2)
                for at in alike
            )

        sizes = list(map(size, runs))
        return next(run for run, found in zip(runs, sizes, strict=True) if found >= max(sizes) / 2)

    def _value_columns(self) -> dict[int, CellKind]:
        counts = {i: Counter(self.kinds[at][i] for at in self.run) for i in self.columns}
        usual = {i: max(VALUES, key=count.__getitem__) for i, count in counts.items()}
        fullest = max(counts[i][kind] for i, kind in usual.items())
        return {
            i: kind
            for i, kind in usual.items()
            if counts[i][kind] >= max(counts[i]["word"], fullest / 3, 1)
        }

    def earlier_table(self) -> "_Survey | None":
        """A smaller table above comes first, unless it is only a list of settings or results."""
        top, _start = self.header()
        if top < 3:
            return None
        earlier = _Survey(self.rows[:top], self.stacks, self.codes)
        first, start = earlier.header()
        rows = earlier.observations(start)
        is_headed = start > first and not earlier.fits[start - 1]
        is_headed = is_headed and (self.stacks or earlier._touches(start))
        if earlier.value_columns == self.value_columns and earlier.width == self.width:
            is_ample = len(rows) >= 3 and len(self.value_columns) > 1
            is_plain = len(rows) >= 2 if is_headed else is_ample
        else:
            lengths = {len(row.cells) for row in (*earlier.rows[first:start][-1:], *rows)}
            is_full = len(rows) >= 3 and len(earlier.value_columns) > 1 and len(lengths) == 1
            is_plain = is_full and (is_headed or not start)
        return earlier if is_plain else None

    def header(self) -> tuple[int, int]:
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
        last = first if self._counts_columns(first) else self._header_above(first)
        if last is None:
            for at in reversed(range(first)):
                if self._is_shaped_like_data(at):
                    first = at
                elif not (self._is_lone(at) or self._is_outage(at)) or self.fits[at]:
                    break
            return first, first + self._names_columns(first)
        top = last
        while last - top + 1 < _MOST_HEADER_ROWS and self._stacks_on(top):
            top -= 1
        return top, last + 1 + self._continues_header(last + 1)

    def observations(self, start: int) -> list[Row]:
        """Those with values, as far as the header of another table."""
        found: list[Row] = []
        for at in range(start, len(self.rows)):
            if self.fits[at]:
                found.append(self.rows[at])
            elif found and at in self.breaks and not self._is_lone(at):
                is_apart = not self._touches(at) or not self.fits[at - 1]
                is_new = self.rows[at].text != self.rows[start - 1].text
                if is_apart or (is_new and len(found) > 2):
                    break
        return found

    def is_table(self) -> bool:
        rows = len(self.run)
        is_enough = rows >= (2 if len(self.value_columns) > 1 else 3)
        is_bulk = is_enough and sum(map(bool, self.fits)) * 3 >= len(self.rows) - self.run[0]
        return bool(set(self.value_columns.values()) - {"date"}) and is_bulk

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

    def _is_shaped_like_data(self, at: int) -> bool:
        """It has the table's cells, and no names where values belong, though it may lack them."""
        row = self.rows[at]
        if is_detail(row) or is_caption(row) or self._is_header(at):
            return False
        if self.fits[at] and self._touches(at + 1) and self._is_data(at + 1):
            return True
        is_named = any(self._is_name(at, index) for index in self.value_columns)
        is_title = self._is_lone(at) and not self.fits[at] and not self._is_like_next_names(at)
        return len(row.cells) == self.width and not is_named and not is_title

    def _is_like_next_names(self, at: int) -> bool:
        """A name without values, as against a title, touches the others and is of their size."""
        corner = self.columns[0]
        longest = max(len(self._text(other, corner)) for other in self.run)
        is_alike = corner not in self.value_columns and len(self._text(at, corner)) <= longest * 1.5
        return is_alike and self._touches(at + 1)

    def _is_header(self, at: int) -> bool:
        """Names stand over half the columns of values, and not all of them are stand-ins."""
        words = [i for i in self.value_columns if self._is_name(at, i, or_stand_in=True)]
        is_named = any(self._is_name(at, index) for index in words)
        return is_named and len(words) * 2 >= len(self.value_columns) and not self._is_lone(at)

    def _is_name(self, at: int, index: int, or_stand_in: bool = False) -> bool:
        """Beside a value, "12 kg" is only a slip."""
        if self.kinds[at][index] in (self.value_columns[index], "blank"):
            return False
        if self.fits[at]:
            return not self._is_odd_value(at, index)
        return or_stand_in or not is_stand_in(self._text(at, index))

    def _is_odd_value(self, at: int, index: int) -> bool:
        text = self._text(at, index)
        return bool(re.match(r"[<>~≈]?-?\d", text)) or is_stand_in(text) or self._recurs(at, index)

    def _recurs(self, at: int, index: int) -> bool:
        """A word such as "ND" comes again in its column, in a row that starts differently."""
        word, corner = self._text(at, index), self.columns[0]
        return self.kinds[at][index] == "word" and any(
            self._text(other, index) == word and self._text(other, corner) != self._text(at, corner)
            for other in range(max(at - 50, 0), min(at + 50, len(self.rows)))
        )

    def _header_above(self, first: int) -> int | None:
        headers = [at for at in range(first) if self._is_header(at) and not self._is_outage(at)]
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

    def _is_outage(self, at: int) -> bool:
        """As in "error, error": one word for all the values, straight after an observation."""
        words = {self._text(at, index) for index in self.value_columns}
        is_uniform = len(words) == 1 < len(self.value_columns)
        return is_uniform and self._touches(at) and self.fits[at - 1] == len(self.value_columns)

    def _ends_settings(self, at: int) -> bool:
        """An instrument lists settings such as "NPOINTS, 12", and then gives no header."""
        corner = self.columns[0]
        if corner not in self.value_columns or at < 2:
            return False
        return all(
            self.kinds[row][corner] == "word"
            and not self._recurs(row, corner)
            and self.fits[row]
            and len(self.rows[row].filled) == 2
            for row in range(at - 2, at + 1)
        )

    def _interrupts(self, at: int, header: int) -> bool:
        """A repeated header, or a row of words, can come after the table's first few rows."""
        whole = len(self.value_columns)
        values = sum(whole for n in range(header, at) if self.fits[n] == whole and self._is_data(n))
        repeats = self.rows[header].text == self.rows[at].text
        return values > 0 if repeats else values > 1 and self._touches(at)

    def _is_slip(self, at: int, header: int) -> bool:
        """An observation with an odd cell, under a header that names every column of values."""
        if self.fits[header] or any(self.kinds[header][i] == "blank" for i in self.value_columns):
            return False
        has_value = any(self._starts_as_value(at, index) for index in self.value_columns)
        below = [row for row in self.rows[at + 1 : at + 50] if row.cells != self.rows[at].cells]
        has_category = any(
            self.kinds[at][index] == "word"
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

    def _starts_as_value(self, at: int, index: int) -> bool:
        """A year is a value only over more years: over other figures it is a name."""
        cell, under = self._text(at, index), self._text(at + 1, index)
        is_name = is_period(cell) and not is_period(under)
        return bool(re.match(r"[<>~≈]? ?-?[\d.]+(?![\d./])", cell)) and not is_name

    def _is_absent(self, at: int, header: int) -> bool:
        """As in "Ann, absent, absent": a name of its own, and one word for all of its values."""
        words = {self._text(at, index) for index in self.value_columns}
        corner = self.columns[0]
        name = "" if corner in self.value_columns else self._text(at, corner)
        is_uniform = len(words) == 1 < len(self.value_columns) and not is_unit_row(self.rows[at])
        is_named = name not in ("", self._text(header, corner))
        return is_named and is_uniform

    def _parts_rows(self, at: int) -> bool:
        return not self.fits[at] and not (self._touches(at) and self._is_header(at))

    def _counts_columns(self, at: int) -> bool:
        """The 0, 1, 2 that pandas writes for names."""
        names, cells = self._numbers_over_cells(at)
        places = [index for index in self.value_columns if self.kinds[at][index] == "number"]
        if at or not cells or names != [str(index - places[0]) for index in places]:
            return False
        over_decimals = len(names) > 2 and not any(map(str.isdigit, cells))
        return over_decimals or (self.columns[0] == 0 and not self._text(at, 0))

    def _numbers_over_cells(self, at: int) -> tuple[list[str], list[str]]:
        columns = [i for i in self.value_columns if self.kinds[at][i] == "number"]
        cells = [text_of(row.cell(i)) for row in self.rows[at + 1 : at + 20] for i in columns]
        return [self._text(at, index) for index in columns], cells

    def may_be_observation(self, at: int) -> bool:
        """A header whose names are mostly numbers like those under it."""
        return self.fits[at] * 2 > len(self.value_columns) and not self._counts_columns(at)

    def _names_columns(self, at: int) -> bool:
        signs = self._is_header, self._has_corner_name, self._counts_columns, self._is_series
        return any(sign(at) for sign in signs)

    def _is_series(self, at: int) -> bool:
        """As in "sample, 400, 450, 500" over decimals, or "name, 1, 2, 3, total"."""
        names, cells = self._numbers_over_cells(at)
        if at or self.kinds[0][self.columns[0]] != "word" or not all(map(str.isdecimal, names)):
            return False
        numbers = filter(str.isdecimal, map(text_of, self.rows[0].cells))
        steps = {int(b) - int(a) for a, b in pairwise(numbers)}
        is_series = len(steps) == 1 and min(steps) > 0 and (len(names) > 2 or names == ["1", "2"])
        is_series = is_series or (len(names) == 1 and is_period(names[0]))
        over_decimals = len(cells) >= 3 * len(names) and not any(map(str.isdigit, cells))
        has_word = any(self.kinds[0][i] == "word" for i in self.value_columns)
        names_another = len(names) > 2 and has_word
        return is_series and (over_decimals or names_another)

    def _has_corner_name(self, at: int) -> bool:
        """As in "dose, 0.5, 1, 2": only the first column's name is a word."""
        corner = self.columns[0]
        is_word = self.kinds[at][corner] == "word" and self._text(at, corner)[0].isalpha()
        return corner in self.value_columns and is_word and not self._is_odd_value(at, corner)

    def _stacks_on(self, top: int) -> bool:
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
        return self.stacks and is_wide and not is_title and not self._is_data(top - 1)

    def _continues_header(self, at: int) -> bool:
        """A sparse row of units, or a row of its own for the name of the dates."""
        if at >= len(self.rows) - 1 or self.fits[at]:
            return False
        over_dates = self.value_columns.get(self.columns[0]) == "date"
        is_padded = len(self.rows[at].cells) == self.width
        return is_unit_row(self.rows[at]) or (over_dates and is_padded and self._is_lone(at))
