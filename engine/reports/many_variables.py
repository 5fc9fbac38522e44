"""The results of minimising a formula."""

from typing import Any

import numpy as np

from engine.core.i18n import _
from engine.core.sheet import Cell, Sheet
from engine.optimize.curvature import usual_length
from engine.problems.function import FunctionProblem
from engine.problems.result import Result
from engine.reports import Reporter
from engine.reports.runs import effort, effort_headers, run_header, runs_summary


@np.errstate(all="ignore")
def results(result: Result[FunctionProblem[Any]]) -> Sheet:
    """A row for each run, and one for each minimum that a run is measured against."""
    problem = result.problem
    rows: list[list[Cell]] = []
    for run in result.runs:
        error = None if run.minimum is None else float(np.abs(run.point - run.minimum).max())
        answer = [*run.point.tolist(), run.value, error]
        rows.append([run.label, run.outcome_label, *answer, *effort(result, run)])
    label = _("Exact minimum") if problem.is_exact else _("Nearby minimum")
    minima = (run.minimum for run in result.runs if run.minimum is not None)
    distinct = {tuple(np.round(x / usual_length(problem.start()), 4)): x for x in minima}
    rows += [[label, "", *x.tolist(), problem.objective.value(x)] for x in distinct.values()]
    headers = [run_header(result), _("Outcome"), *problem.names, "f", _("Error")]
    return Sheet.of_rows(
        _("Results"), [*headers, *effort_headers(result)], rows, [len(headers) - 1]
    )


def summary(result: Result[Any]) -> dict[str, Any]:
    return runs_summary(result) | {"variables": list(result.problem.names)}


REPORTER = Reporter(results, summary)
