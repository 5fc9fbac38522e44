"""What a method descends."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.optimize.batches import Batches

COSTLY = 1000  # microseconds in a gradient, past which there is no time to look around


class Objective(ABC):
    """A function of a point. Where it is undefined it gives NaN or infinity, and never raises.

    Callers silence numpy's floating-point warnings.
    """

    is_quadratic = False  # the same Hessian everywhere, and a lowest value
    has_one_minimum = False  # and never a valley of them
    has_corners = False  # it is made of pieces, as with abs and max
    cost = 1.0  # roughly the microseconds in one gradient; it sets the automatic step limit
    rows = 0  # that mini-batches can be drawn from
    precision = 1e-12  # the relative error at which the automatic stopping rule is content
    sizes: Vector | None = None  # an ordinary size for each coordinate, in the user's units

    @property
    def is_plain(self) -> bool:
        """Whether to skip the searches for oddities: a quadratic has none, a huge fit no time."""
        return self.is_quadratic or self.cost > COSTLY

    @abstractmethod
    def value(self, x: Vector) -> float: ...

    @abstractmethod
    def gradient(self, x: Vector) -> Vector: ...

    @abstractmethod
    def hessian(self, x: Vector) -> Matrix: ...

    def values(self, points: Matrix) -> Vector:
        """The value at each row of `points`."""
        return np.array([self.value(x) for x in points])

    def gradients(self, points: Matrix) -> Matrix:
        """The gradient at each row of `points`."""
        return np.array([self.gradient(x) for x in points])

    def creases(self, x: Vector) -> tuple[Vector, Matrix]:
        """For each place where two pieces join, a function that is 0 there, and its gradient."""
        return np.empty(0), np.empty((0, len(x)))

    def batch_gradient(self, batches: Batches) -> Callable[[Vector], Vector]:
        """A gradient that uses the next mini-batch at each call."""
        return self.gradient

    def batch_cost(self, size: int) -> float:
        return self.cost

    def on_sample(self) -> "Objective":
        """Much the same function in the same space, cheap enough to evaluate thousands of times."""
        return self

    def scaling_note(self) -> str:
        """A sentence, where descent does not work in the user's own units."""
        return ""

    def to_user(self, points: Matrix) -> Matrix:
        """A point, or rows of points, from the space that descent works in to the user's units."""
        return points

    def from_user(self, points: Matrix) -> Matrix:
        return points

    def value_to_user(self, values: Any) -> Any:
        """A value, or an array of them, where scaling has changed the function's size too."""
        return values
