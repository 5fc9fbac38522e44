"""Short trial runs that tell a verdict what would have worked."""

from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.curvature import bowl_at, usual_length
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.methods.registry import NEWTON, PLAIN
from engine.optimize.objective import Objective
from engine.optimize.race import Race
from engine.optimize.run_settings import RunSettings

POLISHING_REACH = 0.05  # of the point's size; a longer step is no polish, and may change valleys


def minimum_from(objective: Objective, start: Vector, steps: int = 150) -> Vector | None:
    """Where descent leads from here. If that is slow, Newton's method finishes the way."""
    for key in (PLAIN.key, NEWTON.key):
        lane = Race(objective, start, RunSettings(methods=(key,), steps=steps)).run().lanes[0]
        start, outcome = lane.answer().points[-1], lane.ending and lane.ending.outcome
        if outcome is Outcome.CONVERGED:
            return polished(objective, start)
        if outcome is not Outcome.STEP_LIMIT:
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
