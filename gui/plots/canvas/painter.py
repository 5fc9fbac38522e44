"""Draws in a plot's own numbers. It thins what it is given to the pixels, so size costs little."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from engine.core.arrays import Matrix, Vector
from gui.look.theme import faded, theme
from gui.plots.canvas.scales import Linear

Colour = str | QColor
Lines = Sequence[tuple[str, Colour]]  # of text
FAR = 20_000  # pixels; Qt is slow on lines that reach much further out of view
ARROW = 42  # pixels, for one that shows only a direction
FINE = 150  # points; a longer line gets a thin pen while it moves, as wide ones are slow

_SQUARE = np.array([[0, 0], [-1, 0], [0, -1], [-1, -1]])
_RING = np.array([[-2, 0], [-2, -1], [1, 0], [1, -1], [0, -2], [-1, -2], [0, 1], [-1, 1]])


@dataclass(frozen=True)
class Drawn:
    """A series as it stands on the screen, for the pointer to find."""

    name: str
    pixels: Matrix
    x: Vector
    y: Vector
    is_scatter: bool


def polygon(pixels: Matrix) -> QPolygonF:
    made = pg.functions.create_qpolygonf(len(pixels))
    if len(pixels):  # an empty one has no memory to write to
        pg.functions.ndarray_from_qpolygonf(made)[:] = pixels
    return made


def pen(colour: Colour, width: float = 1.0, dashed: bool = False) -> QPen:
    made = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.BevelJoin)
    if dashed:
        made.setDashPattern([5 / width, 4 / width])
    return made


def _along(pixels: Matrix) -> Matrix:
    """Points a few pixels apart on a line, however few corners that has."""
    pixels = pixels[np.isfinite(pixels).all(axis=1)]
    if len(pixels) < 2:
        return pixels
    travel = np.append(0, np.hypot(*np.diff(pixels, axis=0).T).cumsum())
    places = np.linspace(0, travel[-1], min(int(travel[-1] / 3) + 2, 3000))
    return np.column_stack([np.interp(places, travel, side) for side in pixels.T])


class DataPainter:
    """Draws lines, markers and labels at data coordinates, through a QPainter."""

    def __init__(
        self,
        qt_painter: QPainter,
        area: QRectF,
        spans: Sequence[Sequence[float]],
        rulers: tuple[Linear, Linear],
        hurried: bool = False,
    ):
        """`spans` are the visible ranges of x and y, as places on their rulers."""
        self.qt_painter, self.area, self.hurried = qt_painter, area, hurried
        self.spans, self._rulers = spans, rulers
        self.drawn: list[Drawn] = []
        self.labels: list[QRectF] = []
        self._lines: list[Matrix] = []  # in pixels, with or without a name
        self._dots: list[Matrix] = []
        qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def lay_over(self, backdrop: "DataPainter") -> None:
        """Takes up what another has drawn, for labels to keep clear of."""
        self.drawn, self.labels = [*backdrop.drawn], [*backdrop.labels]
        self._lines, self._dots = [*backdrop._lines], [*backdrop._dots]

    def keep_clear(self, x: Vector, y: Vector) -> None:
        """Of a line that is yet to be drawn."""
        self._lines.append(self.pixels(x, y))

    def inked(self) -> Matrix:
        """Pixels spread over all the lines and dots so far."""
        self._dots += map(_along, self._lines)
        self._lines = []
        return np.vstack([np.empty((0, 2)), *self._dots])

    def across(self, count: int) -> Vector:
        """Values of x that span the view evenly."""
        left, right = self.spans[0]
        return self._rulers[0].value(left + np.arange(count) * ((right - left) / (count - 1)))

    def pixels(self, x: ArrayLike, y: ArrayLike) -> Matrix:
        (left, right), (bottom, top) = self.spans
        x, y = np.atleast_1d(self._rulers[0].place(x), self._rulers[1].place(y))
        pixels = np.empty((len(x), 2))
        pixels[:, 0] = (x - left) / (right - left) * self.area.width()
        pixels[:, 1] = (top - y) / (top - bottom) * self.area.height()
        # Far points are drawn in towards the view, which keeps the direction of their lines.
        if not np.abs(pixels).max(initial=0) < FAR:
            pixels /= np.maximum(np.abs(pixels).max(axis=1, keepdims=True) / FAR, 1)
        return pixels

    def series(
        self, x: Vector, y: Vector, colour: Colour, name: str = "", width: float = 1.8
    ) -> None:
        """A line whose x only rises. Each column of pixels keeps its lowest and highest value."""
        columns = max(int(self.area.width()), 2)
        edges = x.searchsorted(self.across(columns))
        first, last = max(edges[0] - 1, 0), edges[-1] + 1
        x, y = x[first:last], y[first:last]
        if len(x) > 2 * columns:
            starts = np.unique(np.clip(np.append(0, edges - first), 0, len(x) - 1))
            low, high = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)
            falls = y[starts] > y[np.append(starts[1:], len(y)) - 1]
            pairs = np.where(falls, [high, low], [low, high])
            x, y = np.append(np.repeat(x[starts], 2), x[-1]), np.append(pairs.T.ravel(), y[-1])
        self.line(x, y, colour, name, width)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour,
        name: str = "",
        width: float = 1.8,
        dashed: bool = False,
    ) -> None:
        """NaN makes a gap."""
        pixels = self._noted(name, x, y)
        pieces, travel = [pixels], np.abs(pixels[1:] - pixels[:-1]).sum()
        if np.isnan(travel):
            sound = np.isfinite(pixels.sum(axis=1))
            pieces = np.split(pixels, np.flatnonzero(np.diff(sound)) + 1)[int(not sound[0]) :: 2]
            travel = sum(np.abs(np.diff(piece, axis=0)).sum() for piece in pieces)
        is_heavy = travel > 12 * self.area.width() or (self.hurried and len(pixels) > FINE)
        self.qt_painter.setPen(pen(colour, min(width, 1.0) if is_heavy else width, dashed))
        # A solid block of zigzags gains nothing from smoothing.
        self.qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(travel < 10_000))
        for piece in pieces:
            self.qt_painter.drawPolyline(polygon(piece))
        self.qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour,
        name: str = "",
        size: float = 6,
        hollow: bool = False,
    ) -> None:
        pixels = self._noted(name, x, y, is_scatter=True)
        pixels = pixels[np.isfinite(pixels).all(axis=1)]
        if len(pixels) <= 250:
            self.qt_painter.setPen(pen(colour, 1.2) if hollow else Qt.PenStyle.NoPen)
            self.qt_painter.setBrush(Qt.BrushStyle.NoBrush if hollow else QColor(colour))
            for px, py in pixels.tolist():
                self.qt_painter.drawEllipse(QPointF(px, py), size / 2, size / 2)
            return
        self.qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.qt_painter.setPen(pen(colour))
        # A few single pixels are much faster than one wider point.
        shape = _RING if hollow else _SQUARE
        self.qt_painter.drawPoints(polygon((pixels + shape[:, None]).reshape(-1, 2)))
        self.qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def marker(
        self, x: float, y: float, colour: Colour, name: str = "", hollow: bool = False
    ) -> None:
        (px, py), *_ = self._noted(name, [x], [y]).tolist()
        if np.isfinite(px + py):
            self.qt_painter.setPen(pen(colour if hollow else theme().panel, 1.8 if hollow else 1.2))
            self.qt_painter.setBrush(QColor(theme().panel if hollow else colour))
            self.qt_painter.drawEllipse(QPointF(px, py), 5.5, 5.5)

    def cross(self, x: float, y: float, name: str, colour: Colour) -> None:
        (px, py), *_ = self._noted(name, [x], [y]).tolist()
        if np.isfinite(px + py):
            self.qt_painter.setPen(pen(colour, 1.6))
            self.qt_painter.drawLine(QLineF(px - 5, py - 5, px + 5, py + 5))
            self.qt_painter.drawLine(QLineF(px - 5, py + 5, px + 5, py - 5))

    def arrow(self, x: float, y: float, dx: float, dy: float, colour: Colour) -> None:
        """Of one length on the screen, whatever the size of (dx, dy)."""
        (left, right), (bottom, top) = self.spans
        way = np.array([dx / (right - left), -dy / (top - bottom)]) * self.area.size().toTuple()
        way, tail = way / np.hypot(*way), self.pixels(x, y)[0]
        if np.isfinite(way + tail).all():
            self._lines.append(np.array([tail, tail + ARROW * way]))
            self._arrow(tail, tail + ARROW * way, colour)

    def move(self, x: ArrayLike, y: ArrayLike, colour: Colour, name: str = "") -> None:
        """An arrow from one point to another."""
        tail, tip = self._noted(name, x, y)
        if 2 < np.hypot(*(tip - tail)) < np.inf:
            self._arrow(tail, tip, colour)

    def level(self, y: float, colour: Colour, name: str = "") -> None:
        x = self.across(40)
        self.line(x, np.full(len(x), y), colour, name, 1.0, dashed=True)

    def upright(self, x: float, colour: Colour) -> None:
        px = self._column(x)
        self.qt_painter.setPen(pen(colour, 1.0, dashed=True))
        self._lines.append(ends := np.array([[px, 0], [px, self.area.height()]]))
        self.qt_painter.drawPolyline(polygon(ends))

    def zone(self, low: float, high: float, colour: Colour, name: str = "") -> None:
        """Shades a range of x, and names it where there is room."""
        left, right = max(self._column(low), 0), min(self._column(high), self.area.width())
        if right > left:
            strip = QRectF(left, 0, right - left, self.area.height())
            self.qt_painter.fillRect(strip, faded(colour, 0.12))
            if self.qt_painter.fontMetrics().horizontalAdvance(name) < right - left:
                self.text((left + right) / 2, 10, name, colour, align=0.5, backed=False)

    def band(self, x: Vector, low: Vector, high: Vector, colour: Colour) -> None:
        pixels = self.pixels(np.append(x, x[::-1]), np.append(low, high[::-1]))
        self.qt_painter.setPen(Qt.PenStyle.NoPen)
        self.qt_painter.setBrush(faded(colour, 0.16))
        self.qt_painter.drawPolygon(polygon(pixels[np.isfinite(pixels).all(axis=1)]))

    def text(
        self, px: float, py: float, text: str, colour: Colour, align: float = 0, backed: bool = True
    ) -> None:
        """In pixels, centred on py. `align` is 0 to start at px and 1 to end there."""
        if not np.isfinite(px + py):
            return
        metrics = self.qt_painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(self.area.width() - 12))
        width, height = metrics.horizontalAdvance(text) + 6, metrics.height()
        left = min(max(px - align * width, 0), self.area.width() - width)
        box = QRectF(left, py - height / 2, width, height)
        if backed:
            self.qt_painter.fillRect(box, faded(theme().panel, 0.75))
        self.labels.append(box)
        self.qt_painter.setPen(QColor(colour))
        self.qt_painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def block(self, box: QRectF, lines: Lines, ground: Colour = "") -> None:
        """Lines of text, on a ground that no curve shows through."""
        self.qt_painter.fillRect(box, QColor(ground or theme().panel))
        height = box.height() / len(lines)
        for place, (text, colour) in enumerate(lines):
            self.text(box.left(), box.top() + height * (place + 0.5), text, colour, backed=False)

    def _arrow(self, tail: Vector, tip: Vector, colour: Colour) -> None:
        way = (tip - tail) / max(np.hypot(*(tip - tail)), 10)  # a short one has a small head
        side = np.array([-way[1], way[0]])
        self.qt_painter.setPen(pen(colour, 1.6))
        self.qt_painter.drawPolyline(polygon(np.array([tail, tip - 6 * way])))
        self.qt_painter.setBrush(QColor(colour))
        head = [tip, tip - 8 * way + 3.5 * side, tip - 8 * way - 3.5 * side]
        self.qt_painter.drawPolygon(polygon(np.array(head)))

    def _column(self, x: float) -> float:
        left, right = self.spans[0]
        share = (float(self._rulers[0].place(x)) - left) / (right - left)
        return float(np.clip(share * self.area.width(), -FAR, FAR))

    def _noted(self, name: str, x: ArrayLike, y: ArrayLike, is_scatter: bool = False) -> Matrix:
        pixels = self.pixels(x, y)
        (self._dots if is_scatter else self._lines).append(pixels)
        if name and len(pixels):
            self.drawn.append(Drawn(name, pixels, np.asarray(x), np.asarray(y), is_scatter))
        return pixels
