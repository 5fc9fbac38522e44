"""A shaded surface that turns under the mouse. QPainter draws it, so it needs no OpenGL."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Matrix, Vector
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.core.progress import Progress
from engine.optimize.explain.surface_grid import SurfaceGrid, survey
from gui.look.theme import faded, run_colour, theme
from gui.look.widgets import column, tooltip
from gui.plots.canvas.painter import DataPainter, pen, polygon
from gui.plots.canvas.picture import Picture
from gui.plots.canvas.scales import Linear
from gui.plots.plane import Plane, shades
from gui.plots.progress import in_drawing_order
from gui.state.controller import Controller
from gui.state.playback import Frame

SIDE = 49  # grid points
TALL = 0.55  # half the height of the box, whose floor reaches from -1 to 1
FLOOR = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
HOME = (-0.55, 0.55, 1.0)  # turn, tilt and zoom


class Solid:
    """A SurfaceGrid fitted to the box. Heights are compressed where a few would dwarf the rest."""

    def __init__(self, grid: SurfaceGrid):
        self.grid = grid
        known = grid.heights[np.isfinite(grid.heights)]
        quantiles = np.quantile(known if len(known) else [0], [0, 0.5, 1])
        self.low, middle, self.high = quantiles.tolist()
        self.is_compressed = self.high - self.low > 9 * (middle - self.low) > 0
        self._knee = (middle - self.low) / 20
        self.corners = self.place(*np.meshgrid(grid.x, grid.y), grid.heights)

    def place(self, x: Matrix, y: Matrix, height: Matrix) -> Matrix:
        rise, top = height - self.low, (self.high - self.low) or 1.0
        if self.is_compressed:
            rise, top = np.arcsinh(rise / self._knee), np.arcsinh(top / self._knee)
        across, up = self.grid.x, self.grid.y
        shares = [(x - across[0]) / np.ptp(across), (y - up[0]) / np.ptp(up), rise / top]
        return (2 * np.stack(shares, axis=-1) - 1) * [1, 1, TALL]


class SurfacePlot(Picture):
    shows_every_run = True
    found: Solid | None

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.turn, self.tilt, self.zoom = HOME
        self.plane = Plane(controller)
        self.plane.changed.connect(self.catch_up)
        self._stage = QWidget()
        layout = column(self._stage, self.plane, spacing=2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._stage.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleDescription(_("Drag, or use the arrow keys, to turn it. Scroll to zoom."))
        self._stage.setToolTip(tooltip(self.accessibleDescription()))
        self._surveyed: Hashable = None
        self._grip = QPointF()

    def subject(self, frame: Frame) -> Hashable:
        return self.plane.subject(frame)

    def reset(self, frame: Frame) -> None:
        self.jobs.cancel()
        self._surveyed = None

    def advance(self, frame: Frame) -> None:
        through, pair = self.plane.through(frame), self.plane.pair(frame)
        wanted = tuple(rounded(value, 2 if frame.moving else 4) for value in through)
        self.notice = _("A map needs two unknowns.") * (pair[0] == pair[1])
        if wanted != self._surveyed and not self.jobs.busy and not self.notice:
            self._surveyed, objective = wanted, frame.problem.mapped
            with np.errstate(all="ignore"):
                spans = self.plane.spans(frame)

            @np.errstate(all="ignore")
            def build(progress: Progress) -> Solid:
                return Solid(survey(objective, through, pair, spans, SIDE, progress))

            self.compute(build, keep=True)
        self.update(self._stage.geometry())

    @property
    def viewpoint(self) -> tuple[float, float, float]:
        return self.turn, self.tilt, self.zoom

    @viewpoint.setter
    def viewpoint(self, angles: tuple[float, float, float]) -> None:
        self._look(*angles)

    def reset_view(self) -> None:
        self._look(*HOME)

    @property
    def page_size(self) -> QSize:
        return self._stage.size()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt_painter:
            qt_painter.setClipRect(self._stage.geometry())
            self.paint_page(qt_painter)

    @np.errstate(all="ignore")
    def paint_page(self, qt_painter: QPainter) -> None:
        qt_painter.setFont(self.small_font)
        solid, frame = self.found, self.frame
        if solid is None or frame is None or self.notice:
            self.paint_notice(qt_painter, QRectF(self._stage.geometry()))
            return
        key = solid, self.turn, self.tilt, self.zoom
        paint = partial(self._paint_solid, solid=solid, frame=frame)
        self.paint_cached(qt_painter, QSizeF(self.page_size), key, paint)
        # Paths go on top of everything, so that no hill hides them.
        painter, pair = self._ink(qt_painter), list(self.plane.pair(frame))
        for lane in in_drawing_order(frame):
            trace, colour = frame.path(lane), run_colour(lane)
            points, heights = frame.problem.on_map(lane, trace.points), trace.values
            if points.shape[1] > 2 and frame.problem.mapped.cost < 100:  # laid onto the slice
                sliced = np.tile(self.plane.through(frame), (len(trace), 1))
                sliced[:, pair] = points[:, pair]
                heights = frame.problem.mapped.values(sliced)
            places = solid.place(points[:, pair[0]], points[:, pair[1]], heights)
            places[np.abs(places).max(axis=1) > 1.5] = np.nan
            x, y, _depth = self._project(places).T
            if not lane.method.wanders:
                painter.line(x, y, colour, width=2)
            painter.marker(x[0], y[0], theme().text, hollow=True)
            painter.marker(x[-1], y[-1], colour)
        self.paint_legend(painter, frame)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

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

    def _look(self, turn: float, tilt: float, zoom: float) -> None:
        self.turn = turn
        self.tilt = min(max(tilt, 0.02), np.pi / 2)
        self.zoom = min(max(zoom, 0.5), 4)
        self.update(self._stage.geometry())

    def _ink(self, qt_painter: QPainter) -> DataPainter:
        """One whose numbers are pixels."""
        width, height = self.page_size.toTuple()
        hurried = bool(self.frame and self.frame.moving and not self.frame.is_sketch)
        area, spans = QRectF(0, 0, width, height), [(0, width), (height, 0)]
        return DataPainter(qt_painter, area, spans, (Linear(), Linear()), hurried)

    def _project(self, places: Matrix) -> Matrix:
        """To pixels across, pixels down, and depth."""
        x, y, z = np.moveaxis(places, -1, 0)
        across = x * np.cos(self.turn) - y * np.sin(self.turn)
        away = x * np.sin(self.turn) + y * np.cos(self.turn)
        up = away * np.sin(self.tilt) + z * np.cos(self.tilt)
        depth = away * np.cos(self.tilt) - z * np.sin(self.tilt)
        width, height = self.page_size.toTuple()
        tall = 2 * (1.42 * np.sin(self.tilt) + TALL * np.cos(self.tilt))
        scale = self.zoom * min((width - 50) / 2.85, (height - 30) / tall)
        px, py = width / 2 + 14 + scale * across, height / 2 - 8 - scale * up
        return np.stack([px, py, depth], axis=-1)

    def _paint_solid(self, qt_painter: QPainter, solid: Solid, frame: Frame) -> None:
        base = self._project(np.column_stack([FLOOR, np.full(4, -TALL)]))
        qt_painter.setPen(pen(theme().border))
        qt_painter.setBrush(faded(theme().grid, 0.5))
        qt_painter.drawPolygon(polygon(base[:, :2]))
        grid = solid.corners
        around = [grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]]
        quads = np.stack(around, axis=2).reshape(-1, 4, 3)
        quads = quads[np.isfinite(quads).all(axis=(1, 2))]
        normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        sun = np.array([-np.cos(self.turn), np.sin(self.turn), 1.6]) / np.hypot(1, 1.6)
        light = 0.62 + 0.4 * np.abs(normals @ sun) / np.linalg.norm(normals, axis=1)
        heights = (quads[:, :, 2].mean(axis=1) / TALL + 1) / 2
        colours = np.clip(shades(np.sqrt(heights) * 0.8 + 0.2) * light[:, None], 0, 255).astype(int)
        screen = self._project(quads)
        order = np.argsort(-screen[:, :, 2].mean(axis=1))
        corners = polygon(screen[order, :, :2].reshape(-1, 2))
        qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # it would show the seams
        qt_painter.setPen(Qt.PenStyle.NoPen)
        for place, colour in enumerate((colours[order] @ [1 << 16, 1 << 8, 1]).tolist()):
            qt_painter.setBrush(QColor.fromRgb(colour))
            qt_painter.drawConvexPolygon(corners.mid(4 * place, 4))
        self._paint_axes(self._ink(qt_painter), solid, frame, base)

    def _paint_axes(self, painter: DataPainter, solid: Solid, frame: Frame, base: Matrix) -> None:
        look, grid, nearest = theme(), solid.grid, FLOOR[base[:, 2].argmin()]
        names = self.plane.axis_names(frame)
        for axis, values in enumerate((grid.x, grid.y)):
            ticks = Linear().ticks(values[0], values[-1], 5)
            marks = [
                (2 * (tick - values[0]) / np.ptp(values) - 1, 1.14, text, look.muted)
                for tick, text in ticks
            ]
            last = np.full(2, np.inf)
            for along, out, text, colour in [*marks, (0, 1.62, names[axis], look.text)]:
                place: Vector = np.array([*(nearest * out), -TALL])
                place[axis] = along
                px, py, _depth = self._project(place)
                is_clear = np.abs(last - (px, py)) > (6 * len(text) + 8, 11)
                if is_clear.any():  # else, edge on, they pile up
                    last = np.array([px, py])
                    painter.text(px, py, text, colour, 0.5, backed=False)
        leftmost = FLOOR[base[:, 0].argmin()]
        x, y, _depth = self._project(np.array([[*leftmost, -TALL], [*leftmost, TALL]])).T
        painter.line(x, y, look.border, width=1)
        lowest = solid.low * (abs(solid.low) > 1e-3 * abs(solid.high))  # the grid just misses a 0
        for py, height in zip(y, (lowest + 0.0, solid.high), strict=True):
            painter.text(max(x[0] - 2, 46), py - 7, rounded(height), look.muted, 1)
        name = frame.problem.value_name
        name = _("{name}, log scale").format(name=name) if solid.is_compressed else name
        painter.text(4, 10, _("Height: {name}").format(name=name), look.text, backed=False)
