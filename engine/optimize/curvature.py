"""What the Hessian says: how far a minimum is, and which rates are safe."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.optimize.objective import Objective
from engine.optimize.precision import LAST_DIGIT

T = TypeVar("T")

SINGULAR = 1e-13  # of the greatest curvature; a smaller one is zero, within an eigenvalue's error
NO_CURVATURE = 1e-150  # stands in for zero, so that a step is huge and its square still finite


class Bowl:
    """The quadratic that matches a Hessian H, in coordinates where every variable counts alike.

    With D the diagonal matrix of √|Hᵢᵢ|, `curvatures` and `axes` are the eigenvalues, rising, and
    the eigenvectors of D⁻¹HD⁻¹. Unlike those of H, they do not depend on the variables' units.
    """

    def __init__(self, hessian: Matrix):
        if not np.isfinite(hessian).all():
            hessian = np.zeros_like(hessian)
        self.hessian = hessian
        diagonal = np.sqrt(np.abs(hessian.diagonal()))
        self.units = np.where(diagonal > 0, diagonal, 1.0)
        balanced = hessian / self.units / self.units[:, None]
        self.curvatures, self.axes = np.linalg.eigh(balanced)

    @property
    def is_convex(self) -> bool:
        return bool(self.curvatures[0] > SINGULAR * self.curvatures[-1] > 0)

    def newton_step(self, gradient: Vector) -> Vector:
        """H⁻¹g, with each curvature made positive so that minus the step always leads down."""
        sizes = np.abs(self.curvatures)
        sizes = np.where(sizes > 0, np.maximum(sizes, LAST_DIGIT * sizes.max()), NO_CURVATURE)
        return self.axes.dot((gradient / self.units).dot(self.axes) / sizes) / self.units


@dataclass(frozen=True)
class Stiffness:
    """The least and the greatest eigenvalue of a Hessian, μ and L, which rule plain descent.

    At the rate η, each step multiplies the error along a direction of curvature λ by 1 − ηλ. So
    descent is stable for η < 2/L, and quickest at η = 2/(μ + L), where both ends shrink alike.
    """

    least: float
    greatest: float

    @property
    def stable_rate(self) -> float:
        return 2 / self.greatest

    @property
    def best_rate(self) -> float:
        return 2 / (self.least + self.greatest)

    @property
    def condition(self) -> float:
        return self.greatest / self.least if self.least > 0 else math.inf

    def steps_for(self, digits: float, rate: float) -> float:
        """The n at which max(1 − ημ, ηL − 1)ⁿ = 10^−digits: the slowest direction sets the pace."""
        gain = min(rate * self.least, 2 - rate * self.greatest, 0.999)
        return digits * math.log(10) / -math.log1p(-gain) if gain > 0 else math.inf


# The latest of each, with its point: the eigenvalues of 2,000 terms take seconds.
_bowls: WeakKeyDictionary[Objective, tuple[bytes, Bowl]] = WeakKeyDictionary()
_stiffnesses: WeakKeyDictionary[Objective, tuple[bytes, Stiffness | None]] = WeakKeyDictionary()


def bowl_at(objective: Objective, x: Vector) -> Bowl:
    return _latest(_bowls, Bowl, objective, x)


def stiffness_at(objective: Objective, x: Vector) -> Stiffness | None:
    """None where nothing curves upward."""
    return _latest(_stiffnesses, _stiffness, objective, x)


def _latest(
    known: WeakKeyDictionary[Objective, tuple[bytes, T]],
    make: Callable[[Matrix], T],
    objective: Objective,
    x: Vector,
) -> T:
    place, found = b"" if objective.is_quadratic else x.tobytes(), known.get(objective)
    if found is None or found[0] != place:
        found = known[objective] = place, make(objective.hessian(x))
    return found[1]


def _stiffness(hessian: Matrix) -> Stiffness | None:
    if not np.isfinite(hessian).all():
        return None
    least, greatest = np.linalg.eigvalsh(hessian)[[0, -1]].tolist()
    return Stiffness(max(least, 0.0), greatest) if greatest > 0 else None


def usual_length(x: Vector) -> float:
    """A distance that is neither tiny nor huge for someone who starts at x."""
    return float(np.abs(x).max()) or 1.0


def distance_to_go(objective: Objective, x: Vector) -> float:
    """A guess at how far off the minimum is, for methods whose rate is a length."""
    if objective.is_quadratic and (stiffness := stiffness_at(objective, x)):
        # The gradient over the mean curvature: a size, without solving for the answer.
        slope = float(np.abs(objective.gradient(x)).max())
        return slope * stiffness.best_rate or usual_length(x)
    return usual_length(x)
