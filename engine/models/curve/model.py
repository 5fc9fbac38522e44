"""A typed formula with parameters, as a Model."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Vector
from engine.core.progress import Progress
from engine.core.sheet import cell_text
from engine.core.table import Table
from engine.models.curve.loss import CurveLoss
from engine.models.curve.result import CurveFit
from engine.models.model import Model, Points, spread_rows
from engine.models.predictions import Predictions


class CurveModel(Model):
    """ŷ = f(inputs, parameters). Its unknowns are the parameters that are not held."""

    scales_at_start = True

    def __init__(self, fit: CurveFit, text: str):
        formula = fit.curve.model
        self.fit, self._text, self._variance = fit, text, float(fit.y.var())
        self.dataset, self.inputs = fit.dataset, list(formula.inputs)
        self.clocks = fit.curve.clocks
        self.names = tuple(fit.terms[place] for place in fit.curve.free)
        self.start, self.reference = fit.start[fit.free], fit.coefficients[fit.free]
        self.mse, self.is_exact = fit.loss, fit.is_exact
        rows = spread_rows(fit.rows_used)
        self._drawn = [values[rows] for values in fit.inputs]
        inputs = dict(zip(fit.input_labels, self._drawn, strict=True))
        self.points = Points(fit.rows[rows], formula.target_name, fit.y[rows], inputs)

    def loss(self, scaling: bool, half: bool, start: Sequence[float] = ()) -> CurveLoss:
        return CurveLoss(self.fit, scaling, half, start)

    def fitted(self, point: Vector, held_out: bool = False) -> Vector:
        return self.fit.predict(point, self._drawn)

    def curve(self, point: Vector, *inputs: Vector) -> Vector:
        return self.fit.predict(point, list(inputs))

    def standing(self, progress: Progress) -> tuple[Vector, Vector]:
        return self.fit.standing(progress)

    def band(self, x: Vector, level: float) -> tuple[Vector, Vector]:
        return self.fit.band([x], level)

    def equation(self, point: Vector, digits: int | None) -> str:
        values = zip(self.fit.terms, self.fit.complete(point).tolist(), strict=True)
        return "; ".join([self._text, *(f"{n}={cell_text(v, digits)}" for n, v in values)])

    def r_squared(self, mse: float) -> float:
        return 1 - mse / self._variance if self._variance else np.nan

    def predict(self, table: Table, progress: Progress) -> Predictions:
        return self.fit.predictions(table, progress)
