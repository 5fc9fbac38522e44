"""The top of a form that takes a table: where it comes from, and the receipt of how it was read."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from engine.core.i18n import _
from engine.data.source import Source
from engine.project.model import Page
from gui.dialogs.preview import PreviewDialog
from gui.look.widgets import (
    ask_what_to_open,
    button,
    column,
    label,
    link,
    literal,
    menu_button,
    row,
    table_filter,
    tell,
    tooltip,
)
from gui.state.controller import Controller
from gui.state.reading import read, read_again
from gui.state.tasks import Tasks


class DataPanel(QWidget):
    def __init__(self, controller: Controller, downloads: bool):
        super().__init__()
        self._controller = controller
        self.open = button(_("Open…"), self.ask_for_file, "link", _("A CSV, text or Excel file."))
        self.samples = QMenu(self)
        self.samples.aboutToShow.connect(self._list_samples)
        self._list_samples()
        top = row(label(_("Data"), "heading", wrap=False), None, self.open)
        if downloads:
            top.addWidget(button(_("Download…"), self.download, "link", _("Daily bars by ticker.")))
        top.addWidget(menu_button(_("Samples"), self.samples))
        self.receipt = QLabel(wordWrap=True)
        self.receipt.setMinimumWidth(40)
        self.receipt.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse
            | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        self.receipt.setToolTip(tooltip(_("See how the table was read, and change it.")))
        self.receipt.linkActivated.connect(self.preview)
        self.doubts, self.complaint = label(role="doubt"), label(role="error")
        tip = _("The header is a run of dates. If each row is a variable, transpose the table.")
        self.transpose = button(_("Dates across the top? Transpose"), self._transpose, "link", tip)
        words = self.receipt, self.transpose, self.doubts, self.complaint
        self.setLayout(column(top, *words, spacing=2))
        controller.replaced.connect(self._refresh)
        controller.status_changed.connect(self._refresh)
        self._refresh()

    def ask_for_file(self) -> None:
        if path := ask_what_to_open(self.window(), [table_filter()]):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        self._controller.load(partial(read, path, None, None))

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self._controller.load(partial(read, None, text, None))

    def reload(self) -> None:
        """A project names only a file that lies in its own folder, so it may have to ask."""
        controller, source = self._controller, self._controller.page.source
        assert source
        if source.origin != "file":
            message = _("“{name}” came from no file, so there is nothing to reload.")
            Tasks.of(self).warned.emit(message.format(name=source.table.name))
            return
        path = source.path
        if not (path and path.exists()):
            title = _("Where is “{name}”?").format(name=source.table.name)
            path = ask_what_to_open(self.window(), [table_filter()], title)
        if path:
            controller.load(partial(read, path, None, source.options), keep_choices=True)

    def preview(self) -> None:
        controller = self._controller
        if source := controller.refused_source or controller.page.source:
            is_current = source is controller.page.source
            dialog = PreviewDialog(self, source)
            dialog.chosen.connect(lambda new: self._use(new, is_current))
            dialog.open()

    def download(self) -> None:
        from gui.dialogs.download import DownloadDialog  # it brings the network's libraries

        dialog = DownloadDialog(self)
        dialog.chosen.connect(self._use)
        dialog.open()

    def _transpose(self) -> None:
        source = self._controller.refused_source or self._controller.page.source
        assert source
        options = source.options.changed(transpose=True, column_types={})
        self._controller.load(partial(read_again, source, options))

    def _list_samples(self) -> None:
        self.samples.clear()
        for name in self._controller.problem_type.samples:
            self.samples.addAction(literal(_(name)), partial(self._show_sample, name))
        if earlier := self._controller.earlier:
            self.samples.addSeparator()
            self.samples.addAction(_("Earlier on this tab")).setEnabled(False)
        for source in reversed(earlier):
            text = f"{source.table.name} · {source.receipt.summary()}"
            self.samples.addAction(literal(text), partial(self._use, source))

    def _use(self, source: Source, keep_choices: bool = False) -> None:
        self._controller.load(lambda progress: source, keep_choices)

    def _show_sample(self, name: str) -> None:
        controller = self._controller
        sample = Page.opening(controller.key, name)
        methods = sample.settings.changed(methods=controller.settings.methods)
        controller.show_example(replace(sample, settings=methods))

    def _refresh(self) -> None:
        controller = self._controller
        source = controller.page.source
        assert source
        text = link(source.receipt.summary(), before=source.table.name)
        if controller.refused_source:
            text += "<br>" + link(_("See how that table was read"))
        self.receipt.setText(text)
        self.transpose.setVisible((controller.refused_source or source).receipt.dates_across)
        doubts = source.receipt.doubts()
        tell(self.doubts, "\n".join(doubts[:2] + ["…"] * (len(doubts) > 2)))
        tell(self.complaint, controller.load_error)
