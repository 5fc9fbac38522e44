"""The tables of a fitted curve."""

import math
from typing import Any

from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.core.sheet import Cell, Sheet
from engine.models.curve.result import CurveFit
from engine.problems.curve_fit import CurveFitting
from engine.problems.result import Result
from engine.reports import Reporter
from engine.reports.fitting import coefficient_columns, fit_summary, results, statistics_sheet


def report(problem: Any, progress: Progress = unwatched) -> tuple[list[Sheet], list[str]]:
    """The tables of the Report view. A curve has no notes."""
    fit = problem.model.fit
    return [coefficients(fit, problem.settings.level), statistics(fit)], []


def coefficients(fit: CurveFit, level: float = 0.95) -> Sheet:
    tested = fit.terms, fit.coefficients, fit.standard_errors, fit.freedom, level, fit.is_exact
    notes = ["" if free else _("Held fixed") for free in fit.free]
    columns = [*coefficient_columns(*tested), *[(_("Note"), notes)] * any(notes)]
    return Sheet.of_columns(_("Coefficients"), columns)


def statistics(fit: CurveFit) -> Sheet:
    rows: list[tuple[Cell, Cell]] = [
        (_("R²"), fit.r_squared),
        (_("Standard error"), math.sqrt(fit.variance)),
        (_("Residual sum of squares"), fit.residual_sum),
        (_("Observations"), fit.rows_used),
        (_("Degrees of freedom"), fit.freedom),
    ]
    loss = 0 if fit.is_exact else fit.loss
    return statistics_sheet(rows, loss, fit.rows_used, len(fit.curve.free))


def residuals(fit: CurveFit) -> Sheet:
    model, fitted = fit.curve.model, fit.predict(fit.coefficients, fit.inputs)
    return Sheet.of_columns(
        _("Residuals"),
        [
            (_("Row"), fit.rows),
            *zip(fit.input_labels, fit.inputs, strict=True),
            (model.target_name, fit.y),
            (_("Predicted {name}").format(name=model.target_name), fitted),
            (_("Residual"), fit.y - fitted),
        ],
    )


def workbook(result: Result[CurveFitting]) -> list[Sheet]:
    return [results(result), *report(result.problem)[0], residuals(result.problem.model.fit)]


def summary(result: Result[CurveFitting]) -> dict[str, Any]:
    fit, fixed = result.problem.model.fit, result.problem.settings.fixed
    errors = fit.standard_errors[fit.free]
    return fit_summary(result, errors, fit.r_squared, dropped=[], fixed=fixed)


REPORTER = Reporter(results, summary, lambda result: report(result.problem)[0], workbook)
