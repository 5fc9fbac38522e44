"""The File menu's conversations: what to open, where to save, and whether to keep changes.

New, Open and Quit leave the project. They wait for its saves to end, and then ask about whatever
is still unsaved. Only the latest of them is carried out.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.core.errors import InputError, OvertakenError
from engine.core.i18n import _, in_a_row
from engine.core.progress import Progress
from engine.project import SUFFIX
from gui.look.widgets import ask, ask_what_to_open, ask_where_to_save, message_box, table_filter
from gui.state.document import Document
from gui.state.preferences import Preferences
from gui.state.recovery import Recovery
from gui.state.tasks import Task, Tasks, once_done

if TYPE_CHECKING:
    from engine.project.file import Stamp
    from engine.project.model import Project

MOST_RECENT = 8
Button = QMessageBox.StandardButton
Action = Callable[[], object]


class Files(QObject):
    replaced = Signal()  # the document, by a new or an opened project
    changed = Signal()  # its name, or whether it is saved
    table_chosen = Signal(object)  # its Path

    def __init__(self, window: QWidget, home: Path, preferences: Preferences, tab: str):
        super().__init__(window)
        self._window, self._preferences, self._tasks = window, preferences, Tasks.of(window)
        self.recovery = Recovery(self, home, lambda: self.document.project())
        self.recovery.failed.connect(self._tasks.warned)
        self._tasks.failed.connect(self._explain)
        self._leaving: object = None  # stands for the latest New, Open or Quit
        self._discarded: int | None = None  # the revision that the user gave up for it
        self._opening: Task | None = None
        self._adopt(Document(self._window, tab))

    @property
    def recent(self) -> list[Path]:
        return [Path(str(name)) for name in self._preferences.get("recent", [])]

    @property
    def would_lose_work(self) -> bool:
        """Whether quitting now would."""
        document = self.document
        busy = document.saves or self._tasks.exports
        return bool(busy or document.is_modified or document.unsaved_tables())

    def new(self) -> None:
        self._leave(lambda: self._replace(Document(self._window, self.document.current)))

    def ask_to_open(self) -> None:
        projects = _("Descent Lab projects") + f" (*{SUFFIX})"
        both = _("Projects and tables") + f" (*{SUFFIX} " + table_filter().partition("(")[2]
        if path := ask_what_to_open(self._window, [both, projects, table_filter()]):
            self.open(path)

    def open(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX:
            self._leave(partial(self._read, path))
        else:
            self._remember(path)
            self.table_chosen.emit(path)

    def save(self) -> Task | None:
        path = self.document.destination
        return self.document.save(path) if path else self.save_as()

    def save_as(self) -> Task | None:
        document = self.document  # another may finish opening while the dialog is up
        name = str(document.destination or _("Untitled") + SUFFIX)
        path = ask_where_to_save(self._window, name, _("Descent Lab projects"))
        return document.save(path, overwrites=True) if path else None

    def quit(self, close: Action) -> None:
        def unless_exporting() -> None:
            if not (exports := self._tasks.exports):
                close()
                return
            question = _("An export is still being written. Quit without it?")
            answers = {
                _("Wait, then quit"): partial(self._after, exports, unless_exporting),
                _("Quit now"): partial(self._unless_unsaved, close),
                Button.Cancel: None,
            }
            ask(self._window, "\n".join([question, *(task.label for task in exports)]), answers)

        self._leave(unless_exporting)

    def offer_recovery(self) -> None:
        if copy := self.recovery.left_by_a_crash():
            answers = {
                Button.Open: lambda: self._leave(partial(self._read, copy, is_recovery=True)),
                Button.Discard: lambda: copy.unlink(missing_ok=True),
                Button.Cancel: None,
            }
            question = _("Descent Lab did not close properly. Open the unsaved work?")
            ask(self._window, question, answers)

    def _leave(self, proceed: Action) -> None:
        self._leaving, self._discarded = object(), None
        if self._opening:
            self._opening.cancel()
        self._unless_unsaved(proceed)

    def _after(self, tasks: list[Task], proceed: Action) -> None:
        """The user works on meanwhile, so there may be more to ask by then."""
        leaving = self._leaving

        def go_on() -> None:
            if leaving is self._leaving:
                self._unless_unsaved(proceed)

        once_done(tasks, go_on)

    def _unless_unsaved(self, proceed: Action) -> None:
        document = self.document
        tables = document.unsaved_tables()
        if document.saves:
            self._after(document.saves, proceed)
            return
        if self._discarded == document.revision or not (document.is_modified or tables):
            proceed()
            return

        def discard() -> None:
            self._discarded = document.revision
            self._unless_unsaved(proceed)

        def save() -> None:
            if task := self.save():
                self._discarded = document.revision  # of the tables, which the question named
                self._after([task], proceed)

        question = [_("Save the changes to this project?")] * document.is_modified
        if tables:
            warning = _("These earlier tables exist nowhere else, and will be lost: {names}.")
            question.append(warning.format(names=", ".join(tables)))
        saving = {Button.Save: save} if document.is_modified else {}
        answers = {**saving, Button.Cancel: None, Button.Discard: discard}
        ask(self._window, in_a_row(question), answers)

    def _read(self, path: Path, is_recovery: bool = False) -> None:
        revision, leaving = self.document.revision, self._leaving

        def read(progress: Progress) -> "tuple[Stamp | None, Project]":
            from engine.project.file import open_project, stamp_of

            return stamp_of(path), open_project(path, progress)

        def done(found: "tuple[Stamp | None, Project]") -> None:
            stamp, project = found
            if leaving is not self._leaving:
                return
            if self.document.revision != revision:  # edited meanwhile, or saved to this very file
                self._unless_unsaved(partial(self._read, path, is_recovery))
                return
            document = Document(self._window, project.current, project.pages)
            if not is_recovery:
                document.path, document.stamp = path, stamp
            self._replace(document)
            if is_recovery:
                self.recovery.adopt(path)
                document.mark_edited()

        self._opening = self._tasks.begin(_("Opening “{name}”…").format(name=path.name))
        self._opening.run(read, done)

    def _replace(self, document: Document) -> None:
        self.document.changed.disconnect(self._changed)
        self.document.retire()
        self._adopt(document)
        self.replaced.emit()

    def _adopt(self, document: Document) -> None:
        self.document = document
        document.changed.connect(self._changed)
        document.edited.connect(self.recovery.copy_soon)
        self._changed()

    def _changed(self) -> None:
        if not self.document.is_modified:
            self.recovery.discard()
        self._remember(self.document.path)
        self.changed.emit()

    def _remember(self, path: Path | None) -> None:
        if path:
            paths = dict.fromkeys([path.absolute(), *self.recent])
            self._preferences.set("recent", list(map(str, paths))[:MOST_RECENT])

    def _explain(self, error: InputError) -> None:
        if isinstance(error, OvertakenError):
            answers: dict[object, Action | None] = {
                _("Save as…"): self.save_as,
                _("Overwrite"): partial(self.document.save, error.path, overwrites=True),
                Button.Cancel: None,
            }
            ask(self._window, str(error), answers)
        else:
            message_box(self._window, str(error), QMessageBox.Icon.Warning).open()
