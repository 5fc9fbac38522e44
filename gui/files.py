"""The File menu's conversations: what to open, where to save, and whether to keep changes."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.i18n import _
from engine.project import SUFFIX
from gui.document import Document
from gui.preferences import Preferences
from gui.widgets import ask_what_to_open, ask_where_to_save, message_box, table_filter

MOST_RECENT = 8
Button = QMessageBox.StandardButton


class Files(QObject):
    table_chosen = Signal(object)  # its Path

    def __init__(self, window: QWidget, document: Document, preferences: Preferences):
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        document.failed.connect(self._complain)
        document.changed.connect(lambda: self._remember(document.path))

    @property
    def recent(self) -> list[Path]:
        return [Path(str(name)) for name in self._preferences.get("recent", [])]

    def new(self) -> None:
        self.unless_unsaved(self._document.start_afresh)

    def ask_to_open(self) -> None:
        projects = _("Descent Lab projects") + f" (*{SUFFIX})"
        both = _("Projects and tables") + f" (*{SUFFIX} " + table_filter().partition("(")[2]
        if path := ask_what_to_open(self._window, [both, projects, table_filter()]):
            self.open(path)

    def open(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX:
            self.unless_unsaved(lambda: self._document.open(path))
        else:
            self._remember(path)
            self.table_chosen.emit(path)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._document.path:
            self._document.save(self._document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        name = str(self._document.path or _("Untitled") + SUFFIX)
        if path := ask_where_to_save(self._window, name, _("Descent Lab projects")):
            self._document.save(path, then)

    def unless_unsaved(self, proceed: Callable[[], object]) -> None:
        if not self._document.is_modified:
            proceed()
            return
        answers = {Button.Save: lambda: self.save(proceed), Button.Discard: proceed}
        self._ask(_("Save the changes to this project?"), answers | {Button.Cancel: lambda: None})

    def offer_recovery(self) -> None:
        if copy := self._document.left_by_a_crash():
            answers = {
                Button.Open: lambda: self._document.open(copy, is_recovery=True),
                Button.Discard: lambda: copy.unlink(missing_ok=True),
                Button.Cancel: lambda: None,
            }
            self._ask(_("Descent Lab did not close properly. Open the unsaved work?"), answers)

    def _ask(self, question: str, answers: Mapping[Button, Callable[[], object]]) -> None:
        box = message_box(self._window, question, QMessageBox.Icon.Question)
        for answer in answers:
            box.addButton(answer)
        box.setDefaultButton(next(iter(answers)))
        box.finished.connect(lambda code: answers.get(Button(code), lambda: None)())
        box.open()

    def _remember(self, path: Path | None) -> None:
        if path:
            paths = dict.fromkeys([path.absolute(), *self.recent])
            self._preferences.set("recent", list(map(str, paths))[:MOST_RECENT])

    def _complain(self, message: str) -> None:
        message_box(self._window, message, QMessageBox.Icon.Warning).open()
