import math
from typing import cast

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import N_, _
from engine.optimize.history import Trace
from engine.optimize.lane import Lane
from engine.problems.square_root import SquareRoot
from gui.look.theme import run_colour, theme
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import Span
from gui.plots.curve import CurvePlot
from gui.plots.progress import SchedulePlot, StepPlot
from gui.plots.rates import RatePlot
from gui.state.playback import Frame
from gui.tables.views import ResultsView, StepsView
from gui.tabs import TabLayout

EXACT = 1e-17  # where no error at all is drawn


class WellPlot(CurvePlot):
    def interval(self, frame: Frame) -> Span:
        b = cast(SquareRoot, frame.problem).objective.b
        reach = max(1.55 * math.sqrt(b), 1.08 * np.abs(frame.starts).max()) or 1.0
        return -reach, reach


class ErrorPlot(StepPlot):
    def quantity(self, frame: Frame) -> tuple[str, bool]:
        return _("Relative error"), True

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Trace, Vector]:
        problem, trace = cast(SquareRoot, frame.problem), frame.drawn(lane, step)
        errors = problem.error(lane.objective.to_user(trace.points[:, 0]))
        return trace, np.maximum(errors, EXACT)

    def also_shown(self, frame: Frame) -> list[float]:
        return [EXACT]

    def legend(self, frame: Frame) -> list[tuple[str, str]]:
        runs = super().legend(frame) or [(frame.lane.label, run_colour(frame.lane))]
        return runs + [(_("Heron's iteration"), theme().text)] * self._shows_heron

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        problem, name = cast(SquareRoot, frame.problem), _("Heron's iteration")
        errors = np.maximum(problem.error(problem.heron()), EXACT)
        if not frame.race.finished or frame.step < frame.race.step:
            errors = errors[: frame.step + 1]
        if self._shows_heron:
            painter.line(np.arange(len(errors)), errors, theme().text, name, 1.2, dashed=True)
            painter.dots(np.arange(len(errors)), errors, theme().text, size=4)
        super().paint(painter, frame)

    @property
    def _shows_heron(self) -> bool:
        return self.controller.view.across == "steps"  # it has no gradients, and is not timed


LAYOUT = TabLayout(
    pictures=[
        (1, {N_("Double well"): WellPlot}),
        (1, {N_("Error"): ErrorPlot, N_("Rate"): SchedulePlot, N_("Rate explorer"): RatePlot}),
    ],
    tables={N_("Results"): ResultsView, N_("Steps"): StepsView},
    height=60,
)
