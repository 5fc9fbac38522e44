"""Cards in the window's corner: each task's progress and Cancel, and then how it ended."""

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from engine.core.i18n import _
from gui.look.widgets import button, column, label, named, progress_bar, row
from gui.state.tasks import Task, Tasks

NOTICEABLE = 120  # milliseconds; quicker work shows no progress
LINGER = 4000  # milliseconds for which an ending is shown
WIDTH, MARGIN = 440, 16


class Notice(QFrame):
    def __init__(self, text: str, role: str = ""):
        super().__init__()
        self.setObjectName("notice")
        self.text = label(text, role)
        self.dismiss = named(button("×", self.deleteLater, "link"), _("Dismiss"))
        self.line = row(self.text, self.dismiss, spacing=10, margin=9)
        self.line.setStretch(0, 1)
        self.setLayout(self.line)


class TaskCard(Notice):
    def __init__(self, task: Task):
        super().__init__(task.label)
        self._task = task
        self.bar, self.cancel = progress_bar(), button(_("Cancel"), task.cancel)
        self.line.addWidget(self.bar)
        self.line.addWidget(self.cancel)
        self.dismiss.hide()
        self.hide()
        self._timer = QTimer(self, interval=NOTICEABLE)
        self._timer.timeout.connect(self._show_progress)
        self._timer.start()
        task.ended.connect(self._show_ending)

    def _show_progress(self) -> None:
        self.bar.setValue(round(self.bar.maximum() * self._task.fraction))
        self.show()

    def _show_ending(self) -> None:
        """A failure has no message here, since it gets a dialog."""
        self._timer.stop()
        message = self._task.message
        self.text.setText(message)
        self.bar.hide()
        self.cancel.hide()
        self.dismiss.show()
        self.setVisible(bool(message))
        QTimer.singleShot(LINGER if message else 0, self, self.deleteLater)


class TaskTray(QWidget):
    """It floats over the window, so that nothing moves when a card comes or goes."""

    def __init__(self, window: QWidget, tasks: Tasks):
        super().__init__(window)
        self._window = window
        self._cards = column()
        self._cards.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._cards)
        tasks.began.connect(self._add_task)
        tasks.warned.connect(self._add_warning)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.settle()
        return super().event(event)

    def settle(self) -> None:
        """Takes the room that its cards need, in the corner."""
        height = max(self._cards.heightForWidth(WIDTH), 0)
        right, bottom = self._window.width() - MARGIN, self._window.height() - MARGIN
        self.setGeometry(right - WIDTH, bottom - height, WIDTH, height)
        self.raise_()

    def _add_task(self, task: Task) -> None:
        self._cards.addWidget(TaskCard(task))

    def _add_warning(self, text: str) -> None:
        if text not in [notice.text.text() for notice in self.findChildren(Notice)]:
            self._cards.addWidget(Notice(text, "doubt"))
