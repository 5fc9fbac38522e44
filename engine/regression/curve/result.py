"""A fitted curve, with its errors, intervals and predictions."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from engine.arrays import Vector
from engine.i18n import _
from engine.progress import Progress, unwatched
from engine.regression.curve.curve import lengths
from engine.regression.curve.rows import numbers
from engine.regression.curve.solver import Landing
from engine.regression.dataset import Dataset
from engine.regression.intervals import coefficient_sheet, critical_t, prediction_sheet, sheet_of
from engine.regression.moments import blocks
from engine.regression.report import information_criteria
from engine.sheet import Cell, Sheet, cell_text
from engine.table import Table


class CurveFit:
    """Vectors of parameters follow `terms`, and include those that are held."""

    def __init__(self, landing: Landing, start: Vector, dataset: Dataset):
        self.curve = curve = landing.curve
        self.terms = list(curve.model.parameters)
        self.coefficients = landing.point
        self.start = start  # where descent begins
        self.free = np.isin(np.arange(len(self.terms)), curve.free)
        self.inputs, self.y = curve.inputs, curve.y
        self.dataset = dataset
        self.rows = curve.rows  # as numbered in the file
        self.rows_used = len(curve)
        self.freedom = len(curve) - len(curve.free)
        self.residual_sum = landing.miss**2
        self.loss = self.residual_sum / len(curve)
        self.variance = self.residual_sum / self.freedom if self.freedom else math.nan
        spread = float(curve.y.var())
        self.r_squared = 1 - self.loss / spread if spread else math.nan
        self.is_exact = landing.miss <= 4 * landing.rounding

        # The covariance is the variance times this times its transpose, with the scales undone.
        self._root, self._scales = np.linalg.inv(landing.unit_jacobian), landing.scales
        self.standard_errors = np.full(len(self.terms), np.nan)
        self.standard_errors[self.free] = (
            math.sqrt(self.variance) * lengths(self._root) / self._scales
        )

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

    def band(self, inputs: Sequence[Vector], level: float = 0.95) -> tuple[Vector, Vector]:
        """The lower and upper confidence limits of the curve at each point."""
        predicted, errors = self._with_errors(inputs, unwatched)
        margin = critical_t(self.freedom, level) * errors
        return predicted - margin, predicted + margin

    def coefficients_sheet(self, level: float = 0.95) -> Sheet:
        notes = ["" if free else _("Held fixed") for free in self.free]
        return coefficient_sheet(
            self.terms,
            self.coefficients,
            self.standard_errors,
            self.freedom,
            level,
            exact=self.is_exact,
            extra=[(_("Note"), notes)] if any(notes) else [],
        )

    def statistics_sheet(self) -> Sheet:
        criteria = (math.nan, math.nan)
        if self.loss and not self.is_exact:
            criteria = information_criteria(self.loss, self.rows_used, len(self.curve.free))
        rows: list[tuple[Cell, Cell]] = [
            (_("R²"), self.r_squared),
            (_("Standard error"), math.sqrt(self.variance)),
            (_("Residual sum of squares"), self.residual_sum),
            (_("Observations"), self.rows_used),
            (_("Degrees of freedom"), self.freedom),
            *zip(("AIC", "BIC"), criteria, strict=True),
        ]
        return Sheet.of_rows(_("Regression statistics"), [_("Statistic"), _("Value")], rows)

    def residuals_sheet(self) -> Sheet:
        model, fitted = self.curve.model, self.predict(self.coefficients, self.inputs)
        return sheet_of(
            _("Residuals"),
            [
                (_("Row"), self.rows),
                *zip(model.inputs, self.inputs, strict=True),
                (model.target_name, self.y),
                (_("Predicted {name}").format(name=model.target_name), fitted),
                (_("Residual"), self.y - fitted),
            ],
        )

    @np.errstate(all="ignore")
    def predictions_sheet(
        self,
        table: Table,
        level: float = 0.95,
        progress: Progress = unwatched,
        descents: Mapping[str, Vector] | None = None,
    ) -> Sheet:
        """A row for each of the table's, with a note on blanks and on extrapolation."""
        model = self.curve.model
        inputs = [numbers(table, name, "predict") for name in model.inputs]
        predicted, errors = self._with_errors(inputs, progress)
        blank = ~np.isfinite(inputs).all(axis=0)
        flags = [(np.isnan(predicted) & ~blank, _("The model is not defined here."))]
        predicted[blank] = np.nan
        for name, values, seen in zip(model.inputs, inputs, self.inputs, strict=True):
            low, high = seen.min(), seen.max()
            outside = _("“{name}” is outside the training range, {low} to {high}.").format(
                name=name, low=cell_text(low, 15), high=cell_text(high, 15)
            )
            flags.append((np.isnan(values), _("“{name}” has no value.").format(name=name)))
            flags.append(((values < low) | (values > high), outside))
        notes = np.full(len(table), "", object)
        for rows, note in flags:
            progress(1.0)
            notes[rows] = [f"{earlier} {note}".lstrip() for earlier in notes[rows]]
        return prediction_sheet(
            [(_("Row"), table.row_numbers), *zip(model.inputs, inputs, strict=True)],
            model.target_name,
            predicted,
            errors,
            self.variance,
            self.freedom,
            level,
            notes=notes,
            descents={
                name: np.where(blank, np.nan, self.predict(point, inputs))
                for name, point in (descents or {}).items()
            },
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
