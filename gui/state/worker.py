"""Runs a race step by step, at a pace that can be watched.

It sends no signal for each step, which would flood the window: it appends to each lane's History,
and the window looks once a frame.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from engine.optimize.race import Race
from engine.problems.base import Problem
from engine.problems.result import Result
from gui.state.jobs import Thread

AUTO, FLAT_OUT = 0.0, math.inf  # any other speed is in steps a second
WATCH = 2.4  # seconds that a short run takes at the automatic pace
REHEARSAL = 0.08  # seconds; a run that needs longer than this is a long one, and is not slowed
COSTLY = 500  # microseconds; such a gradient is mostly numpy, which runs beside the window
OPENING = 8  # about this many first steps are shown at an even pace, and then it quickens


class Worker(Thread):
    """The QThread that advances one Race, and leaves its Result when it ends."""

    def __init__(self, problem: Problem[Any], race: Race, speed: float, paused: bool):
        super().__init__()
        self.race = race
        self.result: Result | None = None
        self.speed = speed
        self.paused = paused
        self._problem = problem
        self._is_costly = any(lane.objective.cost > COSTLY for lane in race.lanes)
        self.is_stopping = False
        self._window_is_free = threading.Event()  # not until it has drawn its first frame
        self._single_steps = threading.Semaphore(0)
        self._length: float | None = None

    def step_once(self) -> None:
        self.paused = True
        self._single_steps.release()

    def stop(self) -> None:
        self.is_stopping = True

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Small numpy calls drop Python's lock and retake it at once, which starves a waiter."""
        self._window_is_free.clear()
        try:
            yield
        finally:
            self._window_is_free.set()

    def work(self) -> None:
        race, owed, clock = self.race, 1.0, time.perf_counter()
        try:
            while not (race.finished or self.is_stopping or self.cancelled):
                speed = 0.0 if self.paused else self._steps_a_second()
                elapsed, clock = time.perf_counter() - clock, time.perf_counter()
                if speed == FLAT_OUT:
                    race.sprint()
                    self._give_way()
                elif speed and (owed := owed + speed * min(elapsed, 0.1)) >= 1:
                    before = race.step
                    race.sprint(owed)
                    owed = min(owed - (race.step - before), speed / 10 + 1)
                elif self._single_steps.acquire(timeout=0.004):
                    race.advance(1)
        finally:
            race.stop()  # every run ends in an outcome, whatever happened
        if not self.cancelled:
            self.result = self._problem.result(race)

    def _give_way(self) -> None:
        time.sleep(1e-5)  # lets the window's thread in, should it be waiting
        if not self._is_costly:
            self._window_is_free.wait(0.1)

    def _steps_a_second(self) -> float:
        if self.speed != AUTO:
            return self.speed
        if self._length is None:
            self._length = self._rehearse()
        return max(2.0, (self.race.step + OPENING) * math.log1p(self._length / OPENING) / WATCH)

    def _rehearse(self) -> float:
        """The number of steps in a short run. Runs repeat exactly, so a hidden one tells."""
        if self._is_costly:
            return math.inf
        race, began = self._problem.planner.race(self.race.pinned), time.perf_counter()
        while not race.finished:
            if time.perf_counter() - began > REHEARSAL or self.is_stopping:
                return math.inf
            race.sprint()
        return max(lane.history.trace.last_step for lane in race.lanes if lane not in race.pinned)
