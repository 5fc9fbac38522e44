"""The only loop: advances the chosen methods in step, records them, and ends each."""

import time
from itertools import islice, repeat

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.optimize import history
from engine.optimize.diagnosis.local_checks import LocalChecks
from engine.optimize.diagnosis.outcome import Cause, Ending, diagnose
from engine.optimize.diagnosis.stopping import Referee, StopReason
from engine.optimize.history import History, Trace
from engine.optimize.methods.probe import Probe
from engine.optimize.methods.registry import METHODS, Method
from engine.optimize.objective import Objective
from engine.optimize.precision import TINY
from engine.optimize.run_settings import RunSettings

SPRINT = 0.004  # seconds of steps between two chances to pause or stop
EFFORT = 1e7  # microseconds of gradients that the automatic step limit allows, at most
RECENT = 64  # consecutive steps kept for the diagnosis


class Lane:
    """One method's run. Steps are taken one by one, then measured and judged a block at a time."""

    def __init__(self, race: "Race", method: Method):
        settings, start = race.settings, race.start
        self.method = method
        self.seconds = 0.0
        self.ending: Ending | None = None
        self.typed_rate = settings.rate_of(method.key)
        self.batched = method.family == "rate" and race.objective.batch is not None
        noisy = self.batched or method.family == "chance"
        self.limit = settings.steps or _automatic_limit(race.objective, noisy)
        self._terrain, self._exact = race.checks, race.exact
        self._can_overshoot = method.family == "rate" and self.typed_rate is not None
        self._probe = Probe(race.objective, settings.seed, self.limit, self.batched)
        self._recent = self._measure([(start, np.nan, 0, 0)], 0)
        self.history = History(self._recent, history.BUDGET // len(settings.methods))
        self._referee = Referee(race.checks, settings, self._recent, noisy, self._can_overshoot)

        value, slope = self._recent.values[0], self._recent.slopes[0]
        tuning = settings.tuning_of(method.key)
        if not np.isfinite(value):
            self.ending = Ending(Cause.BAD_START)
        elif not np.isfinite(slope):
            self.end(StopReason.UNDEFINED)
        elif slope == 0 and method.family != "chance" and settings.stop != "never":
            self.end(StopReason.ARRIVED)
        elif self.typed_rate is None:
            self._steps = method.on_auto(method.rule, self._probe, start, tuning)
        else:
            self._steps = method.rule(self._probe, start, tuning, repeat(self.typed_rate))

    def answer(self, step: float = np.inf) -> Trace:
        """The run up to its answer at this step: the latest point, or annealing's best."""
        trace = self.history.trace.up_to(step)
        if self.method.wanders:
            return trace[: len(trace) - int(trace.values[::-1].argmin())]
        return trace

    def advance(self, count: int) -> None:
        began, probe, done = time.perf_counter(), self._probe, self._recent.last_step
        count = min(count, self.limit - done)
        taken = [(x, rate, probe.values, probe.gradients) for x, rate in islice(self._steps, count)]
        reason = StopReason.STUCK if len(taken) < count else None
        if done + len(taken) == self.limit:
            reason = StopReason.LIMIT
        if taken:
            block = self._measure(taken, done + 1)
            if end := self._referee.first_end(block, self.method.wanders):
                block, reason = block[: end[0]], end[1]
            if len(block):
                self._recent = Trace(np.concatenate([self._recent.rows, block.rows])[-RECENT:])
                self.history.append(block)
        if reason:
            self.end(reason)
        self.seconds += time.perf_counter() - began

    def end(self, reason: StopReason) -> None:
        x = self.answer().points[-1]
        self.ending = diagnose(
            self._terrain, reason, self._recent, x, self._can_overshoot, self._exact
        )

    def _measure(self, taken: list[tuple[Vector, float, int, int]], first_step: int) -> Trace:
        positions, *bookkeeping = zip(*taken, strict=True)
        points: Matrix = np.concatenate(positions).reshape(len(taken), -1)
        objective = self._probe.objective
        rows = np.empty((len(points), history.POINT + points.shape[1]))
        rows[:, history.STEP] = np.arange(first_step, first_step + len(points))
        rows[:, history.VALUE] = objective.values(points)
        slopes = np.hypot.reduce(objective.gradients(points), axis=1, initial=0.0)
        rows[:, history.SLOPE] = np.fmin(slopes, np.inf)  # undefined counts as infinite
        rows[:, history.RATE : history.POINT] = np.array(bookkeeping).T
        rows[:, history.POINT :] = points
        return Trace(rows)


class Race:
    """Several methods that take their steps together from one start.

    Whoever drives it chooses only the pace. The steps, and how each run ends, are the same
    however the work is cut up, so a run in the window repeats on the command line.
    """

    @np.errstate(all="ignore")
    def __init__(
        self,
        objective: Objective,
        start: Vector,
        settings: RunSettings,
        exact: Vector | None = None,
    ):
        """`exact` is the only minimum, in the user's units. It judges a run and never guides it."""
        self.objective, self.start, self.settings, self.exact = objective, start, settings, exact
        self.checks = LocalChecks(objective, start)
        self.lanes = [Lane(self, METHODS[key]) for key in settings.methods]
        # Judging a block costs as much as dozens of cheap steps.
        self._stride = self._least = 48 if objective.cost < 3 else 8 if objective.cost < 100 else 1

    @property
    def step(self) -> int:
        return max(lane.history.trace.last_step for lane in self.lanes)

    @property
    def finished(self) -> bool:
        return all(lane.ending for lane in self.lanes)

    @np.errstate(all="ignore")  # it holds per thread, so it is set at each call
    def advance(self, count: int = 1) -> None:
        for lane in self.lanes:
            if not lane.ending:
                lane.advance(count)

    def sprint(self, most: float = np.inf) -> None:
        """Advances by as many steps as fit in a few milliseconds."""
        began, count = time.perf_counter(), int(min(self._stride, most))
        self.advance(count)
        fitting = count * SPRINT / max(time.perf_counter() - began, TINY)
        self._stride = int(max(self._least, min(fitting, 2 * self._stride, 1024)))

    def run(self) -> "Race":
        while not self.finished:
            self.sprint()
        return self

    def stop(self) -> None:
        for lane in self.lanes:
            if not lane.ending:
                lane.end(StopReason.STOPPED)


def _automatic_limit(objective: Objective, noisy: bool) -> int:
    """A few seconds' worth, by the objective's cost rather than the clock, so that runs repeat."""
    affordable = 10 ** int(np.log10(EFFORT / objective.cost))
    return min(10_000 if noisy else 100_000, max(200, affordable))
