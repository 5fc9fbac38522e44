"""The list of runs, above the plots. It appears once there is a second run, or a kept one."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu

from engine.core.i18n import _, pgettext
from engine.optimize.runs.entry import Entry, as_typed
from engine.optimize.runs.spec import LONGEST_LABEL
from gui.look.theme import theme
from gui.look.widgets import icon, named, tooltip
from gui.state.controller import Controller

MOST_LINES = 3
MARKS = 66  # pixels beside a label, for its tick and its colour
COLOURS = 12  # offered in the menu
Tick = Qt.CheckState


class RunStrip(QListWidget):
    """A tick shows a run, a click focuses on it, and a double click renames it."""

    def __init__(self, controller: Controller):
        super().__init__()
        self._controller, self._playback = controller, controller.playback
        self._entries: list[Entry] = []
        named(self, pgettext("list", "Runs")).setObjectName("runs")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setIconSize(QSize(14, 14))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(self._edited)
        self.currentRowChanged.connect(self._focus_on)
        controller.status_changed.connect(self._refresh)
        self._playback.changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.currentRow() >= 0:
            self._remove(self._entries[self.currentRow()])
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        item = self.itemAt(event.pos()) or self.currentItem()
        menu = self.menu_for(self.row(item) if item else 0)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(event.globalPos())

    def menu_for(self, place: int) -> QMenu:
        entry, menu = self._entries[place], QMenu(self)
        menu.addAction(_("Keep"), partial(self._amend, entry)).setEnabled(entry.kept is None)
        menu.addAction(_("Rename"), partial(self.editItem, self.item(place)))
        colours = menu.addMenu(_("Colour"))
        for index, colour in enumerate(theme().runs[:COLOURS]):
            recolour = partial(self._amend, entry, colour=index)
            colours.addAction(icon("dot", colour), str(index + 1), recolour)
        menu.addSeparator()
        menu.addAction(_("Remove"), partial(self._remove, entry))
        clear = menu.addAction(_("Remove all kept runs"), self._clear)
        clear.setEnabled(bool(self._controller.settings.runs))
        return menu

    def _refresh(self) -> None:
        entries = list(self._controller.runs.entries)
        self.setVisible(len(entries) > 1 or any(entry.kept is not None for entry in entries))
        with QSignalBlocker(self):
            if entries != self._entries:
                self._entries = entries
                self._list()
            if not self._controller.is_stale:
                self.setCurrentRow(self._playback.focus)

    def _list(self) -> None:
        while self.count() > len(self._entries):
            self.takeItem(self.count() - 1)
        for place, entry in enumerate(self._entries):
            item = self.item(place) or QListWidgetItem(self)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(entry.label)
            metrics = self.fontMetrics()
            item.setSizeHint(
                QSize(metrics.horizontalAdvance(entry.label) + MARKS, metrics.height() + 6)
            )
            item.setIcon(icon("dot" if entry.kept is None else "kept", theme().runs[entry.colour]))
            item.setCheckState(Tick.Unchecked if entry.spec.hidden else Tick.Checked)
            tip = _("Untick to hide, double-click to rename, or press Delete to remove.")
            item.setToolTip(tooltip(f"{as_typed(entry.spec)}\n{tip}"))
        self._fit()

    def _fit(self) -> None:
        self.doItemsLayout()
        lines = {self.visualItemRect(self.item(place)).top() for place in range(self.count())}
        height = min(len(lines), MOST_LINES) * self.sizeHintForRow(0)
        self.setFixedHeight(height + 2 * self.frameWidth() + 1)

    def _focus_on(self, place: int) -> None:
        if not self._controller.is_stale:
            self._playback.set_focus(place)

    def _edited(self, item: QListWidgetItem) -> None:
        entry, label = self._entries[self.row(item)], " ".join(item.text().split())
        renamed = {"label": label[:LONGEST_LABEL]} if label != entry.label else {}
        self._amend(entry, hidden=item.checkState() is Tick.Unchecked, **renamed)

    def _amend(self, entry: Entry, **look: object) -> None:
        if self._is_listed(entry):
            self._controller.change(self._controller.runs.amending(entry, **look))

    def _remove(self, entry: Entry) -> None:
        if self._is_listed(entry):
            self._controller.change(self._controller.runs.removing(entry))

    def _clear(self) -> None:
        self._controller.change(self._controller.runs.clearing())

    def _is_listed(self, entry: Entry) -> bool:
        """For a moment after an edit, the strip still shows the list as it was."""
        controller = self._controller
        return not controller.preparing.busy and entry in controller.runs.entries
