"""Which rows each step of stochastic descent uses."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core.arrays import Indices

Sampling = Literal["shuffle", "order", "replace"]


def steps_in_an_epoch(rows: int, size: int | None) -> int:
    return math.ceil(rows / size) if size else 1


@dataclass(frozen=True)
class Batches:
    """Without replacement, an epoch uses every row once, and its last batch may be short."""

    rows: int
    size: int
    sampling: Sampling
    random: np.random.Generator

    def blocks(self, count: int) -> Iterator[tuple[Indices, Indices]]:
        """Up to `count` batches at a time, one to a row, and the length of each.

        A short batch is padded with row 0. The batches do not depend on `count`.
        """
        while self.sampling == "replace":
            drawn = self.random.integers(self.rows, size=(count, self.size))
            yield drawn, np.full(count, self.size)
        steps = steps_in_an_epoch(self.rows, self.size)
        epochs = max(1, count // steps)
        lengths = np.full(epochs * steps, self.size)
        lengths[steps - 1 :: steps] = self.rows - (steps - 1) * self.size
        while True:
            orders = np.zeros((epochs, steps * self.size), np.intp)
            orders[:, : self.rows] = np.arange(self.rows)
            if self.sampling == "shuffle":
                self.random.permuted(used := orders[:, : self.rows], axis=1, out=used)
            batches = orders.reshape(-1, self.size)
            for first in range(0, len(batches), count):
                yield batches[first : first + count], lengths[first : first + count]
