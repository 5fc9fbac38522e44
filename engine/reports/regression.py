"""A regression's workbook, which opens with the report as Excel's own tool lays it out."""

from collections.abc import Iterator

from engine.core.sheet import Sheet
from engine.problems.regression import Regression
from engine.problems.result import Result
from engine.reports import Reporter
from engine.reports.fitting import results
from engine.reports.linear import residuals, summary, tables, toolpak


def workbook(result: Result[Regression]) -> Iterator[Sheet]:
    inference = result.problem.model.inference
    yield toolpak(inference, result.problem.settings.level)
    yield results(result)
    yield from tables(result)
    yield residuals(inference)


REPORTER = Reporter(results, summary, tables, workbook)
