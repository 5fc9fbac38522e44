"""An Objective as one method sees it."""

from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.objective import Objective

# Each new position, with the rate that led there.
Steps = Iterator[tuple[Vector, float]]


class Probe:
    """Counts a method's evaluations, and holds its random numbers and its allowance of steps."""

    def __init__(self, objective: Objective, seed: int, limit: int, batched: bool = False):
        self.objective = objective
        self.limit = limit
        self.batched = batched
        self.values = 0
        self.gradients = 0
        self.random = np.random.default_rng(seed)
        self._gradient = objective.batch_gradient(self.random) if batched else objective.gradient

    def value(self, x: Vector) -> float:
        self.values += 1
        return self.objective.value(x)

    def gradient(self, x: Vector) -> Vector:
        self.gradients += 1
        return self._gradient(x)
