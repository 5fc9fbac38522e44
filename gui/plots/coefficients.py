"""Each coefficient on its way to its least-squares value."""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.core.wording import told_apart
from engine.optimize.history import Trace
from engine.optimize.lane import Lane
from gui.look.theme import run_colour, theme
from gui.plots.canvas.labels import spots_along
from gui.plots.canvas.painter import DataPainter, Drawn
from gui.plots.canvas.plot import Span
from gui.plots.progress import StepPlot
from gui.state.controller import Controller
from gui.state.playback import Frame, fitting

MOST_TERMS = 8
SWING = 0.44  # of a strip's height, to either side of its line


class CoefficientPlot(StepPlot):
    """A strip for each, on its own scale: on one axis, an intercept would flatten every slope."""

    has_grid = shows_every_run = False

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.axes[1].hide()
        self.log_y.hide()
        self.box.setMouseEnabled(y=False)
        self._reaches: Vector = np.ones(1)

    def quantity(self, frame: Frame) -> tuple[str, bool]:
        return "", False

    def lanes(self, frame: Frame) -> list[Lane]:
        return [frame.lane]

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Matrix]:
        trace = lane.history.trace.up_to(step).sampled(160 if frame.moving else 600)
        return trace, lane.objective.to_user(trace.points)[:, :MOST_TERMS]

    def heights(self, frame: Frame) -> Vector:
        misses = np.abs(self.curve(frame, frame.lane, np.inf)[1] - _goals(frame))
        self._reaches = np.maximum(misses.max(axis=0), 1e-9 * np.abs(_goals(frame)) + 1e-300)
        return np.array([0.5 - len(self._reaches), 0.5])

    def with_room(self, span: Span) -> Span:
        count = len(self._reaches)
        return 0.4 - 1.04 * count, 0.55 + 0.06 * count

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        for place in range(len(_goals(frame))):
            painter.level(-place, theme().muted)
        if (count := len(frame.problem.names)) > MOST_TERMS:
            note = _("The first {shown} of {count}").format(shown=MOST_TERMS, count=count)
            painter.text(painter.area.width(), painter.area.height() - 7, note, theme().muted, 1)

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        trace, self._values = self.curve(frame, frame.lane, frame.step_of(frame.lane))
        steps = self.along(trace, frame.lane)
        goals, colour = _goals(frame), run_colour(frame.lane)
        misses = (self._values - goals) / np.resize(self._reaches, len(goals))
        heights = SWING * np.clip(misses, -1, 1) - np.arange(len(goals))
        for name, course in zip(frame.problem.names, heights.T, strict=False):
            painter.line(steps, course, colour, name)
        painter.dots(np.full(len(goals), steps[-1]), heights[-1], colour, size=7)
        names = told_apart(frame.problem.names, 26)
        for place, goal in enumerate(goals):
            caption = [(f"{names[place]} → {rounded(goal, 5)}", theme().text)]
            spots = spots_along(painter.area, painter.pixels(0, -place)[0, 1])
            is_tight = painter.area.height() < 45 * len(goals)  # so only above its own line
            self.paint_label(painter, str(place), caption, spots[:: 1 + is_tight])

    def describe(self, drawn: Drawn, index: int) -> str:
        place = super().describe(drawn, index).splitlines()[1]
        value = self._values[index, round(-drawn.y[index])]
        return f"{place}\n{drawn.name}: {rounded(value, 7)}"


def _goals(frame: Frame) -> Vector:
    return fitting(frame).reference[:MOST_TERMS]
