"""Slow work that the user asked for by name: a save, an export, a copy.

Unlike a request to `Jobs`, a Task is never superseded. It goes on whatever becomes of the widgets
that began it, and it ends in one of three ways, each of which is shown.
"""

from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress
from gui.state.jobs import Job


class State(Enum):
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class Task(QObject):
    """One save, export or copy, with its own progress and Cancel. No other work replaces it."""

    ended = Signal()

    def __init__(self, parent: QObject, label: str, is_export: bool):
        super().__init__(parent)
        self.label, self.is_export = label, is_export
        self.state = State.RUNNING
        self.message = ""  # on how it ended
        self.error: Exception | None = None
        self.prepared = 0.0  # the share of the work that was done before `run`
        self._job: Job | None = None

    @property
    def fraction(self) -> float:
        return self.prepared + (1 - self.prepared) * (self._job.fraction if self._job else 0.0)

    def run(self, work: Callable[[Progress], Any], done: Callable[[Any], str | None]) -> None:
        """Does the work on a thread. `done` takes what it returns, and may give a message."""
        job = self._job = Job(work)

        def finished() -> None:
            self._job = None
            if job.has_result:
                self._end(State.DONE, done(job.result) or "")
            elif job.error:
                self.fail(job.error)
            else:
                self.cancel()

        job.on_finished = finished
        job.launch()

    def cancel(self) -> None:
        """Work on a thread may be past stopping, and then it ends as done."""
        if self._job:
            self._job.cancelled = True
        elif self.state is State.RUNNING:
            self._end(State.CANCELLED, _("Cancelled: {task}").format(task=self.label))

    def fail(self, error: Exception) -> None:
        self.error = error
        self._end(State.FAILED, "")
        if not isinstance(error, InputError):
            raise error  # to the error dialog

    def _end(self, state: State, message: str) -> None:
        self.state, self.message = state, message
        self.ended.emit()
        self.deleteLater()


class Tasks(QObject):
    """The Tasks of one window. They outlive the project that began them."""

    began = Signal(Task)
    failed = Signal(object)  # with an InputError
    warned = Signal(str)  # of something that stops nothing, but must be read

    def __init__(self, parent: QObject):
        super().__init__(parent)
        self.running: list[Task] = []

    @classmethod
    def of(cls, part: QObject) -> "Tasks":
        """The tasks of the window that this is a part of."""
        while parent := part.parent():
            part = parent
        return part.findChild(cls) or cls(part)

    @property
    def exports(self) -> list[Task]:
        return [task for task in self.running if task.is_export]

    def begin(self, label: str, is_export: bool = False) -> Task:
        task = Task(self, label, is_export)
        self.running.append(task)
        task.ended.connect(self._ended)
        self.began.emit(task)
        return task

    def _ended(self) -> None:
        task = self.sender()
        assert isinstance(task, Task)
        self.running.remove(task)
        if isinstance(task.error, InputError):
            self.failed.emit(task.error)


def once_done(tasks: Collection[Task], proceed: Callable[[], object]) -> None:
    """Goes on when the last of them ends, unless one failed or was cancelled."""

    def check() -> None:
        if all(task.state is State.DONE for task in tasks):
            proceed()

    for task in tasks:
        if task.state is State.RUNNING:
            task.ended.connect(check)
    check()
