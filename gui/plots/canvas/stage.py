"""A box in three dimensions that turns under the mouse. QPainter draws it: it needs no OpenGL."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Matrix, Vector
from engine.core.i18n import _
from engine.core.wording import shortened
from gui.look.theme import faded, theme
from gui.look.widgets import column, tooltip
from gui.plots.canvas.painter import DataPainter, pen, polygon
from gui.plots.canvas.picture import Picture
from gui.plots.canvas.plot import Span
from gui.plots.canvas.scales import Linear, Tick
from gui.state.controller import Controller

TALL = 0.7  # half the height of the box, whose floor reaches from -1 to 1
FLOOR = np.array([[-1, -1, -TALL], [1, -1, -TALL], [1, 1, -TALL], [-1, 1, -TALL]])
HOME = (-0.55, 0.6, 1.0)  # turn, tilt and zoom
LEFT, TOP, RIGHT, BOTTOM = 44, 18, 26, 30  # pixels, for the labels
STRETCH = 1.7  # the most by which one direction is stretched, to fill the page


def in_box(values: Matrix, span: Span) -> Matrix:
    """From -1 at the low end of the span to 1 at the high."""
    return 2 * (values - span[0]) / (span[1] - span[0]) - 1


def ticks_in_box(span: Span) -> list[Tick]:
    return [(float(in_box(np.array(at), span)), text) for at, text in Linear().ticks(*span, 6)]


class Stage(Picture):
    """A subclass gives `paint_page`, with `fit`, `project` and `paint_axes` to draw by."""

    def __init__(self, controller: Controller, *under: QWidget):
        super().__init__(controller)
        self.turn, self.tilt, self.zoom = self.home = HOME
        self._stage = QWidget()
        layout = column(self._stage, *under, spacing=2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._stage.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleDescription(_("Drag, or use the arrow keys, to turn it. Scroll to zoom."))
        self._stage.setToolTip(tooltip(self.accessibleDescription()))
        self.is_gripped = False
        self._grip = QPointF()
        self._scale, self._shift = np.ones(3), np.zeros(3)

    @property
    def viewpoint(self) -> tuple[float, float, float]:
        return self.turn, self.tilt, self.zoom

    @viewpoint.setter
    def viewpoint(self, angles: tuple[float, float, float]) -> None:
        self._look(*angles)

    def reset_view(self) -> None:
        self._look(*self.home)

    @property
    def page_size(self) -> QSize:
        return self._stage.size()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for switch in self.switches:  # beside the name of the height
            switch.adjustSize()
            switch.move(self.width() - switch.width() - 2, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt_painter:
            qt_painter.setClipRect(self._stage.geometry())
            self.paint_page(qt_painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip, self.is_gripped = event.position(), True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.is_gripped = False
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grip = event.position() - self._grip, event.position()
        self._look(self.turn + moved.x() / 110, self.tilt + moved.y() / 110, self.zoom)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_view()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._look(self.turn, self.tilt, self.zoom * 1.001 ** event.angleDelta().y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        turns = {
            key.Key_Left: (-1, 0),
            key.Key_Right: (1, 0),
            key.Key_Up: (0, -1),
            key.Key_Down: (0, 1),
        }
        if turn := turns.get(key(event.key())):
            self._look(self.turn + turn[0] / 10, self.tilt + turn[1] / 10, self.zoom)
        else:
            super().keyPressEvent(event)

    def redraw(self) -> None:
        self.update(self._stage.geometry())

    def _look(self, turn: float, tilt: float, zoom: float) -> None:
        self.turn = turn
        self.tilt = min(max(tilt, 0.02), np.pi / 2)
        self.zoom = min(max(zoom, 0.5), 4)
        self.redraw()

    def ink(self, qt_painter: QPainter) -> DataPainter:
        """One whose numbers are pixels."""
        width, height = self.page_size.toTuple()
        hurried = bool(self.frame and self.frame.moving and not self.frame.is_sketch)
        area, spans = QRectF(0, 0, width, height), [(0, width), (height, 0)]
        painter = DataPainter(qt_painter, area, spans, (Linear(), Linear()), hurried)
        painter.labels = [QRectF(switch.geometry()) for switch in self.switches]
        return painter

    def fit(self, places: Matrix) -> None:
        """Makes these, the floor and the height axis fill the page."""
        self._scale, self._shift = np.ones(3), np.zeros(3)
        seen = self.project(np.vstack([FLOOR, self._post(), places]))[:, :2]
        low, high = np.nanmin(seen, axis=0), np.nanmax(seen, axis=0)
        room = np.array(self.page_size.toTuple()) - (LEFT + RIGHT, TOP + BOTTOM)
        scale = np.maximum(room, 10) / (high - low)
        self._scale[:2] = self.zoom * np.minimum(scale, STRETCH * scale.min())
        self._shift[:2] = (LEFT, TOP) + room / 2 - self._scale[:2] * (low + high) / 2

    def project(self, places: Matrix) -> Matrix:
        """To pixels across, pixels down, and depth."""
        x, y, z = np.moveaxis(places, -1, 0)
        across = x * np.cos(self.turn) - y * np.sin(self.turn)
        away = x * np.sin(self.turn) + y * np.cos(self.turn)
        up = away * np.sin(self.tilt) + z * np.cos(self.tilt)
        depth = away * np.cos(self.tilt) - z * np.sin(self.tilt)
        return np.stack([across, -up, depth], axis=-1) * self._scale + self._shift

    def paint_floor(self, qt_painter: QPainter) -> None:
        qt_painter.setPen(pen(theme().border))
        qt_painter.setBrush(faded(theme().grid, 0.5))
        qt_painter.drawPolygon(polygon(self.project(FLOOR)[:, :2]))

    def paint_axes(
        self, painter: DataPainter, names: Sequence[str], ticks: Sequence[list[Tick]]
    ) -> None:
        """Three of each: across, along and up. Ticks lie from -1 to 1."""
        look, (foot, top) = theme(), self.project(self._post())[:, :2]
        painter.line([foot[0], top[0]], [foot[1], top[1]], look.muted, width=1)
        painter.text(2, 8, shortened(names[2], 30), look.text, backed=False)
        for place, text in ticks[2]:
            _tick(painter, foot + (top - foot) * (place + 1) / 2, np.array([-1, 0]), text)
        nearest = FLOOR[self.project(FLOOR)[:, 2].argmin()]
        for axis in (0, 1):
            along = np.eye(3)[axis]
            middle = nearest * (1 - along)
            outward = (self.project(middle * [2, 2, 1]) - self.project(middle))[:2]
            outward /= np.hypot(*outward)
            for place, text in ticks[axis]:
                _tick(painter, self.project(middle + place * along)[:2], outward, text)
            for slide, gap in product((0, 0.4, 0.8), (16, 23, 30, 37, 44)):
                pixel = self.project(middle + slide * (nearest - middle))[:2] + gap * outward
                pixel = np.clip(pixel, 1, np.array(self.page_size.toTuple()) - 1)
                if _beside(painter, pixel, outward, shortened(names[axis], 20), look.text):
                    break

    def _post(self) -> Matrix:
        """The ends of the height axis, which stands on the floor's leftmost corner."""
        foot = FLOOR[self.project(FLOOR)[:, 0].argmin()]
        return np.array([foot, foot * [1, 1, -1]])


def _tick(painter: DataPainter, pixel: Vector, way: Vector, text: str) -> None:
    ends = np.array([pixel, pixel + 3 * way])
    painter.line(ends[:, 0], ends[:, 1], theme().muted, width=1)
    _beside(painter, ends[1], way, text, theme().muted)


def _beside(painter: DataPainter, pixel: Vector, way: Vector, text: str, colour: str) -> bool:
    """Writes just off a point, unless that would be over other text."""
    metrics = painter.qt_painter.fontMetrics()
    size = np.array([metrics.horizontalAdvance(text), metrics.height() - 3])
    corner = pixel + 3 * way + (np.clip(1.5 * way, -1, 1) - 1) * size / 2
    corner = np.clip(corner, 3, np.array(painter.area.size().toTuple()) - size - 3)
    box = QRectF(*corner, *size)
    if not painter.area.contains(*pixel) or any(map(box.intersects, painter.labels)):
        return False
    painter.text(box.center().x(), box.center().y(), text, colour, 0.5)
    return True
