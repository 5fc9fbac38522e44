"""The main window. It paints first, and builds each tab when it is first shown."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QMainWindow, QMenuBar, QStackedWidget, QTabBar, QWidget

from engine.core.i18n import _
from engine.problems.registry import TITLES
from engine.project.lessons import Lesson
from gui.look.widgets import column
from gui.shell.file_menu import Files
from gui.shell.task_tray import TaskTray
from gui.state.document import Document
from gui.state.jobs import Thread
from gui.state.preferences import Preferences
from gui.state.tasks import Tasks
from resources import FOLDER

if TYPE_CHECKING:
    from gui.shell.data_panel import DataPanel
    from gui.shell.problem_tab import ProblemTab

KEYS = list(TITLES)


class Window(QMainWindow):
    """Shows one Document at a time, a tab for each problem, and owns the Tasks."""

    def __init__(self, home: Path, menus: Callable[["Window"], QMenuBar]):
        """`home` is the folder for preferences and for the copy that survives a crash."""
        super().__init__()
        self._menus = menus
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(FOLDER / "icons" / "descent-lab.svg")))
        self.preferences = Preferences(self, home)
        self.preferences.apply()
        self.tasks = Tasks(self)
        last = self.preferences.get("tab", "")
        self.files = Files(self, home, self.preferences, last if last in KEYS else KEYS[0])
        self.tabs: dict[str, ProblemTab] = {}
        self._has_painted = self._may_close = False

        self.bar = QTabBar(expanding=False)
        self.bar.setObjectName("problems")
        self._stack = QStackedWidget()
        for _key in KEYS:
            self.bar.addTab("")
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(layout := column(self.bar, self._stack))
        layout.setContentsMargins(8, 0, 8, 8)
        self.tray = TaskTray(self, self.tasks)
        self._rebuild()

        self.bar.currentChanged.connect(lambda index: self.turn_to(KEYS[index]))
        self.files.replaced.connect(self._rebuild)
        self.files.changed.connect(self._show_title)
        self.files.table_chosen.connect(lambda path: self.data_panel().open_file(path))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        geometry = QByteArray.fromHex(self.preferences.get("geometry", "").encode())
        if not self.restoreGeometry(geometry):
            room = self.screen().availableSize() - QSize(16, 48)  # less the window's frame
            self.resize(room.boundedTo(QSize(1500, 900)))

    @property
    def document(self) -> Document:
        return self.files.document

    @property
    def tab(self) -> "ProblemTab":
        """The one in view."""
        key = self.document.current
        if key not in self.tabs:
            from gui.shell.problem_tab import ProblemTab

            tab = ProblemTab(self.document.controller(key))
            self.tabs[key] = tab
            self._stack.addWidget(tab)
            tab.arrange(self.preferences.get(key, {}))
        self._stack.setCurrentWidget(self.tabs[key])
        return self.tabs[key]

    def turn_to(self, key: str) -> "ProblemTab":
        self.document.current = key
        self.bar.setCurrentIndex(KEYS.index(key))
        return self.tab

    def data_panel(self) -> "DataPanel":
        """Of the tab in view if it takes a table, and otherwise of Regression."""
        panel = self.tab.data or self.turn_to("regression").data
        assert panel
        return panel

    def teach(self, lesson: Lesson) -> None:
        self.turn_to(lesson.tab).controller.teach(lesson)

    def prefer(self, name: str, value: str) -> None:
        self.preferences.set(name, value)
        self._restyle()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._has_painted:
            self._has_painted = True
            QTimer.singleShot(0, self, lambda: self.tab)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.tray.settle()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.files.open(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.would_lose_work and not self._may_close:
            event.ignore()
            self.files.quit(self._close_anyway)
            return
        self._remember_layout()
        self.preferences.set("geometry", self.saveGeometry().toHex().toStdString())
        self.preferences.set("tab", self.document.current)
        self.hide()  # a thread may take a moment to notice
        for controller in self.document.controllers.values():
            controller.playback.abandon()
        for task in list(self.tasks.running):
            task.cancel()
        Thread.finish_all()
        self.files.recovery.close()

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()

    def _restyle(self) -> None:
        self.preferences.apply()
        for controller in self.document.controllers.values():
            controller.translate()
        self._rebuild()

    def _rebuild(self) -> None:
        """Widgets hold no state that matters, so a new language, theme or project gets new ones."""
        self._remember_layout()
        for tab in self.tabs.values():
            self._stack.removeWidget(tab)
            tab.deleteLater()
        self.tabs = {}
        self.setMenuBar(self._menus(self))
        self.bar.setAccessibleName(_("Problems"))
        for place, title in enumerate(TITLES.values()):
            self.bar.setTabText(place, _(title))
        self._show_title()
        self.bar.setCurrentIndex(KEYS.index(self.document.current))
        if self._has_painted:
            self.turn_to(self.document.current)

    def _remember_layout(self) -> None:
        for key, tab in self.tabs.items():
            self.preferences.set(key, tab.arrangement())

    def _show_title(self) -> None:
        path = self.document.path
        name = path.stem.replace("[*]", "[*][*]") if path else _("Untitled")
        self.setWindowTitle(f"{name}[*] – Descent Lab")
        self.setWindowModified(self.document.is_modified)
