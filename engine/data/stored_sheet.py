"""A sheet as its workbook's reader gives it, and its way into blocks of plain cells."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any, NamedTuple

Place = tuple[int, int]  # a row and a column, counted from 0
Merge = tuple[Place, Place]  # the first cell and the last

XLS_START = b"\xd0\xcf\x11\xe0"
_BLOCK_CELLS = 50_000
_HALF_A_SECOND = timedelta(seconds=0.5)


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
    return [cell if type(cell) in (str, float) else _plain(cell) for cell in cells]


def _plain(cell: Any) -> str | float:
    """Times are fractions of a day, so adding 1/24 again and again ends just short of the hour."""
    if isinstance(cell, datetime):
        rounded = min(cell, datetime.max - _HALF_A_SECOND) + _HALF_A_SECOND
        return rounded.isoformat(" ", "seconds")
    if isinstance(cell, time):
        moment = datetime.combine(date.min, cell) + timedelta(microseconds=500)
        return moment.time().isoformat("milliseconds").removesuffix(".000")
    if isinstance(cell, timedelta):
        return str(timedelta(seconds=round(cell.total_seconds(), 3)))
    if isinstance(cell, bool):
        return str(cell).upper()
    return float(cell) if isinstance(cell, int) else str(cell)
