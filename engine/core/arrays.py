"""The arrays that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Vector = NDArray[np.floating[Any]]
Matrix = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]


class Growing:
    """An array that is filled a block at a time."""

    def __init__(self, dtype: DTypeLike, capacity: int):
        self._store = np.empty(capacity, dtype)
        self.values: NDArray[Any] = self._store[:0]

    def extend(self, more: NDArray[Any]) -> None:
        start = len(self.values)
        end = start + len(more)
        if end > len(self._store):
            self._store = np.empty(end + end // 2, self._store.dtype)
            self._store[:start] = self.values
        self._store[start:end] = more
        self.values = self._store[:end]

    def keep(self, kept: NDArray[np.bool_]) -> None:
        self._store = self.values = self.values[kept]
