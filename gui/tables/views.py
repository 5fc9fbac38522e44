"""The tables under the plots: results, steps and data."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLayout, QTableView, QWidget

from engine.core.arrays import Indices
from engine.core.i18n import _
from engine.core.sheet import Sheet
from engine.core.wording import cut_short
from engine.optimize.explain.worked_step import worked_step
from engine.reports import reporter
from engine.reports.comparison import comparison
from engine.reports.runs import conclusions, steps_sheet
from gui.look.theme import run_colour
from gui.look.widgets import Equations, button, column, label, row, scrolling, tell
from gui.parts.view import View
from gui.state.controller import Controller
from gui.state.playback import Frame
from gui.tables.sheet_table import SheetTable


class TableView(View):
    """A table, with a panel beside it for words."""

    def __init__(self, controller: Controller, digits: int = 10):
        super().__init__(controller)
        self.table = SheetTable(digits)
        self.words = column(spacing=4, margin=8)
        content = QWidget()
        content.setLayout(self.words)
        self.panel = scrolling(content)
        self.panel.hide()
        self.columns = row()
        self.columns.addWidget(self.table, 5)
        self.columns.addWidget(self.panel, 3)
        self.above = label()
        self.above.setContentsMargins(8, 2, 8, 0)
        self.above.hide()
        self.setLayout(column(self.above, self.columns, spacing=2))

    def add_words(self, *parts: QWidget | QLayout) -> None:
        self.words.addLayout(column(*parts, None, spacing=4))
        self.panel.show()

    @property
    def sheet(self) -> Sheet:
        """What an export of this table holds."""
        return self.table.sheet

    def show_colours(self, frame: Frame) -> None:
        self.table.sheet_model.swatches = {
            lane.label: run_colour(lane) for lane in frame.race.lanes
        }


class Conclusion(QWidget):
    def __init__(self, copy: Callable[[], None]):
        super().__init__()
        self.name, self.line = label(role="note", wrap=False), label()
        self.copy = button(_("Copy"), copy, "link", _("Copy this equation in full precision."))
        self.setLayout(column(row(self.name, self.copy, None), self.line, spacing=0))

    def put(self, name: str, text: str) -> None:
        self.name.setText(name)
        self.line.setText(cut_short(text, 400))


class ResultsView(TableView):
    rest = 0.15

    def __init__(self, controller: Controller):
        super().__init__(controller, digits=10 if controller.page.table else 8)
        self.conclusions = [Conclusion(partial(self._copy, place)) for place in range(2)]
        self.add_words(*self.conclusions)
        self.table.clicked.connect(self._focus_on)

    def advance(self, frame: Frame) -> None:
        self.show_colours(frame)
        self.table.show_sheet(reporter(frame.problem).results(frame.standing))
        tell(self.above, comparison(frame.result) if frame.result else "")
        lines = conclusions(frame.problem, frame.run, digits=7)
        self.panel.setVisible(self.has_words())
        for place, conclusion in enumerate(self.conclusions):
            conclusion.setVisible(place < len(lines))
            if place < len(lines):
                conclusion.put(*lines[place])

    def has_words(self) -> bool:
        return self.controller.page.table is not None

    def _copy(self, place: int) -> None:
        if frame := self.frame:
            lines = conclusions(frame.problem, frame.run, digits=None)
            QGuiApplication.clipboard().setText(lines[place][1])

    def _focus_on(self, index: QModelIndex) -> None:
        named = (self.sheet.columns[0][index.row()], self.sheet.headers[index.column()])
        for place, name in enumerate(self.table.sheet_model.swatches):
            if name in named:
                self.controller.playback.set_focus(place)
                return


class StepsView(TableView):
    """Selecting a step moves the timeline to it, and shows its arithmetic."""

    rest = 0.25

    def __init__(self, controller: Controller):
        super().__init__(controller, digits=9)
        self.title, self.rule = label(role="heading"), Equations("note")
        self.sums, self.space = Equations(), label(role="note")
        self.add_words(self.title, self.rule, self.sums, self.space)
        self._listed: Hashable = None
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.selectionModel().currentRowChanged.connect(self._step_chosen)

    def advance(self, frame: Frame) -> None:
        problem, lane = frame.problem, frame.lane
        if self._listed != (listed := (lane, lane.history.trace.last_step)):
            self._listed = listed
            whole = replace(frame.run, trace=lane.history.trace)
            self.table.show_sheet(steps_sheet(problem, whole))
        place = max(int(self._steps.searchsorted(frame.step_of(lane), side="right")) - 1, 0)
        if self.table.currentIndex().row() != place:
            with QSignalBlocker(self.table.selectionModel()):
                self.table.selectRow(place)
            self.table.updateGeometries()  # so that it can scroll to rows just added
            for shown in (max(place - 1, 0), place):  # a step is checked against the one before
                self.table.scrollTo(self.table.model().index(shown, max(self.table.columnAt(0), 0)))
            self.table.viewport().update()
        step = int(self._steps[place])
        self.title.setText(_("{method}, step {step:,}").format(method=lane.label, step=step))
        self.rule.put(["; ".join(part.replace(" ", "\xa0") for part in lane.method.parts)])
        self.sums.put(worked_step(lane, problem.names, step))
        self.columns.setStretch(0, 4 if len(lane.method.state) < 3 else 3)  # room for long sums
        tell(self.space, lane.objective.scaling_note())

    @property
    def _steps(self) -> Indices:
        return np.asarray(self.sheet.columns[0])

    def _step_chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self.controller.playback.seek(int(self._steps[index.row()]))


class DataView(TableView):
    can_be_stale = False

    def __init__(self, controller: Controller):
        super().__init__(controller, digits=15)
        controller.replaced.connect(self._follow)

    def subject(self, frame: Frame) -> Hashable:
        return self.controller.page.table

    def reset(self, frame: Frame) -> None:
        if table := self.controller.page.table:
            self.table.show_sheet(table.sheet())
