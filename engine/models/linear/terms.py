"""How a column of a table becomes terms of a linear model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices, Vector
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.core.sheet import cell_text
from engine.core.table import TEXT_BLOCK, Column
from engine.models.clock import Clock

Rows = Indices | slice

MAX_TERMS = 2000


@dataclass(frozen=True, eq=False)
class Term:
    """A power of a column, or the indicator of one of its categories."""

    column: str
    values: NDArray[Any]  # one for each row of the table: numbers, or category codes
    power: int = 1
    level: str | None = None  # the category that this term indicates
    code: int = 0  # and its code in `values`
    clock: Clock | None = None  # that made a column of dates into numbers
    lag: int = 0

    @property
    def name(self) -> str:
        if self.level is not None:
            return f"{self.column}[{self.level}]"
        if self.lag:
            return _("lag {days}").format(days=self.lag)
        name = self.column
        if self.clock:
            name = f"({name} - {cell_text(self.clock.origin)})"
        return name if self.power == 1 else f"{name}^{self.power}"

    def base(self, rows: Rows) -> Vector:
        """The term at these rows of the table, before it is raised to its power."""
        values = self.values[rows]
        return values if self.level is None else (values == self.code).astype(float)

    def follows(self, other: "Term") -> bool:
        """Whether this is the next power after `other`."""
        return self.values is other.values and self.power == other.power + 1


def levels_of(column: Column, rows: Indices, progress: Progress = unwatched) -> list[str]:
    """The categories in these rows, sorted. It stops looking once they are too many to model."""
    found: set[str] = set()
    for start in range(0, len(rows), TEXT_BLOCK):
        progress(0.0)
        found.update(column.values[rows[start : start + TEXT_BLOCK]])
        if len(found) > MAX_TERMS:
            message = _(
                "“{name}” has more than {limit:,} different values, and each would be a term. "
                "Leave it out, or group its values."
            )
            raise InputError(message.format(name=column.name, limit=MAX_TERMS), "features")
    return sorted(found)


def encode(values: NDArray[Any], levels: Iterable[Any], progress: Progress = unwatched) -> Indices:
    """Each value's place among `levels`, or -1."""
    places: Mapping[Any, int] = {level: code for code, level in enumerate(levels)}
    codes = np.empty(len(values), np.int16)
    for start in range(0, len(values), TEXT_BLOCK):
        progress(0.0)
        block = slice(start, start + TEXT_BLOCK)
        codes[block] = [places.get(value, -1) for value in values[block].tolist()]
    return codes
