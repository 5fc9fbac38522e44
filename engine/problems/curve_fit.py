"""Fit a typed model to a table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from engine.core.arrays import Vector
from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.progress import Progress, part
from engine.core.settings import Input
from engine.core.table import Table
from engine.formula.boxes import Box
from engine.formula.model import ModelFormula, parse_model, quote
from engine.models.automatic_columns import default_features, default_target, target_candidates
from engine.models.clock import UNITS, Clock, TimeUnit
from engine.models.curve.fit import fit_curve
from engine.models.curve.gallery import GALLERY, Example
from engine.models.curve.loss import CurveLoss
from engine.models.curve.model import CurveModel
from engine.models.curve.result import CurveFit
from engine.models.curve.rows import clocks_of, rows_of
from engine.models.findings import Finding
from engine.models.model_checks import influential_row, poor_fit
from engine.optimize.diagnosis.outcome import Cause, Ending
from engine.optimize.explain.fixes import Fix
from engine.optimize.explain.verdict import Verdict
from engine.optimize.lane import Lane
from engine.optimize.objective import Objective
from engine.optimize.planning.trial_runs import minimum_from
from engine.problems.base import Sample
from engine.problems.fitting import FittingProblem, RowSettings
from engine.problems.result import RunResult

MOST_ROWS_TRIED = 5000  # for other models to be fitted, as a remedy
TWIN_COST = 200  # microseconds in a gradient; on a larger table only the verdict tells of a twin


class CurveSettings(RowSettings):
    model: Annotated[
        str,
        Input(
            N_("Model"),
            N_("As in y = a*exp(-b*x) + c. Names of columns are data; the others are parameters."),
            editor="model",
        ),
    ] = GALLERY["exponential"].model
    time_unit: Annotated[
        TimeUnit | None,
        Input(
            N_("Time in"),
            N_("A column of dates or times enters the model as the time since the first."),
            choices=UNITS,
            editor="time_unit",
        ),
    ] = None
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


def parsed(text: str, table: Table) -> ModelFormula:
    try:
        return parse_model(text, table.names, target_candidates(table))
    except InputError as error:
        raise InputError(str(error), "model", error.span) from None


def spelt_out(text: str, model: ModelFormula) -> str:
    """The text, with the column that "f(x) =" was taken to mean in the place of f(x)."""
    if not model.is_implied:
        return text
    return re.sub("^[^=＝]*", lambda _left: f"{quote(model.target_name)} ", text)


def example_for(example: Example, table: Table, typed: str = "") -> str:
    """A gallery's model on the columns that are in use, or else on the likeliest ones."""
    try:
        model = parsed(typed, table)
        return example.model_for(quote(model.inputs[0]), quote(model.target_columns[0]))
    except InputError:
        y = default_target(table)
        return example.model_for(quote((*default_features(table, y), "x")[0]), quote(y))


class CurveFitting(FittingProblem[CurveSettings]):
    """Minimises mean((model(x; p) − y)²) over the parameters p of a typed model."""

    key = "curve_fit"
    settings_type = CurveSettings
    race_only = FittingProblem.race_only - {"start", "seed"}
    samples: ClassVar = {
        item.label: Sample(item.table, {"model": item.model}) for item in GALLERY.values()
    }
    about_table = ("start", "fixed", "time_unit", "without_rows")
    model: CurveModel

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
        formula = parsed(settings.model, table)
        clocks = clocks_of(rows_of(formula, table), settings.time_unit)
        return {"model": spelt_out(settings.model, formula)} | _time_unit(clocks)

    def taken(self) -> dict[str, Any]:
        return _time_unit(self.model.clocks)

    def _fit(self, progress: Progress) -> CurveModel:
        settings, table = self.settings, self.settings.rows_of(self.table)
        self.formula = formula = parsed(settings.model, table)
        start, fixed = typed_start(settings, formula.parameters), settings.fixed
        seed = settings.seed[0]
        fit = fit_curve(formula, table, start, fixed, seed, progress, settings.time_unit)
        if (twin := _twin_reached(fit)) is not None:
            values, first = dict(zip(fit.terms, twin.tolist(), strict=True)), fit.start
            fit = fit_curve(formula, table, values, fixed, seed, progress, settings.time_unit)
            fit.start = first
        return CurveModel(fit, settings.model)

    def starts(self) -> list[Vector]:
        return [self.model.start]  # the fit has merged the typed values with those it searched for

    def _findings(self, progress: Progress) -> Iterator[Finding | None]:
        yield from super()._findings(progress)
        yield influential_row(self.model, self.settings.without_rows, progress)
        if finding := poor_fit(self.model):
            yield replace(finding, **self._better_model(progress))

    def _better_model(self, progress: Progress) -> dict[str, Any]:
        """The remedy for a poor fit: the gallery's best model, if that is far better."""
        if len(self.formula.inputs) > 1 or len(self.table) > MOST_ROWS_TRIED:
            return {}
        table, remedies = self.settings.rows_of(self.table), {}
        for example in GALLERY.values():
            model = example_for(example, table, self.settings.model)
            with suppress(InputError):
                loss = fit_curve(parsed(model, table), table, progress=part(progress, 1, 1)).loss
                label = _("Try “{name}”").format(name=example.name)
                remedies[loss] = {
                    "remedy": label,
                    "changes": {"model": model, "start": (), "fixed": {}},
                }
        is_better = min(remedies, default=np.inf) < 0.7 * self.model.mse
        return (
            remedies[min(remedies)] if is_better and self.formula.target_name in table.names else {}
        )

    def typeset(self) -> list[Box]:
        return [self.formula.typeset()]

    def statement(self) -> list[str]:
        return [_("Fit {model}.").format(model=self.settings.model), *self.remarks()]

    def remarks(self) -> list[str]:
        return [*self.settings.left_out_note(), *self.model.notes()]

    @property
    def mapped(self) -> Objective:
        """Scaling mixes the parameters, so maps keep to the user's own."""
        return self._loss(False).on_sample()

    def _verdict(self, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(lane, ending, run)
        if ending.cause is not Cause.MINIMUM or lane.checks.error(run.point, self.reference) < 1e-3:
            return verdict
        if self.model.fit.draws_the_same(run.point):
            same = _(
                "It draws the same curve as least squares, with other values of the parameters."
            )
            return replace(verdict, answer=same)
        if run.value <= self.floor * (1 + 1e-6):
            return verdict
        reason = _("But this is only a local minimum: least squares found a better fit.")
        fix = Fix(_("Search for a start"), {"start": ()})
        return replace(verdict, answer="", details=(reason,), fix=fix)


def _twin_reached(fit: CurveFit) -> Vector | None:
    """Other parameters that draw the same curve, if it is to those that the start leads."""
    loss = CurveLoss(fit)
    if loss.cost > TWIN_COST or (minimum := minimum_from(loss, loss.start)) is None:
        return None
    point = fit.complete(loss.to_user(minimum))
    is_other = not np.allclose(point, fit.coefficients, 1e-3, 0)
    return point if is_other and fit.draws_the_same(point) else None


def _time_unit(clocks: dict[str, Clock]) -> dict[str, Any]:
    return {"time_unit": next(iter(clocks.values())).unit} if clocks else {}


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
