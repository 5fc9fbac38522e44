"""A table of results. The window, the command line and every export show the same Sheets."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.numerals import exact, rounded

# None, NaN and NaT are empty cells.
Cell = str | float | int | np.datetime64 | None
Columns = Sequence[tuple[str, Sequence[Cell] | NDArray[Any]]]  # each with its header

NO_DAY = np.datetime64("0000-01-01", "us")


@dataclass(frozen=True, eq=False)
class Sheet:
    title: str
    headers: Sequence[str]  # none for a free layout, such as Excel's regression report
    columns: Sequence[Sequence[Cell] | NDArray[Any]]
    rough: Collection[int] = ()  # columns of errors and the like, where three digits say it all

    @classmethod
    def of_rows(
        cls,
        title: str,
        headers: Sequence[str],
        rows: Iterable[Sequence[Cell]],
        rough: Collection[int] = (),
    ) -> "Sheet":
        """Short rows are filled with empty cells."""
        return cls(title, headers, [column[1:] for column in zip_longest(headers, *rows)], rough)

    @classmethod
    def of_columns(cls, title: str, columns: Columns) -> "Sheet":
        return cls(title, *zip(*columns, strict=True))

    def text(self, cell: Cell, column: int, digits: int) -> str:
        """A cell of that column, to be read."""
        return cell_text(cell, 3 if column in self.rough else digits)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def cell_text(cell: Cell, digits: int | None = None) -> str:
    """A cell as text. Without `digits`, a number reads back exactly."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, np.datetime64):
        return _moment_text(cell)
    if isinstance(cell, float):
        return exact(cell) if digits is None else rounded(cell, digits)
    return str(cell)


def is_clock_time(moment: np.datetime64) -> bool:
    """Whether it is a time with no day, such as 10:04:00."""
    return bool(moment < NO_DAY + np.timedelta64(366, "D"))


def _moment_text(moment: np.datetime64) -> str:
    whole, _point, fraction = str(np.datetime_as_string(moment, unit="us")).partition(".")
    if is_clock_time(moment):  # its hours go on past 24
        whole = f"{(moment - NO_DAY) // np.timedelta64(1, 'h'):02}{whole[-6:]}"
    return f"{whole}.{fraction}".rstrip("0").rstrip(".").removesuffix("T00:00:00").replace("T", " ")
