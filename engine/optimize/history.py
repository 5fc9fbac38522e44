"""The record of one run: bounded in size, and safe to read while it grows."""

from functools import lru_cache

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector

CAPACITY = 131_072  # rows; a shorter run keeps every step, if they fit in its share of BUDGET
BUDGET = 48_000_000  # bytes for the runs of one race; every tab's together stay under 300 MB
WHOLE = 10_000  # the opening steps, where most happens, are never thinned
THINNING = 3  # odd, so that a zigzag still shows both of its sides
SLACK = 1e-6  # so that rounding never lifts a whole number to the next row
STATE_WIDTH = 12  # coordinates of a method's own vectors that are recorded

STEP, VALUE, SLOPE, SECONDS, RATE, VALUES, GRADIENTS, POINT = range(8)


class Trace:
    """Recorded steps, one to a row. Points are in the space that descent works in."""

    def __init__(self, rows: Matrix, size: int):
        """A row holds a point of this size, and then the vectors of its method's equation."""
        self.rows, self.size = rows, size

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | Indices) -> "Trace":
        return Trace(self.rows[which], self.size)

    def up_to(self, step: float) -> "Trace":
        if step >= self.rows[-1, STEP]:
            return self
        return self[: max(1, self.steps.searchsorted(step, side="right"))]

    def sampled(self, count: int) -> "Trace":
        """About `count` rows to draw: denser early on, and in pairs so that a zigzag shows."""
        if len(self) <= count:
            return self
        return self[_spread(len(self), count)]

    @property
    def steps(self) -> Vector:
        return self.rows[:, STEP]

    @property
    def values(self) -> Vector:
        return self.rows[:, VALUE]

    @property
    def slopes(self) -> Vector:
        """The length of the gradient."""
        return self.rows[:, SLOPE]

    @property
    def rates(self) -> Vector:
        return self.rows[:, RATE]

    @property
    def points(self) -> Matrix:
        return self.rows[:, POINT : POINT + self.size]

    @property
    def seconds(self) -> Vector:
        """Spent in the method's own steps, and not in recording or judging them."""
        return self.rows[:, SECONDS]

    @property
    def gradient_counts(self) -> Vector:
        return self.rows[:, GRADIENTS]

    @property
    def evaluation_counts(self) -> Vector:
        """Of the function and of its gradient together."""
        return self.rows[:, VALUES] + self.rows[:, GRADIENTS]

    def state(self, row: int) -> Matrix:
        """The first few coordinates of each vector that the rule yielded with this step."""
        return self.rows[row, POINT + self.size :].reshape(-1, min(self.size, STATE_WIDTH))

    @property
    def last_step(self) -> int:
        return int(self.rows[-1, STEP])

    @property
    def evaluations(self) -> tuple[int, int]:
        """Of the function and of its gradient, by the last step."""
        return int(self.rows[-1, VALUES]), int(self.rows[-1, GRADIENTS])


@lru_cache(maxsize=64)  # every lane and every view asks for the same rows in one frame
def _spread(length: int, count: int) -> Indices:
    shares = np.arange(1, count // 2 + 1) / (count // 2)
    places = 0.7 * (length - 1) ** shares + 0.3 * (length - 1) * shares**4
    chosen = np.ceil(places - SLACK).astype(int)
    return np.union1d(chosen - 1, chosen)


class History:
    """The steps of one run: all of them while they fit, and then ever fewer of the later ones.

    One thread appends. Rows are never changed once `trace` shows them, so any thread may read.
    """

    def __init__(self, start: Trace, budget: int = BUDGET):
        self.capacity = min(CAPACITY, budget // start.rows[0].nbytes)
        self._whole = min(WHOLE, self.capacity // 4)
        self.trace = start
        self.lowest = float(start.values[0])
        self._buffer = start.rows
        self._stride = 1

    def append(self, block: Trace) -> None:
        self.lowest = min(self.lowest, float(block.values.min()))
        for first in range(0, len(block), self._whole):  # a wide run has room for few rows
            self._keep(block[first : first + self._whole])

    def _keep(self, block: Trace) -> None:
        kept = self.trace.rows
        if len(kept) + len(block) // self._stride >= self.capacity:
            opening, rest = kept[: self._whole], kept[self._whole :: THINNING]
            kept = self._buffer = np.concatenate([opening, rest])
            self._stride *= THINNING
        rows = block.rows[(len(block) - 1) % self._stride :: self._stride]  # always with the last
        size = len(kept) + len(rows)
        if size > len(self._buffer):
            # Column by column in memory, since plots read whole columns.
            room = max(size, min(8 * size, self.capacity))
            self._buffer = np.empty((room, rows.shape[1]), order="F")
            self._buffer[: len(kept)] = kept
        self._buffer[len(kept) : size] = rows
        self.trace = Trace(self._buffer[:size], block.size)
