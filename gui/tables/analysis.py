"""The tables of a fit: its report, and its predictions."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QBoxLayout, QCompleter, QFormLayout, QLineEdit

from engine.core.errors import InputError
from engine.core.i18n import _, counted
from engine.core.progress import Progress
from engine.core.sheet import Cell, Sheet, cell_text
from engine.core.table import Kind, Table
from engine.core.wording import shortened
from engine.data.source import Source
from engine.reports.fitting import predictions_sheet
from gui.look.widgets import (
    ask_what_to_open,
    button,
    label,
    named,
    restyle,
    row,
    table_filter,
    tell,
)
from gui.state.controller import Controller
from gui.state.playback import Frame, fitting
from gui.state.tasks import Tasks
from gui.tables.views import TableView

MOST_FIELDS = 60


class ReportView(TableView):
    def __init__(
        self, report: Callable[..., tuple[list[Sheet], list[str]]], controller: Controller
    ):
        super().__init__(controller, digits=6)
        self._report = report
        self.notes = label()
        self.add_words(label(_("Notes"), "heading"), self.notes)
        self.columns.setStretch(0, 9)
        self._shown: object = None

    def reset(self, frame: Frame) -> None:
        self.compute(partial(self._report, frame.problem))

    def advance(self, frame: Frame) -> None:
        if self._shown is (self.found or self.notice):
            return
        self._shown = self.found or self.notice
        sheets, notes = self.found or ([], [self.notice])
        rows: list[list[Cell]] = []
        headings = set()
        for sheet in sheets:
            headings.add(len(rows))
            cells = map(list, zip(*sheet.columns, strict=True))
            rows += [[sheet.title, *sheet.headers[1:]], *cells, []]
        self.table.sheet_model.headings = headings
        self.table.show_sheet(Sheet.of_rows(_("Report"), [], rows[:-1]))
        self.notes.setText("\n\n".join(notes))
        self.panel.setVisible(bool(notes))


class PredictView(TableView):
    """Predictions for one typed row, or for the rows of another file."""

    def __init__(self, controller: Controller):
        super().__init__(controller, digits=7)
        self.fields: dict[str, QLineEdit] = {}
        self._inputs: dict[str, Kind] = {}
        self._grid = QFormLayout()
        self._complaint, self._warning = label(role="note"), label(role="doubt")
        self.open = button(
            _("Open a file…"), self._ask_for_file, "link", _("Predict all its rows.")
        )
        heading = row(label(_("New values"), "heading", wrap=False), None, self.open)
        self.add_words(heading, self._grid, self._warning, self._complaint)
        self.columns.setDirection(QBoxLayout.Direction.RightToLeft)
        self.columns.setStretch(0, 7)
        controller.edited.connect(self._follow)

    def subject(self, frame: Frame) -> Hashable:
        return frame.problem.identity, frame.result, self.controller.page.new_rows

    def reset(self, frame: Frame) -> None:
        problem, rows = fitting(frame), self.controller.page.new_rows
        inputs = {name: problem.table.column(name).kind for name in problem.model.inputs}
        if inputs != self._inputs:
            self._lay_out(inputs, problem.table)
        if not any(field.hasFocus() for field in self.fields.values()):
            typed = {c.name: c.values[0] for c in rows.columns} if rows and len(rows) == 1 else {}
            for name, field in self.fields.items():
                field.setText(cell_text(typed.get(name)))
        if rows is None:
            self.jobs.cancel()
            self.found, self.notice = None, ""
        else:
            runs = frame.result.runs if frame.result else ()
            self.compute(partial(predictions_sheet, problem, rows, runs), keep=True)

    def advance(self, frame: Frame) -> None:
        sheet, warning = self.found or Sheet("", [], []), ""
        if len(sheet) == 1:  # one row reads better down the page
            *lines, note = zip(sheet.headers, (cells[0] for cells in sheet.columns), strict=True)
            answers = lines[1 + len(self._inputs) :]  # the row's number and inputs come first
            sheet, warning = Sheet.of_rows(sheet.title, [], answers), str(note[1])
        elif flagged := len(sheet) and np.count_nonzero(np.asarray(sheet.columns[-1])):
            warning = counted(
                "{count:,} row needs attention: see the last column.",
                "{count:,} rows need attention: see the last column.",
                int(flagged),
            )
        self.table.show_sheet(sheet)
        file = self.controller.new_rows_source
        doubts = file.receipt.doubts() if file else []
        tell(self._warning, "\n".join(filter(None, [warning, *doubts])))
        invitation = _("Type a value for each, or open a file of new rows.")
        tell(self._complaint, self.notice or ("" if self.found else invitation))
        restyle(self._complaint, "role", "error" if self.notice else "note")

    @property
    def sheet(self) -> Sheet:
        return self.found or self.table.sheet

    def open_file(self, path: Path) -> None:
        trained = self.controller.page.source
        assert trained

        def read(progress: Progress) -> Source:
            from engine.data.load import load_like

            return load_like(path, trained, progress)

        task = Tasks.of(self).begin(_("Opening “{name}”…").format(name=path.name))
        self.controller.destroyed.connect(task.cancel)
        task.run(read, self.controller.take_new_rows)

    def _ask_for_file(self) -> None:
        if path := ask_what_to_open(self.window(), [table_filter()]):
            self.open_file(path)

    def _lay_out(self, inputs: dict[str, Kind], table: Table) -> None:
        self._inputs, self.fields = inputs, {}
        while self._grid.rowCount():
            self._grid.removeRow(0)
        for name, kind in inputs.items() if len(inputs) <= MOST_FIELDS else ():
            tip = _("A new value of “{name}”.").format(name=name)
            field = self.fields[name] = named(QLineEdit(), name, tip)
            if kind == "text":
                known = sorted(set(filter(None, table.column(name).values[:5000])))
                field.setCompleter(QCompleter(known, field))
                field.completer().activated.connect(self._typed)
                field.setPlaceholderText(", ".join(known[:6]))
            elif kind == "date":
                earliest = np.fmin.reduce(table.column(name).values[:5000])
                field.setPlaceholderText(cell_text(earliest))
            field.textEdited.connect(self._typed)
            caption = label(shortened(name, 22), wrap=False)
            self._grid.addRow(caption, field)

    def _typed(self) -> None:
        from engine.data.cells.earlier_file import typed_column

        trained = self.controller.page.source
        assert trained
        texts = {name: field.text().strip() for name, field in self.fields.items()}
        try:
            columns = tuple(
                typed_column(trained.receipt, n, self._inputs[n], t) for n, t in texts.items() if t
            )
        except InputError as error:
            self.controller.attach(new_rows=None)
            self._subject = self.frame and self.subject(self.frame)
            self.jobs.cancel()
            self._not_computed(error)
            return
        rows = Table("", columns, np.ones(1, int)) if all(texts.values()) else None
        self.controller.attach(new_rows=rows)
