"""The user's own codes for a missing value, such as -200 or "n.m."."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.cells.dates import parse_date
from engine.data.cells.numbers import parse_number
from engine.data.grid import Raw, text_of


class Codes:
    """A code that is a number matches however the number is written: -200 matches -200.0."""

    def __init__(self, typed: Sequence[str]):
        self.words = frozenset(typed)
        self._numbers = {parse_number(code, ".") for code in typed} - {None}
        self._times = {parse_date(code, "ymd") for code in typed} - {None}

    def is_code(self, cell: Raw) -> bool:
        numbers = (parse_number(cell, mark) for mark in (".", ","))
        return text_of(cell) in self.words or not self._numbers.isdisjoint(numbers)

    def without(self, cells: list[Raw]) -> list[Raw]:
        """The cells, with a blank for each code, so that codes have no say in a column's type."""
        return ["" if self.is_code(cell) else cell for cell in cells] if self.words else cells

    def found_in(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Which of a column's values are codes."""
        if values.dtype == object:
            codes = set(filter(self.is_code, set(values) - {None}))
            return np.fromiter((value in codes for value in values), bool, len(values))
        wanted = self._numbers if values.dtype == float else self._times
        return np.isin(values, np.array(list(wanted), values.dtype))
