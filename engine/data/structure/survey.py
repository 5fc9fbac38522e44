"""Sorts the cells of a file's first rows, to tell rows of values from rows of words."""

import re
from collections import Counter
from statistics import mode

from engine.data.cells.cell_kind import VALUES, CellKind, cell_kind, is_detail, names_periods
from engine.data.cells.missing_codes import Codes
from engine.data.grid import Row, is_stand_in, text_of

_COLUMNS_EXAMINED = 30
_LABEL_COLUMNS = 10


class Survey:
    """Looks for a table in some rows, which are known here by their place in the list.

    Each cell is sorted as a value, a word or a blank. The first large run of rows with values shows
    which columns hold values. A row that has words in those columns may be a header, and
    `fits` counts how many of them each row fills with a value.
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
        if not self.touches(at):
            return False
        above = [self.kinds[at - 1][index] for index in values]
        names = {self.text(at - 1, index) for index in values}
        is_named = set(above) == {"word"} and len(names) == len(values) and self.stacks
        is_under_names = is_named and bool(self.text(at, self.columns[0]))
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

    def observations(self, start: int) -> list[Row]:
        """Those with values, as far as the header of another table."""
        found: list[Row] = []
        for at in range(start, len(self.rows)):
            if self.fits[at]:
                found.append(self.rows[at])
            elif found and at in self.breaks and not self.is_lone(at):
                is_apart = not self.touches(at) or not self.fits[at - 1]
                is_new = self.rows[at].text != self.rows[start - 1].text
                if is_apart or (is_new and len(found) > 2):
                    break
        return found

    def is_table(self) -> bool:
        rows = len(self.run)
        is_enough = rows >= (2 if len(self.value_columns) > 1 else 3)
        is_bulk = is_enough and sum(map(bool, self.fits)) * 3 >= len(self.rows) - self.run[0]
        return bool(set(self.value_columns.values()) - {"date"}) and is_bulk

    def text(self, at: int, index: int) -> str:
        return text_of(self.rows[at].cell(index))

    def touches(self, at: int) -> bool:
        """No empty row comes before this one."""
        return 0 < at < len(self.rows) and self.rows[at].number == self.rows[at - 1].number + 1

    def is_lone(self, at: int) -> bool:
        """One cell at the left edge: a title, a note or the label of a section."""
        return len(self.columns) > 1 and self.width > 1 and self.rows[at].filled == self.columns[:1]

    def is_data(self, at: int) -> bool:
        return self.fits[at] > 0 and not self.is_header(at) and not is_detail(self.rows[at])

    def is_header(self, at: int) -> bool:
        """Names stand over half the columns of values, and not all of them are stand-ins."""
        words = [i for i in self.value_columns if self.is_name(at, i, or_stand_in=True)]
        is_named = any(self.is_name(at, index) for index in words)
        return is_named and len(words) * 2 >= len(self.value_columns) and not self.is_lone(at)

    def is_name(self, at: int, index: int, or_stand_in: bool = False) -> bool:
        """Beside a value, "12 kg" is only a slip."""
        if self.kinds[at][index] in (self.value_columns[index], "blank"):
            return False
        if self.fits[at]:
            return not self.is_odd_value(at, index)
        return or_stand_in or not is_stand_in(self.text(at, index))

    def is_odd_value(self, at: int, index: int) -> bool:
        text = self.text(at, index)
        return bool(re.match(r"[<>~≈]?-?\d", text)) or is_stand_in(text) or self.recurs(at, index)

    def recurs(self, at: int, index: int) -> bool:
        """A word such as "ND" comes again in its column, in a row that starts differently."""
        word, corner = self.text(at, index), self.columns[0]
        return self.kinds[at][index] == "word" and any(
            self.text(other, index) == word and self.text(other, corner) != self.text(at, corner)
            for other in range(max(at - 50, 0), min(at + 50, len(self.rows)))
        )
