"""The plots of a forecast: the series and its predictions, and autocorrelations."""

from typing import cast

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.models.forecast.lags import autocorrelations
from engine.problems.forecast import Forecast
from gui.look.theme import faded, run_colour, theme
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import Plot, Span, span_of
from gui.plots.canvas.scales import Dates, Linear, Whole
from gui.state.playback import Frame

MOST_PREDICTED = 10_000  # days worked out for one frame


def forecasting(frame: Frame) -> Forecast:
    return cast(Forecast, frame.problem)


class SeriesPlot(Plot):
    def reset(self, frame: Frame) -> None:
        super().reset(frame)
        problem = forecasting(frame)
        dates, values = problem.series.dates, problem.series.values
        self._days = np.arange(1.0, len(values) + 1) if dates is None else Dates.seconds(dates)
        self.use_rulers(Whole() if dates is None else Dates(), Linear())
        self.name_axes(_("Day") if dates is None else _("Date"), problem.model.design.target)
        across = span_of(self._days[[0, -1]], margin=0.01)
        self._spans = across, span_of([values.min(), values.max()])
        self.box.setMouseEnabled(y=False)

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        return self._spans

    def view_changed(self) -> None:
        """The height follows the days in view."""
        if self.frame and self.is_held:
            first, last = np.searchsorted(self._days, self.box.viewRange()[0])
            if len(values := forecasting(self.frame).series.values[first:last]):
                self.box.setYRange(*span_of([values.min(), values.max()]), padding=0)

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        problem, look = forecasting(frame), theme()
        if held_out := problem.model.design.held_out:
            painter.zone(self._days[held_out.rows[0]], self._days[-1], look.warning, _("held out"))
        painter.series(self._days, problem.series.values, faded(look.muted, 0.6), _("Actual"), 1.2)

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        problem, lane = forecasting(frame), frame.lane
        first, last = np.searchsorted(self._days, painter.spans[0])
        first, last = max(first - 1, problem.settings.lags), min(last + 1, len(self._days))
        most = MOST_PREDICTED // 8 if frame.moving else MOST_PREDICTED
        days = np.arange(first, last, 1 + (last - first) // most)
        if len(days):
            predicted = problem.predicted(frame.point(frame.lane), days)
            painter.series(self._days[days], predicted, run_colour(lane), lane.label, 1.5)

    def legend(self, frame: Frame) -> list[tuple[str, str]]:
        return [(_("Actual"), theme().muted), (_("Predicted"), run_colour(frame.lane))]


class AutocorrelationPlot(Plot):
    found: tuple[Vector, float] | None

    def reset(self, frame: Frame) -> None:
        super().reset(frame)
        problem = forecasting(frame)
        self.use_rulers(Whole(), Linear())
        self.name_axes(_("Lag"), _("Autocorrelation"))
        count = max(20, problem.settings.lags)
        self.compute(lambda progress: autocorrelations(problem.model.design, count))

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        assert self.found
        values, band = self.found
        return (0.3, len(values) + 0.7), span_of(values, [-band, band], margin=0.15)

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        assert self.found
        (values, band), look = self.found, theme()
        painter.band(np.array(painter.spans[0]), np.full(2, -band), np.full(2, band), look.muted)
        for lag, value in enumerate(values, 1):
            painter.line([lag, lag], [0, value], look.accent)
        painter.dots(np.arange(1, len(values) + 1), values, look.accent, _("Autocorrelation"))

    def legend_note(self, frame: Frame) -> str:
        return _("Noise stays in the band 19 times in 20")
