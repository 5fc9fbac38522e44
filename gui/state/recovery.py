"""The copy of unsaved work that survives a crash."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress
from engine.project import SUFFIX
from gui.state.jobs import Jobs

if TYPE_CHECKING:  # the window paints before the engine loads
    from engine.project.model import Project

DELAY = 2000  # milliseconds from an edit to its copy; longer for large tables


class Recovery(QObject):
    failed = Signal(str)  # once

    def __init__(self, parent: QObject, home: Path, project: Callable[[], "Project"]):
        super().__init__(parent)
        self._project = project
        self._folder = home / "recovery"
        self._copy = self._folder / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = _lock_of(self._copy)
        self._has_failed = False
        self._copying = Jobs(self)
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._write)

    def copy_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start(DELAY + self._project().cells // 1000)

    def discard(self) -> None:
        """There is no unsaved work."""
        self._soon.stop()
        self._copying.cancel()
        with suppress(OSError):  # then it is offered at the next start, which does no harm
            self._copy.unlink()

    def left_by_a_crash(self) -> Path | None:
        """The newest copy that no running window holds."""
        copies = sorted(self._folder.glob(f"[!.]*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        return next((path for path in copies if _lock_of(path).tryLock(0)), None)

    def adopt(self, left: Path) -> None:
        """The copy that a crash left has been opened, and is now this window's."""
        self._lock.tryLock(0)
        with suppress(OSError):
            left.replace(self._copy)

    def close(self) -> None:
        """Call it once every thread has finished."""
        self.discard()
        self._lock.unlock()

    def _write(self) -> None:
        if self._copying.busy:  # or steady typing would keep a large copy from ever finishing
            self.copy_soon()
            return
        with suppress(OSError):  # the write then fails, and is reported
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock.tryLock(0)
        copy, project = self._copy, self._project()

        def write(progress: Progress) -> None:
            from engine.project.file import save_project

            save_project(copy, project, progress)

        self._copying.start(write, lambda nothing: None, self._refused)

    def _refused(self, error: InputError) -> None:
        if not self._has_failed:
            self._has_failed = True
            message = _(
                "No recovery copy can be written in “{folder}”, so unsaved work would not survive "
                "a crash. Save often."
            )
            self.failed.emit(message.format(folder=self._folder))


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone
    return lock
