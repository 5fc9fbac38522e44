"""A pyqtgraph plot that is drawn afresh from the current frame, and reads out values on hover."""

import html
import sys
import time
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QGraphicsItem, QToolTip

from engine.core.i18n import N_
from engine.core.wording import shortened
from engine.optimize.explain.surface_grid import Span
from gui.look.theme import theme
from gui.look.widgets import column, tooltip
from gui.plots.canvas.painter import DataPainter, Drawn, pen
from gui.plots.canvas.picture import Picture
from gui.plots.canvas.scales import Axis, Linear
from gui.plots.canvas.switch import Switch
from gui.state.controller import Controller
from gui.state.playback import Frame

REFRAME = 0.07  # seconds between looks at whether a moving run still fits the view
REACH = 14  # pixels within which the pointer finds a point


class Click(NamedTuple):
    x: float
    y: float
    pixel: QPointF
    with_shift: bool


def span_of(*arrays: ArrayLike, margin: float = 0.06) -> Span:
    """A range that holds every finite value, with some room."""
    values = np.concatenate([np.ravel(array) for array in arrays])
    values = np.clip(values[np.isfinite(values)], -1e300, 1e300)
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    room = margin * (high - low) if high - low > 1e-13 * abs(high) else 0.1 * abs(high) or 1.0
    return low - room, high + room


class Layer(QGraphicsItem):
    """Covers a part of the plot, in pixels, and lets the plot paint it."""

    def __init__(self, parent: QGraphicsItem, paint: Callable[[QPainter, QRectF], None]):
        super().__init__(parent)
        self.area, self._paint = QRectF(), paint

    def cover(self, area: QRectF) -> None:
        self.prepareGeometryChange()
        self.area = area

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(self, qt_painter: QPainter, *_: Any) -> None:
        self._paint(qt_painter, self.area)


class Plot(Picture):
    """A subclass gives `limits` and `paint`; what does not move goes in `paint_backdrop`."""

    has_grid = True

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.is_held = False  # the user has chosen the view, so it no longer follows the run
        self.axes = Axis("bottom"), Axis("left")
        self.canvas = pg.PlotWidget(
            background=theme().panel,
            axisItems={"bottom": self.axes[0], "left": self.axes[1]},
            enableMenu=False,
        )
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.getPlotItem().hideButtons()
        self.canvas.getPlotItem().layout.setContentsMargins(2, 7, 10, 2)
        self.box = self.canvas.getPlotItem().getViewBox()
        self.box.disableAutoRange()
        self.box.setLimits(xMin=-1e305, xMax=1e305, yMin=-1e305, yMax=1e305)
        for axis in self.axes:
            axis.setPen(theme().border)
            axis.setTextPen(theme().muted)
            axis.setTickFont(self.small_font)
            axis.label.setFont(self.small_font)
        self._layer = Layer(self.box, self.paint_area)
        self._names = ("", "")
        self._framed = 0.0
        self._drawn: list[Drawn] = []
        self._under: DataPainter | None = None  # what drew the backdrop
        self._pressed: QPointF | None = None
        self._is_dragging = False
        self.setLayout(column(self.canvas, spacing=2))
        self.box.sigResized.connect(self._resized)
        self.box.sigRangeChanged.connect(self._range_changed)
        self.box.sigRangeChangedManually.connect(self._hold)
        self.canvas.viewport().installEventFilter(self)

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        """The ranges of x and y to show, as places on their rulers."""
        raise NotImplementedError

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        """Painted again only when the view, the subject or `found` changes."""

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        """Painted for each frame."""

    def clicked(self, click: Click) -> None:
        """A click that was no drag."""

    def grabs(self, pixel: QPointF) -> bool:
        """Whether a drag from here moves something, through `dragged`, rather than the view."""
        return False

    def dragged(self, x: float, y: float, is_final: bool) -> None: ...

    def view_changed(self) -> None: ...

    def describe(self, drawn: Drawn, index: int) -> str:
        values = (drawn.x[index], drawn.y[index])
        lines = zip(self._names, self.axes, values, strict=True)
        return "\n".join([drawn.name, *(f"{n}: {axis.ruler.text(v)}" for n, axis, v in lines)])

    def name_axes(self, x: str, y: str) -> None:
        if (x, y) != self._names:
            self._names = x, y
            for axis, name in zip(self.axes, self._names, strict=True):
                axis.setLabel(html.escape(shortened(name, 36)), color=theme().muted)
                axis.resizeEvent()  # or it stays centred for the last name's length

    def use_rulers(self, x: Linear, y: Linear) -> None:
        for axis, ruler in zip(self.axes, (x, y), strict=True):
            if (type(axis.ruler), vars(axis.ruler)) != (type(ruler), vars(ruler)):
                axis.ruler, axis.picture, self.is_held = ruler, None, False

    def add_log_switch(self, axis: int) -> Switch:
        tip = N_("A logarithmic axis gives each factor of ten the same room.")
        return self.add_switch([N_("log x"), N_("log y")][axis], tip)

    def reset(self, frame: Frame) -> None:
        self.is_held = False

    @property
    def viewpoint(self) -> Any:
        return self.box.viewRange() if self.is_held else None

    @viewpoint.setter
    def viewpoint(self, ranges: Any) -> None:
        if ranges:
            self.is_held = True
            self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def reset_view(self) -> None:
        self.is_held = False
        self.catch_up()

    def advance(self, frame: Frame) -> None:
        is_due = time.perf_counter() > self._framed + REFRAME or not frame.moving
        if is_due and not self.notice and not self.is_held:
            self._framed = time.perf_counter()
            with np.errstate(all="ignore"):
                x, y = (span_of(span, margin=0) for span in self.limits(frame))  # finite, and apart
            if frame.moving and frame.step > 1:
                x, y = map(_widened, self.box.viewRange(), (x, y))
            if [list(x), list(y)] != self.box.viewRange():
                self.box.setRange(xRange=x, yRange=y, padding=0)
        self._layer.update()

    def nearest(self, pixel: QPointF) -> tuple[Drawn, int] | None:
        best, distance = None, float(REACH)
        for drawn in self._drawn:
            gaps = np.nan_to_num(np.hypot(*(drawn.pixels - pixel.toTuple()).T), nan=np.inf)
            if gaps.min() <= distance:
                best, distance = (drawn, int(gaps.argmin())), gaps.min()
        return best

    def painter(self, qt_painter: QPainter) -> DataPainter:
        rulers = self.axes[0].ruler, self.axes[1].ruler
        hurried = bool(self.frame and self.frame.moving and not self.frame.is_sketch)
        return DataPainter(qt_painter, self._layer.area, self.box.viewRange(), rulers, hurried)

    @np.errstate(all="ignore")
    def paint_area(self, qt_painter: QPainter, area: QRectF) -> None:
        qt_painter.setFont(self.small_font)
        if self.notice or (frame := self.frame) is None or area.isEmpty():
            self._drawn = []
            self.paint_notice(qt_painter, area)
            return
        key: Hashable = (self._subject, id(self.found), str(self.box.viewRange()))
        self.paint_cached(qt_painter, area.size(), key, lambda own: self._paint_fixed(own, frame))
        painter = self.painter(qt_painter)
        if self._under:
            painter.lay_over(self._under)
        self.paint(painter, frame)
        self._drawn = painter.drawn
        self.paint_legend(painter, frame)

    @property
    def page_size(self) -> QSize:
        return self.canvas.viewport().size()

    def paint_page(self, qt_painter: QPainter) -> None:
        page = QRectF(0, 0, *self.page_size.toTuple())
        self.canvas.scene().prepareForPaint()
        self.canvas.scene().render(qt_painter, page, page)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        try:
            return self._handles(event)
        except Exception as error:  # PySide 6.12 can crash on one that leaves an event filter
            sys.excepthook(type(error), error, error.__traceback__)
            return False

    @np.errstate(all="ignore")
    def _handles(self, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or self.frame is None or self.notice:
            return False
        pixel, kind = event.position() - self.box.scenePos(), event.type()
        is_left = event.button() == Qt.MouseButton.LeftButton
        if self._is_dragging:
            self._is_dragging = kind != QEvent.Type.MouseButtonRelease
            self.dragged(*self._value_at(pixel), is_final=not self._is_dragging)
            return True
        if kind == QEvent.Type.MouseButtonPress and is_left and self._layer.area.contains(pixel):
            self._is_dragging = self.grabs(pixel)
            self._pressed = None if self._is_dragging else pixel
            return self._is_dragging
        if kind == QEvent.Type.MouseButtonRelease and (pressed := self._pressed) is not None:
            self._pressed = None
            if (pixel - pressed).manhattanLength() < 4:
                with_shift = Qt.KeyboardModifier.ShiftModifier in event.modifiers()
                self.clicked(Click(*self._value_at(pixel), pixel, with_shift))
        elif kind == QEvent.Type.MouseButtonDblClick and is_left:
            self.reset_view()
        elif kind == QEvent.Type.MouseMove and not event.buttons():
            self._hover(pixel, event)
        return False

    def _hover(self, pixel: QPointF, event: QMouseEvent) -> None:
        shape = Qt.CursorShape.OpenHandCursor if self.grabs(pixel) else Qt.CursorShape.ArrowCursor
        self.canvas.viewport().setCursor(shape)
        found = self.nearest(pixel) if self._layer.area.contains(pixel) else None
        text = tooltip(self.describe(*found)).replace(" ", "&nbsp;") if found else ""
        QToolTip.showText(event.globalPosition().toPoint(), text, self.canvas)

    def _value_at(self, pixel: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top) = self.box.viewRange()
        x = left + (right - left) * pixel.x() / self._layer.area.width()
        y = top - (top - bottom) * pixel.y() / self._layer.area.height()
        return float(self.axes[0].ruler.value(x)), float(self.axes[1].ruler.value(y))

    def _paint_fixed(self, qt_painter: QPainter, frame: Frame) -> None:
        width, height = self._layer.area.size().toTuple()
        (left, right), (bottom, top) = self.box.viewRange()
        if self.has_grid:
            qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            qt_painter.setPen(pen(theme().grid))
            for place, _text in self.axes[0].marks(width):
                px = (place - left) / (right - left) * width
                qt_painter.drawLine(QLineF(px, 0, px, height))
            for place, _text in self.axes[1].marks(height):
                py = (top - place) / (top - bottom) * height
                qt_painter.drawLine(QLineF(0, py, width, py))
        painter = self.painter(qt_painter)
        painter.hurried = False
        self.paint_backdrop(painter, frame)
        self._under = painter

    def _resized(self) -> None:
        self._layer.cover(QRectF(self.box.rect()))

    def _range_changed(self) -> None:
        self._layer.update()
        self.view_changed()

    def _hold(self) -> None:
        self.is_held = True


def _widened(shown: list[float], wanted: Span) -> Span:
    """Ranges widen in leaps while a run moves, since laying out the axes again is slow."""
    leap = 0.4 * (wanted[1] - wanted[0])
    if shown[1] - shown[0] > 10 * leap:
        return wanted
    return (
        shown[0] if shown[0] <= wanted[0] + 0.08 * leap else wanted[0] - leap,
        shown[1] if shown[1] >= wanted[1] - 0.08 * leap else wanted[1] + leap,
    )
