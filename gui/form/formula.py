"""The editor of a typed formula: its examples, its typeset echo, and the place of an error."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import QMimeData, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QTextEdit

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import Input
from gui.form.editors import Editor
from gui.look.theme import faded, theme
from gui.look.typeset import Typeset
from gui.look.widgets import column, label, literal, menu_button, row
from gui.state.controller import Controller

MOST_LINES = 6


class FormulaField(QPlainTextEdit):
    """One line of text that wraps, and grows to show it."""

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, undoRedoEnabled=False)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self.document().setDocumentMargin(2)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()  # it goes on to the form, which runs
        else:
            super().keyPressEvent(event)

    def event(self, event: Any) -> bool:
        keys = QKeySequence.StandardKey
        is_offer = event.type() == event.Type.ShortcutOverride
        if is_offer and (event.matches(keys.Undo) or event.matches(keys.Redo)):
            return False  # the window's own undo covers the form
        return super().event(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        # Far past the limit, so that it is still refused, yet short enough to lay out at once.
        self.insertPlainText(" ".join(source.text()[:20_000].split()))

    def _fit(self) -> None:
        """Left to Qt, a scroll bar narrows the text, which grows the field, which ends the bar."""
        lines = max(round(self.document().size().height()), 1)
        bars = Qt.ScrollBarPolicy
        self.setHorizontalScrollBarPolicy(bars.ScrollBarAlwaysOff)
        vertical = bars.ScrollBarAlwaysOn if lines > MOST_LINES else bars.ScrollBarAlwaysOff
        self.setVerticalScrollBarPolicy(vertical)
        self.setFixedHeight(min(lines, MOST_LINES) * self.fontMetrics().lineSpacing() + 15)


class FormulaEditor(Editor):
    place = "inside"
    field: FormulaField

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.field = FormulaField()
        self.field.textChanged.connect(self.changed)
        self.echo = Typeset()
        self.examples = QMenu(self)
        for name in spec.examples:
            self.examples.addAction(literal(_(name)), partial(self._show_example, name))
        gallery = menu_button(_("Examples"), self.examples)
        self.top = row(label(_(spec.label), "heading", wrap=False), None, gallery)
        self.setLayout(column(self.top, self.field, spacing=4))
        self.footer = self.echo

    def value(self, others: Mapping[str, Any]) -> str:
        return self.field.toPlainText()

    def put(self, value: str) -> None:
        if value != self.field.toPlainText():
            with QSignalBlocker(self.field):
                self.field.setPlainText(value)

    def adapt(self, controller: Controller) -> None:
        self.controller = controller
        if controller.problem:
            self.echo.show_lines(controller.problem.typeset())
        self.echo.setEnabled(not controller.error or controller.error.field != self.objectName())

    def mark(self, error: InputError | None) -> None:
        super().mark(error)
        marks = []
        text = self.field.toPlainText()
        if error and error.span and text:
            first = min(error.span[0], len(text) - 1)
            last = max(error.span[1], first + 1)
            # Qt counts in UTF-16, where some characters take two places.
            ends = (len(text[:end].encode("utf-16-le")) // 2 for end in (first, last))
            cursor = self.field.textCursor()
            cursor.setPosition(next(ends))
            cursor.setPosition(next(ends), QTextCursor.MoveMode.KeepAnchor)
            style = QTextCharFormat()
            style.setBackground(faded(theme().bad, 0.25))
            style.setUnderlineColor(QColor(theme().bad))
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            marks = [QTextEdit.ExtraSelection()]
            marks[0].cursor, marks[0].format = cursor, style
        self.field.setExtraSelections(marks)

    def _show_example(self, name: str) -> None:
        self.controller.take_example(self.spec.examples[name])
