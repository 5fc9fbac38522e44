import math
from typing import cast

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import N_, _
from engine.optimize.race import Lane
from engine.problems.square_root import SquareRoot
from gui.look.theme import method_colour, theme
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import Span
from gui.plots.canvas.scales import Linear, Log
from gui.plots.curve import CurvePlot
from gui.plots.progress import StepPlot
from gui.plots.rates import RatePlot
from gui.state.playback import Frame
from gui.tables.views import ResultsView, StepsView
from gui.tabs import TabLayout

EXACT = 1e-17  # where no error at all is drawn


class WellPlot(CurvePlot):
    def interval(self, frame: Frame) -> Span:
        b = cast(SquareRoot, frame.problem).objective.b
        reach = max(1.55 * math.sqrt(b), 1.08 * abs(frame.race.start[0])) or 1.0
        return -reach, reach


class ErrorPlot(StepPlot):
    long = 100

    def quantity(self, frame: Frame) -> tuple[str, Linear]:
        return _("Relative error"), Log()

    def curve(self, frame: Frame, lane: Lane, step: float) -> tuple[Vector, Vector]:
        problem, trace = cast(SquareRoot, frame.problem), frame.drawn(lane, step)
        errors = problem.error(problem.objective.to_user(trace.points[:, 0]))
        return trace.steps, np.maximum(errors, EXACT)

    def also_shown(self, frame: Frame) -> list[float]:
        return [EXACT]

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        problem, name = cast(SquareRoot, frame.problem), _("Heron's iteration")
        errors = np.maximum(problem.error(problem.heron()), EXACT)
        if not frame.race.finished or frame.step < frame.race.step:
            errors = errors[: frame.step + 1]
        painter.line(np.arange(len(errors)), errors, theme().text, name, 1.2, dashed=True)
        painter.dots(np.arange(len(errors)), errors, theme().text, size=4)
        super().paint(painter, frame)
        method = frame.lane.method
        painter.legend([(method.name, method_colour(method.key)), (name, theme().text)])


LAYOUT = TabLayout(
    pictures=[
        (1, {N_("Double well"): WellPlot}),
        (1, {N_("Error"): ErrorPlot, N_("Rate explorer"): RatePlot}),
    ],
    tables={N_("Results"): ResultsView, N_("Steps"): StepsView},
    height=60,
)
