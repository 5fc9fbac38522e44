"""The results of finding a square root, beside Heron's iteration and math.sqrt."""

from typing import Any

import numpy as np

from engine.core.i18n import _
from engine.core.sheet import Cell, Sheet, cell_text
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.explain.verdict import digits_of
from engine.problems.result import Result
from engine.problems.square_root import SquareRoot
from engine.reports import Reporter
from engine.reports.runs import effort, effort_headers, run_header, runs_summary

_FAILURES = (Outcome.OSCILLATING, Outcome.DIVERGED, Outcome.NOT_A_MINIMUM, Outcome.UNDEFINED)


@np.errstate(all="ignore")
def results(result: Result[SquareRoot]) -> Sheet:
    problem = result.problem

    def answer(a: float) -> list[Cell]:
        return [cell_text(a), digits_of(problem.error(a)), a - problem.root]

    rows: list[list[Cell]] = []
    for run in result.runs:
        shown = [_("no root"), None, None] if run.outcome in _FAILURES else answer(run.point[0])
        rows.append([run.label, run.outcome_label, *shown, *effort(result, run)])
    heron, has_ended = problem.heron(), all(run.outcome for run in result.runs)
    taken = len(heron) - 1 if has_ended else min(result.step, len(heron) - 1)
    rows.append([_("Heron's iteration"), "", *answer(heron[taken]), taken])
    rows.append(["math.sqrt", "", *answer(problem.root)])
    headers = [
        run_header(result),
        _("Outcome"),
        "a",
        _("Correct digits"),
        _("Error"),
        *effort_headers(result),
    ]
    return Sheet.of_rows(_("Results"), headers, rows, rough=[4])


def summary(result: Result[Any]) -> dict[str, Any]:
    run = result.runs[0]
    root = float(run.point[0]) if run.outcome is Outcome.CONVERGED else None
    return runs_summary(result) | {"root": root}


REPORTER = Reporter(results, summary)
