"""Editors for the methods that race, and for the settings of each."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QWidget

from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.settings import Input
from engine.core.sheet import cell_text
from engine.optimize.methods.registry import AUTO, METHODS, PLAIN
from engine.optimize.runs.spec import method_of
from engine.optimize.runs.tuning import Tuning
from gui.form.editors import Editor, ListEditor
from gui.look.widgets import button, column, hatted, label, row, tooltip
from gui.state.controller import Controller


class MethodsEditor(Editor):
    """Until the user picks, the tick stands at the method that was chosen for them."""

    place = "inside"

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        tip = _("Plain descent if a constant rate can finish promptly, and else adaptive descent.")
        self.automatic = button(_("Choose for me"), self._leave_to_the_app, "link", tip)
        self.chosen = label(_("chosen for you"), "note", wrap=False)
        heading = label(_(spec.label), "heading", wrap=False)
        heading.setMinimumHeight(self.automatic.sizeHint().height())
        grid = QGridLayout()
        self.setLayout(column(row(heading, None, self.automatic, self.chosen), grid, spacing=2))
        grid.setContentsMargins(0, 0, 0, 3)
        grid.setVerticalSpacing(2)
        self.boxes: dict[str, QCheckBox] = {}
        rows = (len(METHODS) + 1) // 2
        for index, (key, method) in enumerate(METHODS.items()):
            box = self.boxes[key] = QCheckBox(method.name)
            box.setToolTip(hatted(tooltip("\n".join([method.name, *method.parts])), self.font()))
            box.clicked.connect(self._picked)
            grid.addWidget(box, index % rows, index // rows)
        self.field = self.boxes["gd"]
        self._keys: tuple[str, ...] = ()

    def value(self, others: Mapping[str, Any]) -> tuple[str, ...]:
        return self._keys

    def put(self, value: tuple[str, ...]) -> None:
        self._keys = value
        self.automatic.setVisible(value != (AUTO,))
        self.chosen.setVisible(value == (AUTO,))
        if AUTO not in value:
            self._tick(value)

    def adapt(self, controller: Controller) -> None:
        if AUTO in self._keys:
            entries = controller.runs.entries
            taken = [e.spec.method for e in entries if e.asked and e.asked.method == AUTO]
            self._tick([*self._keys, *(taken or [PLAIN.key])])

    def _tick(self, keys: Sequence[str]) -> None:
        for key, box in self.boxes.items():
            box.setChecked(key in keys)

    def _picked(self) -> None:
        self.put(tuple(key for key, box in self.boxes.items() if box.isChecked()))
        self.changed.emit()

    def _leave_to_the_app(self) -> None:
        self.put((AUTO,))
        self.changed.emit()


class OwnRateEditor(ListEditor):
    none = N_("auto")


class TuningEditor(Editor):
    """A few lines for each ticked method."""

    place = "inside"

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.field = self
        self.setLayout(column(spacing=0))
        self.lines: dict[tuple[str, str], ListEditor] = {}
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
        ticked = [
            method.key for method in map(method_of, controller.settings.methods) if method.rule
        ]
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
        blanks = {
            "rate": _("shared") if METHODS[key].shares_rate else None,
            **METHODS[key].settings,
        }
        for name, blank in blanks.items():
            kind = OwnRateEditor if name == "rate" else ListEditor
            line = self.lines[key, name] = kind(specs[name], Tuning.model_fields[name])
            line.field.setPlaceholderText(cell_text(blank) or _("auto"))
            line.setToolTip(tooltip(_(specs[name].help)))
            line.field.setAccessibleName(f"{METHODS[key].name}: {_(specs[name].label)}")
            line.changed.connect(self.changed)
            caption = label(_(specs[name].label), wrap=False)
            caption.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 13))
            rows.addRow(caption, line)
            self._fill(key, name)
        self.layout().addWidget(group)  # type: ignore[union-attr]

    def _fill(self, key: str, name: str) -> None:
        self.lines[key, name].put(getattr(self._tuning.get(key, Tuning()), name))
