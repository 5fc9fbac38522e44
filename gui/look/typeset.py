"""Paints the engine's boxes as mathematics."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPalette,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.formula.boxes import (
    Box,
    Brackets,
    Chain,
    Radical,
    Ratio,
    Scripts,
    Text,
    is_function,
    is_operator,
    plain_text,
    slashed,
)

_FAMILIES = ["Cambria", "STIX Two Text", "Times New Roman", "Noto Serif", "Liberation Serif"]
_SHRINKS = (1.0, 0.92, 0.84, 0.76)
_SMALLEST = 9  # pixels
_AXIS = 0.28  # the height of a minus sign and of a fraction's bar; like all lengths here, in ems
_TALLEST = 13

Draw = Callable[[QPainter, float, float], None]  # at the left end of the baseline


@dataclass(frozen=True)
class _Shape:
    width: float
    ascent: float
    descent: float
    draw: Draw


def _placed(width: float, *pieces: tuple[_Shape, float, float]) -> _Shape:
    """Shapes at offsets to the right and downwards."""

    def draw(painter: QPainter, x: float, y: float) -> None:
        for shape, right, down in pieces:
            shape.draw(painter, x + right, y + down)

    ascent = max(shape.ascent - down for shape, _, down in pieces)
    return _Shape(width, ascent, max(shape.descent + down for shape, _, down in pieces), draw)


def _beside(shapes: Sequence[_Shape]) -> _Shape:
    pieces, width = [], 0.0
    for shape in shapes:
        pieces.append((shape, width, 0.0))
        width += shape.width
    return _placed(width, *pieces)


def _space(width: float) -> _Shape:
    return _Shape(width, 0, 0, lambda painter, x, y: None)


def _rule(width: float, top: float, bottom: float) -> _Shape:
    """A bar, on whole pixels so that it stays sharp."""

    def draw(painter: QPainter, x: float, y: float) -> None:
        bar = QRectF(round(x), round(y + top), max(1, round(width)), max(1, round(bottom - top)))
        painter.fillRect(bar, painter.pen().color())

    return _Shape(width, -top, bottom, draw)


def _filled(path: QPainterPath, width: float) -> _Shape:
    def draw(painter: QPainter, x: float, y: float) -> None:
        painter.fillPath(path.translated(x, round(y)), painter.pen().color())

    return _Shape(width, -path.boundingRect().top(), path.boundingRect().bottom(), draw)


@lru_cache(maxsize=2048)
def _text(text: str, italic: bool, size: int) -> _Shape:
    font = QFont([*_FAMILIES, "serif"])
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(size)
    font.setItalic(italic)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    metrics = QFontMetricsF(font)
    ink = metrics.tightBoundingRect(text)
    left = max(0.0, -ink.left())  # an italic f leans out on both sides

    def draw(painter: QPainter, x: float, y: float) -> None:
        painter.setFont(font)
        painter.drawText(QPointF(x + left, round(y)), text)

    width = left + max(metrics.horizontalAdvance(text), ink.right())
    return _Shape(width, max(-ink.top(), 0.5 * size), max(ink.bottom(), 0), draw)


def _shape(box: Box, em: float, tight: bool = False) -> _Shape:
    """`tight` is for scripts, where signs get less room."""
    small = max(0.72 * em, min(em, _SMALLEST))
    line = max(1.0, em / 18)
    match box:
        case Text(text, style):
            shape = _text(text, style == "italic", round(em))
            gap = _space(em * (0.06 if tight else 0.22))
            return _beside([gap, shape, gap]) if style == "operator" else shape
        case Chain(items):
            return _beside(_spaced(items, em, tight))
        case Ratio(top, bottom):
            if tight:  # stacked, it would be too small to read
                return _shape(slashed(box), em, tight)
            inner = max(0.94 * em, min(em, _SMALLEST))
            above, below = _shape(top, inner), _shape(bottom, inner)
            width, bar = max(above.width, below.width) + 0.4 * em, -_AXIS * em
            rise, drop = max(above.descent, 0.12 * em), max(below.ascent, 0.62 * em)
            return _placed(
                width,
                (above, (width - above.width) / 2, bar - 0.16 * em - rise),
                (_rule(width - 0.16 * em, bar - line / 2, bar + line / 2), 0.08 * em, 0),
                (below, (width - below.width) / 2, bar + 0.2 * em + drop),
            )
        case Scripts(base, raised, lowered):
            core = _shape(base, em, tight)
            pieces = [(core, 0.0, 0.0)]
            if raised:
                shape = _shape(raised, small, True)
                lift = max(0.42 * em, core.ascent - 0.4 * em, shape.descent + 0.25 * em)
                pieces.append((shape, core.width + 0.03 * em, -lift))
            if lowered:
                drop = (0.28 if raised else 0.2) * em
                pieces.append((_shape(lowered, small, True), core.width, drop))
            return _placed(max(x + shape.width for shape, x, _ in pieces) + 0.04 * em, *pieces)
        case Radical(inside, index):
            return _root(_shape(inside, em, tight), index, em, line)
        case Brackets(inside, bars):
            shape = _shape(inside, em, tight)
            left, right = _fences(shape, bars, em)
            return _beside([left, shape, right])


def _spaced(items: Sequence[Box], em: float, tight: bool = False) -> list[_Shape]:
    """A shape for each item. A function's name stands a little apart from a factor before it."""
    shapes = [_shape(item, em, tight) for item in items]
    for i in range(1, len(items)):
        if is_function(items[i]) and not is_operator(items[i - 1]) and items[i - 1] != Text("−"):
            shapes[i] = _beside([_space(0.17 * em), shapes[i]])
    return shapes


def _root(inside: _Shape, index: str, em: float, line: float) -> _Shape:
    top = -round(max(inside.ascent, 0.6 * em) + 0.2 * em)
    bottom = max(inside.descent, 0.08 * em)
    knee = bottom - min(0.5 * (bottom - top), 0.6 * em)
    corners = [
        (0.05 * em, knee + 0.1 * em),
        (0.22 * em, knee),
        (0.38 * em, bottom - 0.16 * em),
        (0.64 * em, top),
        (0.64 * em + line, top),
        (0.38 * em, bottom),
        (0.33 * em, bottom),
        (0.16 * em, knee + 0.09 * em),
        (0.07 * em, knee + 0.14 * em),
    ]
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
    pieces = [
        (_filled(path, 0), 0.0, 0.0),
        (_rule(inside.width + 0.12 * em, top, top + line), 0.66 * em, 0.0),
        (inside, 0.72 * em, 0.0),
    ]
    if index:
        pieces.append((_text(index, False, round(0.55 * em)), 0.1 * em, knee - 0.1 * em))
    return _placed(inside.width + 0.86 * em, *pieces)


def _fences(inside: _Shape, bars: bool, em: float) -> list[_Shape]:
    """Two brackets that grow with what they hold."""
    # A mere exponent or subscript may stick out, so that neighbouring brackets match.
    top = -inside.ascent if inside.ascent > 1.02 * em else -0.78 * em
    bottom = inside.descent if inside.descent > 0.36 * em else 0.22 * em
    if bars:
        return [_placed(0.3 * em, (_rule(em / 18, top, bottom), 0.12 * em, 0))] * 2
    bulge = min(0.2 * em + 0.04 * (bottom - top), 0.4 * em)
    width, quarter = bulge + 0.12 * em, (bottom - top) / 4
    fences = []
    for tip, way in ((width - 0.04 * em, -1), (0.04 * em, 1)):
        outer, inner = tip + way * 4 / 3 * bulge, tip + way * 4 / 3 * (bulge - 0.085 * em)
        path = QPainterPath(QPointF(tip, top))
        path.cubicTo(outer, top + quarter * 0.8, outer, bottom - quarter * 0.8, tip, bottom)
        path.lineTo(tip, bottom - 0.04 * em)
        path.cubicTo(inner, bottom - quarter, inner, top + quarter, tip, top + 0.04 * em)
        fences.append(_filled(path, width))
    return fences


def _opened(box: Box, em: float, room: float) -> list[tuple[_Shape, int]]:
    """Pieces that each fit the room if they can, with the cost of breaking the line before each."""
    whole = _shape(box, em)
    if whole.width > room:
        match box:
            case Chain(items):
                pieces = []
                for item, shape in zip(items, _spaced(items, em), strict=True):
                    inner = _opened(item, em, room) if shape.width > room else [(shape, 0)]
                    cost = 0 if is_operator(item) else 1 + isinstance(item, Brackets)
                    pieces += [(inner[0][0], cost), *inner[1:]]
                return pieces
            case Brackets(inside, bars):
                left, right = _fences(_space(0), bars, em)
                return [(left, 1), *_opened(inside, em, room - em), (right, 3)]
            case Ratio():
                return _opened(slashed(box), em, room)
            case Radical(inside, index):
                return _opened(Scripts(Brackets(inside), Text(f"1/{index or 2}")), em, room)
            case Scripts(base, Chain() as raised, lowered) if _shape(raised, em).width > room:
                flat = Chain((Scripts(base, None, lowered), Text("^"), Brackets(raised)))
                return _opened(flat, em, room)
            case Scripts(Brackets() as base, Text() | Chain() as raised):
                return [*_opened(base, em, room), (_shape(Scripts(Text(""), raised), em), 3)]
    return [(whole, 0)]


def _wrapped(box: Box, em: float, width: float) -> list[_Shape]:
    """Breaks before a sign where it can, and indents what follows."""
    pieces = _opened(box, em, width)
    lines: list[_Shape] = []
    while pieces:
        used, count = em if lines else 0.0, 0
        while count < len(pieces) and (not count or used + pieces[count][0].width <= width):
            used += pieces[count][0].width
            count += 1
        if count < len(pieces):
            count = min(range(count, 0, -1), key=lambda i: pieces[i][1] + (count - i) / 12)
        lines.append(_beside([_space(em if lines else 0), *(shape for shape, _ in pieces[:count])]))
        pieces = pieces[count:]
    return lines


def _page(lines: Sequence[Box], em: float, width: float, height: float) -> _Shape:
    """The largest type that needs no wrapping; otherwise wrapped, and cut to the height."""
    sizes = [em * shrink for shrink in _SHRINKS]
    widest = max(_shape(line, em).width for line in lines)
    for size in [size for size in sizes[:3] if widest * size / em <= width][:1] or sizes[1:]:
        rows = [row for line in lines for row in _wrapped(line, size, width)]
        pieces, y = [], 0.0
        for row in rows:
            y += max(row.ascent, 0.8 * size) + 0.2 * size
            pieces.append((row, 0.0, y))
            y += max(row.descent, 0.25 * size) + 0.22 * size
        if y <= height and all(row.width <= width for row in rows):
            break
    if y > height:
        pieces = [piece for piece in pieces if piece[2] + piece[0].descent <= height - size]
        y = pieces[-1][2] + pieces[-1][0].descent + size if pieces else size
        pieces.append((_text("…", False, round(size)), size, y - 0.3 * size))
    page = _placed(min(width, max(x + shape.width for shape, x, _ in pieces)), *pieces)
    return _Shape(page.width, 0, y, page.draw)


def _paint(page: _Shape, painter: QPainter, colour: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colour)
    page.draw(painter, 0, 0)


def render_lines(lines: Sequence[Box], em: int = 48, width: int = 2000) -> QImage:
    """Black on a clear ground, cropped to the text. `em` and `width` are in pixels."""
    page = _page(lines or [Text("")], em, width, math.inf)
    size = QSize(math.ceil(page.width) + 1, math.ceil(page.descent))
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        _paint(page, painter, QColor(Qt.GlobalColor.black))
    return image


class Typeset(QWidget):
    """Lines of mathematics. It takes the width that it is given, and sets its own height."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: Sequence[Box] = ()
        self._page = _space(0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_lines(self, lines: Sequence[Box]) -> None:
        self._lines = tuple(lines)
        self.setAccessibleDescription("\n".join(map(plain_text, lines)))
        self._lay_out()

    def sizeHint(self) -> QSize:
        return QSize(0, math.ceil(self._page.descent))

    def _lay_out(self) -> None:
        em = 1.3 * self.fontInfo().pixelSize()
        width = max(self.width(), 6 * em)
        self._page = _page(self._lines, em, width, _TALLEST * em) if self._lines else _space(0)
        self.updateGeometry()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._lay_out()
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint(self._page, painter, self.palette().color(QPalette.ColorRole.WindowText))
