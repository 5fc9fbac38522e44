"""Everything about one run, as Sheets: what a workbook or a report holds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.core.i18n import _
from engine.core.settings import Input
from engine.core.sheet import Cell, Sheet, cell_text
from engine.core.wording import cut_short
from engine.optimize.runs.entry import as_typed
from engine.problems.fitting import FittingProblem
from engine.problems.result import Result
from engine.project.model import Page
from engine.reports import reporter
from engine.reports.comparison import comparison
from engine.reports.fitting import predictions_sheet
from engine.reports.runs import steps_sheet


def workbook_sheets(page: Page, result: Result) -> Iterator[Sheet]:
    problem = result.problem
    yield from reporter(problem).sheets(result)
    if page.new_rows is not None and isinstance(problem, FittingProblem):
        yield predictions_sheet(problem, page.new_rows, result.runs)
    for place, run in enumerate(result.runs, 1):  # a sheet's name has room for 31 characters
        sheet = steps_sheet(problem, run)
        numbered = _("Steps {number}: {label}").format(number=place, label=run.label)
        yield replace(sheet, title=cut_short(numbered, 30)) if len(sheet.title) > 31 else sheet
    rows = [*settings_rows(result), *((None, line) for line in problem.statement())]
    rows += [(run.label, run.verdict.message) for run in result.runs if run.verdict]
    rows += [(None, line) for line in [comparison(result)] if line]
    rows += [(None, finding.message) for finding in problem.findings()]
    if page.source:
        rows.append((_("Table"), page.source.table.name))
        rows += [(None, line) for line in page.source.receipt.lines()]
    yield Sheet.of_rows(_("Settings"), [_("Setting"), _("Value")], rows)
    if page.source and len(left_out := page.source.receipt.left_out_sheet()):
        yield left_out


def settings_rows(result: Result) -> list[tuple[Cell, Cell]]:
    """The form's, and then what each run came to, in the words of --run."""
    settings = result.problem.settings
    values = dict(settings) | result.problem.taken()
    values["methods"] = tuple(dict.fromkeys(run.lane.method.name for run in result.runs))
    rows: list[tuple[Cell, Cell]] = [
        (_(spec.label), _shown(spec, values[name]))
        for name, spec in settings.inputs()
        if spec.when(settings) and values[name] != {} and name not in ("tuning", "runs")
    ]
    return rows + [(run.label, as_typed(run.lane.spec)) for run in result.runs]


def _shown(spec: Input, value: Any) -> Cell:
    if value is None or value == ():
        return _(spec.blank)
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_shown(spec, part)}" for key, part in value.items())
    if isinstance(value, tuple) and len(value) == 1:
        return value[0]
    if isinstance(value, tuple):
        return ", ".join(cell_text(part) or _(spec.blank) for part in value)
    if spec.choices:
        return _(spec.choices.get(value, value))
    return (_("yes") if value else _("no")) if isinstance(value, bool) else value
