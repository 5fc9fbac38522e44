"""The editors of a typed model: its text, with columns to insert, and its parameters."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QMenu

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import Input, Settings, plain_number
from engine.core.sheet import cell_text
from engine.formula.model import quote
from engine.models.curve.gallery import GALLERY, Example
from engine.problems.curve_fit import CurveSettings, example_for, parsed, typed_start
from engine.project.model import Page
from gui.form.editors import ChoiceEditor, Editor
from gui.form.formula import FormulaEditor
from gui.look.widgets import label, literal, menu_button, named, tooltip
from gui.state.controller import Controller


class ModelEditor(FormulaEditor):
    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        for example in GALLERY.values():
            self.examples.addAction(literal(example.name), partial(self._use, example))
        self.columns = QMenu(self)
        self.columns.aboutToShow.connect(self._list_columns)
        self.top.insertWidget(2, menu_button(_("Insert column"), self.columns))

    def _list_columns(self) -> None:
        self.columns.clear()
        table = self.controller.page.table
        for column in table.columns[:200] if table else ():
            if column.kind != "text":
                self.columns.addAction(literal(column.name), partial(self._insert, column.name))

    def _insert(self, name: str) -> None:
        cursor, document = self.field.textCursor(), self.field.document()
        joins = document.characterAt(cursor.selectionStart() - 1).isalnum()
        self.field.insertPlainText(" " * joins + quote(name))
        self.field.setFocus()

    def _use(self, example: Example) -> None:
        """On the user's columns. A sample gives way to the one that suits the example."""
        source = self.controller.page.source
        if source and source.made_from == "sample":
            self.controller.show_example(Page.opening(self.controller.key, example.label))
        elif table := self.controller.page.table:
            model = example_for(example, table, self.controller.settings.model)
            self.controller.take_example({"model": model, "start": (), "fixed": {}})


class TimeUnitEditor(ChoiceEditor):
    def adapt(self, controller: Controller) -> None:
        super().adapt(controller)
        model = controller.problem.model if controller.problem else None
        self.matters = bool(model and model.clocks)


class ParametersEditor(Editor):
    """A start value for each parameter, and a tick that holds it there."""

    place = "inside"

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.field = self
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("0" * 13))
        self.rows: dict[str, tuple[QLineEdit, QCheckBox]] = {}
        self._guesses: dict[str, str] = {}
        self._settings = CurveSettings()

    def read(self, others: Mapping[str, Any]) -> dict[str, Any]:
        if not self.rows:
            return {"start": self._settings.start, "fixed": self._settings.fixed}
        typed = {name: plain_number(line.text()) or None for name, (line, _) in self.rows.items()}
        fixed = {
            name: typed[name] or "" for name, (_, tick) in self.rows.items() if tick.isChecked()
        }
        is_used = any(value for name, value in typed.items() if name not in fixed)
        return {"start": tuple(typed.values()) if is_used else (), "fixed": fixed}

    def write(self, settings: Settings) -> None:
        assert isinstance(settings, CurveSettings)
        self._settings = settings
        try:
            values = typed_start(settings, tuple(self.rows)) | settings.fixed
        except InputError:  # they are for the next model's parameters
            return
        for name, (line, tick) in self.rows.items():
            line.setText(cell_text(values.get(name)))
            tick.setChecked(name in settings.fixed)

    def adapt(self, controller: Controller) -> None:
        problem, table = controller.problem, controller.page.table
        try:
            names = parsed(controller.settings.model, table).parameters if table else ()
        except InputError:
            return
        if names != tuple(self.rows):
            self._lay_out(names)
            self.write(controller.settings)
        guesses = zip(problem.names, problem.start(), strict=True) if problem else ()
        self._guesses = {name: cell_text(value, 4) for name, value in guesses}
        for name, (line, _tick) in self.rows.items():
            guess = self._guesses.get(name)
            line.setPlaceholderText(_("auto: {value}").format(value=guess) if guess else _("auto"))

    def _lay_out(self, names: tuple[str, ...]) -> None:
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        self.rows = {}
        for place, name in enumerate(names):
            caption = _("Start {name}").format(name=name[:12])
            line, tick = self.rows[name] = named(QLineEdit(), caption), QCheckBox(_("hold"))
            tick.setToolTip(tooltip(_("Keep {name} at this value.").format(name=name)))
            line.textEdited.connect(self.changed)
            tick.clicked.connect(self._held)
            for side, part in enumerate((label(caption, wrap=False), line, tick)):
                self._grid.addWidget(part, place, side)

    def _held(self) -> None:
        for name, (line, tick) in self.rows.items():
            if tick.isChecked() and not line.text():
                line.setText(self._guesses.get(name, "1"))
        self.changed.emit()
