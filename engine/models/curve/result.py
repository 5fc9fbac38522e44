"""A fitted curve, with its errors, intervals and predictions."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.core.table import Table
from engine.models.curve.curve import lengths
from engine.models.curve.solver import Candidate
from engine.models.dataset import Dataset
from engine.models.intervals import critical_t
from engine.models.moments import blocks
from engine.models.predictions import Predictions, read_input


class CurveFit:
    """The least-squares parameters of a curve, with the covariance s²·(JᵀJ)⁻¹ of its Jacobian J.

    Vectors of parameters follow `terms`, and include those that are held.
    """

    def __init__(self, candidate: Candidate, start: Vector, dataset: Dataset):
        self.curve = curve = candidate.curve
        self.terms = list(curve.model.parameters)
        self.coefficients = candidate.point
        self.start = start  # where descent begins
        self.free = np.isin(np.arange(len(self.terms)), curve.free)
        self.inputs, self.y = curve.inputs, curve.y
        self.dataset = dataset
        self.rows = curve.rows  # as numbered in the file
        self.rows_used = len(curve)
        self.freedom = len(curve) - len(curve.free)
        self.residual_sum = candidate.miss**2
        self.loss = self.residual_sum / len(curve)
        self.variance = self.residual_sum / self.freedom if self.freedom else math.nan
        spread = float(curve.y.var())
        self.r_squared = 1 - self.loss / spread if spread else math.nan
        self.is_exact = candidate.miss <= 4 * candidate.rounding

        # The covariance is the variance times this times its transpose, with the scales undone.
        self._root, self._scales = np.linalg.inv(candidate.unit_jacobian), candidate.scales
        self.standard_errors = np.full(len(self.terms), np.nan)
        scatter = math.sqrt(self.variance)
        self.standard_errors[self.free] = scatter * lengths(self._root) / self._scales

    @property
    def input_labels(self) -> list[str]:
        """The names of the inputs, with the unit of any that holds times."""
        clocks = self.curve.clocks
        return [clocks[n].label(n) if n in clocks else n for n in self.curve.model.inputs]

    def complete(self, parameters: Vector) -> Vector:
        """Given only the free parameters, as descent has them, adds those that are held."""
        if len(parameters) == len(self.terms):
            return parameters
        point = self.coefficients.copy()
        point[self.free] = parameters
        return point

    def predict(self, parameters: Vector, inputs: Sequence[Vector]) -> Vector:
        """From all the parameters or the free ones, and an array for each of the model's inputs."""
        return np.array(self.curve.model.predict(self.complete(parameters), inputs))

    @np.errstate(all="ignore")
    def draws_the_same(self, parameters: Vector) -> bool:
        """As a swap of two peaks does, or a change of the sign of a width."""
        ours, theirs = (self.predict(each, self.inputs) for each in (self.coefficients, parameters))
        return bool(np.abs(ours - theirs).max() <= 1e-5 * np.ptp(self.y))

    def standing(self, progress: Progress) -> tuple[Vector, Vector]:
        """Each row's residual, and its leverage on the curve's linear approximation."""
        predicted, errors = self._with_errors(self.inputs, progress)
        return self.y - predicted, errors**2 / self.variance

    def band(self, inputs: Sequence[Vector], level: float = 0.95) -> tuple[Vector, Vector]:
        """The lower and upper confidence limits of the curve at each point."""
        predicted, errors = self._with_errors(inputs, unwatched)
        margin = critical_t(self.freedom, level) * errors
        return predicted - margin, predicted + margin

    @np.errstate(all="ignore")
    def predictions(self, table: Table, progress: Progress = unwatched) -> Predictions:
        columns = [table.column(name, "predict") for name in self.curve.model.inputs]
        clocks = [self.curve.clocks.get(column.name) for column in columns]
        inputs, doubts = zip(*map(read_input, columns, self.inputs, clocks), strict=True)
        predicted, errors = self._with_errors(inputs, progress)
        blank = ~np.isfinite(inputs).all(axis=0)
        undefined = np.isnan(predicted) & ~blank, _("The model is not defined here.")
        return Predictions(
            columns,
            np.where(blank, np.nan, predicted),
            errors,
            self.variance,
            self.freedom,
            [undefined, *chain.from_iterable(doubts)],
            lambda point: np.where(blank, np.nan, self.predict(point, inputs)),
        )

    @np.errstate(all="ignore")
    def _with_errors(self, inputs: Sequence[Vector], progress: Progress) -> tuple[Vector, Vector]:
        """The curve and its standard error, by the delta method. NaN where it is undefined."""
        predicted, errors = np.empty((2, len(inputs[0])))
        for rows in blocks(len(predicted), len(self.terms), progress):
            block = [np.asarray(column[rows], float) for column in inputs]
            system = self.curve.system(self.coefficients, block, 0.0, self.curve.free)
            predicted[rows] = -system[-1]
            errors[rows] = np.linalg.norm((system[:-1].T / self._scales) @ self._root, axis=1)
        predicted[~np.isfinite(predicted)] = np.nan
        return predicted, math.sqrt(self.variance) * errors
