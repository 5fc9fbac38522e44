"""Plots of how runs go on: the value, its distance from the minimum, and the rate."""

import numpy as np
from PySide6.QtGui import QResizeEvent

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.optimize.history import Trace
from engine.optimize.lane import Lane
from gui.look.theme import faded, run_colour, theme
from gui.plots.across import ACROSS, AcrossMenu
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import Plot, Span, span_of
from gui.plots.canvas.scales import Linear, Log, LogSteps, Whole
from gui.state.controller import Controller
from gui.state.playback import Frame, fitting


class StepPlot(Plot):
    """A curve for each run. A subclass says what the curve is."""

    shows_every_run = True
    # Steps are on a logarithmic axis, so that the opening shows, once a run is longer than this.
    long = 0
    _measured: tuple[object, tuple[Span, Span]] | None = None

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.across = AcrossMenu(controller, self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.across.move(self.rect().bottomRight() - self.across.rect().bottomRight())

    def quantity(self, frame: Frame) -> tuple[str, Linear]:
        """The name of the y axis, and its ruler."""
        raise NotImplementedError

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        """The steps to draw, up to this one, and the height of each."""
        raise NotImplementedError

    def also_shown(self, frame: Frame) -> list[float]:
        return []

    def lanes(self, frame: Frame) -> list[Lane]:
        return in_drawing_order(frame)

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        """Of the whole run, so that scrubbing neither moves the axes nor measures it again."""
        extent = frame.lane, frame.race.step, frame.result, self.controller.across
        if self._measured is None or self._measured[0] != extent:
            self._measured = extent, self._measure(frame)
        return self._measured[1]

    def _measure(self, frame: Frame) -> tuple[Span, Span]:
        last = max(10, *(lane.history.trace.last_step for lane in self.lanes(frame)))
        name, ruler = self.quantity(frame)
        across = ACROSS[self.controller.across]
        end = max(self.last_place(frame, lane) for lane in self.lanes(frame))
        end = max(end, 10) if across.is_whole else end or 1
        steps = (
            LogSteps()
            if last > self.long and end >= 10
            else Whole()
            if across.is_whole
            else Linear()
        )
        self.use_rulers(steps, ruler)
        self.name_axes(_(across.axis), name)
        return span_of(steps.place([0, end]), margin=0.025), self.heights(frame)

    def last_place(self, frame: Frame, lane: Lane) -> float:
        return self.along(lane.history.trace[-1:], lane)[0]

    def along(self, trace: Trace, lane: Lane) -> Vector:
        """Where these steps lie on the x axis."""
        return ACROSS[self.controller.across].of(trace, lane)

    def heights(self, frame: Frame) -> Span:
        curves = [self.curve(frame, lane, np.inf)[1] for lane in self.lanes(frame)]
        ends = [f(curve) for curve in curves for f in (np.fmin.reduce, np.fmax.reduce)]
        return span_of(self.axes[1].ruler.place([*ends, *self.also_shown(frame)]))

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        for lane in self.lanes(frame):
            trace, values = self.curve(frame, lane, frame.step_of(lane))
            steps, colour = self.along(trace, lane), run_colour(lane)
            painter.series(steps, values, colour, lane.label)
            painter.dots(steps[-1:], values[-1:], colour, size=7)


def in_drawing_order(frame: Frame) -> list[Lane]:
    """The run in focus comes last, so that it lies on top."""
    return [*(lane for lane in reversed(frame.lanes) if lane is not frame.lane), frame.lane]


class ValuePlot(StepPlot):
    """The value itself, above the level of the reference."""

    def quantity(self, frame: Frame) -> tuple[str, Linear]:
        floor = frame.problem.floor
        is_loss = frame.problem.table is not None and floor is not None
        return frame.problem.value_name, Log() if is_loss else Linear()

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        trace = frame.drawn(lane, step)
        if isinstance(self.axes[1].ruler, Log):
            return trace, np.maximum(trace.values, self._lowest(frame))
        return trace, trace.values

    def also_shown(self, frame: Frame) -> list[float]:
        floor = frame.problem.floor
        if floor is None:
            return []
        return [max(floor, self._lowest(frame)) if frame.problem.table else floor]

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        for floor in self.also_shown(frame):
            name = _("Least squares") if frame.problem.table else _("Minimum")
            _named_level(painter, floor, name)
        super().paint(painter, frame)

    def _lowest(self, frame: Frame) -> float:
        """Where a logarithmic axis ends, when the fit is exact and its loss is 0."""
        return 1e-18 * frame.lane.history.trace.values[0] or 1e-300


class HeldOutPlot(StepPlot):
    """The loss on the rows that training never sees."""

    def reset(self, frame: Frame) -> None:
        super().reset(frame)
        self.notice = "" if fitting(frame).model.held_out_mse else _("No rows are held out.")

    def quantity(self, frame: Frame) -> tuple[str, Linear]:
        return _("Held-out loss"), Log()

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        trace = lane.history.trace.up_to(step).sampled(500)
        return trace, self._loss(frame, lane.objective.to_user(trace.points))

    def also_shown(self, frame: Frame) -> list[float]:
        return [float(self._loss(frame, fitting(frame).reference))]

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        _named_level(painter, self.also_shown(frame)[0], _("Least squares"))
        super().paint(painter, frame)

    def _loss(self, frame: Frame, points: Vector) -> Vector:
        problem = fitting(frame)
        assert problem.model.held_out_mse
        return problem.model.held_out_mse(points) * problem.loss_factor


def _named_level(painter: DataPainter, y: float, name: str) -> None:
    painter.level(y, theme().muted, name)
    py = painter.pixels(0, y)[0, 1]
    painter.text(painter.area.width() - 8, py + (-11 if py > 22 else 11), name, theme().muted, 1)


class GapPlot(StepPlot):
    """How far above the minimum: on a logarithmic axis, steady progress is a straight line."""

    long = 600

    def quantity(self, frame: Frame) -> tuple[str, Linear]:
        if frame.problem.floor is None:
            return _("Gradient length"), Log()
        return _("{value} − minimum").format(value=frame.problem.value_name), Log()

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        trace, floor = frame.drawn(lane, step), frame.floor_of(lane)
        if floor is None or frame.problem.floor is None:
            return trace, np.maximum(trace.slopes, 1e-16 * trace.slopes[0] or 1e-16)
        floor = min(floor, lane.history.lowest)  # it may have found a deeper valley
        noise = max(2e-16 * abs(floor), 1e-24 * abs(trace.values[0] - floor)) or 1e-24
        return trace, np.maximum(trace.values - floor, noise)

    def also_shown(self, frame: Frame) -> list[float]:
        return (
            []
            if frame.race.step or frame.race.pinned
            else (self.curve(frame, frame.lane, 0)[1] * [1e-6]).tolist()
        )


class SchedulePlot(StepPlot):
    """The rate of each step. Before a run, and ahead of it, a schedule is drawn faintly."""

    long = 1_000_000_000  # the shape of a cosine or a warm-up shows only on a plain axis

    def last_place(self, frame: Frame, lane: Lane) -> float:
        is_ahead = isinstance(lane.spec.rate, str) and not frame.race.finished
        if is_ahead and self.controller.across == "steps":
            return lane.limit
        return super().last_place(frame, lane)

    def quantity(self, frame: Frame) -> tuple[str, Linear]:
        peaks = [np.fmax.reduce(self.curve(frame, lane, np.inf)[1]) for lane in frame.lanes]
        is_searched = any(lane.schedule is None for lane in frame.lanes)
        is_spread = np.fmax.reduce(peaks) > 30 * np.fmin.reduce(peaks)
        return _("Learning rate"), Log() if is_searched or is_spread else Linear()

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        trace = frame.drawn(lane, step)
        if len(trace) == 1 and lane.schedule:
            return trace, lane.schedule.at(np.zeros(1, int))
        return trace, trace.rates

    def also_shown(self, frame: Frame) -> list[float]:
        peaks = [self._ahead(lane)[1].max() for lane in frame.lanes if lane.schedule]
        return peaks if isinstance(self.axes[1].ruler, Log) else [0.0, *peaks]

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        for lane in frame.lanes if self.controller.across == "steps" else ():
            if isinstance(lane.spec.rate, str) and not frame.race.finished:
                painter.line(*self._ahead(lane), faded(run_colour(lane), 0.5), width=1, dashed=True)
        super().paint(painter, frame)

    def _ahead(self, lane: Lane) -> tuple[Vector, Vector]:
        assert lane.schedule
        made = np.linspace(0, lane.limit - 1, 400).round()
        return made + 1, lane.schedule.at(made.astype(int))
