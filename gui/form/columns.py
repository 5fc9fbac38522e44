"""Editors that choose among a table's columns."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import Input
from engine.core.table import Column
from engine.core.wording import told_apart
from engine.data.options import KINDS
from engine.models.automatic_columns import is_usable
from gui.form.editors import ChoiceEditor, Editor
from gui.look.widgets import button, column, label, row, tooltip
from gui.state.controller import Controller

VISIBLE = 5  # rows of the list of features


def _chosen(controller: Controller) -> dict[str, Any]:
    """Known even where the problem cannot be built, which is when the user needs it most."""
    try:
        table = controller.page.table
        return controller.problem_type.chosen(controller.settings, table) if table else {}
    except InputError:
        return {}


class ColumnEditor(ChoiceEditor):
    def choices(self, controller: Controller) -> Mapping[Any, str]:
        columns = controller.page.table.columns if controller.page.table else ()
        return {column.name: column.name for column in columns if column.kind == "number"}


class ColumnsEditor(Editor):
    """Every column but the target."""

    place = "inside"
    field: QListWidget

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.field = QListWidget()
        self.field.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        every = button(
            _("All"),
            partial(self._tick_all, True),
            "link",
            _("Tick every column of numbers or of categories."),
        )
        none = button(_("None"), partial(self._tick_all, False), "link", _("Untick every column."))
        top = row(label(_(spec.label), wrap=False), None, every, none)
        self.setLayout(column(top, self.field, spacing=2))
        self.field.setUniformItemSizes(True)
        self.field.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._value: tuple[str, ...] | None = None
        self._names: list[str] = []
        self._columns: list[Column] = []
        self.field.itemChanged.connect(self._ticked)

    def value(self, others: Mapping[str, Any]) -> tuple[str, ...] | None:
        if self._value and others["target"] in self._value:
            self._value = tuple(name for name in self._value if name != others["target"]) or None
        return self._value

    def put(self, value: tuple[str, ...] | None) -> None:
        self._value = value

    def adapt(self, controller: Controller) -> None:
        chosen, table = _chosen(controller), controller.page.table
        columns = [c for c in (table.columns if table else ()) if c.name != chosen.get("target")]
        ticked = set(chosen.get("features", ()) if self._value is None else self._value)
        self._columns = columns
        height = max(self.fontMetrics().height() + 2, 20)
        with QSignalBlocker(self.field):
            if self._names != (names := [each.name for each in columns]):
                self._names = names
                self.field.clear()
                self.field.addItems(told_apart(names, 30))
            for index, each in enumerate(columns):
                item = self.field.item(index)
                item.setSizeHint(QSize(0, height))  # Chinese and Latin rows alike
                item.setToolTip(tooltip(f"{each.name}\n{_(KINDS[each.kind])}"))
                item.setCheckState(Qt.CheckState(2 * (each.name in ticked)))
        rows = max(min(len(columns), VISIBLE + 0.5), 1)
        self.field.setFixedHeight(round(rows * height) + 9)

    def _tick_all(self, is_ticked: bool) -> None:
        self._value = tuple(c.name for c in self._columns if is_ticked and is_usable(c))
        self.changed.emit()

    def _ticked(self, item: QListWidgetItem) -> None:
        states = (self.field.item(index).checkState() for index in range(len(self._names)))
        pairs = zip(self._names, states, strict=True)
        self._value = tuple(name for name, state in pairs if state is Qt.CheckState.Checked)
        self.changed.emit()
