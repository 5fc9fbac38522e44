"""One tab: the form beside the transport, the pictures, the verdict and the tables."""

from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QSplitter, QToolTip, QWidget

from gui.form.problem_form import ProblemForm
from gui.look.widgets import card, column, scrolling, tooltip
from gui.parts.view_tabs import ViewTabs
from gui.plots.canvas.picture import Picture
from gui.shell.data_panel import DataPanel
from gui.shell.note_card import NoteCard
from gui.shell.run_strip import RunStrip
from gui.shell.transport import Transport
from gui.shell.verdict_bar import VerdictBar
from gui.state.controller import Controller
from gui.tabs import TabLayout

GAP = 6


class ProblemTab(QSplitter):
    def __init__(self, controller: Controller):
        super().__init__(childrenCollapsible=False, handleWidth=GAP)
        self.controller = controller
        layout: TabLayout = import_module(f"gui.tabs.{controller.key}").LAYOUT
        self.data = DataPanel(controller, layout.downloads) if controller.page.source else None
        self.form = ProblemForm(controller, layout.editors, self.data)
        side = card()
        side.setLayout(column(scrolling(self.form), margin=1))
        side.setMinimumWidth(max(290, self.fontMetrics().horizontalAdvance("0" * 39)))

        self.note = NoteCard(controller)
        self.transport = Transport(controller)
        self.runs = RunStrip(controller)
        self.picture_row = QSplitter(childrenCollapsible=False, handleWidth=GAP)
        self.picture_tabs = [ViewTabs(controller, views) for _share, views in layout.pictures]
        for view_tabs in self.picture_tabs:
            self.picture_row.addWidget(view_tabs)
        self.picture_row.setSizes([1000 * share for share, _views in layout.pictures])
        self.verdict_bar = VerdictBar(controller)
        self.tables = ViewTabs(controller, layout.tables)
        lower = QWidget()
        lower.setLayout(column(self.verdict_bar, self.tables, spacing=GAP))
        self.stage = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=GAP)
        self.stage.addWidget(self.picture_row)
        self.stage.addWidget(lower)
        self._heights = [100 * layout.height, 100 * (100 - layout.height)]
        self.stage.setSizes(self._heights)
        main = QWidget()
        main.setLayout(
            body := column(self.note, self.transport, self.runs, self.stage, spacing=GAP)
        )
        body.setStretch(3, 1)

        self.addWidget(side)
        self.addWidget(main)
        self.setStretchFactor(1, 1)
        self.setSizes([side.minimumWidth(), 4000])
        self._cards = [*self.picture_tabs, self.tables]
        for view_tabs in self._cards:
            view_tabs.enlarged.connect(self._enlarge)
        controller.declined.connect(self._say)
        self.note.refresh()

    @property
    def pictures(self) -> list[Picture]:
        """Those in view."""
        pictures = (each for view_tabs in self._cards for each in view_tabs.findChildren(Picture))
        return [picture for picture in pictures if picture.isVisible()]

    @property
    def _splitters(self) -> dict[str, QSplitter]:
        return {"side": self, "pictures": self.picture_row, "stage": self.stage}

    def arrangement(self) -> dict[str, list[int]]:
        sizes = {name: splitter.sizes() for name, splitter in self._splitters.items()}
        views = [view_tabs.bar.currentIndex() for view_tabs in self._cards]
        return {name: each for name, each in sizes.items() if all(each)} | {"views": views}

    def arrange(self, saved: dict[str, list[int]]) -> None:
        for name, splitter in self._splitters.items():
            if len(saved.get(name, ())) == splitter.count():
                splitter.setSizes(saved[name])
        for view_tabs, index in zip(self._cards, saved.get("views", ()), strict=False):
            view_tabs.bar.setCurrentIndex(index)

    def _say(self, reason: str) -> None:
        QToolTip.showText(QCursor.pos(), tooltip(reason), self)

    def _enlarge(self) -> None:
        restores = any(view_tabs.isHidden() for view_tabs in self._cards)
        for view_tabs in self._cards:
            view_tabs.setVisible(restores or view_tabs is self.sender())
        self.picture_row.setVisible(restores or self.sender() is not self.tables)
        self.stage.setSizes(self._heights if restores else [10_000, 1])
