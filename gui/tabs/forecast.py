from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from engine.core.i18n import N_, _
from engine.core.table import Table
from engine.data.series.tickers import tickers
from engine.problems.forecast import Forecast
from engine.reports.forecast import lag_sheet, scores
from engine.reports.linear import report
from gui.form.columns import ColumnEditor
from gui.form.editors import ChoiceEditor
from gui.look.widgets import label
from gui.plots.coefficients import CoefficientPlot
from gui.plots.progress import GapPlot, SchedulePlot, ValuePlot
from gui.plots.rates import RatePlot
from gui.plots.series import AutocorrelationPlot, SeriesPlot, forecasting
from gui.state.controller import Controller
from gui.state.playback import Frame
from gui.tables.analysis import ReportView
from gui.tables.views import DataView, ResultsView, StepsView, TableView
from gui.tabs import TabLayout


class TickerEditor(ChoiceEditor):
    _table: Table | None = None

    def choices(self, controller: Controller) -> Mapping[Any, str]:
        if (table := controller.page.table) and table is not self._table:
            self._table, self._choices = table, {code: code for code in tickers(table)}
        self.matters = len(self._choices) > 1
        return self._choices


class OrderEditor(ChoiceEditor):
    def adapt(self, controller: Controller) -> None:
        super().adapt(controller)
        problem = controller.problem
        self.matters = isinstance(problem, Forecast) and problem.series.order.basis != "dates"


class ScoresView(TableView):
    """Worked out off the window's thread, since each score reads every held-out day."""

    rest = 0.1

    def __init__(self, controller: Controller):
        super().__init__(controller, digits=6)
        self.title, self.outlook = label(role="heading"), label()
        self.add_words(self.title, self.outlook)
        self._scored: object = None

    def advance(self, frame: Frame) -> None:
        problem, wanted = forecasting(frame), (frame.race, frame.step, frame.race.finished)
        if wanted != self._scored and not self.jobs.busy:
            self._scored = wanted
            self.compute(lambda progress: (scores(frame.standing), problem.outlook()), keep=True)
        if self.found:
            sheet, outlook = self.found
            self.show_colours(frame)
            self.table.show_sheet(sheet)
            self.title.setText(sheet.title)
            self.outlook.setText("\n\n".join(outlook))


class LagsView(TableView):
    def __init__(self, controller: Controller):
        super().__init__(controller, digits=7)
        self.advice = label()
        self.add_words(self.advice)
        self.columns.addWidget(AutocorrelationPlot(controller), 5)

    def reset(self, frame: Frame) -> None:
        self.compute(partial(lag_sheet, forecasting(frame).model.design))

    def advance(self, frame: Frame) -> None:
        self.advice.setText(self.notice)
        if sheet := self.found:
            aic, bic = np.nan_to_num(sheet.columns[1:3], nan=-np.inf).argmin(axis=1).tolist()
            self.table.sheet_model.headings = {aic, bic}
            self.table.show_sheet(sheet)
            message = _(
                "Lower is better, and every count is fitted on the same training days. "
                "The best number of lags is {aic} by AIC, and {bic} by BIC."
            )
            self.advice.setText(message.format(aic=aic, bic=bic))


LAYOUT = TabLayout(
    pictures=[
        (
            3,
            {
                N_("Forecast"): SeriesPlot,
                N_("Coefficients"): CoefficientPlot,
                N_("Rate explorer"): RatePlot,
            },
        ),
        (
            2,
            {
                N_("Loss"): ValuePlot,
                N_("Progress"): GapPlot,
                N_("Rate"): SchedulePlot,
            },
        ),
    ],
    tables={
        N_("Scores"): ScoresView,
        N_("Results"): ResultsView,
        N_("Steps"): StepsView,
        N_("Lags"): LagsView,
        N_("Report"): partial(ReportView, report),
        N_("Data"): DataView,
    },
    editors={"column": ColumnEditor, "ticker": TickerEditor, "order": OrderEditor},
    height=53,
    downloads=True,
)
