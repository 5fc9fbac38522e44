"""An Objective as one method sees it."""

from collections.abc import Callable, Iterator

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.optimize.batches import Batches, Sampling
from engine.optimize.objective import Objective

# Each new position, the rate that led there, and the other vectors of the method's equation.
Steps = Iterator[tuple[Vector, float, tuple[Vector, ...]]]


class Probe:
    """Counts a method's evaluations, and holds its random numbers and its allowance of steps."""

    def __init__(
        self,
        objective: Objective,
        limit: int,
        seed: int = 0,
        batch: int | None = None,
        sampling: Sampling = "shuffle",
    ):
        self.objective = objective
        self.limit = limit
        self.values = 0
        self.gradients = 0
        self.random = np.random.default_rng(seed)
        self._gradient: Callable[[Vector], Vector] = objective.gradient
        if batch:
            batches = Batches(objective.rows, batch, sampling, self.random)
            self._gradient = objective.batch_gradient(batches)

    def value(self, x: Vector) -> float:
        self.values += 1
        return self.objective.value(x)

    def gradient(self, x: Vector) -> Vector:
        self.gradients += 1
        return self._gradient(x)

    def hessian(self, x: Vector) -> Matrix:
        return self.objective.hessian(x)
