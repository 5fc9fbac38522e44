"""An unexpected error: it goes to a log, and to a dialog from which its details can be copied."""

import logging
import platform
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from engine import VERSION
from engine.core.i18n import _
from gui.look.widgets import message_box


class CrashReporter(QObject):
    """Use it as `sys.excepthook`."""

    _caught = Signal(str)

    def __init__(self, window: QWidget, log: Path):
        super().__init__(window)
        self._window, self._log = window, log
        self._seen: set[str] = set()
        self.dialog: QMessageBox | None = None
        # Queued, since the error may come from another thread, or from the middle of painting.
        self._caught.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def __call__(self, kind: type, error: BaseException, trace: TracebackType | None) -> None:
        lines = traceback.format_exception(kind, error, trace)
        self._caught.emit(f"Descent Lab {VERSION}, {platform.platform()}\n{''.join(lines)}")

    def _report(self, details: str) -> None:
        if details in self._seen:  # an error in painting would come back with every frame
            return
        self._seen.add(details)
        with suppress(OSError):  # the dialog has the details all the same
            self._log.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            self._log, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        handler.emit(logging.makeLogRecord({"msg": details}))
        handler.close()
        text = _(
            "Something went wrong inside Descent Lab. Your work is still here.\n\n"
            "The details are in {log}"
        )
        self.dialog = box = message_box(
            self._window, text.format(log=self._log), QMessageBox.Icon.Critical
        )
        box.setDetailedText(details)
        box.addButton(QMessageBox.StandardButton.Close)
        copy = box.addButton(_("Copy the details"), QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
        box.open()
