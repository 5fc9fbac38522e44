"""Puts text of any length on the clipboard, without stalling the window."""

from collections.abc import Callable, Iterable
from weakref import WeakSet

from PySide6.QtCore import QByteArray, QMimeData
from PySide6.QtGui import QGuiApplication

from engine.core.i18n import _
from engine.core.progress import Progress
from gui.state.tasks import Task, Tasks

CELL_BYTES = 25  # the longest number, and a tab; room that is not used costs nothing

_wanted: WeakSet[Task] = WeakSet()  # the latest copy, since there is one clipboard


def copy_text(tasks: Tasks, pieces: Callable[[Progress], Iterable[str]], cells: int) -> None:
    def gather(progress: Progress) -> QByteArray:
        # Qt holds Python's lock while it copies, so it gets a little at a time, and room enough.
        text = QByteArray()
        text.reserve(cells * CELL_BYTES)
        for piece in pieces(progress):
            text.append(piece.encode(errors="replace"))
        return text

    def deliver(text: QByteArray) -> str:
        if task not in _wanted:
            return ""
        content = QMimeData()
        content.setData("text/plain", text)
        QGuiApplication.clipboard().setMimeData(content)
        return _("Copied.")

    while _wanted:
        _wanted.pop().cancel()
    _wanted.add(task := tasks.begin(_("Copying…")))
    task.run(gather, deliver)
