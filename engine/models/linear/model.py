"""A weighted sum of terms, as a Model."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress
from engine.core.table import Table
from engine.models.linear.centred_powers import CentredPowers, has_powers
from engine.models.linear.design import Design
from engine.models.linear.equation import equation
from engine.models.linear.inference import Inference
from engine.models.linear.least_squares import least_squares
from engine.models.linear.loss import LinearLoss, MeanSquaredError
from engine.models.linear.predictions import predict
from engine.models.model import Model, Points, spread_rows
from engine.models.predictions import Predictions


class LinearModel(Model):
    """ŷ = b₀ + Σ bⱼ·termⱼ. Its `design` is the one given, less any term that adds nothing."""

    has_one_minimum = True

    def __init__(self, design: Design, robust: bool, progress: Progress, centres: bool = True):
        self._centres = centres  # each feature before its powers are taken, for descent
        self.fit = least_squares(design, progress)
        self.design = design = self.fit.design
        assert design.dataset
        self.dataset, self.inputs = design.dataset, design.features
        self.start, self.has_intercept = np.zeros(design.size), design.intercept
        self.reference, self.mse = self.fit.coefficients, self.fit.loss
        self.is_exact = self.fit.is_exact
        self.clocks = {term.column: term.clock for term in design.predictors if term.clock}
        self.inference = Inference(self.fit, robust)
        self.points, self._terms = self._drawn(design)
        if design.held_out:
            self.held_out_mse = MeanSquaredError(design.held_out, progress)
            self.held_out_points, self._held_out_terms = self._drawn(design.held_out)

    @property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.design.terms)  # asked anew each time, since they follow the language

    def loss(self, scaling: bool, half: bool, start: Sequence[float] = ()) -> LinearLoss:
        if scaling and self._centres and has_powers(self.design):
            return CentredPowers(self.design, half)
        return LinearLoss(self.design, scaling, half)

    def fitted(self, point: Vector, held_out: bool = False) -> Vector:
        return self._weighed(self._held_out_terms if held_out else self._terms, point)

    def curve(self, point: Vector, *inputs: Vector) -> Vector:
        values = dict(zip(self.inputs, inputs, strict=True))
        terms = [values[term.column] ** term.power for term in self.design.predictors]
        return self._weighed(np.stack(terms, axis=-1), point)

    def standing(self, progress: Progress) -> tuple[Vector, Vector]:
        residuals = self.inference.prepare(progress).residuals
        return residuals.residual, residuals.leverage

    def equation(self, point: Vector, digits: int | None) -> str:
        return equation(self.design, point, digits)

    def r_squared(self, mse: float) -> float:
        return 1 - mse * len(self.design) / self.fit.total_sum

    def predict(self, table: Table, progress: Progress) -> Predictions:
        return predict(self.fit, table, progress)

    def _weighed(self, terms: Matrix, point: Vector) -> Vector:
        lead = int(self.design.intercept)
        return terms @ point[lead:] + point[:lead].sum()

    def _drawn(self, part: Design) -> tuple[Points, Matrix]:
        """The rows to draw, of the training or the held-out part, and their terms."""
        rows, terms = spread_rows(len(part)), part.predictors
        places = part.rows[rows]
        has_axes = len(self.inputs) <= 2 and all(t.level is None and not t.clock for t in terms)
        inputs = {term.column: term.values[places] for term in terms if has_axes}
        y = part.response.values[places]
        return Points(self.design.file_rows(places), part.target, y, inputs), part.matrix(rows)
