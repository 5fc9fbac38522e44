"""The plain editors: a line of text, a tick, and a choice."""

from collections.abc import Mapping
from typing import Any, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import Input, Settings, split_list
from engine.core.sheet import cell_text
from gui.look.widgets import column, combo, literal, restyle
from gui.state.controller import Controller


class Editor(QWidget):
    """Edits one setting. `changed` is for the user's edits only, never for `put`."""

    changed = Signal()
    place = "beside"  # its label: "beside" it or "inside" it
    matters = True  # for the present table
    field: QWidget  # what takes the focus, and is marked when wrong
    footer: QWidget | None = None  # stands below any error message

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__()
        self.spec, self.info = spec, info

    def value(self, others: Mapping[str, Any]) -> Any:
        """As typed; pydantic reads it. `others` holds the editors above this one."""
        raise NotImplementedError

    def put(self, value: Any) -> None:
        raise NotImplementedError

    def read(self, others: Mapping[str, Any]) -> dict[str, Any]:
        """With `write`, for an editor that serves more than its own setting."""
        return {self.objectName(): self.value(others)}

    def write(self, settings: Settings) -> None:
        self.put(getattr(settings, self.objectName()))

    def adapt(self, controller: Controller) -> None:
        """Takes up the present table and problem."""

    def mark(self, error: InputError | None) -> None:
        restyle(self.field, "wrong", error is not None)

    def hold(self, field: QWidget) -> None:
        self.field = field
        self.setLayout(column(field))


class TextEditor(Editor):
    """Numbers too: a spin box would round 1e-5 to 0."""

    field: QLineEdit

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.hold(QLineEdit())
        self._is_list = get_origin(info.annotation) is tuple
        self._blank = _(spec.blank) if info.default in (None, ()) else cell_text(info.default)
        self.field.setPlaceholderText(self._blank)
        self.field.textEdited.connect(self.changed)

    def value(self, others: Mapping[str, Any]) -> Any:
        text = self.field.text().strip()
        if text.lower() in ("", "auto", self._blank.lower()):
            return self.info.default
        return split_list(text) if self._is_list else text

    def put(self, value: Any) -> None:
        self.field.setText(", ".join(map(cell_text, value)) if self._is_list else cell_text(value))
        self.field.setCursorPosition(0)


class StartEditor(TextEditor):
    def adapt(self, controller: Controller) -> None:
        if (problem := controller.problem) and not problem.settings.start:
            numbers = ", ".join(cell_text(value, 4) for value in problem.default_start()[:8])
            self.field.setPlaceholderText(_("auto: {value}").format(value=numbers))


class ListEditor(TextEditor):
    """One value or several, each of which makes a run."""

    none = ""  # how an automatic value is typed among others

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        if info.default:
            self.field.setPlaceholderText(self._text(info.default))

    def value(self, others: Mapping[str, Any]) -> Any:
        text = self.field.text().strip()
        is_blank = text.lower() in ("", self._blank.lower()) or (text == "auto" and not self.none)
        return self.info.default if is_blank else text

    def put(self, value: Any) -> None:
        self.field.setText(self._text(value))
        self.field.setCursorPosition(0)

    def _text(self, values: tuple[Any, ...]) -> str:
        return ", ".join(cell_text(value) or _(self.none) for value in values)


class HiddenEditor(Editor):
    """Carries a setting that is edited elsewhere, and shows only what is wrong with it."""

    place, matters = "inside", False

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.field, self._value = self, info.default

    def value(self, others: Mapping[str, Any]) -> Any:
        return self._value

    def put(self, value: Any) -> None:
        self._value = value


class TickEditor(Editor):
    place = "inside"
    field: QCheckBox

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.hold(QCheckBox(literal(_(spec.label))))
        self.field.clicked.connect(self.changed)

    def value(self, others: Mapping[str, Any]) -> bool:
        return self.field.isChecked()

    def put(self, value: bool) -> None:
        self.field.setChecked(value)


class ChoiceEditor(Editor):
    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.box = combo()
        self.hold(self.box)
        self._value: Any = None
        self._offered: list[tuple[Any, str]] = []
        self._choices = {key: _(text) for key, text in spec.choices.items()}
        self.offer(self._choices)
        self.box.activated.connect(self._chosen)

    def choices(self, controller: Controller) -> Mapping[Any, str]:
        return self._choices

    def adapt(self, controller: Controller) -> None:
        is_automatic = self._value is None and controller.problem and not controller.error
        taken = controller.problem.taken() if controller.problem and is_automatic else {}
        self.offer(self.choices(controller), taken.get(self.objectName()))

    def offer(self, choices: Mapping[Any, str], automatic: Any = None) -> None:
        """`automatic` is the choice that an empty setting comes to."""
        if self.info.default is None:
            blank = _(self.spec.blank)
            if automatic is not None and automatic in choices:
                blank = _("auto: {value}").format(value=choices[automatic])
            choices = {None: blank, **choices}
        if self._offered != (offered := list(choices.items())):
            self._offered = offered
            self.box.clear()
            self.box.addItems(list(choices.values()))
        self.put(self._value)

    def value(self, others: Mapping[str, Any]) -> Any:
        return self._value

    def put(self, value: Any) -> None:
        self._value = value
        keys = [key for key, _text in self._offered]
        self.box.setCurrentIndex(keys.index(value) if value in keys else -1)

    def _chosen(self, index: int) -> None:
        self._value = self._offered[index][0]
        self.changed.emit()
