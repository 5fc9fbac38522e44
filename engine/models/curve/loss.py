"""The mean squared error of a curve, as an Objective."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, lru_cache

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import unwatched
from engine.models.curve.curve import Curve, finite_or_zero, lengths
from engine.models.curve.result import CurveFit
from engine.models.curve.solver import Candidate
from engine.models.mean_square import GATHERED, MeanSquare
from engine.optimize.batches import Batches

_MANY_ROWS = 2000  # past this, looking a point up is far cheaper than evaluating it again
_MOST_BENT = 20  # with more parameters than this, the Hessian is Gauss-Newton's
_FAINT = 0.1  # fainter directions are not stretched in full: the curve bends before they pay


class CurveLoss(MeanSquare):
    """A function of the free parameters. It reads the fit's rows and start, never its answer.

    With scaling, the start is the origin, and near it a unit step in any direction moves the
    curve by about one unit of y.
    """

    precision = 1e-10

    @np.errstate(all="ignore")
    def __init__(
        self, fit: CurveFit, scaling: bool = True, half: bool = False, start: Sequence[float] = ()
    ):
        curve, count = fit.curve, len(fit.curve.free)
        super().__init__(len(curve), scaling, half)
        self._held = first = fit.complete(np.array(start)) if start else fit.start
        self._use(curve)
        self._origin: Vector = np.zeros(count)
        self._axes: Matrix = np.eye(count)
        self._tilt: Matrix = np.zeros((count, count))
        self._sample = sample = curve.sample(_MANY_ROWS // 2, np.random.default_rng(0))
        candidate = Candidate.at(sample, first, unwatched)
        size = float(sample.y.std()) or 1.0
        self.sizes = size * np.sqrt(len(sample)) / candidate.scales
        if scaling:
            self._origin = first[curve.free]
            self._tilt = self._exponential_tilt(sample.inputs)
            jacobian = candidate.triangle[:, :-1] @ self._stretch(np.zeros(count))
            self._axes = _whitening(jacobian / np.sqrt(len(sample)))
        self.scaling = self._origin, self._axes, self._tilt  # all that `to_user` is made of
        self.start = self.from_user(first[curve.free])

    def _use(self, curve: Curve) -> None:
        self._curve, self._factor = curve, self._weight / len(curve)
        self.cost = self.batch_cost(len(curve))
        self._remembered = lru_cache(maxsize=256)(self._evaluate)

    def on_sample(self) -> "CurveLoss":
        """The same loss in the same space, on few enough rows to draw a map of."""
        return self if self._curve is self._sample else self._sketch

    @cached_property
    def _sketch(self) -> "CurveLoss":
        sketch = copy(self)
        sketch._use(self._sample)
        return sketch

    def batch_cost(self, size: int) -> float:
        return 25 + 3 * len(self._curve.free) + 0.004 * size * (len(self._curve.free) + 1)

    def batch_gradient(self, batches: Batches) -> Callable[[Vector], Vector]:
        curve, blocks = self._curve, batches.blocks(max(1, GATHERED // batches.size))
        drawn = (rows[:length] for block in blocks for rows, length in zip(*block, strict=True))

        def gradient(x: Vector) -> Vector:
            rows, point = next(drawn), self._complete(x[None])
            inputs = [column[rows] for column in curve.inputs]
            system = curve.system(point[0], inputs, curve.y[rows], curve.free)
            pull = system[:-1] @ system[-1] * (self._weight / len(rows))
            return self._chained(x, point[0], pull)

        return gradient

    def to_user(self, points: Matrix) -> Matrix:
        moves = points @ self._axes.T
        return (self._origin + moves) * np.exp(moves @ self._tilt.T)

    def from_user(self, points: Matrix) -> Matrix:
        moves = points * np.exp((self._origin - points) @ self._tilt.T) - self._origin
        rows = abs(self._axes).max(axis=1)  # these can differ by hundreds of powers of ten
        return (moves / rows) @ np.linalg.inv(self._axes / rows[:, None]).T

    def value(self, x: Vector) -> float:
        return float(self.values(x[None])[0])

    def gradient(self, x: Vector) -> Vector:
        return self._remembered(np.asarray(x, float).tobytes())[1:].copy()

    def values(self, points: Matrix) -> Vector:
        if len(self._curve) > _MANY_ROWS and len(points) <= 64:
            return np.array([self._remembered(x.tobytes())[0] for x in np.asarray(points, float)])
        return self._factor * self._curve.misfits(self._complete(points))

    def gradients(self, points: Matrix) -> Matrix:
        if len(self._curve) > _MANY_ROWS:
            return super().gradients(points)
        return self._measure(points)[:, 1:]

    def hessian(self, x: Vector) -> Matrix:
        curve, point = self._curve, self._complete(x[None])
        stretch = self._stretch(x) @ self._axes
        count, upper = len(x), np.triu_indices(point.shape[1])
        total, pull = np.zeros((count, count)), np.zeros(count)
        bends = np.zeros((point.shape[1],) * 2)
        for _, _, inputs, y in curve.tiles(point, unwatched):
            system = curve.system(point[0], inputs, y, curve.free)
            slopes, residuals = stretch.T @ system[:-1], system[-1]
            total += slopes @ slopes.T
            pull += system[:-1] @ residuals
            if len(bends) <= _MOST_BENT:
                parts = curve.model.bends(point[0], inputs)
                bends[upper] += [np.sum(residuals * finite_or_zero(bend)) for bend in parts]
        bends = (bends + np.triu(bends, 1).T)[np.ix_(curve.free, curve.free)]
        # The tilt makes the change of variables itself curved.
        tilt, growth = self._tilt @ self._axes, np.exp(self._tilt @ (self._axes @ x))
        cross = (self._axes.T * (pull * growth)) @ tilt
        curved = cross + cross.T + (tilt.T * (pull * point[0, curve.free])) @ tilt
        hessian = total - stretch.T @ bends @ stretch - curved
        return self._factor * (hessian + hessian.T)

    def _complete(self, points: Matrix) -> Matrix:
        if points.shape[1] == len(self._held):
            return self.to_user(points)
        complete = np.tile(self._held, (len(points), 1))
        complete[:, self._curve.free] = self.to_user(points)
        return complete

    def _evaluate(self, x: bytes) -> Vector:
        return self._measure(np.frombuffer(x)[None])[0]

    def _measure(self, points: Matrix) -> Matrix:
        """For each point, the value and then the gradient."""
        curve, complete = self._curve, self._complete(points)
        sums = np.zeros((len(points), len(curve.free) + 1))
        for chosen, parameters, inputs, y in curve.tiles(complete, unwatched):
            system = curve.system(parameters, inputs, y, curve.free)
            sums[chosen] += np.matvec(system, system[..., -1, :])
        gradients = self._chained(points, complete, sums[:, :-1])
        return self._factor * np.column_stack([sums[:, -1], gradients])

    def _chained(self, points: Matrix, complete: Matrix, pull: Matrix) -> Matrix:
        """The gradient of the squares, from Σ residual·∂model/∂parameter, through the scaling."""
        growth = np.exp(points @ self._axes.T @ self._tilt.T)
        pull = pull * growth + (pull * complete[..., self._curve.free]) @ self._tilt
        return -2 * pull @ self._axes

    def _stretch(self, x: Vector) -> Matrix:
        """The derivative of the parameters in the moves along the axes."""
        growth = np.exp(self._tilt @ (self._axes @ x))
        return np.diag(growth) + self.to_user(x)[:, None] * self._tilt

    def _exponential_tilt(self, inputs: list[Vector]) -> Matrix:
        """How the logarithm of each amplitude must move with each rate for the curve to stay put.

        With x a year, a·exp(-bx) has a valley so curved that no linear scaling can follow it.
        Descent then works on a·exp(-2000b) in place of a.
        """
        curve, start = self._curve, self._held
        tilt = np.zeros((len(start),) * 2)
        for rate in np.setdiff1d(curve.free, curve.linear):
            step = 1e-3 * abs(start[rate]) or 1e-6
            points = np.tile(start, (3, 1))
            points[:, rate] += step * np.arange(3)
            slopes = curve.model.linearise(points.T[:, :, None], inputs)[1:]
            for amplitude in curve.linear:
                effect = np.broadcast_to(slopes[amplitude], (3, len(inputs[0])))
                first, second = np.log(effect[1:] / effect[:-1]) / step
                if np.allclose(first, second, 1e-7, 0) and abs(first).min() > np.ptp(first):
                    tilt[amplitude, rate] = -first.mean()
        return tilt[np.ix_(curve.free, curve.free)]


def _whitening(jacobian: Matrix) -> Matrix:
    """Axes along which the curve moves alike and independently, short of those it barely feels."""
    scales = lengths(jacobian, axis=0)
    scales = np.where(scales > 1e-300, scales, 1.0)
    _, singular, right = np.linalg.svd(finite_or_zero(jacobian / scales), full_matrices=False)
    return (right.T / np.hypot(singular, _FAINT)) @ right / scales[:, None]
