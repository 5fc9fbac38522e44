"""Where a label can stand without hiding a curve or another label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from gui.plots.canvas.painter import DataPainter, Lines

ROOM = 2  # pixels kept clear around a label


class Spot(NamedTuple):
    """A pixel, and the point of a label that goes there, as shares of its width and height."""

    px: float
    py: float
    across: float
    down: float


def spots_around(area: QRectF) -> list[Spot]:
    """The corners first, then the sides."""
    shares = [(1, 0), (0, 0), (0, 1), (1, 1), (1, 0.5), (0.5, 0), (0, 0.5), (0.5, 1)]
    shares += [(x, y) for x in (1, 0, 0.5) for y in (0.25, 0.75)]
    width, height = area.width() - 8, area.height() - 8
    return [Spot(4 + x * width, 4 + y * height, x, y) for x, y in shares]


def spots_along(area: QRectF, py: float, below_first: bool = False) -> list[Spot]:
    """Beside a level line, from the right."""
    gap = ROOM + 1.5
    sides = [(py - gap, 1), (py + gap, 0)][:: -1 if below_first else 1]
    width = area.width() - 14
    return [Spot(4 + x * width, y, x, down) for x in (1, 0.7, 0.35, 0) for y, down in sides]


def box_of(painter: DataPainter, lines: Lines, spot: Spot) -> QRectF:
    metrics = painter.qt_painter.fontMetrics()
    width = min(max(metrics.horizontalAdvance(text) for text, _ in lines) + 6, painter.area.width())
    height = len(lines) * metrics.height()
    return QRectF(spot.px - spot.across * width, spot.py - spot.down * height, width, height)


def clearest(painter: DataPainter, boxes: Sequence[QRectF]) -> int:
    """The first of those that would hide least."""
    return int(np.argmin(hidden_by(painter, boxes)))


def hidden_by(painter: DataPainter, boxes: Sequence[QRectF]) -> list[float]:
    """How much of what is drawn each box would cover. One that is out of view loses all."""
    x, y = painter.inked().T

    def cost(box: QRectF) -> float:
        if not painter.area.contains(box) or any(map(box.intersects, painter.labels)):
            return np.inf
        is_across = (box.left() - ROOM < x) & (x < box.right() + ROOM)
        return float((is_across & (box.top() - ROOM < y) & (y < box.bottom() + ROOM)).sum())

    return list(map(cost, boxes))
