"""The mean squared error of a linear model, as an Objective."""

import math
from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress, unwatched
from engine.models.linear.design import Design
from engine.models.linear.solution import triangle_of
from engine.models.mean_square import GATHERED, MeanSquare
from engine.models.moments import blocks
from engine.optimize.batches import Batches


class LinearLoss(MeanSquare):
    """The loss L(b) = mean((Xb − y)²), whose gradient is Hb − p, with H = 2·XᵀX/n and p = 2·Xᵀy/n.

    H and p come from the design's moments, so a full-batch step never touches the rows.
    With scaling, descent works on (x - mean) / spread; without an intercept, on x / its size.
    """

    is_quadratic = has_one_minimum = True

    def __init__(self, design: Design, scaling: bool, half: bool):
        moments, lead = design.moments, int(design.intercept)
        self._design = design
        super().__init__(moments.count, scaling, half)

        # From here on, the intercept is a column of ones.
        means = np.concatenate([np.ones(lead), moments.means[:-1]])
        spreads = np.concatenate([np.zeros(lead), moments.spreads[:-1]])
        correlation = np.pad(moments.correlation, (lead, 0))
        y_mean, y_spread = moments.means[-1], moments.spreads[-1]
        self._shift = np.where(spreads > 0, means, 0.0) * (scaling and lead)
        sizes = np.hypot(spreads, (means - self._shift) if scaling or not lead else spreads == 0)
        self._scale = sizes if scaling else np.ones_like(means)
        self.sizes = (y_spread or abs(y_mean)) / sizes
        means, spreads = (means - self._shift) / self._scale, spreads / self._scale

        covariance = correlation[:-1, :-1] * np.outer(spreads, spreads)
        self._hessian = 2 * self._weight * (covariance + np.outer(means, means))
        self._pull = 2 * self._weight * (correlation[:-1, -1] * spreads * y_spread + means * y_mean)

        # The loss as a sum of squares, which rounding can never make negative.
        weights, axes = np.linalg.eigh(correlation)
        root = np.sqrt(self._weight * np.maximum(weights, 0))[:, None] * axes.T
        self._rows = np.vstack([root[:, :-1] * spreads, np.sqrt(self._weight) * means])
        self._wanted = np.append(root[:, -1] * y_spread, np.sqrt(self._weight) * y_mean)
        self.cost = 1 + len(means) ** 2 / 2000

    def value(self, x: Vector) -> float:
        misses = self._rows.dot(x) - self._wanted
        return float(misses.dot(misses))

    def gradient(self, x: Vector) -> Vector:
        return self._hessian.dot(x) - self._pull

    def hessian(self, x: Vector) -> Matrix:
        return self._hessian

    def values(self, points: Matrix) -> Vector:
        misses = points @ self._rows.T - self._wanted
        return np.einsum("ij,ij->i", misses, misses)

    def gradients(self, points: Matrix) -> Matrix:
        return points @ self._hessian - self._pull

    def batch_gradient(self, batches: Batches) -> Callable[[Vector], Vector]:
        gathered = chain.from_iterable(self._gathered(batches))

        def gradient(x: Vector) -> Vector:
            rows, y = next(gathered)
            misses = rows.dot(x)
            misses -= y
            return misses.dot(rows)

        return gradient

    def batch_cost(self, size: int) -> float:
        return self.cost + len(self._scale) * size / 200

    def to_user(self, points: Matrix) -> Matrix:
        coefficients = points / self._scale
        coefficients[..., 0] -= coefficients @ self._shift
        return coefficients

    def from_user(self, points: Matrix) -> Matrix:
        scaled = points * self._scale
        scaled[..., 0] += points @ self._shift
        return scaled

    def _gathered(self, batches: Batches) -> Iterator[Iterator[tuple[Matrix, Vector]]]:
        """Blocks of batches, weighted so that the gradient needs no further factor."""
        design, lead, terms = self._design, int(self._design.intercept), len(self._scale)
        size, weight = batches.size, np.sqrt(2 * self._weight / batches.size)
        shift = np.append(self._shift[lead:], 0)
        factors = weight / np.append(self._scale[lead:], 1)[:, None, None]
        for drawn, lengths in batches.blocks(max(1, GATHERED // (size * terms))):
            block = np.empty((len(drawn), terms + 1, size))  # each batch's terms, and then its y
            block[:, :lead] = weight
            np.multiply(design.shifted(drawn, shift), factors, out=block.swapaxes(0, 1)[lead:])
            short = np.flatnonzero(lengths < size)
            used = lengths[short, None, None]
            block[short] *= (np.arange(size) < used) * np.sqrt(size / used)
            yield zip(block[:, :-1].swapaxes(1, 2), block[:, -1], strict=True)


class MeanSquaredError:
    """The loss of any coefficients on a design's rows, from one QR factorisation of them."""

    def __init__(self, design: Design, progress: Progress = unwatched):
        self._means, self._intercept = design.measured(progress).means, design.intercept
        width = len(self._means)
        pieces = blocks(len(design), width, progress, 2 * width)
        triangle = triangle_of((design.shifted(rows, self._means) for rows in pieces), width)
        self._root = triangle.T / math.sqrt(len(design))

    def __call__(self, points: Matrix) -> Vector:
        """The mean squared error for each row of coefficients, given in the user's units.

        It is the residuals' variance plus the square of their mean, so it needs no pass over the
        rows.
        """
        slopes = points[..., int(self._intercept) :]
        with np.errstate(all="ignore"):
            bias = slopes @ self._means[:-1] - self._means[-1]
            bias = bias + points[..., 0] if self._intercept else bias
            return ((slopes @ self._root[:-1] - self._root[-1]) ** 2).sum(axis=-1) + bias**2
