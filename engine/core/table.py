"""The user's data: named, typed columns of equal length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.sheet import Sheet

Kind = Literal["number", "date", "text"]
DTYPES = {"number": "float64", "date": "datetime64[us]", "text": "object"}
TEXT_BLOCK = 1 << 15


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    # Numbers are float64 with NaN, dates datetime64 with NaT, and text is objects with None.
    # A clock time or a duration is a date in the year 0, as a spreadsheet keeps it on its day 0.
    values: NDArray[Any]
    # Row numbers and codes: they name a row rather than measure it.
    is_label: bool = False

    def present(self) -> NDArray[np.bool_]:
        """Which rows have a value that a model can use."""
        if self.kind != "text":
            return np.isfinite(self.values)
        # In blocks, so that the window's thread gets its turns.
        blocks = np.array_split(self.values, len(self.values) // TEXT_BLOCK + 1)
        return np.concatenate([np.not_equal(block, np.array(None)) for block in blocks])

    @cached_property
    def blanks(self) -> NDArray[np.uint8] | None:
        """A bit for each row that has no value, or None if all have one. It is worked out once."""
        present = self.present()
        return None if present.all() else np.packbits(~present)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    row_numbers: Indices  # where each row stands in its file, counted from 1

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def without(self, row_numbers: Sequence[int]) -> "Table":
        if not row_numbers:
            return self
        is_dropped = np.isin(self.row_numbers, row_numbers)
        columns = tuple(
            replace(column, values=column.values[~is_dropped]) for column in self.columns
        )
        return Table(self.name, columns, self.row_numbers[~is_dropped])

    def sheet(self, numbered: bool = True) -> Sheet:
        values = [column.values for column in self.columns]
        if not numbered:
            return Sheet(_("Data"), self.names, values)
        return Sheet(_("Data"), [_("Row"), *self.names], [self.row_numbers, *values])

    def column(self, name: str, field: str = "") -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        message = _("There is no column “{name}”. The columns are: {names}.")
        raise InputError(message.format(name=name, names=", ".join(self.names[:30])), field)
