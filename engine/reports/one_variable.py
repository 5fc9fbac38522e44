"""The results of minimising a function of one variable, and the solutions of f′(x) = 0."""

from collections.abc import Iterator

from engine.core.i18n import _
from engine.core.numerals import apart
from engine.core.sheet import Sheet
from engine.formula.stationary import Stationary
from engine.problems.one_variable import KINDS, OneVariable
from engine.problems.result import Result
from engine.reports import Reporter
from engine.reports.many_variables import results, summary


def turning_points_sheet(found: Stationary) -> Sheet:
    low, high = apart([found.low, found.high])
    title = (
        _("f′({x}) = 0, solved exactly")
        if found.exact
        else _("f′({x}) = 0, solved numerically from {low} to {high}")
    ).format(x=found.name, low=low, high=high)
    if found.crowded:
        title = _("{title}; only {count} are listed").format(title=title, count=len(found.points))
    width = 4 if any(point.exact_text for point in found.points) else 3
    rows = [(_(KINDS[p.kind]), p.x, p.value, p.exact_text)[:width] for p in found.points]
    headers = [_("Kind"), found.name, "f", _("Exactly")][:width]
    return Sheet.of_rows(title, headers, rows or [(_("no solution"),)])


def tables(result: Result[OneVariable]) -> Iterator[Sheet]:
    yield turning_points_sheet(result.problem.solve(*result.problem.interval()))


REPORTER = Reporter(results, summary, tables)
