"""A sheet as its workbook's reader gives it, and its way into blocks of plain cells."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice, pairwise
from typing import Any, NamedTuple

Place = tuple[int, int]  # a row and a column, counted from 0
Merge = tuple[Place, Place]  # the first cell and the last

XLS_START = b"\xd0\xcf\x11\xe0"
_BLOCK_CELLS = 50_000
_HALVES = {"seconds": timedelta(seconds=0.5), "milliseconds": timedelta(milliseconds=0.5)}


class StoredSheet(NamedTuple):
    rows: Iterable[list[Any]]  # from the sheet's first row
    left: int  # the column at which each of them starts
    width: int
    merges: Sequence[Merge]
    uncalculated: Sequence[Place] = ()  # formulas that were saved without their values

    def blocks(self) -> Iterator[tuple[list[int], list[Any]]]:
        """The numbers of some rows that are not empty, and their cells column by column."""
        rows = self._filled_rows()
        while self.width and (block := list(islice(rows, _BLOCK_CELLS // self.width + 1))):
            numbers, cells = zip(*block, strict=True)
            yield list(numbers), [_column(column) for column in zip(*cells, strict=True)]

    def _filled_rows(self) -> Iterator[tuple[int, list[Any]]]:
        """A cell merged down the rows belongs to each of them."""
        merged_down = self._by_row(
            (row, column)
            for (top, column), (bottom, _right) in self.merges
            for row in range(top + 1, bottom + 1)
        )
        uncalculated = self._by_row(self.uncalculated)
        empty = above = [""] * self.width
        for index, cells in enumerate(self.rows):
            if cells != empty:
                for column in merged_down.get(index, ()):
                    cells[column] = above[column]
                for column in uncalculated.get(index, ()):
                    cells[column] = ""
                above = cells
                yield index + 1, cells

    def _by_row(self, places: Iterable[Place]) -> dict[int, list[int]]:
        columns = defaultdict(list)
        for row, column in places:
            if 0 <= column - self.left < self.width:
                columns[row].append(column - self.left)
        return columns


def _column(cells: tuple[Any, ...]) -> Any:
    if set(map(type, cells)) <= {float, int}:
        return array("d", cells)
    unit = "seconds" if _has_drifted([c for c in cells if type(c) is datetime]) else "milliseconds"
    return [cell if type(cell) in (str, float) else _plain(cell, unit) for cell in cells]


def _has_drifted(moments: list[datetime]) -> bool:
    """Whether these were meant as whole seconds.

    Times are fractions of a day, so adding 1/24 again and again creeps away from the hour. Real
    fractions of a second jump about, or come several to the second.
    """
    offsets = [(moment.microsecond + 500_000) % 1_000_000 - 500_000 for moment in moments]
    creeps = all(
        abs(b - a) <= 1000 and abs(b) < 100_000 for a, b in pairwise([*offsets[:1], *offsets])
    )
    return creeps and all(a == b or abs(b - a) > _HALVES["seconds"] for a, b in pairwise(moments))


def _plain(cell: Any, unit: str) -> str | float:
    if isinstance(cell, datetime):
        return (min(cell, datetime.max - _HALVES[unit]) + _HALVES[unit]).isoformat(" ", unit)
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell) - datetime.min
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell).total_seconds(), 3), 60)
        clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return "-" * (cell.days < 0) + clock
    if isinstance(cell, bool):
        return str(cell).upper()
    return float(cell) if isinstance(cell, int) else str(cell)
