"""A function of two variables as a shaded surface, with each run's path on it."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.core.arrays import Matrix
from engine.core.i18n import N_, _
from engine.core.numerals import rounded
from engine.optimize.explain.surface_grid import SurfaceGrid, survey
from gui.look.theme import faded, run_colour, theme
from gui.plots.canvas.painter import DataPainter, pen, polygon
from gui.plots.canvas.scales import Linear, Tick
from gui.plots.canvas.stage import TALL, Stage, in_box, ticks_in_box
from gui.plots.plane import Plane, shades
from gui.plots.progress import in_drawing_order
from gui.state.controller import Controller
from gui.state.playback import Frame

SIDE = 49  # grid points
MESH = 3  # cells between two lines


class Solid:
    """A SurfaceGrid fitted to the box."""

    def __init__(self, grid: SurfaceGrid, is_log: bool):
        """With `is_log`, heights above the lowest are logarithmic, but for the very least."""
        self.grid, self.is_log = grid, is_log
        known = grid.heights[np.isfinite(grid.heights)]
        self._low, middle, high = np.quantile(known if len(known) else [0], [0, 0.5, 1]).tolist()
        self.is_steep = high - self._low > 9 * (middle - self._low) > 0  # a few dwarf the rest
        self._top = (high - self._low) or 1.0
        self._knee = (middle - self._low) / 20 or self._top / 1000
        self.spans = [(side[0], side[-1]) for side in (grid.x, grid.y)]
        self.corners = self.place(*np.meshgrid(grid.x, grid.y), grid.heights)

    def place(self, x: Matrix, y: Matrix, height: Matrix) -> Matrix:
        floor = map(in_box, (x, y), self.spans)
        return np.stack([*floor, TALL * self._up(height)], axis=-1)

    def height_ticks(self) -> list[Tick]:
        """They reach a little below the lowest height, since the grid may just miss a 0."""
        if self.is_log:
            rises = self._knee * np.sinh(np.linspace(0, np.arcsinh(self._top / self._knee), 7))
            units = 10 ** np.floor(np.log10(np.maximum(rises, self._knee)))
            heights = np.floor((self._low + rises) / units + (rises < self._top / 2) / 2) * units
            ticks = [(height, rounded(height + 0.0, 12)) for height in heights]
        else:
            ticks = Linear().ticks(self._low - self._top / 50, self._low + self._top, 8)
        return [(float(self._up(np.array(height))), text) for height, text in ticks]

    def _up(self, height: Matrix) -> Matrix:
        rise, top = height - self._low, self._top
        if self.is_log:
            rise, top = np.arcsinh(rise / self._knee), np.arcsinh(top / self._knee)
        return in_box(rise, (0, top))


class SurfacePlot(Stage):
    shows_every_run = True
    found: SurfaceGrid | None

    def __init__(self, controller: Controller):
        plane = Plane(controller)
        super().__init__(controller, plane)
        self.plane = plane
        self.plane.changed.connect(self.catch_up)
        tip = N_("Heights above the lowest point, on a logarithmic scale.")
        self.log_height = self.add_switch(N_("log height"), tip)
        self._surveyed: Hashable = None
        self._solid: Solid | None = None
        self._under: DataPainter | None = None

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
            self.compute(partial(survey, objective, through, pair, spans, SIDE), keep=True)
        self._solid = self._shaped(self.found) if self.found else None
        self.redraw()

    @np.errstate(all="ignore")
    def _shaped(self, grid: SurfaceGrid) -> Solid:
        solid = self._solid if self._solid and self._solid.grid is grid else Solid(grid, False)
        is_log = self.log_height.settle(solid.is_steep)
        return solid if solid.is_log == is_log else Solid(grid, is_log)

    @np.errstate(all="ignore")
    def paint_page(self, qt_painter: QPainter) -> None:
        qt_painter.setFont(self.small_font)
        solid, frame = self._solid, self.frame
        if solid is None or frame is None or self.notice:
            self.paint_notice(qt_painter, QRectF(0, 0, *self.page_size.toTuple()))
            return
        fineness = 1 if self.is_gripped or (frame.moving and len(frame.start) > 2) else 2
        key = solid, self.turn, self.tilt, self.zoom
        paint = partial(self._paint_solid, solid=solid, frame=frame)
        self.paint_cached(qt_painter, QSizeF(self.page_size), key, paint, fineness)
        # Paths go on top of everything, so that no hill hides them.
        painter, pair = self.ink(qt_painter), list(self.plane.pair(frame))
        if self._under:
            painter.lay_over(self._under)
        for lane in in_drawing_order(frame):
            trace, colour = frame.path(lane), run_colour(lane)
            points, heights = frame.problem.on_map(lane, trace.points), trace.values
            if points.shape[1] > 2 and frame.problem.mapped.cost < 100:  # laid onto the slice
                sliced = np.tile(self.plane.through(frame), (len(trace), 1))
                sliced[:, pair] = points[:, pair]
                heights = frame.problem.mapped.values(sliced)
            places = solid.place(points[:, pair[0]], points[:, pair[1]], heights)
            places[np.abs(places).max(axis=1) > 1.5] = np.nan
            x, y, _depth = self.project(places).T
            if not lane.method.wanders:
                painter.line(x, y, colour, width=2)
            painter.marker(x[0], y[0], theme().text, hollow=True)
            painter.marker(x[-1], y[-1], colour)
        self.paint_legend(painter, frame)

    def _paint_solid(self, qt_painter: QPainter, solid: Solid, frame: Frame) -> None:
        self.fit(solid.corners.reshape(-1, 3))
        self.paint_floor(qt_painter)
        grid = self._from_the_back(solid.corners)
        screen, colours = self.project(grid)[..., :2], self._colours(_cells(grid))
        seam = pen(faded(theme().text, 0.3), 0.7)
        qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # it would show the seams
        for row, (cells, shaded) in enumerate(zip(_cells(screen), colours, strict=True)):
            is_known = np.isfinite(cells).all(axis=(1, 2))
            corners = polygon(cells[is_known].reshape(-1, 2))
            qt_painter.setPen(Qt.PenStyle.NoPen)
            for place, colour in enumerate(shaded[is_known].tolist()):
                qt_painter.setBrush(QColor.fromRgb(colour))
                qt_painter.drawConvexPolygon(corners.mid(4 * place, 4))
            qt_painter.setPen(seam)
            qt_painter.drawLines(polygon(_mesh(screen, row)).toList())
        self._under = painter = self.ink(qt_painter)
        ticks = [*map(ticks_in_box, solid.spans), solid.height_ticks()]
        name = frame.problem.value_name
        name = _("{name}, log scale").format(name=name) if solid.is_log else name
        self.paint_axes(painter, [*self.plane.axis_names(frame), name], ticks)
        for line in screen[:: 2 * MESH]:
            painter.keep_clear(*line.T)

    def _from_the_back(self, grid: Matrix) -> Matrix:
        """In rows that run across the view. In this order, nearer cells cover further ones."""
        sin, cos = np.sin(self.turn), np.cos(self.turn)
        grid = grid[:: -1 if cos > 0 else 1, :: -1 if sin > 0 else 1]
        return grid if abs(cos) > abs(sin) else grid.swapaxes(0, 1)

    def _colours(self, cells: Matrix) -> Matrix:
        normals = np.cross(cells[..., 2, :] - cells[..., 0, :], cells[..., 3, :] - cells[..., 1, :])
        sun = np.array([-np.cos(self.turn), np.sin(self.turn), 1.6]) / np.hypot(1, 1.6)
        light = 0.8 + 0.22 * np.abs(normals @ sun) / np.linalg.norm(normals, axis=-1)
        heights = (cells[..., 2].mean(axis=-1) / TALL + 1) / 2
        colours = np.clip(shades(np.sqrt(heights)) * light[..., None], 0, 255)
        return colours.astype(int) @ [1 << 16, 1 << 8, 1]


def _cells(grid: Matrix) -> Matrix:
    """The four corners of each."""
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)


def _mesh(screen: Matrix, row: int) -> Matrix:
    """The ends of the lines that cross one row of cells, or run along it."""
    lines = [screen[row : row + 2, ::MESH].swapaxes(0, 1)]
    for edge in (row, row + 1):
        if edge % MESH == 0:
            lines.append(np.stack([screen[edge, :-1], screen[edge, 1:]], axis=1))
    ends = np.concatenate(lines)
    return ends[np.isfinite(ends).all(axis=(1, 2))].reshape(-1, 2)
