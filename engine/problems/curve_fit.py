"""Fit a typed model to a table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from engine.arrays import Vector
from engine.errors import InputError
from engine.formula.boxes import Box
from engine.formula.model import Model, parse_model, quote
from engine.i18n import N_, _
from engine.optimize.diagnosis import Cause, Ending
from engine.optimize.race import Lane, Race
from engine.optimize.verdict import Fix, Verdict
from engine.problems.base import Sample
from engine.problems.fitting import FittingProblem, FittingSettings, Points, spread_rows
from engine.problems.result import Result, RunResult
from engine.progress import Progress, unwatched
from engine.regression.columns import default_features, default_target, target_candidates
from engine.regression.curve.fit import fit_curve
from engine.regression.curve.gallery import GALLERY, Example
from engine.regression.curve.loss import CurveLoss
from engine.regression.curve.result import CurveFit
from engine.settings import Input
from engine.sheet import Sheet, cell_text
from engine.table import Kind, Table


class CurveSettings(FittingSettings):
    model: Annotated[
        str,
        Input(
            N_("Model"),
            N_("As in y = a*exp(-b*x) + c. Names of columns are data; the others are parameters."),
            editor="model",
        ),
    ] = GALLERY["exponential"].model
    start: Annotated[
        tuple[float | None, ...],
        Input(
            N_("Start"),
            N_("A value for each parameter, in order. Any left out is searched for."),
            editor="parameters",
        ),
    ] = ()  # type: ignore[assignment]
    fixed: Annotated[
        dict[str, float],
        Input(
            N_("Held fixed"),
            N_("Hold a parameter at a value, as in c=0."),
            editor="start",
            flag="fix",
        ),
    ] = Field(default_factory=dict)


def parsed(text: str, table: Table) -> Model:
    try:
        return parse_model(text, table.names, target_candidates(table))
    except InputError as error:
        raise InputError(str(error), "model", error.span) from None


def spelt_out(text: str, model: Model) -> str:
    """The text, with the column that "f(x) =" was taken to mean in the place of f(x)."""
    return (
        re.sub("^[^=＝]*", lambda _left: f"{quote(model.target_name)} ", text)
        if model.is_implied
        else text
    )


def example_for(example: Example, table: Table, typed: str = "") -> str:
    """A gallery's model on the columns that are in use, or else on the likeliest ones."""
    try:
        model = parsed(typed, table)
        return example.model_for(quote(model.inputs[0]), quote(model.target_columns[0]))
    except InputError:
        y = default_target(table)
        return example.model_for(quote((*default_features(table, y), "x")[0]), quote(y))


class CurveFitting(FittingProblem[CurveSettings]):
    """Its unknowns are the parameters that are not held."""

    settings_type = CurveSettings
    race_only = FittingProblem.race_only - {"start", "seed"}
    samples: ClassVar = {
        item.label: Sample(item.table, {"model": item.model}) for item in GALLERY.values()
    }
    about_table = ("start", "fixed")
    fit: CurveFit

    @classmethod
    def adopting(cls, settings: CurveSettings, old: Table, table: Table) -> dict[str, Any]:
        """A model from the gallery moves to the new table's columns."""
        with suppress(InputError):
            for example in GALLERY.values():
                if example_for(example, old, settings.model) == settings.model:
                    return {"model": example_for(example, table, settings.model)}
        return {}

    @classmethod
    def chosen(cls, settings: CurveSettings, table: Table) -> dict[str, Any]:
        return {"model": spelt_out(settings.model, parsed(settings.model, table))}

    def _prepare(self, progress: Progress) -> None:
        settings = self.settings
        self.model = model = parsed(settings.model, self.table)
        start = typed_start(settings, model.parameters)
        self.fit = fit = fit_curve(
            model, self.table, start, settings.fixed, settings.seed, progress
        )
        self.dataset = fit.dataset
        self.objective = CurveLoss(fit, settings.scaling, settings.loss == "half-mse")
        self.reference, self.floor = fit.coefficients[fit.free], fit.loss * self.loss_factor
        self.rows_used, self._variance = fit.rows_used, float(fit.y.var())
        rows = spread_rows(fit.rows_used)
        self._drawn = [values[rows] for values in fit.inputs]
        only = (model.inputs[0], self._drawn[0]) if len(model.inputs) == 1 else ("", None)
        self.points = Points(fit.rows[rows], model.target_name, fit.y[rows], *only)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name in self.model.parameters if name not in self.settings.fixed)

    def default_start(self) -> Vector:
        return self.fit.start[self.fit.free]

    start = default_start  # the fit has already merged the typed values with those it searched for

    def typeset(self) -> list[Box]:
        return [self.model.typeset()]

    def statement(self) -> list[str]:
        return [_("Fit {model}.").format(model=self.settings.model), *self.remarks()]

    def remarks(self) -> list[str]:
        return [self.dataset.note()]

    @cached_property
    def mapped(self) -> CurveLoss:
        """Scaling mixes the parameters, so maps keep to the user's own."""
        return CurveLoss(self.fit, False, self.settings.loss == "half-mse").on_sample()

    def fitted(self, point: Vector) -> Vector:
        return self.fit.predict(point, self._drawn)

    def curve(self, point: Vector, x: Vector) -> Vector:
        return self.fit.predict(point, [x])

    def band(self, x: Vector) -> tuple[Vector, Vector]:
        return self.fit.band([x], self.settings.level)

    def equation(self, point: Vector, digits: int | None) -> str:
        values = zip(self.model.parameters, self.fit.complete(point).tolist(), strict=True)
        return "; ".join([self.settings.model, *(f"{n}={cell_text(v, digits)}" for n, v in values)])

    def r_squared(self, mse: float) -> float:
        return 1 - mse / self._variance if self._variance else np.nan

    def solution(self) -> dict[str, Any]:
        errors = self.fit.standard_errors[self.fit.free].tolist()
        return super().solution() | {"standard_errors": errors, "fixed": self.settings.fixed}

    def tables(self, progress: Progress = unwatched) -> tuple[list[Sheet], list[str]]:
        return [self.fit.coefficients_sheet(self.settings.level), self.fit.statistics_sheet()], []

    def inputs(self) -> dict[str, Kind]:
        return dict.fromkeys(self.model.inputs, "number")

    def _predictions(self, table: Table, points: dict[str, Vector], progress: Progress) -> Sheet:
        return self.fit.predictions_sheet(table, self.settings.level, progress, points)

    def workbook(self, result: Result) -> Iterator[Sheet]:
        yield from super().workbook(result)
        yield self.fit.residuals_sheet()

    def _verdict(self, race: Race, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(race, lane, ending, run)
        is_astray = ending.cause is Cause.MINIMUM and run.value > self.floor * (1 + 1e-6)
        if not is_astray or race.terrain.error(run.point, self.reference) < 1e-3:
            return verdict
        reason = _("But this is only a local minimum: least squares found a better fit.")
        return replace(verdict, details=(reason,), fix=Fix(_("Search for a start"), {"start": ()}))


def typed_start(settings: CurveSettings, parameters: tuple[str, ...]) -> dict[str, float]:
    """The start may list every parameter, or only those that are not held."""
    free = tuple(name for name in parameters if name not in settings.fixed)
    if settings.start and len(settings.start) not in (len(parameters), len(free)):
        message = _("Start: give one number for each of {names}.")
        raise InputError(message.format(names=", ".join(parameters)), "start")
    names = parameters if len(settings.start) == len(parameters) else free
    typed = zip(names, settings.start, strict=False)
    return {name: value for name, value in typed if value is not None and name in free}


PROBLEM = CurveFitting
