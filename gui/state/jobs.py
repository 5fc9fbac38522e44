"""Slow work off the window's thread. Only the latest request of a Jobs is ever answered."""

import gc
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import QCoreApplication, QObject, QThread, QTimer, Signal

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Cancelled, Progress


class Thread(QThread):
    """A thread that outlives whoever started it: destroying a running QThread aborts Qt."""

    running: ClassVar[set["Thread"]] = set()

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.cancelled = False
        self.error: Exception | None = None
        self.on_finished: Callable[[], None] | None = None  # called on the window's thread
        self.finished.connect(self._retire)

    def work(self) -> None:
        raise NotImplementedError

    def launch(self) -> None:
        self.running.add(self)
        self.start()

    def launch_soon(self) -> None:
        """Once the window has done what is queued, which sharing Python's lock would drag out."""
        self.running.add(self)
        QTimer.singleShot(2, self, self._begin)

    def _begin(self) -> None:
        if self in self.running:
            self.start()

    def run(self) -> None:
        try:
            self.work()
        except Cancelled:
            pass
        except MemoryError:
            self.error = InputError(_("There is not enough memory. Use fewer rows or terms."))
        except Exception as error:
            self.error = error

    def abandon(self) -> None:
        """Asks it to stop. Nothing more is heard from it, even if it has just finished."""
        self.cancelled = True
        self.on_finished = None

    @classmethod
    def finish_all(cls) -> None:
        for thread in list(cls.running):
            thread.abandon()
        for thread in list(cls.running):
            thread._retire()

    def _retire(self) -> None:
        self.wait()
        self.running.discard(self)
        self.deleteLater()
        on_finished, self.on_finished = self.on_finished, None
        if on_finished:
            on_finished()


class Job(Thread):
    def __init__(self, task: Callable[[Progress], Any]):
        super().__init__()
        self._task = task
        self.fraction = 0.0
        self.result: Any = None
        self.has_result = False

    def work(self) -> None:
        self.result, self.has_result = self._task(self._progress), True

    def _progress(self, fraction: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = fraction


def _abandon(jobs: list[Job], *_ignored: object) -> None:
    while jobs:
        jobs.pop().abandon()


class Jobs(QObject):
    """Runs one request at a time. A new one cancels the last, whose answer is dropped."""

    busy_changed = Signal()

    def __init__(self, parent: QObject):
        super().__init__(parent)
        self.label = ""
        self._current: list[Job] = []
        self.destroyed.connect(partial(_abandon, self._current))

    @property
    def busy(self) -> bool:
        return bool(self._current)

    @property
    def fraction(self) -> float:
        return self._current[0].fraction if self._current else 0.0

    def start(
        self,
        task: Callable[[Progress], Any],
        done: Callable[[Any], object],
        refused: Callable[[InputError], object] | None = None,
        label: str = "",
    ) -> None:
        """Any other error is raised on the window's thread, where the error dialog sees it."""
        job = Job(task)

        def finished() -> None:
            self._current.clear()
            try:
                if isinstance(job.error, InputError) and refused:
                    refused(job.error)
                elif job.error:
                    raise job.error
                else:
                    done(job.result)
            finally:
                self.busy_changed.emit()

        _abandon(self._current)
        self._current.append(job)
        self.label = label
        job.on_finished = finished
        job.launch_soon()
        self.busy_changed.emit()

    def cancel(self) -> None:
        if self._current:
            _abandon(self._current)
            self.busy_changed.emit()


class Sweeper(QTimer):
    """Collects garbage on the window's thread only: Qt objects must not be freed on another."""

    def __init__(self, parent: QObject):
        super().__init__(parent)
        gc.disable()
        self.timeout.connect(self._sweep)
        self.start(250)

    def _sweep(self) -> None:
        young, middle, old = gc.get_count()
        if old > 2 and not Thread.running:  # a full sweep is long enough to drop a frame
            gc.collect(2)
        elif young > 20_000:  # so many come only from imports: count them as old, unexamined
            gc.freeze()
            gc.unfreeze()
        elif young > 700:
            gc.collect(1 if middle > 5 else 0)
