"""One race in time: running, pausing, stepping, and the step that the views show."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal

from engine.core.arrays import Matrix, Vector
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.history import Trace
from engine.optimize.lane import Lane
from engine.optimize.race import Race
from engine.optimize.runs.spec import MOST_RUNS
from engine.problems.base import Problem
from engine.problems.fitting import FittingProblem
from engine.problems.result import Result, RunResult
from gui.state.worker import AUTO, FLAT_OUT, Worker


@dataclass(frozen=True)
class Frame:
    """All that a view draws from."""

    problem: Problem[Any]
    race: Race
    step: int
    lane: Lane  # the one in focus
    moving: bool  # more frames follow at once, so a view may draw more cheaply
    result: Result | None  # once the race has ended
    is_sketch: bool = False  # a slider is being dragged, and the next frame has another race

    @cached_property
    def lanes(self) -> list[Lane]:
        """Those that are drawn."""
        return [lane for lane in self.race.lanes if not lane.spec.hidden] or [self.lane]

    @property
    def framed(self) -> list[Lane]:
        """Those that a view makes room for. One that diverged would squash the others flat."""
        return [lane for lane in self.lanes if not _ended(lane, Outcome.DIVERGED)] or self.lanes

    @cached_property
    @np.errstate(all="ignore")
    def start(self) -> Vector:
        """The form's, on the map."""
        return self.problem.mapped.from_user(self.problem.start())

    @cached_property
    @np.errstate(all="ignore")
    def starts(self) -> Matrix:
        """Those of all the runs that are drawn, on the map."""
        return np.unique([self.problem.on_map(lane, lane.start) for lane in self.lanes], axis=0)

    @cached_property
    def standing(self) -> Result:
        """The race at this step. At its end, this is the very result that exports read."""
        if self.result and self.step >= self.result.step:
            return self.result
        minima = [run.minimum for run in self.result.runs] if self.result else []
        return self.problem.standing(self.race, self.step, minima)

    @property
    def run(self) -> RunResult:
        """The one in focus, at this step."""
        return self.standing.runs[self.race.lanes.index(self.lane)]

    @cached_property
    def floor(self) -> float | None:
        """The lowest value of the deepest valley that any run is in, as far as it is known."""
        if self.problem.floor is None:
            return None
        floors = [self._floor_of(lane) for lane in self.framed]
        lowest = [lane.history.lowest for lane in self.lanes if not _ended(lane, Outcome.DIVERGED)]
        known = [value for value in (*floors, *lowest) if value is not None and np.isfinite(value)]
        return min(known) if any(floor is not None for floor in floors) and known else None

    def _floor_of(self, lane: Lane) -> float | None:
        if self.result:
            return self.problem.floor_at(self.result.runs[self.race.lanes.index(lane)].minimum)
        return lane.history.lowest if _ended(lane, Outcome.CONVERGED) else self.problem.floor

    def has_converged(self, lane: Lane) -> bool:
        """By the step that is shown."""
        is_over = self.step_of(lane) >= lane.history.trace.last_step
        return is_over and _ended(lane, Outcome.CONVERGED)

    def step_of(self, lane: Lane) -> float:
        return self.race.step_of(lane, self.step)

    def trace(self, lane: Lane) -> Trace:
        return lane.history.trace.up_to(self.step_of(lane))

    def point(self, lane: Lane) -> Vector:
        return self.problem.point(lane, self.step_of(lane))

    def drawn(self, lane: Lane, step: float) -> Trace:
        """Every kept step for a picture at rest, and enough for the eye while a race moves."""
        trace = lane.history.trace.up_to(step)
        return trace.sampled(max(600 // len(self.lanes), 160)) if self.moving else trace

    def path(self, lane: Lane) -> Trace:
        """The steps to draw on a map, so far. A crowd of runs gets fewer each."""
        is_in_crowd = lane is not self.lane and len(self.lanes) >= 4
        return self.trace(lane).sampled(160 if is_in_crowd else 400)


def _ended(lane: Lane, outcome: Outcome) -> bool:
    return lane.ending is not None and lane.ending.outcome is outcome


def fitting(frame: Frame) -> FittingProblem[Any]:
    """The problem of a view that only the fitting tabs use."""
    assert isinstance(frame.problem, FittingProblem)
    return frame.problem


class Playback(QObject):
    """Owns the Worker, and makes the Frame that every view of a tab shows."""

    moved = Signal()  # the frame changed
    changed = Signal()  # a run began, paused or ended
    ended = Signal()

    def __init__(self, parent: QObject):
        super().__init__(parent)
        self.problem: Problem[Any] | None = None
        self.race: Race | None = None
        self.result: Result | None = None
        self.step = 0
        self.focus = 0
        self.speed = AUTO
        self.has_run = False
        self.is_sketch = False
        self._worker: Worker | None = None
        self._removed: list[Lane] = []  # since the last run, so that undo can bring them back
        self._follows = True  # whether the shown step keeps up with the worker
        self._clock = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._catch_up)

    @property
    def is_active(self) -> bool:
        """Whether there is a run to pause, resume or stop."""
        return self._worker is not None and not self._worker.is_stopping

    @property
    def is_running(self) -> bool:
        return self._worker is not None and self.is_active and not self._worker.paused

    @property
    def frame(self) -> Frame | None:
        if self.problem is None or self.race is None:
            return None
        lane, moving = self.race.lanes[self.focus], self.is_running or self.is_sketch
        return Frame(self.problem, self.race, self.step, lane, moving, self.result, self.is_sketch)

    @property
    def finished_lanes(self) -> list[Lane]:
        if self.race is None:
            return []
        return [*self._removed, *(self.race.lanes if self.result else self.race.pinned)]

    def is_worth_keeping(self, problem: Problem[Any], race: Race) -> bool:
        """After a change of rate or method, the last run stays in view, unless the next pins it."""
        if not (self.has_run and self.race and self.problem):
            return False
        pinned = {lane.history for lane in race.pinned}
        is_lost = any(lane.history not in pinned for lane in self.race.lanes)
        return is_lost and self.problem.identity is problem.identity

    def load(self, problem: Problem[Any], race: Race) -> None:
        """Shows a race at its start, and forgets the one before."""
        self._take(problem, race, 0)
        self._announce()

    def replay(self, result: Result) -> None:
        """Shows a race that has already ended."""
        shown = {lane.history for lane in result.race.lanes}
        removed = [lane for lane in self.finished_lanes if lane.history not in shown]
        self._take(result.problem, result.race, result.step)
        self._removed = removed[-MOST_RUNS:]
        self.has_run, self.result = True, result
        self._announce()

    def sketch(self, problem: Problem[Any], race: Race) -> None:
        """Shows a race as far as it has got. `finish` takes it from there."""
        self._take(problem, race, race.step)
        self.is_sketch = True
        self._announce()

    def abandon(self) -> None:
        if self._worker:
            self._worker.abandon()
        self._worker, self.has_run, self.result, self.is_sketch = None, False, None, False
        self._clock.stop()

    def play(self, paused: bool = False, speed: float | None = None) -> None:
        if self._worker:
            self._worker.paused = paused
        elif self.problem and self.race and not self.has_run:
            self.has_run = True
            self._worker = Worker(self.problem, self.race, speed or self.speed, paused)
            self._worker.on_finished = self._finished
            self._worker.launch()
            # In milliseconds. A crowd takes longer to draw, and the worker must keep its half.
            self._clock.start(18 if len(self.race.lanes) < 5 else 29)
        self._follows = True
        self._announce()

    def finish(self) -> None:
        self.play(speed=FLAT_OUT)

    def pause(self) -> None:
        if self._worker and not self._worker.paused:
            self._worker.paused = True
            self._announce()

    def step_once(self) -> None:
        """Forward through the record if the timeline was moved back; otherwise one new step."""
        if self.race and self.step < self.race.step and not self._follows:
            traces = (lane.history.trace for lane in self.race.lanes)
            longest = max(traces, key=lambda trace: trace.last_step)
            self.seek(int(longest.steps[len(longest.up_to(self.step))]))
            return
        self.play(paused=True)
        if self._worker:
            self._worker.step_once()

    def stop(self) -> None:
        if self._worker:
            self._follows = True
            self._worker.stop()
            self.changed.emit()

    def seek(self, step: int) -> None:
        if self.race:
            self.pause()
            self.step = max(0, min(step, self.race.step))
            self._follows = self.step == self.race.step
            self.moved.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self._worker:
            self._worker.speed = speed

    def set_focus(self, index: int) -> None:
        if self.race and index != self.focus and 0 <= index < len(self.race.lanes):
            self.focus = index
            self._announce()

    def _take(self, problem: Problem[Any], race: Race, step: int) -> None:
        """The focus stays where it was, unless that run is hidden, or pinned under a new one."""
        self.abandon()
        self.problem, self.race, self.step, self._removed = problem, race, step, []

        def dullness(place: int) -> tuple[bool, ...]:
            lane = race.lanes[place]
            return lane.spec.hidden, lane in race.pinned, place != self.focus

        self.focus = min(range(len(race.lanes)), key=dullness)

    def _catch_up(self) -> None:
        assert self._worker and self.race
        with self._worker.giving_way():
            if self._follows and self.step != self.race.step:
                self.step = self.race.step
                self.moved.emit()
                QCoreApplication.sendPostedEvents()  # scenes mark what has changed
                QCoreApplication.sendPostedEvents()  # and that is painted

    def _finished(self) -> None:
        assert self._worker and self.race
        worker, self._worker = self._worker, None
        self._clock.stop()
        self.result, self.is_sketch = worker.result, False
        if self._follows:
            self.step = self.race.step
        self._announce()
        self.ended.emit()
        if worker.error:
            raise worker.error

    def _announce(self) -> None:
        self.changed.emit()
        self.moved.emit()
