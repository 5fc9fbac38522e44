"""What is reported of any model that is fitted to a table."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.numerals import p_cell, percent, rounded
from engine.core.progress import Progress, unwatched
from engine.core.sheet import Cell, Columns, Sheet, cell_text
from engine.core.table import Table
from engine.models.intervals import critical_t, information_criteria, t_test
from engine.problems.fitting import FittingProblem
from engine.problems.result import Result, RunResult
from engine.reports.runs import effort, effort_headers, runs_summary

FitResult = Result[FittingProblem[Any]]


@np.errstate(all="ignore")
def results(result: FitResult) -> Sheet:
    """A column for each run, then least squares, and then each one's difference from it."""
    problem, model, factor = result.problem, result.problem.model, result.problem.loss_factor

    def figures(point: Vector, loss: float) -> Vector:
        tested = [float(model.held_out_mse(point)) * factor] if model.held_out_mse else []
        return np.array([*point, loss, *tested, model.r_squared(loss / factor)])

    exact = figures(problem.reference, problem.floor)
    tested = [_("Held-out loss")] if model.held_out_mse else []
    steps, *calls = effort_headers(result)
    names = [*problem.names, problem.value_name, *tested, "R²"]
    descents: list[list[Cell]] = []
    differences: list[list[Cell]] = []
    for run in result.runs:
        found = figures(run.point, run.value) if run.is_answer else exact * np.nan
        ending = run.trace.last_step, float(rounded(run.trace.seconds[-1], 2)), run.outcome_label
        descents.append([*found.tolist(), *ending, *effort(result, run)[1:]])
        differences.append([*(found - exact), *[None] * (3 + len(calls))])
    methods = [run.label for run in result.runs]
    gaps = [_("Difference: {method}").format(method=name) for name in methods]
    return Sheet(
        _("Results"),
        [_("Term"), *methods, _("Least squares"), *(gaps if gaps[1:] else [_("Difference")])],
        [
            [*names, steps, _("Time (s)"), _("Outcome"), *calls],
            *descents,
            [*exact.tolist(), None, float(rounded(problem.seconds, 2)), None, *[None] * len(calls)],
            *differences,
        ],
        rough=range(len(methods) + 2, 2 * len(methods) + 2),
    )


def fit_summary(result: FitResult, errors: Vector, r_squared: float, **more: Any) -> dict[str, Any]:
    problem = result.problem
    solution = {
        "target": problem.model.points.target,
        "terms": list(problem.names),
        "coefficients": problem.reference.tolist(),
        "standard_errors": errors.tolist(),
        "r_squared": r_squared,
        "rows_used": len(problem.model.dataset.training),
    }
    if clocks := problem.model.clocks:
        more["times"] = {
            n: {"since": cell_text(c.origin), "unit": c.unit} for n, c in clocks.items()
        }
    findings = [{"kind": each.kind, "message": each.message} for each in problem.findings()]
    return runs_summary(result) | {"least_squares": solution | more, "findings": findings}


def coefficient_columns(
    terms: Sequence[str], values: Vector, errors: Vector, freedom: int, level: float, exact: bool
) -> Columns:
    """An `exact` fit has no scatter to test against, so its t and p are left empty."""
    t, p = t_test(values, errors * (not exact), freedom)
    margin = critical_t(freedom, level) * errors
    return [
        (_("Term"), list(terms)),
        (_("Coefficient"), values),
        (_("Standard error"), errors),
        ("t", t),
        ("p", list(map(p_cell, p.tolist()))),
        (_("Lower {level}%").format(level=percent(level)), values - margin),
        (_("Upper {level}%").format(level=percent(level)), values + margin),
    ]


def statistics_sheet(rows: list[tuple[Cell, Cell]], loss: float, count: int, terms: int) -> Sheet:
    """These rows, and then AIC and BIC. An exact fit has neither, and is given a `loss` of 0."""
    criteria = information_criteria(loss, count, terms) if loss else (math.nan, math.nan)
    rows = [*rows, *zip(("AIC", "BIC"), criteria, strict=True)]
    return Sheet.of_rows(_("Regression statistics"), [_("Statistic"), _("Value")], rows)


def predicted_by(method: str, target: str) -> str:
    return _("Predicted {name} ({method})").format(name=target, method=method)


@np.errstate(all="ignore")
def predictions_sheet(
    problem: FittingProblem[Any],
    table: Table,
    runs: Sequence[RunResult] = (),
    progress: Progress = unwatched,
) -> Sheet:
    """For each new row: its value by each of these runs, then by least squares, with intervals."""
    found, target = problem.model.predict(table, progress), problem.model.points.target
    t, level = critical_t(found.freedom, problem.settings.level), percent(problem.settings.level)
    of_mean, of_value = t * found.errors, t * np.hypot(found.errors, np.sqrt(found.variance))
    notes = np.full(len(table), "", object)
    for rows, note in found.flags:
        progress(1.0)
        notes[rows] = [f"{earlier} {note}".lstrip() for earlier in notes[rows]]
    descents = [run for run in runs if run.is_answer]
    columns: Columns = [
        (_("Row"), table.row_numbers),
        *((column.name, column.values) for column in found.inputs),
        *((predicted_by(run.label, target), found.by(run.point)) for run in descents),
        (predicted_by(_("Least squares"), target), found.values),
        (_("Lower {level}% for the mean").format(level=level), found.values - of_mean),
        (_("Upper {level}% for the mean").format(level=level), found.values + of_mean),
        (_("Lower {level}% for one value").format(level=level), found.values - of_value),
        (_("Upper {level}% for one value").format(level=level), found.values + of_value),
        (_("Note"), notes),
    ]
    return Sheet.of_columns(_("Predictions"), columns)
