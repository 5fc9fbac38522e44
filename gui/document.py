"""The open project: its tabs' controllers, its file, and the copy that survives a crash."""

import uuid
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from engine.errors import InputError
from engine.i18n import _
from engine.problems.registry import TITLES
from engine.progress import Progress
from engine.project import SUFFIX
from gui.jobs import Jobs

if TYPE_CHECKING:  # the window paints before the engine loads
    from engine.project.model import Page, Project
    from gui.controller import Controller

RECOVERY_DELAY = 2000  # milliseconds from an edit to its copy; longer for large tables


class Document(QObject):
    replaced = Signal()  # by a new or an opened project
    changed = Signal()  # its name, or whether it is saved
    failed = Signal(str)

    def __init__(self, parent: QObject, home: Path):
        super().__init__(parent)
        self.path: Path | None = None
        self.is_modified = False
        self.current = next(iter(TITLES))
        self.controllers: dict[str, Controller] = {}
        self.jobs = Jobs(self)
        self._unopened: dict[str, Page] = {}
        self._folder = home / "recovery"
        self._copy = self._folder / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = _lock_of(self._copy)
        self._copying = Jobs(self)
        self._copy_soon = QTimer(self, singleShot=True)
        self._copy_soon.timeout.connect(self._write_copy)

    def controller(self, key: str) -> "Controller":
        if key not in self.controllers:
            from gui.controller import Controller

            self.controllers[key] = Controller(self, key, self._unopened.pop(key, None))
            self.controllers[key].edited.connect(self._edited)
        return self.controllers[key]

    def project(self) -> "Project":
        from engine.project.model import Project

        self.controller(self.current)
        pages = self._unopened | {key: each.page for key, each in self.controllers.items()}
        return Project(pages, self.current)

    def start_afresh(self, project: "Project | None" = None, path: Path | None = None) -> None:
        for controller in self.controllers.values():
            controller.retire()
        self.controllers, self._unopened = {}, dict(project.pages) if project else {}
        self.current = project.current if project else self.current
        self._mark_saved(path)
        self.replaced.emit()

    def open(self, path: Path, is_recovery: bool = False) -> None:
        def read(progress: Progress) -> "Project":
            from engine.project.file import open_project

            return open_project(path, progress)

        def done(project: "Project") -> None:
            self.start_afresh(project, None if is_recovery else path)
            if is_recovery:
                self._lock.tryLock(0)
                path.replace(self._copy)
                self._edited()

        self.jobs.start(read, done, self._refused, _("Opening…"))

    def save(self, path: Path, then: Callable[[], object] | None = None) -> None:
        project = self.project()

        def done(nothing: None) -> None:
            self._mark_saved(path)
            if self.project().pages != project.pages:  # edited while it was being written
                self._edited()
            elif then:
                then()

        self.jobs.start(_saving(path, project), done, self._refused, _("Saving…"))

    def left_by_a_crash(self) -> Path | None:
        """The newest copy that no running window holds."""
        copies = sorted(self._folder.glob(f"[!.]*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        return next((path for path in copies if _lock_of(path).tryLock(0)), None)

    def close(self) -> None:
        """Call it once every thread has finished."""
        self._mark_saved(self.path)
        self._lock.unlock()

    def _mark_saved(self, path: Path | None) -> None:
        self.path, self.is_modified = path, False
        self._copy_soon.stop()
        self._copying.cancel()
        self._copy.unlink(missing_ok=True)
        self.changed.emit()

    def _edited(self) -> None:
        if not self.is_modified:
            self.is_modified = True
            self.changed.emit()
        if not self._copy_soon.isActive():
            tables = [each.page.table for each in self.controllers.values() if each.page.table]
            cells = sum(len(table) * len(table.columns) for table in tables)
            self._copy_soon.start(RECOVERY_DELAY + cells // 1000)

    def _write_copy(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock.tryLock(0)
        # A failure here must not interrupt the user, who can still save.
        self._copying.start(_saving(self._copy, self.project()), lambda _: None, lambda _: None)

    def _refused(self, error: InputError) -> None:
        self.failed.emit(str(error))


def _saving(path: Path, project: "Project") -> Callable[[Progress], None]:
    def write(progress: Progress) -> None:
        from engine.project.file import save_project

        save_project(path, project, progress)

    return write


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone
    return lock
