"""One project that is open: its tabs' controllers, its file, and the saves on their way there.

Each project gets a Document of its own, so a save that ends can touch no other.
"""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal

from engine.core.atomic import check_target
from engine.core.i18n import _, in_a_row
from engine.core.progress import Progress
from gui.state.tasks import State, Task, Tasks

if TYPE_CHECKING:  # the window paints before the engine loads
    from engine.data.source import Source
    from engine.project.file import Stamp
    from engine.project.model import Page, Project
    from gui.state.controller import Controller


class _Save(NamedTuple):
    task: Task
    path: Path
    overwrites: bool  # even a file that another program has written


class Document(QObject):
    """An open project. A save takes a snapshot of it, and reports back to it alone."""

    edited = Signal()
    changed = Signal()  # its name, or whether it is saved

    def __init__(self, window: QObject, current: str, pages: "dict[str, Page] | None" = None):
        super().__init__()
        self.current = current
        self.path: Path | None = None
        self.stamp: Stamp | None = None  # of the file, when it last held this project
        self.is_modified = False
        self.revision = 0  # it rises with every edit, and with every save that is asked for
        self.controllers: dict[str, Controller] = {}
        self._queue: list[_Save] = []  # only the first is being written
        # The window owns the controllers, since their widgets last a moment longer than this does.
        self._window, self._tasks = window, Tasks.of(window)
        self._resting = dict(pages or {})  # the pages that have no controller
        self._saved_sources: WeakSet[Source] = WeakSet(_sources(self._resting))

    def controller(self, key: str) -> "Controller":
        if key not in self.controllers:
            from gui.state.controller import Controller

            self.controllers[key] = Controller(self._window, key, self._resting.pop(key, None))
            self.controllers[key].edited.connect(self.mark_edited)
        return self.controllers[key]

    def project(self) -> "Project":
        from engine.project.model import Project

        if self.current not in self._resting:
            self.controller(self.current)
        pages = self._resting | {key: each.page for key, each in self.controllers.items()}
        return Project(pages, self.current)

    def files_read(self) -> list[Path]:
        """The user's own tables, which nothing may overwrite."""
        predicted = [each.new_rows_source for each in self.controllers.values()]
        sources = [*_sources(self.project().pages), *filter(None, predicted)]
        return [source.path for source in sources if source.path]

    def unsaved_tables(self) -> list[str]:
        """The names of those that were replaced on a tab, and that exist nowhere else."""
        earlier = (source for each in self.controllers.values() for source in each.earlier)
        return [source.table.name for source in earlier if source not in self._saved_sources]

    def mark_edited(self) -> None:
        self.revision += 1
        if not self.is_modified:
            self.is_modified = True
            self.changed.emit()
        self.edited.emit()

    @property
    def saves(self) -> list[Task]:
        """Those that have not ended."""
        return [save.task for save in self._queue]

    @property
    def destination(self) -> Path | None:
        """Where Save writes: its file, or the one that it is about to have."""
        return self._queue[-1].path if self._queue else self.path

    def save(self, path: Path, overwrites: bool = False) -> Task:
        """Saves are written in the order in which they were asked for."""
        self.revision += 1
        task = self._tasks.begin(_("Saving “{name}”…").format(name=path.name))
        task.ended.connect(self._save_ended)
        self._queue.append(_Save(task, path, overwrites))
        if len(self._queue) == 1:
            self._write(self._queue[0])
        return task

    def retire(self) -> None:
        """It can still be saved, as it must be if a Save dialog was open meanwhile."""
        self._resting |= {key: each.page for key, each in self.controllers.items()}
        for controller in self.controllers.values():
            controller.retire()
        self.controllers = {}

    def _save_ended(self) -> None:
        was_first = self._queue[0].task.state is not State.RUNNING
        self._queue = [save for save in self._queue if save.task.state is State.RUNNING]
        if was_first and self._queue:
            self._write(self._queue[0])

    def _write(self, save: _Save) -> None:
        project, revision, path, read = self.project(), self.revision, save.path, self.files_read()
        expected = None if save.overwrites or path != self.path else self.stamp
        unusable = [str(e) for each in self.controllers.values() for e in each.typing_errors]

        def write(progress: Progress) -> "Stamp | None":
            from engine.project.file import save_project

            check_target(path, read)
            return save_project(path, project, progress, expected)

        def done(stamp: "Stamp | None") -> str:
            self.path, self.stamp = path, stamp
            self.is_modified = self.revision != revision
            self._saved_sources.update(_sources(project.pages))
            self.changed.emit()
            if unusable:
                lead = _("Saved, but a field that cannot be used keeps its last good value.")
                self._tasks.warned.emit(in_a_row([lead, *unusable]))
            return _("Saved “{name}”.").format(name=path.name)

        save.task.run(write, done)


def _sources(pages: "dict[str, Page]") -> "list[Source]":
    return [page.source for page in pages.values() if page.source]
