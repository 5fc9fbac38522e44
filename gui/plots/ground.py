"""The ground of a contour map: its shaded bands, their values, and the key to them."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from engine.core.arrays import Matrix, Vector
from engine.core.numerals import apart, rounded
from engine.optimize.explain.surface_grid import SurfaceGrid
from gui.look.theme import faded, theme
from gui.plots.canvas.labels import Spot, box_of, hidden_by
from gui.plots.canvas.painter import DataPainter, pen, polygon
from gui.plots.plane import shades

MOST_RINGS = 4000  # a wilder function is mapped more coarsely
APART = 14  # pixels between two values


@dataclass(frozen=True, eq=False)
class Contours:
    levels: Vector  # from the top down
    bands: list[list[Matrix]]  # for each level, the outlines of all below it
    lines: list[list[Matrix]]  # and its contours, which do not follow the edge of the domain

    @property
    def colours(self) -> list[QColor]:
        rows = shades(np.linspace(1, 0, len(self.bands))).round().astype(int).tolist()
        return [QColor(*row) for row in rows]


def trace_contours(grid: SurfaceGrid) -> Contours:
    import contourpy

    levels = grid.levels()[:0:-1]
    tracer = contourpy.contour_generator(
        grid.x, grid.y, grid.heights, fill_type="ChunkCombinedOffset", line_type="Separate"
    )
    bands = []
    for level in levels:
        (points,), (offsets,) = cast(Any, tracer.filled(-np.inf, level))
        bands.append([] if points is None else np.split(points, offsets[1:-1]))
    if sum(map(len, bands)) > MOST_RINGS:
        return trace_contours(SurfaceGrid(grid.x[::2], grid.y[::2], grid.heights[::2, ::2]))
    return Contours(levels, bands, [cast(Any, tracer.lines(level)) for level in levels])


def paint_bands(painter: DataPainter, contours: Contours) -> None:
    qt_painter, outlines = painter.qt_painter, []
    qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for rings, colour in zip(contours.bands, contours.colours, strict=True):
        path = QPainterPath()
        for ring in rings:
            outlines.append(polygon(painter.pixels(*ring.T)))
            path.addPolygon(outlines[-1])
        qt_painter.fillPath(path, colour)
    qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    qt_painter.setPen(pen(faded(theme().text, 0.2)))
    qt_painter.setBrush(Qt.BrushStyle.NoBrush)
    for outline in outlines:
        qt_painter.drawPolyline(outline)


def paint_values(painter: DataPainter, contours: Contours) -> None:
    """On every other contour, where it runs nearest to level and clear of all else."""
    marked = zip(contours.levels, contours.lines, contours.colours, strict=True)
    for level, rings, colour in list(marked)[1:-2:2]:
        pixels = painter.pixels(*max(rings, key=len, default=np.empty((0, 2))).T)
        pixels = pixels[:: len(pixels) // 40 + 1]
        run, rise = np.abs(np.diff(pixels, axis=0)).T
        lines = [(rounded(level, 12), faded(theme().text, 0.8))]
        flattest = pixels[np.argsort(np.arctan2(rise, run), kind="stable")].tolist()
        boxes = [box_of(painter, lines, Spot(px, py, 0.5, 0.5)) for px, py in flattest]
        costs = hidden_by(painter, [box.adjusted(-APART, -3, APART, 3) for box in boxes])
        if 0 in costs:
            painter.block(boxes[costs.index(0)], lines, colour)


def paint_key(painter: DataPainter, contours: Contours, name: str) -> float:
    """The shades from the lowest contour to the highest. It gives the width that it took."""
    measure, middle = painter.qt_painter.fontMetrics().horizontalAdvance, painter.area.height() / 2
    low, high = apart(contours.levels[[-1, 0]].tolist(), 2)
    painter.text(0, middle, text := f"{name}  {low}", theme().muted, backed=False)
    left, colours = measure(text) + 7.0, contours.colours[::-1]
    for place, colour in enumerate(colours):
        painter.qt_painter.fillRect(QRectF(left + 3 * place, middle - 4, 4, 8), colour)
    left += 3 * len(colours) + 2
    painter.text(left, middle, high, theme().muted, backed=False)
    return left + measure(high) + 6
