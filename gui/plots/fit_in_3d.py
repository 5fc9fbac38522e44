"""A model of two features as a sheet that descent moves among the points."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from engine.core.arrays import Matrix, Vector
from engine.core.i18n import _
from engine.models.model import Points
from gui.look.theme import faded, run_colour, theme
from gui.plots.canvas.painter import DataPainter, pen, polygon
from gui.plots.canvas.plot import span_of
from gui.plots.canvas.stage import FLOOR, TALL, Stage, in_box, ticks_in_box
from gui.plots.fit import FEW, sample_note
from gui.state.playback import Frame, fitting

SIDE = 9  # lines of the sheet, each way


class FitIn3D(Stage):
    def reset(self, frame: Frame) -> None:
        model = fitting(frame).model
        has_two = len(model.points.inputs) == 2
        self.notice = "" if has_two else _("This view needs exactly two features, both numbers.")
        if has_two:
            every = list(filter(None, [model.points, model.held_out_points]))
            columns = zip(*([*each.inputs.values(), each.y] for each in every), strict=True)
            self._spans = [span_of(*values) for values in columns]
            self._grid = np.meshgrid(*(np.linspace(*span, SIDE) for span in self._spans[:2]))
            heights, (low, high) = self._heights(frame, model.reference), self._spans[2]
            reached = np.clip(heights, (3 * low - high) / 2, (3 * high - low) / 2)
            self._spans[2] = span_of([low, high], reached, margin=0)
            self._face(heights)

    def _face(self, heights: Matrix) -> None:
        """Opens from the sheet's low corner, so that it is not seen edge on."""
        across, along = (1 if np.diff(heights, axis=axis).sum() > 0 else -1 for axis in (1, 0))
        is_at_home = self.viewpoint == self.home
        self.home = math.atan2(across, along) + 0.3, 0.3, 1.0
        if is_at_home:
            self.reset_view()

    def _heights(self, frame: Frame, point: Vector) -> Matrix:
        x, y = (side.ravel() for side in self._grid)
        return fitting(frame).model.curve(point, x, y).reshape(SIDE, SIDE)

    def advance(self, frame: Frame) -> None:
        self.redraw()

    def place(self, x: Matrix, y: Matrix, height: Matrix) -> Matrix:
        return np.stack(list(map(in_box, (x, y, height), self._spans)), axis=-1) * [1, 1, TALL]

    def legend(self, frame: Frame) -> list[tuple[str, str]]:
        return [(frame.lane.label, run_colour(frame.lane))] if len(frame.lanes) > 1 else []

    def legend_note(self, frame: Frame) -> str:
        hollow = _("○ held out") if fitting(frame).model.held_out_points else ""
        return "\n".join(filter(None, [hollow, sample_note(frame)]))

    @np.errstate(all="ignore")
    def paint_page(self, qt_painter: QPainter) -> None:
        qt_painter.setFont(self.small_font)
        if (frame := self.frame) is None or self.notice:
            self.paint_notice(qt_painter, QRectF(0, 0, *self.page_size.toTuple()))
            return
        model, painter = fitting(frame).model, self.ink(qt_painter)
        point = frame.point(frame.lane)
        self.fit(FLOOR * [1, 1, -1])
        self.paint_floor(qt_painter)
        self._paint_points(painter, frame, point, above=False)
        sheet = self.place(self._grid[0], self._grid[1], self._heights(frame, point))
        self._paint_sheet(painter, sheet, run_colour(frame.lane))
        self._paint_points(painter, frame, point, above=True)
        names = [*model.points.inputs, model.points.target]
        self.paint_axes(painter, names, list(map(ticks_in_box, self._spans)))
        self.paint_legend(painter, frame)

    def _places(self, points: Points, heights: Vector | None = None) -> Matrix:
        x, y = points.inputs.values()
        return self.place(x, y, points.y if heights is None else heights)

    def _paint_sheet(self, painter: DataPainter, sheet: Matrix, colour: str) -> None:
        if not (np.abs(sheet) < 50).all():  # it has flown off
            return
        pixels = self.project(sheet)[..., :2]
        rim = np.vstack([pixels[0], pixels[:, -1], pixels[-1, ::-1], pixels[::-1, 0]])
        painter.qt_painter.setPen(Qt.PenStyle.NoPen)
        painter.qt_painter.setBrush(faded(colour, 0.2))
        painter.qt_painter.drawPolygon(polygon(rim))
        for line in (*pixels, *pixels.swapaxes(0, 1)):
            painter.line(line[:, 0], line[:, 1], faded(colour, 0.55), width=1)

    def _paint_points(self, painter: DataPainter, frame: Frame, point: Vector, above: bool) -> None:
        """Those on one side of the sheet. A few are each tied to it by their residual."""
        model, look = fitting(frame).model, theme()
        colour = look.text if above else look.muted
        for points in filter(None, [model.points, model.held_out_points]):
            is_held_out = points is not model.points
            fitted = model.fitted(point, is_held_out)
            chosen = (points.y >= fitted) == above
            pixels = self.project(self._places(points)[chosen])[:, :2]
            if len(points.y) <= FEW:
                feet = self.project(np.clip(self._places(points, fitted)[chosen], -3, 3))[:, :2]
                stems = np.nan_to_num(np.stack([pixels, feet], axis=1)).reshape(-1, 2)
                painter.qt_painter.setPen(pen(faded(colour, 0.5)))
                painter.qt_painter.drawLines(polygon(stems).toList())
            painter.dots(pixels[:, 0], pixels[:, 1], colour, size=5.5, hollow=is_held_out)
