"""A model against its data, as descent moves it."""

import numpy as np

from engine.core.i18n import _
from gui.look.theme import faded, run_colour, theme
from gui.plots.canvas.painter import DataPainter, Drawn
from gui.plots.canvas.plot import Plot, Span, span_of
from gui.plots.progress import in_drawing_order
from gui.state.playback import Frame, fitting

FEW = 50  # rows; with more, only the run in focus has its fitted values drawn as dots


class RowPlot(Plot):
    """Its dots are rows of the table, and hovering says which."""

    def describe(self, drawn: Drawn, index: int) -> str:
        text = super().describe(drawn, index)
        assert self.frame
        rows = fitting(self.frame).model.points.rows
        if not drawn.is_scatter or len(drawn.x) != len(rows):
            return text
        return text + "\n" + _("Row {row}").format(row=rows[index])

    def note_sample(self, painter: DataPainter, frame: Frame) -> None:
        shown, used = len(fitting(frame).model.points.y), len(fitting(frame).model.dataset.training)
        if shown < used:
            note = _("{shown:,} of {count:,} rows drawn").format(shown=shown, count=used)
            width, height = painter.area.size().toTuple()
            painter.text(width - 2, height - 10, note, theme().muted, 1)


class FitPlot(RowPlot):
    """With one input, the curve over the points; with more, actual against fitted."""

    shows_every_run = True

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        problem = fitting(frame)
        points, first = problem.model.points, problem.model.fitted(problem.start())
        y = span_of(points.y, margin=0.1)
        # The start is brought into view if it is near enough not to squash the data.
        near = np.abs(first - np.mean(y)) < 1.6 * (y[1] - y[0])
        wide = span_of(y, first[near], margin=0.02)
        if points.x is None:
            self.name_axes(_("Fitted {name}").format(name=points.target), points.target)
            return wide, y
        self.name_axes(points.input, points.target)
        return span_of(points.x), wide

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
        self.note_sample(painter, frame)

    def legend(self, frame: Frame) -> list[tuple[str, str]]:
        points = fitting(frame).model.points
        if points.x is not None:
            return super().legend(frame)
        runs = super().legend(frame) if len(points.y) <= FEW else []
        runs = runs or [(frame.lane.label, run_colour(frame.lane))]
        return [*runs, (_("Least squares"), theme().muted)]


class ResidualPlot(RowPlot):
    """What the run in focus still leaves unexplained."""

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        problem = fitting(frame)
        points, exact = problem.model.points, problem.model.fitted(problem.reference)
        across = _("Fitted {name}").format(name=points.target) if points.x is None else points.input
        self.name_axes(across, _("Residual"))
        now = points.y - problem.model.fitted(frame.point(frame.lane))
        least = np.abs(points.y - exact).max() or 1e-15
        # The range closes in by halves, so that the axis stays readable.
        reach = least * 2 ** np.ceil(np.log2(max(np.nanmax(np.abs(now), initial=0) / least, 1.01)))
        return span_of(exact if points.x is None else points.x), span_of([-reach, reach])

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        problem, points = fitting(frame), fitting(frame).model.points
        x = problem.model.fitted(problem.reference) if points.x is None else points.x
        misses = points.y - problem.model.fitted(frame.point(frame.lane))
        painter.level(0, theme().muted)
        painter.dots(x, misses, run_colour(frame.lane), frame.lane.label)
        self.note_sample(painter, frame)
