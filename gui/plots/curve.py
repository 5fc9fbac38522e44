"""A function of one variable, with each method's trail. The start can be dragged."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QPointF

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.numerals import rounded
from gui.look.theme import faded, method_colour, theme
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import REACH, Plot, Span, span_of
from gui.plots.canvas.scales import Linear, Stretched
from gui.plots.progress import in_drawing_order
from gui.state.playback import Frame

TRAIL = 200  # steps drawn


def typed_from_pixel(value: float, span: list[float]) -> float:
    """Rounded to what a pixel can tell, so that the form shows 1.25 and not 1.2500731."""
    return round(value, int(np.ceil(-np.log10((span[1] - span[0]) / 300))))


class CurvePlot(Plot):
    """Drawn in the space that descent works in, and labelled in the user's units."""

    shows_every_method = True
    _function: object = None  # what is drawn; while it is the same, so is the user's zoom
    _handle = np.full(2, np.inf)  # the start, in pixels

    def interval(self, frame: Frame) -> Span:
        """The range of x to open on."""
        raise NotImplementedError

    def subject(self, frame: Frame) -> Hashable:
        return frame.problem.identity, frame.race.start.tobytes()

    def reset(self, frame: Frame) -> None:
        settings, (left, right) = frame.problem.settings, self.box.viewRange()[0]
        function = settings.model_dump(exclude=set(frame.problem.race_only) | {"start"})
        if function != self._function or not left < frame.race.start[0] < right:
            self.is_held = False
        self._function = function
        with np.errstate(all="ignore"):
            self._home = self.interval(frame)

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        problem = frame.problem
        self.use_rulers(Stretched(float(problem.objective.to_user(np.ones(1))[0])), Linear())
        height = _("{name} (scaled)").format(name="f") if problem.working_space else "f"
        self.name_axes(problem.names[0], height)
        # The view widens to hold the trails, short of a run that flies off.
        (low, high), trails = self._home, [lane.history.trace for lane in frame.race.lanes]
        x, y = np.concatenate(
            [[t.points[:, 0], t.values] for t in (each.sampled(60) for each in trails)], axis=1
        )
        near = np.abs(x - (low + high) / 2) < 4 * (high - low)
        low, high = span_of([low, high], span_of(x[near]) if near.sum() > 1 else [], margin=0)
        values = self._values(frame, np.linspace(low, high, 301))
        values = values[np.isfinite(values)]
        # Poles and steep walls would flatten all the rest.
        floor, lower, upper = np.quantile(values if len(values) else [0], [0, 0.1, 0.8])
        floor = max(floor, lower - 2 * (upper - lower))
        heights = y[near & (np.abs(y - upper) < 3 * (upper - floor))]
        return (low, high), span_of([floor, upper, y[0]], heights, margin=0.12)

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        x = painter.across(int(2 * painter.area.width()) + 2)
        y = self._values(frame, x)
        y = np.where(self._breaks(frame, x, y, painter), np.nan, y)
        painter.line(x, y, theme().text, "f", 1.5)

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        objective, start = frame.problem.objective, frame.race.start
        for lane in in_drawing_order(frame):
            trace, colour = frame.trace(lane).sampled(TRAIL), method_colour(lane.method.key)
            x, y = trace.points[:, 0], trace.values
            if lane.method.family != "chance":
                painter.line(x, y, faded(colour, 0.6), width=1.2)
            is_crowded = len(frame.race.lanes) > 3 and lane is not frame.lane
            shown = slice(-20 if is_crowded else 0, None)
            painter.dots(x[shown], y[shown], faded(colour, 0.75), lane.method.name, size=5)
            if lane is frame.lane:
                run = 0.13 * np.diff(painter.spans[0]) * np.array([-1, 1])
                slope = objective.gradient(trace.points[-1])[0]
                painter.line(x[-1] + run, y[-1] + slope * run, colour, width=1.2, dashed=True)
            painter.marker(x[-1], y[-1], colour, lane.method.name)
        height = objective.value(start)
        height = height if np.isfinite(height) else sum(painter.spans[1]) / 2
        painter.marker(start[0], height, theme().text, _("Start"), hollow=True)
        self._handle = painter.pixels(start[0], height)[0]
        if not frame.race.step and not self.is_exporting:
            is_right = self._handle[0] > painter.area.width() / 2
            px = self._handle[0] + (-10 if is_right else 10)
            painter.text(px, self._handle[1], _("Start: drag me"), theme().muted, is_right)

    def grabs(self, pixel: QPointF) -> bool:
        return bool(np.hypot(*(self._handle - pixel.toTuple())) < REACH)

    def dragged(self, x: float, y: float, is_final: bool) -> None:
        assert self.frame
        self.is_held = True
        left, right = span = self.box.viewRange()[0]
        margin = (right - left) / 100
        x = typed_from_pixel(np.clip(x, left + margin, right - margin), span)
        start = self.frame.problem.objective.to_user(np.array([x]))
        self.controller.change({"start": (float(rounded(start[0], 12)),)}, run=is_final)

    def _values(self, frame: Frame, x: Vector) -> Vector:
        return frame.problem.objective.values(x[:, None])

    def _breaks(self, frame: Frame, x: Vector, y: Vector, painter: DataPainter) -> Vector:
        """Where the curve jumps: halving an interval shrinks a steep rise, but not a jump."""
        height = np.diff(painter.spans[1])
        suspects = np.flatnonzero(np.abs(np.diff(y)) > height / 50)
        low, high, at_low, at_high = x[suspects], x[suspects + 1], y[suspects], y[suspects + 1]
        for _halving in range(14 if len(suspects) else 0):
            middle = (low + high) / 2
            value = self._values(frame, middle)
            is_left = np.abs(value - at_low) > np.abs(at_high - value)
            high, at_high = np.where(is_left, middle, high), np.where(is_left, value, at_high)
            low, at_low = np.where(is_left, low, middle), np.where(is_left, at_low, value)
        breaks = np.zeros(len(x), bool)
        breaks[suspects] = ~(np.abs(at_high - at_low) < np.abs(np.diff(y))[suspects] / 4)
        return breaks
