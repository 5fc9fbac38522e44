"""Daily bars by ticker, from Tushare Pro."""

from datetime import date
from typing import cast

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDateEdit,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress
from engine.core.table import Table
from engine.data.series import tushare
from engine.project.model import source_of
from gui.look.widgets import button, column, label, named, row, tell
from gui.parts.busy import Busy
from gui.state.jobs import Jobs


class DownloadDialog(QDialog):
    chosen = Signal(object)  # a Source

    def __init__(self, parent: QWidget):
        super().__init__(parent)
        self.setWindowTitle(_("Download from Tushare Pro"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.jobs = Jobs(self)
        self.ticker = QLineEdit(placeholderText="600848")
        today = QDate.currentDate()
        self.first, self.last = QDateEdit(today.addYears(-3)), QDateEdit(today)
        for edit in (self.first, self.last):
            edit.setCalendarPopup(True)
            edit.setDisplayFormat("yyyy-MM-dd")
        self.token = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.token.setPlaceholderText(_("empty: TUSHARE_TOKEN, or the remembered one"))
        self.remember = QCheckBox(_("Remember it in the system keyring"))
        fields = QFormLayout()
        for name, field, tip in (
            (_("Ticker"), self.ticker, _("Six digits, with or without .SH, .SZ or .BJ.")),
            (_("From"), self.first, _("The first day to download.")),
            (_("To"), self.last, _("The last day to download.")),
            (_("Token"), self.token, _("It is sent only to Tushare, and never saved in a file.")),
        ):
            fields.addRow(name, named(field, name, tip))
        fields.addRow("", row(self.remember, None, button(_("Forget"), self._forget, "link")))
        self.complaint = label(role="error")
        self.complaint.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.go = buttons.addButton(_("Download"), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._download)
        buttons.rejected.connect(self.reject)
        hint = label(_("To keep the bars as a file, use File ▸ Export ▸ Data as CSV."), "note")
        parts = fields, self.complaint, hint, None, Busy(self.jobs), buttons
        self.setLayout(column(*parts, spacing=9, margin=14))
        self.finished.connect(self.jobs.cancel)

    def _download(self) -> None:
        ticker, typed = self.ticker.text(), self.token.text().strip()
        remember = self.remember.isChecked()
        first, last = (cast(date, edit.date().toPython()) for edit in (self.first, self.last))

        def task(progress: Progress) -> Table:
            if remember and typed:
                tushare.remember_token(typed)
            token = typed or tushare.stored_token()
            return tushare.download_daily(ticker, first, last, token, progress)

        self.complaint.hide()
        self.jobs.start(task, self._done, self._refused, _("Downloading…"))

    def _forget(self) -> None:
        self.jobs.start(
            lambda progress: tushare.forget_token(), lambda _: self.token.clear(), self._refused
        )

    def _done(self, table: Table) -> None:
        self.chosen.emit(source_of(table, "download"))
        self.accept()

    def _refused(self, error: InputError) -> None:
        tell(self.complaint, str(error))
