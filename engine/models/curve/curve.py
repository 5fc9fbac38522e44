"""A model joined to rows of data."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.progress import Progress, unwatched
from engine.formula.model import ModelFormula
from engine.models.clock import Clock
from engine.models.moments import BLOCK_CELLS, blocks


@dataclass(frozen=True, eq=False)
class Curve:
    """A point holds every parameter of the model, whether free or held."""

    model: ModelFormula
    inputs: list[Vector]
    y: Vector
    rows: Indices  # where each stands in its file
    free: Indices  # the places of the parameters that are not held
    clocks: dict[str, Clock]  # that made inputs of dates or times into numbers

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def linear(self) -> Indices:
        return self.linear_besides(())

    def linear_besides(self, known: Collection[str]) -> Indices:
        """The places of free parameters that linear least squares can find, given the rest."""
        names = self.model.parameters
        chosen = self.model.linear_among([names[i] for i in self.free if names[i] not in known])
        return np.array([names.index(name) for name in chosen], int)

    def sample(self, count: int, random: np.random.Generator) -> "Curve":
        """About `count` rows spread along the table, and the extremes of each column."""
        if len(self) <= count:
            return self
        spread = ((np.arange(count) + random.random(count)) * (len(self) / count)).astype(int)
        ends = [end for c in (*self.inputs, self.y) for end in (c.argmin(), c.argmax())]
        kept = np.union1d(np.minimum(spread, len(self) - 1), ends)
        inputs = [column[kept] for column in self.inputs]
        return replace(self, inputs=inputs, y=self.y[kept], rows=self.rows[kept])

    def tiles(self, points: Matrix, progress: Progress) -> Iterator[tuple[slice, Any, Any, Vector]]:
        """Work in pieces that fit the cache: which points, their parameters, the inputs, and y."""
        width = len(self.free) + 1
        together = max(1, BLOCK_CELLS // (width * len(self)))
        for first in range(0, len(points), together):
            chosen = slice(first, first + together)
            parameters = points[chosen].T[:, :, None] if together > 1 else points[first]
            for rows in blocks(len(self), width, progress):
                yield chosen, parameters, [column[rows] for column in self.inputs], self.y[rows]

    def misfits(self, points: Matrix, progress: Progress = unwatched) -> Vector:
        """The sum of squared residuals at each point."""
        sums = np.zeros(len(points))
        for chosen, parameters, inputs, y in self.tiles(points, progress):
            residuals = y - self.model.predict(parameters, inputs)
            sums[chosen] += np.vecdot(residuals, residuals)
        return sums

    def system(self, parameters: Any, inputs: Sequence[Vector], y: Any, places: Indices) -> Matrix:
        """A row for the derivative in each of these parameters, and a last row of residuals."""
        predicted, *slopes = self.model.linearise(parameters, inputs)
        *leading, length = np.shape(predicted)
        system = np.empty((*leading, len(places) + 1, length))
        for row, place in enumerate(places):
            system[..., row, :] = slopes[place]
        np.subtract(y, predicted, out=system[..., -1, :])
        if not np.isfinite(system.sum()):
            # Where the model has a value, these are 0·∞ with a limit of 0: x^b ln x at x = 0.
            system[..., :-1, :] = finite_or_zero(system[..., :-1, :])
        return system

    def triangles(self, points: Matrix, places: Indices, progress: Progress = unwatched) -> Matrix:
        """At each point, R from the QR factors of [Jacobian, residuals]; NaN where undefined.

        It holds all that a Gauss-Newton step needs, without squaring the condition number.
        """
        width = len(places) + 1
        if len(points) == 1 and len(self) * width > BLOCK_CELLS:
            quick = self._triangle_from_products(points, places, progress)
            if quick is not None:
                return quick[None]
        triangles = np.zeros((len(points), width, width))
        for chosen, parameters, inputs, y in self.tiles(points, progress):
            part: Any = np.linalg.qr(self.system(parameters, inputs, y, places).mT, mode="r")
            if len(y) == len(self):
                triangles[chosen, : part.shape[-2]] = part
            else:
                triangles[chosen] = np.linalg.qr(np.vstack([triangles[chosen][0], part]), mode="r")
        triangles[~np.isfinite(triangles).all(axis=(1, 2))] = np.nan
        return triangles

    def _triangle_from_products(
        self, points: Matrix, places: Indices, progress: Progress
    ) -> Matrix | None:
        """Twice as quick as QR, and as good while the columns are far from dependent."""
        products = np.zeros((len(places) + 1,) * 2)
        for _, parameters, inputs, y in self.tiles(points, progress):
            system = self.system(parameters, inputs, y, places)
            products += system @ system.T
        scales = np.sqrt(np.diag(products))
        if not ((scales > 1e-130) & (scales < 1e130)).all():
            return None
        correlation = products / scales / scales[:, None]
        if np.linalg.eigvalsh(correlation)[0] < 1e-5:
            return None
        return np.linalg.cholesky(correlation, upper=True) * scales

    def undefined_rows(self, point: Vector, progress: Progress = unwatched) -> Indices:
        pieces = self.tiles(point[None], progress)
        defined = [np.isfinite(self.model.predict(point, inputs)) for _, _, inputs, _ in pieces]
        return self.rows[~np.concatenate(defined)]


def finite_or_zero(values: Any) -> Matrix:
    return np.where(np.isfinite(values), values, 0.0)


def lengths(matrix: Matrix, axis: int = -1) -> Matrix:
    """Unlike a sum of squares, it survives the 1e-200 of exp(-bx) when x is a year."""
    return np.hypot.reduce(matrix, axis=axis, initial=0.0)
