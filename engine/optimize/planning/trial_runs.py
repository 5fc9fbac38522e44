"""Short runs out of sight, which tell where descent leads and what would work."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import repeat
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.curvature import bowl_at, usual_length
from engine.optimize.diagnosis.outcome import Ending, Outcome
from engine.optimize.lane import Lane
from engine.optimize.methods.probe import Probe, Steps
from engine.optimize.methods.registry import ADAPTIVE, BFGS, NEWTON, Method
from engine.optimize.objective import Objective
from engine.optimize.race import Race
from engine.optimize.runs.entry import Entry
from engine.optimize.runs.spec import Limits, RunSpec

T = TypeVar("T")

POLISHING_REACH = 0.05  # of the point's size; a longer step is no polish, and may change valleys
LOOKS = 3000  # points, in a search for lower ground
PLAINLY = 1e-6  # of the values' size; a smaller difference may be that of two equal minima
SHORT_TRIAL = 150  # steps, in which adaptive descent reaches most minima
TRIAL_WORK = 5e5  # microseconds, at most
MOST_REMEMBERED = 200  # for one objective

_remembered: WeakKeyDictionary[Objective, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered(objective: Objective, question: Hashable, work_out: Callable[[], T]) -> T:
    """Every edit of the form asks for the same trials again."""
    known = _remembered.get(objective)
    if known is None or len(known) > MOST_REMEMBERED:
        known = _remembered[objective] = {}
    if question not in known:
        known[question] = work_out()
    return known[question]


def trial(objective: Objective, start: Vector, spec: RunSpec, steps: int) -> tuple[Ending, Vector]:
    """How and where this run ends."""

    def run() -> tuple[Ending, Vector]:
        (lane,) = (
            Race([Lane(Entry(spec), objective, start, Limits(steps, work=TRIAL_WORK))]).run().lanes
        )
        assert lane.ending
        return lane.ending, lane.answer().points[-1].copy()

    return remembered(objective, (start.tobytes(), spec.course, steps), run)


class RowProbe(Probe):
    """The update rules work element by element, so they take rows of points unchanged."""

    def gradient(self, x: Vector) -> Vector:
        self.latest = self.objective.gradients(x)
        return self.latest

    def side_by_side(
        self, method: Method, tuning: Mapping[str, float], start: Vector, rates: Vector
    ) -> Steps:
        """One method at many constant rates at once: each rate is a row of one array."""
        assert method.rule
        starts = np.asfortranarray(np.tile(start, (len(rates), 1)))
        return method.rule(self, starts, repeat(rates[:, None]), **tuning)


def minimum_from(objective: Objective, start: Vector, steps: int = SHORT_TRIAL) -> Vector | None:
    """Where descent leads from here. If that is slow, Newton's method or BFGS finishes the way."""
    for method in (ADAPTIVE, BFGS if objective.has_corners else NEWTON):
        ending, start = trial(objective, start, RunSpec(method=method.key), steps)
        if ending.outcome is Outcome.CONVERGED:
            return polished(objective, start)
        if ending.outcome is not Outcome.STEP_LIMIT:
            break
    return None


def polished(objective: Objective, x: Vector) -> Vector:
    """The stationary point that x is already near: Newton's steps, while the slope shrinks."""
    gradient, reach = objective.gradient(x), POLISHING_REACH * max(usual_length(x), 1.0)
    for _ in range(60):
        bowl = bowl_at(objective, x)
        step = bowl.newton_step(gradient)
        flatter = objective.gradient(nearer := x - step)
        is_better = np.abs(flatter).max() < np.abs(gradient).max()
        if not (is_better and bowl.is_convex and np.abs(step).max() < reach):
            break
        x, gradient = nearer, flatter
    return x


def lower_minimum(objective: Objective, start: Vector, x: Vector) -> Vector | None:
    """One that is plainly lower than x, if a look around the origin comes upon it."""
    reach = 2 * max(usual_length(start), usual_length(x), 1.0)
    places = np.random.default_rng(0).uniform(-reach, reach, (LOOKS, len(x)))
    values = np.nan_to_num(objective.values(places), nan=np.inf)
    lower = (places[at] for at in values.argsort()[:3] if is_lower(objective, places[at], x))
    minima = (minimum_from(objective, place) for place in lower)
    return min((each for each in minima if each is not None), key=objective.value, default=None)


def is_lower(objective: Objective, point: Vector, than: Vector) -> bool:
    low, high = objective.value(point), objective.value(than)
    return low < high - PLAINLY * max(abs(low), abs(high), abs(objective.value(1.1 * than) - high))


def start_near(objective: Objective, minimum: Vector) -> Vector:
    """A point that is easy to type, a little way off, from which descent leads to this minimum."""
    for share in (0.2, 0.05, 0.005):
        point = np.array([float(f"{v:.3g}") for v in minimum + share * usual_length(minimum)])
        reached = minimum_from(objective, point)
        if reached is not None and not is_lower(objective, minimum, reached):
            return point
    return minimum


def better_start(objective: Objective, start: Vector) -> Vector | None:
    """A start, in the user's units, that leads to a minimum; failing that, one with a slope."""
    if objective.cost * len(start) > 2000:
        return None
    sloping = []
    for point in _round_neighbours(objective.to_user(start)):
        x = objective.from_user(point)
        slope = np.abs(objective.gradient(x)).max()
        if np.isfinite(objective.value(x) + slope) and slope > 0:
            if minimum_from(objective, x, steps=60) is not None:
                return point
            sloping.append(point)
    return sloping[0] if sloping else None


def _round_neighbours(start: Vector) -> Iterator[Vector]:
    """Points that are easy to read and type, nearest first."""
    length = usual_length(start)
    uneven = 1 + np.arange(len(start)) % 3 / 2  # off any line of symmetry
    shifts = [share * length * uneven for share in (0.1, -0.1, 1, -1, 2, -2, 5, -5)]
    for point in [*(start + shift for shift in shifts), start / 10, uneven, -uneven]:
        yield np.array([float(f"{value:.2g}") for value in point])
