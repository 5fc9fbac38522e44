from typing import cast

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy

from engine.core.i18n import N_, _
from engine.problems.one_variable import KINDS, OneVariable
from engine.reports.one_variable import turning_points_sheet
from gui.form.formula import FormulaEditor
from gui.look.theme import theme
from gui.look.widgets import label
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import Span
from gui.plots.curve import CurvePlot
from gui.plots.progress import GapPlot, SchedulePlot, ValuePlot
from gui.plots.rates import RatePlot
from gui.state.controller import Controller
from gui.state.playback import Frame
from gui.tables.sheet_table import SheetTable
from gui.tables.views import ResultsView, StepsView
from gui.tabs import TabLayout


class SolvedCurve(CurvePlot):
    """It also solves f′(x) = 0 over what is in view, for itself and for the results."""

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self._solve_soon = QTimer(self, singleShot=True, interval=30)
        self._solve_soon.timeout.connect(self._solve)
        self._formula = ""

    def interval(self, frame: Frame) -> Span:
        return cast(OneVariable, frame.problem).interval()

    def reset(self, frame: Frame) -> None:
        super().reset(frame)
        if self._formula != frame.problem.settings.formula:
            self._formula, self.found = frame.problem.settings.formula, None
            self.jobs.cancel()
            self.controller.share(None)
        self.view_changed()

    def view_changed(self) -> None:
        if not (self.found and self.found.exact):
            self._solve_soon.start()

    def advance(self, frame: Frame) -> None:
        super().advance(frame)
        self.controller.share(self.found)

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        super().paint_backdrop(painter, frame)
        points = self.found.points if self.found else ()
        for point in points if len(points) < 40 else ():
            painter.cross(point.x, point.value, _(KINDS[point.kind]), theme().muted)

    def _solve(self) -> None:
        if self.frame:
            problem, span = cast(OneVariable, self.frame.problem), self.box.viewRange()[0]
            solve = np.errstate(all="ignore")(problem.solve)
            self.compute(lambda progress: solve(*span), keep=True)


class ResultsBesideSolution(ResultsView):
    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.title, self.solution = label(role="heading"), SheetTable(digits=7)
        self.words.insertWidget(0, self.title)
        self.words.insertWidget(1, self.solution, 100)
        self.words.setContentsMargins(8, 4, 0, 0)
        self.columns.setStretch(0, 7)
        self.solution.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        controller.shared.connect(self._show_solution)
        self._show_solution()

    def has_words(self) -> bool:
        return True

    def _show_solution(self) -> None:
        found = self.controller.finding
        self.title.setText(turning_points_sheet(found).title if found else _("Solving…"))
        self.solution.setVisible(found is not None)
        if found:
            self.solution.show_sheet(turning_points_sheet(found))


LAYOUT = TabLayout(
    pictures=[
        (3, {N_("Function"): SolvedCurve}),
        (
            2,
            {
                N_("Progress"): GapPlot,
                N_("Value"): ValuePlot,
                N_("Rate"): SchedulePlot,
                N_("Rate explorer"): RatePlot,
            },
        ),
    ],
    tables={N_("Results"): ResultsBesideSolution, N_("Steps"): StepsView},
    editors={"formula": FormulaEditor},
    height=60,
)
