"""What can be said of a run on any tab."""

from typing import Any

import numpy as np

from engine.core.i18n import _, pgettext
from engine.core.sheet import Sheet
from engine.problems.base import Problem
from engine.problems.result import Result, RunResult


def effort_headers() -> list[str]:
    return [pgettext("count", "Steps"), _("f calls"), _("∇f calls")]


def effort(run: RunResult) -> list[int]:
    return [run.trace.last_step, *run.trace.evaluations]


def conclusions(
    problem: Problem[Any], run: RunResult, digits: int | None = 12
) -> list[tuple[str, str]]:
    """The fitted equations that stand under the results, each with whose it is."""
    if (model := problem.model) is None:
        return []
    points = [(run.method.name, run.point)] if run.is_answer else []
    points.append((_("Least squares"), model.reference))
    return [(name, model.equation(point, digits)) for name, point in points]


def runs_summary(result: Result) -> dict[str, Any]:
    runs = [
        {
            "method": run.method.key,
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
    return {"runs": runs}


@np.errstate(all="ignore")
def steps_sheet(problem: Problem[Any], run: RunResult) -> Sheet:
    trace = run.trace
    slope, slopes = _("Gradient length"), trace.slopes
    if len(problem.names) == 1 and problem.table is None:
        slope, slopes = f"f′({problem.names[0]})", problem.objective.gradients(trace.points)[:, 0]
    scaled = _("{name} (scaled)") if problem.working_space else "{name}"
    return Sheet(
        _("Steps: {method}").format(method=run.method.name),
        [_("Step"), *problem.names, problem.value_name, scaled.format(name=slope), _("Rate")],
        [
            trace.steps.astype(int),
            *problem.objective.to_user(trace.points).T,
            problem.objective.value_to_user(trace.values),
            slopes,
            trace.rates,
        ],
    )
