"""Plots of how runs go on: the value, its distance from the minimum, and the rate."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PySide6.QtGui import QResizeEvent

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.optimize.history import Trace
from engine.optimize.lane import Lane
from gui.look.theme import faded, run_colour, theme
from gui.plots.across import ACROSS, AcrossMenu
from gui.plots.canvas.labels import spots_along
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import Plot, Span, span_of
from gui.plots.canvas.scales import Linear, Log, LogSteps, Whole
from gui.state.controller import Controller
from gui.state.playback import Frame, fitting


class StepPlot(Plot):
    """A curve for each run. A subclass says what the curve is."""

    shows_every_run = True
    _measured: tuple[object, tuple[Span, Span]] | None = None

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.across = AcrossMenu(controller, self)
        self.log_x, self.log_y = map(self.add_log_switch, (0, 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.across.move(self.rect().bottomRight() - self.across.rect().bottomRight())

    def quantity(self, frame: Frame) -> tuple[str, bool]:
        """The name of the y axis, and whether it is usually logarithmic."""
        raise NotImplementedError

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        """The steps to draw, up to this one, and the height of each."""
        raise NotImplementedError

    def also_shown(self, frame: Frame) -> Sequence[float] | Vector:
        return []

    def lanes(self, frame: Frame) -> list[Lane]:
        return in_drawing_order(frame)

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        """Of the whole run, so that scrubbing neither moves the axes nor measures it again."""
        extent = frame.lane, frame.race.step, frame.result, self.controller.view
        if self._measured is None or self._measured[0] != extent:
            self._measured = extent, self._measure(frame)
        return self._measured[1]

    def _measure(self, frame: Frame) -> tuple[Span, Span]:
        across, (name, is_usually_log) = ACROSS[self.controller.view.across], self.quantity(frame)
        end = max(self.last_place(frame, lane) for lane in self.lanes(frame))
        end = max(end, 10) if across.is_whole else end or 1
        heights = self.heights(frame)
        is_log = self.log_y.settle(is_usually_log, possible=not (heights < 0).any())
        x = LogSteps() if self.log_x.settle() else Whole() if across.is_whole else Linear()
        y = Log() if is_log else Linear()
        self.use_rulers(x, y)
        self.name_axes(_(across.axis), name)
        places = y.place(heights[heights > 0] if is_log else heights)
        return span_of(x.place([0, end]), margin=0.025), self.with_room(span_of(places))

    def last_place(self, frame: Frame, lane: Lane) -> float:
        return self.along(lane.history.trace[-1:], lane)[0]

    def along(self, trace: Trace, lane: Lane) -> Vector:
        """Where these steps lie on the x axis."""
        return ACROSS[self.controller.view.across].of(trace, lane)

    def heights(self, frame: Frame) -> Vector:
        """All that the view must hold. Of a run that diverged, that is only its start."""
        framed = frame.framed
        curves = [
            self.curve(frame, lane, np.inf if lane in framed else 1)[1] for lane in frame.lanes
        ]
        return np.concatenate([*curves, self.also_shown(frame)])

    def with_room(self, span: Span) -> Span:
        """Under the lowest level, for its name."""
        return span[0] - 0.09 * (span[1] - span[0]), span[1]

    def paint_level(self, painter: DataPainter, y: float, name: str) -> None:
        painter.level(y, theme().muted, name)
        spots = spots_along(painter.area, painter.pixels(0, y)[0, 1], below_first=True)
        self.paint_label(painter, name, [(name, theme().muted)], spots)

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
    """The value itself, above the level of the reference. A held-out loss is dashed."""

    def quantity(self, frame: Frame) -> tuple[str, bool]:
        return frame.problem.value_name, frame.problem.table is not None

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        trace = frame.drawn(lane, step)
        return trace, self._visible(frame, trace.values)

    def also_shown(self, frame: Frame) -> Sequence[float] | Vector:
        floor = frame.problem.floor
        floors = self._visible(frame, np.array([] if floor is None else [floor]))
        held_out = self._held_out(frame, frame.framed, lambda lane: np.inf)
        return np.concatenate([floors, *(losses for _lane, _trace, losses in held_out)])

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        for lane, trace, losses in self._held_out(frame, self.lanes(frame), frame.step_of):
            name = _("{run}, held out").format(run=lane.label)
            steps, colour = self.along(trace, lane), run_colour(lane)
            painter.line(steps, losses, colour, name, 1.4, dashed=True)
            painter.dots(steps[-1:], losses[-1:], colour, size=7, hollow=True)
        super().paint(painter, frame)
        if (floor := frame.problem.floor) is not None:
            name = _("Least squares") if frame.problem.table else _("Minimum")
            self.paint_level(painter, self._visible(frame, np.array([floor]))[0], name)

    def legend_note(self, frame: Frame) -> str:
        has_held_out = frame.problem.model and frame.problem.model.held_out_mse
        notes = [super().legend_note(frame), _("● training   ○ held out") if has_held_out else ""]
        return "\n".join(filter(None, notes))

    def _held_out(
        self, frame: Frame, lanes: list[Lane], step_of: Callable[[Lane], float]
    ) -> Iterator[tuple[Lane, Trace, Vector]]:
        if frame.problem.model and (mse := frame.problem.model.held_out_mse):
            for lane in lanes:
                trace = lane.history.trace.up_to(step_of(lane))
                trace = trace.sampled(120 if frame.moving else 500)
                losses = mse(lane.objective.to_user(trace.points)) * fitting(frame).loss_factor
                yield lane, trace, self._visible(frame, losses)

    def _visible(self, frame: Frame, values: Vector) -> Vector:
        """An exact fit has a loss of 0, for which a logarithmic axis has no place."""
        if frame.problem.table is None:
            return values
        return np.maximum(values, 1e-18 * frame.lane.history.trace.values[0] or 1e-300)


class GapPlot(StepPlot):
    """How far above the minimum: on a logarithmic axis, steady progress is a straight line.

    All runs share one floor. A curve ends where it falls for good into the values' rounding.
    """

    def quantity(self, frame: Frame) -> tuple[str, bool]:
        if frame.floor is None:
            return _("Gradient length"), True
        return _("{value} − minimum").format(value=frame.problem.value_name), True

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        trace, floor = frame.drawn(lane, step), frame.floor
        gaps = trace.slopes if floor is None else trace.values - floor
        noise = self._noise(frame)
        above = np.flatnonzero(~(np.abs(gaps) <= noise))
        end = above[-1] + 2 if len(above) else 1
        # Only a run that diverges can fall through the floor.
        return trace[:end], np.where(gaps < -noise, np.nan, np.maximum(gaps, noise))[:end]

    def last_place(self, frame: Frame, lane: Lane) -> float:
        return self.along(self.curve(frame, lane, np.inf)[0][-1:], lane)[0]

    def also_shown(self, frame: Frame) -> Sequence[float] | Vector:
        """Some decades at least, or a crawl would fill the plot and look like a plunge."""
        has_begun = frame.race.step or frame.race.pinned
        return self.curve(frame, frame.lane, 0)[1] * (1e-2 if has_begun else 1e-6)

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        super().paint(painter, frame)
        noise = self._noise(frame)
        for lane in frame.lanes:  # one that came to rest in a higher valley stays at that height
            if frame.has_converged(lane) and len(frame.lanes) > 1 and frame.floor is not None:
                trace, gaps = self.curve(frame, lane, np.inf)
                if gaps[-1] > max(noise, 1e-4 * gaps[0]):
                    steps = self.along(trace, lane)[-1], painter.across(2)[1]
                    painter.line(steps, gaps[[-1, -1]], run_colour(lane), dashed=True)
        if self.log_y.isChecked() and np.log10(noise) > painter.spans[1][0]:
            self.paint_level(painter, noise, _("As good as zero"))

    def _noise(self, frame: Frame) -> float:
        first, floor = frame.lanes[0].history.trace, frame.floor
        if floor is None:
            return 1e-15 * first.slopes[0] or 1e-15
        return max(1e-14 * abs(floor), 1e-24 * abs(first.values[0] - floor)) or 1e-24


class SchedulePlot(StepPlot):
    """The rate of each step. Before a run, and ahead of it, a schedule is drawn faintly."""

    def with_room(self, span: Span) -> Span:
        return span

    def last_place(self, frame: Frame, lane: Lane) -> float:
        is_ahead = isinstance(lane.spec.rate, str) and not frame.race.finished
        if is_ahead and self.controller.view.across == "steps":
            return lane.limit
        return super().last_place(frame, lane)

    def quantity(self, frame: Frame) -> tuple[str, bool]:
        peaks = [np.fmax.reduce(self.curve(frame, lane, np.inf)[1]) for lane in frame.lanes]
        is_searched = any(lane.schedule is None for lane in frame.lanes)
        is_spread = np.fmax.reduce(peaks) > 30 * np.fmin.reduce(peaks)
        return _("Learning rate"), bool(is_searched or is_spread)

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        trace = frame.drawn(lane, step)
        if len(trace) == 1 and lane.schedule:
            return trace, lane.schedule.at(np.zeros(1, int))
        return trace, trace.rates

    def also_shown(self, frame: Frame) -> list[float]:
        peaks = [self._ahead(lane)[1].max() for lane in frame.lanes if lane.schedule]
        return [0.0, *peaks]

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        for lane in frame.lanes if self.controller.view.across == "steps" else ():
            if isinstance(lane.spec.rate, str) and not frame.race.finished:
                painter.line(*self._ahead(lane), faded(run_colour(lane), 0.5), width=1, dashed=True)
        super().paint(painter, frame)

    def _ahead(self, lane: Lane) -> tuple[Vector, Vector]:
        assert lane.schedule
        made = np.linspace(0, lane.limit - 1, 400).round()
        return made + 1, lane.schedule.at(made.astype(int))
