"""A function of one variable, with each run's trail. Starts can be dragged and added."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QPointF

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.optimize.history import Trace
from engine.optimize.lane import Lane
from gui.look.theme import faded, run_colour, theme
from gui.plots.canvas.labels import Spot
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import REACH, Click, Plot, Span, span_of
from gui.plots.canvas.scales import Linear, Stretched
from gui.plots.progress import in_drawing_order
from gui.state.playback import Frame

TRAIL = 200  # steps drawn


def typed_from_pixel(value: float, span: list[float]) -> float:
    """Rounded to what a pixel can tell, so that the form shows 1.25 and not 1.2500731."""
    return round(value, int(np.ceil(-np.log10((span[1] - span[0]) / 300))))


class CurvePlot(Plot):
    """Drawn in the space that descent works in, and labelled in the user's units."""

    shows_every_run = True
    _function: object = None  # what is drawn; while it is the same, so is the user's zoom
    _handle = np.full(2, np.inf)  # the start, in pixels

    def interval(self, frame: Frame) -> Span:
        """The range of x to open on."""
        raise NotImplementedError

    def subject(self, frame: Frame) -> Hashable:
        return frame.problem.identity, frame.problem.objective, frame.starts.tobytes()

    def reset(self, frame: Frame) -> None:
        left, right = self.box.viewRange()[0]
        function = frame.problem.objective
        if function is not self._function or not left < frame.start[0] < right:
            self.is_held = False
        self._function = function
        with np.errstate(all="ignore"):
            others = (
                span_of(frame.starts, frame.start) if (frame.starts != frame.start).any() else []
            )
            self._home = span_of(self.interval(frame), others, margin=0)

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        problem = frame.problem
        self.use_rulers(Stretched(float(problem.objective.to_user(np.ones(1))[0])), Linear())
        height = _("{name} (scaled)").format(name="f") if problem.objective.scaling_note() else "f"
        self.name_axes(problem.names[0], height)
        # The view widens to hold the trails, short of a run that flies off.
        low, high = self._home
        trails = [self._trail(frame, lane, lane.history.trace.sampled(60)) for lane in frame.framed]
        x, y = np.concatenate(trails, axis=1)
        near = np.abs(x - (low + high) / 2) < 4 * (high - low)
        low, high = span_of([low, high], span_of(x[near]) if near.sum() > 1 else [], margin=0)
        values = self._values(frame, np.linspace(low, high, 301))
        values = values[np.isfinite(values)]
        # Poles and steep walls would flatten all the rest.
        floor, lower, upper = np.quantile(values if len(values) else [0], [0, 0.1, 0.8])
        floor = max(floor, lower - 2 * (upper - lower))
        heights = y[near & (np.abs(y - upper) < 3 * (upper - floor))]
        return (low, high), span_of(
            [floor, upper], [y[0] for _x, y in trails], heights, margin=0.12
        )

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        x = painter.across(int(2 * painter.area.width()) + 2)
        y = self._values(frame, x)
        y = np.where(self._breaks(frame, x, y, painter), np.nan, y)
        painter.line(x, y, theme().text, "f", 1.5)

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        objective, start = frame.problem.objective, frame.start
        for lane in in_drawing_order(frame):
            x, y = self._trail(frame, lane, frame.trace(lane).sampled(TRAIL))
            colour = run_colour(lane)
            if lane.method.family != "chance":
                painter.line(x, y, faded(colour, 0.6), width=1.2)
            is_crowded = len(frame.lanes) > 3 and lane is not frame.lane
            shown = slice(-20 if is_crowded else 0, None)
            painter.dots(x[shown], y[shown], faded(colour, 0.75), lane.label, size=5)
            if lane is frame.lane:
                run = 0.13 * np.diff(painter.spans[0]) * np.array([-1, 1])
                slope = objective.gradient(x[-1:])[0]
                painter.line(x[-1] + run, y[-1] + slope * run, colour, width=1.2, dashed=True)
            painter.marker(x[-1], y[-1], colour, lane.label)
        for other in frame.starts[frame.starts != start]:
            painter.marker(other, objective.value(np.array([other])), theme().muted, hollow=True)
        height = objective.value(start)
        height = height if np.isfinite(height) else sum(painter.spans[1]) / 2
        painter.marker(start[0], height, theme().text, _("Start"), hollow=True)
        self._handle = painter.pixels(start[0], height)[0]
        if not frame.race.step and not self.is_exporting:
            (px, py), hint = self._handle, [(_("Start: drag me"), theme().muted)]
            ways = [(x, y) for far in (10, 22) for y in (0, -far, far) for x in (far, -far)]
            spots = [Spot(px + x, py + y, x < 0, 0.5) for x, y in ways]
            self.paint_label(painter, "start", hint, spots)

    def grabs(self, pixel: QPointF) -> bool:
        return bool(np.hypot(*(self._handle - pixel.toTuple())) < REACH)

    def clicked(self, click: Click) -> None:
        if click.with_shift:
            self.controller.start_from(self._typed(click.x), adds=True)

    def dragged(self, x: float, y: float, is_final: bool) -> None:
        self.controller.start_from(self._typed(x), run=is_final)

    def _typed(self, x: float) -> tuple[float]:
        """As a start. The view holds still, since the user has pointed into it."""
        assert self.frame
        self.is_held = True
        left, right = span = self.box.viewRange()[0]
        margin = (right - left) / 100
        x = typed_from_pixel(np.clip(x, left + margin, right - margin), span)
        start = self.frame.problem.objective.to_user(np.array([x]))
        return (float(rounded(start[0], 12)),)

    def _trail(self, frame: Frame, lane: Lane, trace: Trace) -> tuple[Vector, Vector]:
        x = frame.problem.on_map(lane, trace.points)[:, 0]
        return x, trace.values if lane.objective is frame.problem.objective else self._values(
            frame, x
        )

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
