"""A card of views under small tabs. Each view is built when it is first shown."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

from engine.core.i18n import _
from gui.look.theme import faded, theme
from gui.look.widgets import column, literal, tooltip
from gui.parts.view import View
from gui.state.controller import Controller

Views = Mapping[str, Callable[[Controller], View]]  # by title, marked with N_


class ViewTabs(QFrame):
    enlarged = Signal()

    def __init__(self, controller: Controller, views: Views):
        super().__init__()
        self.setObjectName("card")
        self._controller, self._makers = controller, list(views.values())
        self.titles = list(views)
        self._built: dict[int, View] = {}
        self.bar = QTabBar(expanding=False, elideMode=Qt.TextElideMode.ElideRight)
        self.bar.setUsesScrollButtons(False)
        self.bar.setAccessibleName(_("Views"))
        self.bar.setToolTip(tooltip(_("Double-click to fill the window, and again to go back.")))
        for title in views:
            self.bar.addTab(literal(_(title)))
        self._stack = QStackedWidget()
        self.setLayout(column(self.bar, self._stack, spacing=2, margin=4))
        self.veil = QWidget(self)  # it fades results that are out of date
        self.veil.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        haze = faded(theme().panel, 0.55).name(QColor.NameFormat.HexArgb)
        self.veil.setStyleSheet(f"background: {haze}")
        self.veil.hide()
        controller.status_changed.connect(self._fade)
        controller.playback.changed.connect(self._fade)
        self.bar.currentChanged.connect(self._turn)
        self.bar.tabBarDoubleClicked.connect(self.enlarged)

    @property
    def view(self) -> View:
        """The one in front."""
        index = self.bar.currentIndex()
        if index not in self._built:
            self._built[index] = view = self._makers[index](self._controller)
            view.setAccessibleName(_(self.titles[index]))
            self._stack.addWidget(view)
        return self._built[index]

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._turn)  # a tab opens in two short stages, not one long

    def _turn(self) -> None:
        if self.isVisible():
            self._stack.setCurrentWidget(self.view)
            self._fade()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.setGeometry(self._stack.geometry())

    def _fade(self) -> None:
        controller, view = self._controller, self._built.get(self.bar.currentIndex())
        is_stale = view is not None and view.can_be_stale and controller.is_stale
        is_settled = controller.error is not None or not controller.preparing.busy
        self.veil.setVisible(is_stale and (is_settled or self.veil.isVisible()))
