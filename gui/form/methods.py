"""Editors for the methods that race, and for the settings of each."""

from collections.abc import Mapping
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QWidget

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import Input
from engine.optimize.methods.registry import METHODS
from engine.optimize.methods.tuning import Tuning
from gui.form.editors import Editor, TextEditor
from gui.look.theme import method_colour
from gui.look.widgets import column, label, tooltip
from gui.state.controller import Controller


class MethodsEditor(Editor):
    place = "inside"

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 3)
        grid.setVerticalSpacing(2)
        self.boxes: dict[str, QCheckBox] = {}
        rows = (len(METHODS) + 1) // 2
        for index, (key, method) in enumerate(METHODS.items()):
            box = self.boxes[key] = QCheckBox(method.name)
            colour = method_colour(key)
            # The tick box doubles as the key to the method's colour in the plots.
            box.setStyleSheet(
                f"QCheckBox::indicator {{ border-color: {colour}; }}"
                f"QCheckBox::indicator:checked {{ background: {colour}; }}"
            )
            box.setToolTip(tooltip(f"{method.name}\n{method.equation}"))
            box.clicked.connect(self.changed)
            grid.addWidget(box, index % rows, index // rows)
        self.field = self.boxes["gd"]
        self._order: tuple[str, ...] = ()

    def value(self, others: Mapping[str, Any]) -> tuple[str, ...]:
        ticked = tuple(key for key, box in self.boxes.items() if box.isChecked())
        return self._order if set(ticked) == set(self._order) else ticked

    def put(self, value: tuple[str, ...]) -> None:
        self._order = value
        for key, box in self.boxes.items():
            box.setChecked(key in value)


class TuningEditor(Editor):
    """A few lines for each ticked method."""

    place = "inside"

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.field = self
        self.setLayout(column(spacing=0))
        self.lines: dict[tuple[str, str], TextEditor] = {}
        self._groups: dict[str, QWidget] = {}
        self._tuning: dict[str, Tuning] = {}

    def value(self, others: Mapping[str, Any]) -> dict[str, Any]:
        values: dict[str, Any] = {k: t for k, t in self._tuning.items() if k not in self._groups}
        for (key, name), line in self.lines.items():
            if (typed := line.value({})) != line.info.default:
                values.setdefault(key, {})[name] = typed
        return values

    def put(self, value: dict[str, Tuning]) -> None:
        self._tuning = value
        for key, name in self.lines:
            self._fill(key, name)

    def adapt(self, controller: Controller) -> None:
        ticked = [key for key in controller.settings.methods if METHODS[key].settings]
        for key in ticked:
            if key not in self._groups:
                self._add_group(key)
        for key, group in self._groups.items():
            group.setVisible(key in ticked)

    def mark(self, error: InputError | None) -> None:
        for (key, name), line in self.lines.items():
            is_wrong = error and error.field == f"tuning.{key}.{name}"
            line.mark(error if is_wrong else None)
            if is_wrong:
                self._groups[key].show()

    def _add_group(self, key: str) -> None:
        group = self._groups[key] = QWidget()
        rows = QFormLayout(group)
        rows.setContentsMargins(0, 6, 0, 0)
        rows.setVerticalSpacing(4)
        rows.addRow(label(METHODS[key].name, "heading"))
        specs = dict(Tuning.inputs())
        for name in METHODS[key].settings:
            line = self.lines[key, name] = TextEditor(specs[name], Tuning.model_fields[name])
            line.setToolTip(tooltip(_(specs[name].help)))
            line.field.setAccessibleName(f"{METHODS[key].name}: {_(specs[name].label)}")
            line.changed.connect(self.changed)
            caption = label(_(specs[name].label), wrap=False)
            caption.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 13))
            rows.addRow(caption, line)
            self._fill(key, name)
        self.layout().addWidget(group)  # type: ignore[union-attr]

    def _fill(self, key: str, name: str) -> None:
        line = self.lines[key, name]
        value = getattr(self._tuning.get(key, Tuning()), name)
        line.put(None if value == line.info.default else value)
