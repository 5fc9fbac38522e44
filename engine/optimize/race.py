"""The only loop: it advances the runs in step, until each has ended."""

import time
from collections.abc import Sequence

import numpy as np

from engine.optimize.diagnosis.stopping import StopReason
from engine.optimize.lane import Lane
from engine.optimize.precision import TINY

SPRINT = 0.004  # seconds of steps between two chances to pause or stop
LONGEST_SPRINT = 2048  # steps


class Race:
    """Several runs that take their steps together.

    Whoever drives it chooses only the pace. The steps, and how each run ends, are the same
    however the work is cut up, so a run in the window repeats on the command line.
    """

    def __init__(self, lanes: Sequence[Lane], pinned: Sequence[Lane] = ()):
        """The `pinned` lanes were run in an earlier race, and stand here as they ended."""
        self.lanes, self.pinned = list(lanes), list(pinned)
        self._live = [lane for lane in lanes if lane not in pinned]
        self._reached = 0
        # Judging a block costs as much as dozens of cheap steps.
        cost = max((lane.cost for lane in self._live), default=0)
        self._stride = self._least = 48 if cost < 3 else 8 if cost < 100 else 1

    @property
    def step(self) -> int:
        if self.finished:
            return max(lane.history.trace.last_step for lane in self.lanes)
        return min(self._reached, max(lane.history.trace.last_step for lane in self._live))

    @property
    def finished(self) -> bool:
        return all(lane.ending for lane in self._live)

    def step_of(self, lane: Lane, step: float) -> float:
        """A pinned run stands whole until the others have been drawn over it."""
        return np.inf if lane in self.pinned and not self.finished else step

    @np.errstate(all="ignore")  # it holds per thread, so it is set at each call
    def advance(self, count: int = 1) -> None:
        for lane in self._live:
            lane.advance_to(self._reached + count)
        self._reached += count

    def sprint(self, most: float = np.inf) -> None:
        """Advances by as many steps as fit in a few milliseconds."""
        began, count = time.perf_counter(), int(min(self._stride, most))
        self.advance(count)
        fitting = count * SPRINT / max(time.perf_counter() - began, TINY)
        self._stride = int(max(self._least, min(fitting, 2 * self._stride, LONGEST_SPRINT)))

    def run(self) -> "Race":
        while not self.finished:
            self.sprint()
        return self

    def stop(self) -> None:
        for lane in self._live:
            if not lane.ending:
                lane.end(StopReason.STOPPED)
