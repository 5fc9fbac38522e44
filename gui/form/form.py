"""Lays out the editors of some Settings, reads them, and marks the one that is wrong."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import SEVERAL, Input, Settings
from gui.form.editors import ChoiceEditor, Editor, ListEditor, TextEditor, TickEditor
from gui.look.widgets import column, label, row, tell, tooltip

Editors = Mapping[str, type[Editor]]  # by an Input's `editor`, or by a setting's name


class Line(QWidget):
    """An editor with its label, and room below for what is wrong with it."""

    def __init__(self, editor: Editor):
        super().__init__()
        self.editor = editor
        self.complaint = label(role="error")
        self.complaint.hide()
        spec = editor.spec
        self.setToolTip(tooltip(_(spec.help)))
        editor.field.setAccessibleName(_(spec.label))
        editor.field.setAccessibleDescription(_(spec.help))
        body = row(editor)
        if editor.place == "beside":
            caption = label(_(spec.label), wrap=False)
            caption.setBuddy(editor.field)
            caption.setMinimumSize(self.fontMetrics().horizontalAdvance("0" * 13), 24)
            body.insertWidget(0, caption, 0, Qt.AlignmentFlag.AlignTop)
            body.setStretch(1, 1)
        footer = [editor.footer] if editor.footer else []
        self.setLayout(column(body, self.complaint, *footer, spacing=3))


class Form(QWidget):
    """It owns its lines, and whoever uses it arranges them."""

    edited = Signal(object, object, str)  # Settings, each bad field's error, the field edited

    def __init__(self, kind: type[Settings], editors: Editors):
        super().__init__()
        self._settings: Settings | None = None  # the last good value of every field
        self._wrong: set[str] = set()  # the lines that hold something else
        self.lines: dict[str, Line] = {}
        self._served: dict[str, str] = {}
        for name, spec in kind.inputs():
            if spec.editor in self.lines:  # that setting's editor serves this one too
                self._served[name] = spec.editor
                continue
            info = kind.model_fields[name]
            maker = editors.get(spec.editor or name) or _plain_editor(spec, info)
            editor = maker(spec, info)
            editor.setObjectName(name)
            editor.changed.connect(self._edited)
            self.lines[name] = Line(editor)

    def put(self, settings: Settings, kept: Sequence[InputError] = ()) -> None:
        """Rewrites only what differs, and not the fields with these errors: someone is typing."""
        old = dict(self._settings or ())
        stale = {self._line_of(n) for n, value in settings if n not in old or old[n] != value}
        still_wrong = {self._line_of(error.field) for error in kept}
        for name, line in self.lines.items():
            if name in (stale | self._wrong) - still_wrong:
                line.editor.write(settings)
        self._settings, self._wrong = settings, still_wrong
        self.hide_idle(settings)

    def hide_idle(self, settings: Settings) -> None:
        for line in self.lines.values():
            line.setHidden(not (line.editor.matters and line.editor.spec.when(settings)))

    def mark(self, error: InputError | None) -> Line | None:
        """Gives the line that the error belongs to."""
        wrong = self.lines.get(self._line_of(error.field)) if error else None
        for line in self.lines.values():
            line.editor.mark(error if line is wrong else None)
            tell(line.complaint, str(error) if line is wrong else "")
        if wrong:
            wrong.show()
        return wrong

    def _line_of(self, field: str) -> str:
        name = field.partition(".")[0]
        return self._served.get(name, name)

    def _edited(self) -> None:
        assert self._settings
        values: dict[str, Any] = {}
        for line in self.lines.values():
            values |= line.editor.read(values)
        self._settings, errors = self._settings.salvaged(values)
        self._wrong = {self._line_of(error.field) for error in errors}
        self.edited.emit(self._settings, errors, self.sender().objectName())


def _plain_editor(spec: Input, info: FieldInfo) -> type[Editor]:
    if spec.choices:
        return ChoiceEditor
    if SEVERAL in info.metadata:
        return ListEditor
    return TickEditor if info.annotation is bool else TextEditor
