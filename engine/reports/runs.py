"""What can be said of a run on any tab."""

from typing import Any

import numpy as np

from engine.core.i18n import _, pgettext
from engine.core.sheet import Cell, Sheet
from engine.problems.base import Problem
from engine.problems.result import Result, RunResult
from engine.reports.comparison import comparison


def run_header(result: Result) -> str:
    return pgettext("noun", "Run") if len(result.runs) > 1 else _("Method")


def effort_headers(result: Result) -> list[str]:
    """Rates are set side by side; that of a lone run stands in the form."""
    headers = [pgettext("count", "Steps"), _("f calls"), _("∇f calls")]
    return headers + [_("Rate")] * (len(result.runs) > 1)


def effort(result: Result, run: RunResult) -> list[Cell]:
    counts: list[Cell] = [run.trace.last_step, *run.trace.evaluations]
    return counts + [run.lane.spec.rate] * (len(result.runs) > 1)


def conclusions(
    problem: Problem[Any], run: RunResult, digits: int | None = 12
) -> list[tuple[str, str]]:
    """The fitted equations that stand under the results, each with whose it is."""
    if (model := problem.model) is None:
        return []
    points = [(run.label, run.point)] if run.is_answer else []
    points.append((_("Least squares"), model.reference))
    return [(name, model.equation(point, digits)) for name, point in points]


def runs_summary(result: Result) -> dict[str, Any]:
    runs = [
        {
            "label": run.label,
            "method": run.lane.method.key,
            "rate": run.lane.spec.rate,
            "outcome": verdict.outcome.value,
            "steps": run.trace.last_step,
            "point": run.point.tolist(),
            "value": run.value,
            "message": verdict.message,
            "function_evaluations": run.trace.evaluations[0],
            "gradient_evaluations": run.trace.evaluations[1],
        }
        for run, verdict in zip(result.runs, result.verdicts, strict=True)
    ]
    return {"runs": runs} | ({"comparison": comparison(result)} if runs[1:] else {})


@np.errstate(all="ignore")
def steps_sheet(problem: Problem[Any], run: RunResult) -> Sheet:
    trace, objective = run.trace, run.lane.objective
    slope, slopes = _("Gradient length"), trace.slopes
    if len(problem.names) == 1 and problem.table is None:
        slope, slopes = f"f′({problem.names[0]})", objective.gradients(trace.points)[:, 0]
    scaled = _("{name} (scaled)") if objective.scaling_note() else "{name}"
    epochs = [trace.steps / run.lane.steps_in_an_epoch] if run.lane.spec.batch else []
    headers = [_("Step"), *problem.names, problem.value_name, scaled.format(name=slope), _("Rate")]
    return Sheet(
        _("Steps: {method}").format(method=run.label),
        headers + [_("Epoch")] * len(epochs),
        [
            trace.steps.astype(int),
            *objective.to_user(trace.points).T,
            objective.value_to_user(trace.values),
            slopes,
            trace.rates,
            *epochs,
        ],
    )
