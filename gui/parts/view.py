"""Anything that shows a race: it follows the timeline, and works only while it can be seen."""

import time
from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress
from gui.state.controller import Controller
from gui.state.jobs import Jobs
from gui.state.playback import Frame


class View(QWidget):
    """Draws its controller's current Frame. While hidden, it only notes that it is behind."""

    can_be_stale = True
    rest = 0.0  # the least seconds between two refreshes while a run moves

    def __init__(self, controller: Controller):
        super().__init__()
        self.controller = controller
        self.frame: Frame | None = None
        self.jobs = Jobs(self)
        self.found: Any = None  # what `compute` came to
        self.notice = ""  # shown in place of the content
        self._subject: Hashable = None
        self._refreshed = 0.0
        controller.playback.moved.connect(self._follow)

    def subject(self, frame: Frame) -> Hashable:
        """When this changes, `reset` is called."""
        return frame.problem.identity

    def reset(self, frame: Frame) -> None:
        """Takes up a new subject."""

    def advance(self, frame: Frame) -> None:
        """Shows this step of the race."""

    def compute(self, task: Callable[[Progress], Any], keep: bool = False) -> None:
        """Sets `found` off the window's thread, then shows the frame again."""
        if not keep:
            self.found, self.notice = None, _("Working…")
        self.jobs.start(task, self._computed, self._not_computed)

    def catch_up(self) -> None:
        self.frame = frame = self.controller.playback.frame
        if frame is None:
            return
        is_held = frame.is_sketch and self._subject is not None  # so that only the path moves
        if not is_held and (subject := self.subject(frame)) != self._subject:
            self._subject = subject
            self.reset(frame)
        self._refreshed = time.perf_counter()
        self.advance(frame)

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def _follow(self) -> None:
        if not self.isVisible():
            self.frame = None  # so that a hidden view keeps no old run alive
            return
        is_rested = time.perf_counter() > self._refreshed + self.rest
        if is_rested or not self.controller.playback.is_running:
            self.catch_up()

    def _computed(self, found: object) -> None:
        self.found, self.notice = found, ""
        self.catch_up()

    def _not_computed(self, error: InputError) -> None:
        self.found, self.notice = None, str(error)
        self.catch_up()
