"""A model against its data, as descent moves it."""

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import N_, _
from engine.core.wording import shortened
from gui.look.theme import faded, run_colour, theme
from gui.plots.canvas.painter import DataPainter, Drawn
from gui.plots.canvas.plot import Plot, Span, span_of
from gui.plots.progress import in_drawing_order
from gui.state.controller import Controller
from gui.state.playback import Frame, fitting

FEW = 50  # rows; with more, only the run in focus has its fitted values drawn as dots


class RowPlot(Plot):
    """Its dots are rows of the table, and hovering says which."""

    def describe(self, drawn: Drawn, index: int) -> str:
        text = super().describe(drawn, index)
        assert self.frame
        model = fitting(self.frame).model
        points = model.held_out_points if drawn.name == _("Held out") else model.points
        if not points or not drawn.is_scatter or len(drawn.x) != len(points.rows):
            return text
        return text + "\n" + _("Row {row}").format(row=points.rows[index])

    def legend_note(self, frame: Frame) -> str:
        return "\n".join(filter(None, [super().legend_note(frame), sample_note(frame)]))


def sample_note(frame: Frame) -> str:
    shown, used = len(fitting(frame).model.points.y), len(fitting(frame).model.dataset.training)
    note = _("{shown:,} of {count:,} rows drawn").format(shown=shown, count=used)
    return note if shown < used else ""


class FitPlot(RowPlot):
    """With one input, the curve over the points; with more, actual against fitted."""

    shows_every_run = True

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        problem = fitting(frame)
        points, first = problem.model.points, problem.model.fitted(problem.start())
        every = list(filter(None, [points, problem.model.held_out_points]))
        y = span_of(*(each.y for each in every), margin=0.1)
        # The start is brought into view if it is near enough not to squash the data.
        near = np.abs(first - np.mean(y)) < 1.6 * (y[1] - y[0])
        wide = span_of(y, first[near], margin=0.02)
        if points.x is None:
            self.name_axes(_("Fitted {name}").format(name=points.target), points.target)
            return wide, y
        self.name_axes(points.input, points.target)
        return span_of(*(each.inputs[points.input] for each in every)), wide

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        problem, look = fitting(frame), theme()
        points = problem.model.points
        if points.x is None:
            painter.line(painter.spans[0], painter.spans[0], look.muted, width=1, dashed=True)
            exact = problem.model.fitted(problem.reference)
            painter.dots(exact, points.y, faded(look.muted, 0.35), _("Least squares"), size=10)
        else:
            x = painter.across(400)
            if band := problem.model.band(x, problem.settings.level):
                painter.band(x, *band, look.muted)
            painter.dots(points.x, points.y, faded(look.muted, 0.8), _("Data"))
            if (held_out := problem.model.held_out_points) and held_out.x is not None:
                painter.dots(held_out.x, held_out.y, look.text, _("Held out"), hollow=True)
            exact = problem.model.curve(problem.reference, x)
            painter.line(x, exact, look.text, _("Least squares"), width=1, dashed=True)

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        problem, points = fitting(frame), fitting(frame).model.points
        lanes = in_drawing_order(frame)
        for lane in lanes if points.x is not None or len(points.y) <= FEW else lanes[-1:]:
            point, colour = frame.point(lane), run_colour(lane)
            if points.x is None:
                painter.dots(problem.model.fitted(point), points.y, colour, lane.label)
            else:
                x = painter.across(140)
                painter.line(x, problem.model.curve(point, x), colour, lane.label, 2.2)
        if points.x is None and (held_out := problem.model.held_out_points):
            fitted = problem.model.fitted(frame.point(frame.lane), held_out=True)
            painter.dots(fitted, held_out.y, run_colour(frame.lane), _("Held out"), hollow=True)

    def legend_note(self, frame: Frame) -> str:
        hollow = _("○ held out") if fitting(frame).model.held_out_points else ""
        return "\n".join(filter(None, [hollow, super().legend_note(frame)]))

    def legend(self, frame: Frame) -> list[tuple[str, str]]:
        points = fitting(frame).model.points
        if points.x is not None:
            return super().legend(frame)
        runs = super().legend(frame) if len(points.y) <= FEW else []
        runs = runs or [(frame.lane.label, run_colour(frame.lane))]
        return [*runs, (_("Least squares"), theme().muted)]


class ResidualPlot(RowPlot):
    """What the run in focus, or least squares, leaves unexplained."""

    def __init__(self, controller: Controller):
        super().__init__(controller)
        tip = N_("Show the residuals of least squares, and not those of the run.")
        self.exact = self.add_switch(N_("Least squares"), tip)

    def advance(self, frame: Frame) -> None:
        self.exact.settle()
        super().advance(frame)

    def legend(self, frame: Frame) -> list[tuple[str, str]]:
        if self.exact.isChecked():
            return [(_("Least squares"), theme().muted)]
        return [(shortened(frame.lane.label, 44), run_colour(frame.lane))]

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        problem = fitting(frame)
        points, exact = problem.model.points, problem.model.fitted(problem.reference)
        across = _("Fitted {name}").format(name=points.target) if points.x is None else points.input
        self.name_axes(across, _("Residual"))
        now = self._misses(frame)
        least = np.abs(points.y - exact).max() or 1e-15
        # The range closes in by halves, so that the axis stays readable.
        reach = least * 2 ** np.ceil(np.log2(max(np.nanmax(np.abs(now), initial=0) / least, 1.01)))
        return span_of(exact if points.x is None else points.x), span_of([-reach, 1.2 * reach])

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        problem, points = fitting(frame), fitting(frame).model.points
        x = problem.model.fitted(problem.reference) if points.x is None else points.x
        ((name, colour),) = self.legend(frame)
        painter.level(0, theme().muted)
        painter.dots(x, self._misses(frame), colour, name)

    def _misses(self, frame: Frame) -> Vector:
        problem = fitting(frame)
        point = problem.reference if self.exact.isChecked() else frame.point(frame.lane)
        return problem.model.points.y - problem.model.fitted(point)
