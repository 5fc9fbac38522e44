"""What kind of stationary point a place is."""

from enum import Enum, auto

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.optimize.curvature import Bowl, bowl_at
from engine.optimize.diagnosis.valleys import Valley
from engine.optimize.objective import Objective
from engine.optimize.precision import ARITHMETIC_NOISE, LAST_DIGIT

NEARBY = (1e-3, 1e-2, 0.1, 0.5)  # distances at which values are compared, as shares of the scale
FURTHER = (2.0, 10.0, 100.0)
CLOSER = np.geomspace(1e-5, 1e-3, 5)  # where a fall counts only if the slope confirms it
STEEPENING = 1.5  # the last slope over the mean one, which is n for a fall of the nth order
STEADY = 0.1  # the relative change in curvature, over a short move, that still lets it decide
SHORT_MOVE = 1e-6  # of the scale
SURELY_NEGATIVE = -1e-8  # for a balanced curvature, whose rounding error is far smaller
ALONG_THE_VALLEY = 1e-2  # of the scale: far enough for a fourth-order fall to show


class Shape(Enum):
    MINIMUM = auto()
    VALLEY = auto()  # one of a whole line or surface of minima
    MAXIMUM = auto()
    SADDLE = auto()
    SHELF = auto()  # level, yet downhill on one side: x³ at 0
    PLATEAU = auto()
    EDGE = auto()  # the domain ends here


def scattered_directions(size: int) -> Matrix:
    return np.random.default_rng(0).normal(size=(min(4 * size, 200) + 12, size))


def shape_at(objective: Objective, x: Vector, scale: Vector) -> Shape:
    """Tells the kind of the stationary point that x is at, or is very near."""
    if objective.is_quadratic:
        return Shape.MINIMUM
    bowl = bowl_at(objective, x)
    # The Hessian knows nothing of a corner, such as the peak of x² − |x| at 0.
    shape = None if objective.has_corners else _by_curvature(objective, x, scale, bowl)
    return shape or _by_values(objective, x, scale, bowl)


def _by_curvature(objective: Objective, x: Vector, scale: Vector, bowl: Bowl) -> Shape | None:
    """The Hessian decides only if it holds steady: that of x⁵ is positive right up to 0."""
    goal = x - bowl.newton_step(objective.gradient(x))
    axes = bowl.axes / bowl.units[:, None] / np.sqrt(np.abs(bowl.curvatures))
    if bowl.is_convex:
        change = axes.T @ objective.hessian(goal) @ axes - np.eye(len(x))
        return Shape.MINIMUM if np.abs(change).max() < STEADY else None
    down = axes[:, 0]
    if bowl.curvatures[0] < SURELY_NEGATIVE:
        beside = goal + SHORT_MOVE * down / np.abs(down / scale).max()
        if abs(down @ objective.hessian(beside) @ down + 1) < STEADY:
            return Shape.MAXIMUM if bowl.curvatures[-1] < 0 else Shape.SADDLE
    return None


def _by_values(objective: Objective, x: Vector, scale: Vector, bowl: Bowl) -> Shape:
    """Walks out along the Hessian's axes and many other lines, to see which way f goes first."""
    lines = np.vstack([(bowl.axes / bowl.units[:, None]).T, scattered_directions(len(x))])
    if len(flat := Valley(objective, x, scale).along) > 1:  # a fall may need several of them
        lines = np.vstack([lines, scattered_directions(len(flat)) @ flat])
    lines /= np.abs(lines / scale).max(axis=1, keepdims=True)
    value = objective.value(x)
    jitter = np.abs(objective.values(x + LAST_DIGIT * lines) - value).max()
    noise = ARITHMETIC_NOISE * abs(value) + 4 * jitter
    step = bowl.newton_step(gradient := objective.gradient(x))
    if objective.has_corners and np.abs(step / scale).max() < SHORT_MOVE:
        noise += abs(gradient @ step)  # a flat bottom beside x is lower by what is left to gain

    def first_changes(directions: Matrix, radii: tuple[float, ...]) -> Vector:
        """Walking out along each: +1 if it first rises, -1 if it falls, and 0 if neither."""
        changes = np.zeros(len(directions))
        for radius in radii:
            if (undecided := changes == 0).any():
                rise = objective.values(x + radius * directions[undecided]) - value
                changes[undecided] = np.sign(rise) * (np.abs(rise) > noise)
        return changes

    both_ways = np.vstack([lines, -lines])
    changes = first_changes(both_ways, NEARBY)
    if np.isnan(changes).any():
        return Shape.EDGE
    for radius in CLOSER:
        changes[_falls_away(objective, x, value, radius * both_ways, noise)] = -1
    if (changes < 0).any():
        mixed = Shape.SADDLE if len(x) > 1 else Shape.SHELF
        return Shape.MAXIMUM if (changes <= 0).all() else mixed
    if len(x) > 1 and _valley_floor(objective, x, scale) < value - noise:
        return Shape.SADDLE
    if changes.any() and np.array_equal(*changes.reshape(2, -1)):
        return Shape.MINIMUM
    # With corners a bottom can be truly flat, as in |x − 1| + |x + 2|; without, it underflowed.
    walls = first_changes(both_ways, NEARBY + FURTHER) if objective.has_corners else np.zeros(1)
    return Shape.MINIMUM if walls.any() and (walls >= 0).all() else Shape.PLATEAU


def _falls_away(
    objective: Objective, x: Vector, value: float, moves: Matrix, noise: float
) -> np.ndarray:
    """For each move, whether f falls ever more steeply.

    Neither rounding nor the last of the way to a minimum does that.
    """
    rises = objective.values(x + moves) - value
    if (falls := rises < -noise).any():  # at a minimum none does, which spares the gradients
        falls &= (objective.gradients(x + moves) * moves).sum(axis=1) < STEEPENING * rises
    return falls


def _valley_floor(objective: Objective, x: Vector, scale: Vector) -> float:
    """The lowest value a little way along the flattest valley, which may curve (Peano, 1884)."""
    valley = Valley(objective, x, scale, flattest=True)
    lowest = np.inf
    for radius in (ALONG_THE_VALLEY, -ALONG_THE_VALLEY):
        point = valley.floor_under(x + radius * valley.along[0])
        if np.abs((point - x) / scale).max() < 3 * abs(radius):
            lowest = min(lowest, objective.value(point))
    return lowest
