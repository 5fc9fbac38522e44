"""How one method fares at many learning rates, all run at once."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.core.arrays import Vector
from engine.core.progress import Progress, unwatched
from engine.optimize.curvature import distance_to_go, stiffness_at, usual_length
from engine.optimize.lane import Lane
from engine.optimize.methods.registry import METHODS, PLAIN, Method
from engine.optimize.objective import Objective
from engine.optimize.planning.trial_runs import RowProbe, minimum_from
from engine.optimize.precision import VALUE_NOISE
from engine.optimize.runs.spec import RunSpec

RATES = 200
FLAT = 1e-6  # of the first slope
LEAP = 1e-3  # of the start's size; a last step this long is no run that is settling
EFFORT = 2e7  # microseconds of single gradients, which run many times quicker side by side
CHUNK = 25  # steps that are judged together


@dataclass(frozen=True)
class RateSweep:
    """How one method fares at each of a range of learning rates."""

    method: Method
    rates: Vector
    steps: Vector  # to converge; NaN where a rate did not
    unstable: np.ndarray  # where it diverged, or was too large to settle
    limit: int

    @property
    def best(self) -> float | None:
        return None if np.isnan(self.steps).all() else float(self.rates[np.nanargmin(self.steps)])

    def ranges(self) -> list[tuple[str, float, float]]:
        """The "slow", "good" and "diverging" spans of rates. Good is within 4x of the best."""
        good = self.steps <= 4 * np.nanmin(self.steps, initial=np.inf) + 10
        kinds = np.where(self.unstable, "diverging", np.where(good, "good", "slow"))
        edges = [0, *(np.flatnonzero(kinds[1:] != kinds[:-1]) + 1), len(kinds)]
        padded = np.pad(self.rates, 1, mode="edge")
        bounds = np.sqrt(padded[:-1] * padded[1:])
        return [(str(kinds[a]), bounds[a], bounds[b]) for a, b in pairwise(edges)]


def explored_run(lane: Lane) -> RunSpec:
    """The lane's own method if it takes a learning rate, and otherwise plain descent."""
    if lane.method.family != "rate":
        return RunSpec(method=PLAIN.key)
    return RunSpec(method=lane.method.key, tuning=lane.spec.tuning)


@np.errstate(all="ignore")
def explore(lane: Lane, progress: Progress = unwatched) -> RateSweep:
    """Counts, at each rate, the steps until the slope stays below FLAT of its first size.

    It always uses the full batch.
    """
    objective, start, spec = lane.objective.on_sample(), lane.start, explored_run(lane)
    method = METHODS[spec.method]
    rates = _rates_to_try(objective, start, method)
    limit = int(np.clip(EFFORT / (RATES * objective.cost), 50, 5000))
    probe = RowProbe(objective, limit)
    walk = probe.side_by_side(method, spec.tuning, start, rates)
    flat = FLAT * np.abs(objective.gradient(start)).max()
    # Counted to the last steep place, since momentum passes through flat ones on its way.
    steps = np.zeros(RATES)
    x = previous = start
    for done in range(0, limit, CHUNK):
        progress(done / limit)
        gradients = []
        for _ in range(CHUNK):
            previous, x = x, next(walk)[0]
            gradients.append(probe.latest)
        steep = ~(np.abs(gradients) <= flat).all(axis=2)
        steps = np.where(steep.any(axis=0), done + CHUNK - steep[::-1].argmax(axis=0), steps)
    steps[steep[-2:].any(axis=0)] = np.nan
    values = objective.values(x)
    sank = values < objective.value(start) + abs(objective.value(start)) * VALUE_NOISE
    steps[~sank] = np.nan
    turning = (gradients[-1] * gradients[-2]).sum(axis=1) < 0
    leaping = np.abs(x - previous).max(axis=1) > LEAP * usual_length(start)
    unstable = np.isnan(steps) & (~sank | ~np.isfinite(values) | (turning & leaping))
    if (good := np.flatnonzero(~np.isnan(steps))).size:
        unstable[good[-1] + 1 :] = True
    return RateSweep(method, rates, np.maximum(steps, 1), unstable, limit)


def _rates_to_try(objective: Objective, start: Vector, method: Method) -> Vector:
    if method.rate_unit != "curvature":
        unit = distance_to_go(objective, start) if method.rate_unit == "length" else 10.0
        return unit * np.logspace(-4, 2, RATES)
    minimum = None if objective.is_plain else minimum_from(objective, start)
    places = [start] if minimum is None else [start, minimum]
    limits = [s.stable_rate for x in places if (s := stiffness_at(objective, x))]
    return min(limits, default=1.0) * np.logspace(-3.3, 1.5, RATES)
