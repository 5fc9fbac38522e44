"""One run under way: it takes steps, records them, and ends."""

import time
from itertools import chain, islice
from typing import Any

import numpy as np

from engine.core.arrays import Vector
from engine.optimize import history
from engine.optimize.batches import steps_in_an_epoch
from engine.optimize.diagnosis.local_checks import LocalChecks
from engine.optimize.diagnosis.outcome import Cause, Ending, diagnose
from engine.optimize.diagnosis.stopping import Referee, StopReason
from engine.optimize.history import History, Trace
from engine.optimize.methods.probe import Probe, Steps
from engine.optimize.methods.registry import METHODS
from engine.optimize.objective import Objective
from engine.optimize.runs.entry import Entry
from engine.optimize.runs.schedule import Schedule
from engine.optimize.runs.spec import Limits, RunSpec, work_in

RECENT = 64  # the last recorded steps, kept for the diagnosis
# Steps are gathered in one flat list, which is quickest: the position, the rate, the rule's state,
# and the counts of values and of gradients.
FIELDS = 5


class Lane:
    """Steps are taken one by one, then measured and judged a block at a time.

    Where measuring every row costs far more than a mini-batch, only every so many steps are
    recorded, so that the cost of a step does not grow with the table.
    """

    @np.errstate(all="ignore")
    def __init__(
        self,
        entry: Entry,
        objective: Objective,
        start: Vector,
        limits: Limits,
        exact: Vector | None = None,
        budget: int = history.BUDGET,
    ):
        """`exact` is the only minimum, in the user's units. It judges a run and never guides it."""
        spec = entry.spec
        self.entry, self.objective, self.start, self.limits = entry, objective, start, limits
        self.method = method = METHODS[spec.method]
        self.limit = limits.steps_for(spec, objective)
        self.steps_in_an_epoch = steps_in_an_epoch(objective.rows, spec.batch)
        self.schedule = None
        if spec.rate:
            self.schedule = Schedule(spec.rate, self.limit, self.steps_in_an_epoch)
        self.checks, self._exact = LocalChecks(objective, start), exact
        self.ending: Ending | None = None
        self.cost = objective.batch_cost(spec.batch) if spec.batch else objective.cost
        self._allowance = limits.work_for(self.cost)
        self._cadence = max(1, int(objective.cost / self.cost))
        self._can_overshoot = spec.rate is not None and method.family != "chance"
        self._probe = Probe(objective, self.limit, spec.seed, spec.batch, spec.sampling)
        at_rest = (np.zeros_like(start),) * len(method.state)
        self._recent = self._measure([start, np.nan, at_rest, 0, 0], 0, np.zeros(1))
        self.history = History(self._recent, budget)
        is_noisy = spec.batch is not None or method.family == "chance"
        self._referee = Referee(self.checks, limits, self._recent, is_noisy, self._can_overshoot)
        self._steps = self._begin()

        value, slope = self._recent.values[0], self._recent.slopes[0]
        if not np.isfinite(value):
            self.ending = Ending(Cause.BAD_START)
        elif not np.isfinite(slope):
            self.end(StopReason.UNDEFINED)
        elif slope == 0 and method.family != "chance" and limits.stop != "never":
            self.end(StopReason.ARRIVED)

    @property
    def spec(self) -> RunSpec:
        return self.entry.spec

    @property
    def label(self) -> str:
        return self.entry.label

    @property
    def constant_rate(self) -> float | None:
        return None if isinstance(self.spec.rate, str) else self.spec.rate

    def answer(self, step: float = np.inf) -> Trace:
        """The run up to its answer at this step: the latest point, or annealing's best."""
        trace = self.history.trace.up_to(step)
        if self.method.wanders:
            return trace[: len(trace) - int(trace.values[::-1].argmin())]
        return trace

    def advance_to(self, step: int) -> None:
        """It may go a little further, to the next step that it records."""
        while not self.ending and (done := self._recent.last_step) < step:
            count = step - done if self._cadence == 1 else min(max(done, 1), self._cadence)
            self._advance(done, min(count, self.limit - done))

    def end(self, reason: StopReason) -> None:
        x = self.answer().points[-1]
        may_overshoot = self._can_overshoot and not self.spec.batch  # the batches' jitter is none
        self.ending = diagnose(self.checks, reason, self._recent, x, may_overshoot, self._exact)
        self._steps = iter(())  # a rule may hold an epoch's worth of rows
        self._probe = Probe(self.objective, self.limit)

    def _begin(self) -> Steps:
        if self.schedule and self.method.rule:
            return self.method.rule(self._probe, self.start, self.schedule, **self.spec.tuning)
        assert self.method.unaided
        return self.method.unaided(self._probe, self.start)

    def _advance(self, done: int, count: int) -> None:
        began, probe = time.perf_counter(), self._probe
        taken: list[Any] = []
        for step in islice(self._steps, count):
            taken += step
            taken += probe.values, probe.gradients
        made = len(taken) // FIELDS
        shares = np.arange(1, made + 1) / max(made, 1)
        seconds = self._recent.seconds[-1] + (time.perf_counter() - began) * shares
        reason = StopReason.STUCK if made < count else None
        if done + made == self.limit:
            reason = StopReason.LIMIT
        if made:
            skipped = 0 if self._cadence == 1 else made - 1
            block = self._measure(taken[skipped * FIELDS :], done + skipped + 1, seconds[skipped:])
            if allowed := self._steps_allowed(block):
                block, reason = block[:allowed], StopReason.LIMIT
            if end := self._referee.first_end(block, self.method.wanders):
                block, reason = block[: end[0]], end[1]
            if len(block):
                recent = np.concatenate([self._recent.rows, block.rows[-RECENT:]])[-RECENT:]
                self._recent = Trace(recent, block.size)
                self.history.append(block)
        if reason:
            self.end(reason)

    def _steps_allowed(self, block: Trace) -> int:
        """Of these, if the run's allowance of work runs out among them; and otherwise 0."""
        if self._allowance == np.inf:
            return 0
        step, evaluation = work_in(self.method, self.objective, self.cost, block.size)
        is_spent = step * block.steps + evaluation * block.evaluation_counts > self._allowance
        return int(is_spent.argmax()) + 1 if is_spent.any() else 0

    def _measure(self, taken: list[Any], first_step: int, seconds: Vector) -> Trace:
        positions, rates, states, *counts = (taken[field::FIELDS] for field in range(FIELDS))
        count, size = len(positions), len(self.start)
        vectors = np.concatenate([*positions, *chain.from_iterable(states)]).reshape(-1, size)
        points, state = vectors[:count], vectors[count:, : history.STATE_WIDTH].reshape(count, -1)
        slopes = np.hypot.reduce(self.objective.gradients(points), axis=1, initial=0.0)
        rows = np.empty((count, history.POINT + size + state.shape[1]), order="F")
        rows[:, history.STEP] = np.arange(first_step, first_step + count)
        rows[:, history.VALUE] = self.objective.values(points)
        rows[:, history.SLOPE] = np.fmin(slopes, np.inf)  # undefined counts as infinite
        rows[:, history.SECONDS] = seconds
        for column, values in enumerate((rates, *counts), history.RATE):
            rows[:, column] = np.fromiter(values, float, count)
        rows[:, history.POINT : history.POINT + size] = points
        rows[:, history.POINT + size :] = state
        return Trace(rows, size)
