"""A Result as Sheets and as JSON, for the window, the terminal and every export alike.

Each tab has a module here, named by its key, with a REPORTER. `runs` and `comparison` hold what all
of them share, `fitting` what those with a table share, and `linear` the tables of a linear model.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from engine.core.sheet import Sheet
from engine.problems.base import Problem
from engine.problems.result import Result


@dataclass(frozen=True)
class Reporter:
    """The ways in which one tab's results are set out."""

    results: Callable[[Result], Sheet]  # each run beside the reference
    summary: Callable[[Result], dict[str, Any]]  # the command line's JSON
    tables: Callable[[Result], Iterable[Sheet]] = lambda result: ()  # that follow in print
    workbook: Callable[[Result], Iterable[Sheet]] | None = None  # where it holds more than those

    def sheets(self, result: Result) -> Iterable[Sheet]:
        """The tab's own sheets of an exported workbook."""
        if self.workbook:
            return self.workbook(result)
        return [self.results(result), *self.tables(result)]


def reporter(problem: Problem[Any]) -> Reporter:
    return import_module(f"engine.reports.{problem.key}").REPORTER
