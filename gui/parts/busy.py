"""The progress of a request that the user is waiting for."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.core.i18n import _
from gui.look.widgets import button, label, progress_bar, row
from gui.state.jobs import Jobs


class Busy(QWidget):
    """Progress and Cancel, for any of some Jobs that lasts long enough to notice."""

    def __init__(self, *watched: Jobs):
        super().__init__()
        self._watched = watched
        self._text = label(role="note", wrap=False)
        self._bar = progress_bar()
        self.cancel = button(_("Cancel"), self._cancel)
        self.setLayout(row(self._text, self._bar, self.cancel))
        self._timer = QTimer(self, interval=120)
        self._timer.timeout.connect(self._show_progress)
        for jobs in watched:
            jobs.busy_changed.connect(self._busy_changed)
        self.hide()
        self._busy_changed()

    def _busy_changed(self) -> None:
        if any(jobs.busy for jobs in self._watched):
            self._timer.start()
        else:
            self._timer.stop()
            self.hide()

    def _show_progress(self) -> None:
        if jobs := next((jobs for jobs in self._watched if jobs.busy), None):
            self._text.setText(jobs.label)
            self._bar.setValue(round(1000 * jobs.fraction))
            self.show()

    def _cancel(self) -> None:
        for jobs in self._watched:
            jobs.cancel()
