"""Plots that check a least-squares fit. A click on a point shows its row."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from PySide6.QtCore import Signal

from engine.core.arrays import Indices, Vector
from engine.core.i18n import _
from engine.core.progress import Progress
from engine.core.sheet import cell_text
from engine.models.linear.inference import Inference
from engine.models.linear.model import LinearModel
from gui.look.theme import faded, theme
from gui.look.widgets import column, label, row
from gui.parts.view import View
from gui.plots.canvas.painter import DataPainter, Drawn
from gui.plots.canvas.plot import Click, Plot, Span, span_of
from gui.state.controller import Controller
from gui.state.playback import Frame

CELLS = 300  # across and up; of the rows that fall in one cell, one is drawn


def linear(frame: Frame) -> LinearModel:
    return cast(LinearModel, frame.problem.model)


@dataclass(frozen=True, eq=False)
class Cloud:
    x: Vector
    y: Vector
    rows: Indices  # within the fit
    spans: tuple[Span, Span]

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, x: Vector, y: Vector) -> "Cloud":
        """However many rows there are, every outlier is kept."""
        rows, spans = np.flatnonzero(np.isfinite(x + y)), (span_of(x), span_of(y, [0], margin=0.17))
        if len(rows) > 5000:
            across, up = (
                ((v[rows] - low) / (high - low) * CELLS).astype(int)
                for v, (low, high) in zip((x, y), spans, strict=True)
            )
            owners = np.full((CELLS, CELLS), -1)
            owners[across, up] = rows
            rows = owners[owners >= 0]
        return cls(x[rows], y[rows], rows, spans)


def _clouds(inference: Inference, progress: Progress) -> list[Cloud]:
    rows = inference.prepare(progress).residuals
    return [
        Cloud.of(rows.fitted, rows.residual),
        Cloud.of(rows.quantiles, rows.studentised),
        Cloud.of(rows.leverage, rows.studentised),
    ]


class CloudPlot(Plot):
    picked = Signal(int)
    found: Cloud | None

    def __init__(self, controller: Controller, title: str, x: str, y: str):
        super().__init__(controller)
        self.setAccessibleName(title)
        self.name_axes(x, y)
        self.notice = _("Working…")
        self.chosen: int | None = None

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        assert self.found
        return self.found.spans

    def guides(self, painter: DataPainter, inference: Inference) -> None:
        painter.level(0, theme().muted)

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        assert self.found
        self.guides(painter, linear(frame).inference)
        painter.dots(self.found.x, self.found.y, faded(theme().accent, 0.75), self.accessibleName())

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        assert self.found
        for place in np.flatnonzero(self.found.rows == self.chosen):
            painter.marker(self.found.x[place], self.found.y[place], theme().bad, hollow=True)
        if not self.is_exporting:
            painter.text(2, 8, self.accessibleName(), theme().text)

    def describe(self, drawn: Drawn, index: int) -> str:
        assert self.found and self.frame
        design = linear(self.frame).design
        number = design.file_rows(design.rows[self.found.rows[index]])
        return super().describe(drawn, index) + "\n" + _("Row {row}").format(row=number)

    def clicked(self, click: Click) -> None:
        if self.found and (nearest := self.nearest(click.pixel)):
            self.picked.emit(int(self.found.rows[nearest[1]]))


class QuantilePlot(CloudPlot):
    def guides(self, painter: DataPainter, inference: Inference) -> None:
        painter.line(painter.spans[0], painter.spans[0], theme().muted, width=1, dashed=True)


class LeveragePlot(CloudPlot):
    def guides(self, painter: DataPainter, inference: Inference) -> None:
        super().guides(painter, inference)
        leverage = painter.across(120)
        for distance in (0.5, 1):
            reach = np.sqrt(distance * inference.fit.design.size * (1 - leverage) / leverage)
            for side in (reach, -reach):
                painter.line(leverage, side, faded(theme().bad, 0.7), width=1, dashed=True)
            px, py = painter.pixels(leverage[-1], -reach[-1])[0]
            caption = _("Cook's distance {value}").format(value=distance)
            painter.text(px, py, caption, theme().bad, 1)


class DiagnosticsView(View):
    def __init__(self, controller: Controller):
        super().__init__(controller)
        studentised = _("Studentised residual")
        self.plots = [
            CloudPlot(controller, _("Residuals against fitted"), _("Fitted"), _("Residual")),
            QuantilePlot(controller, _("Normal Q-Q"), _("Normal quantile"), studentised),
            LeveragePlot(controller, _("Influence"), _("Leverage"), studentised),
        ]
        self.caption = label(role="note")
        layout = column(row(*self.plots), self.caption, spacing=0)
        layout.setStretch(0, 1)
        self.caption.setContentsMargins(8, 0, 8, 2)
        self.setLayout(layout)
        for plot in self.plots:
            plot.picked.connect(self._show_row)

    def reset(self, frame: Frame) -> None:
        inference = linear(frame).inference
        self.compute(lambda progress: _clouds(inference, progress))
        self.caption.setText(_("Click a point to see its row."))
        for plot in self.plots:
            plot.chosen = None

    def advance(self, frame: Frame) -> None:
        for plot, cloud in zip(self.plots, self.found or [None] * 3, strict=True):
            if plot.found is not cloud or plot.notice != self.notice:
                plot.found, plot.notice = cloud, self.notice
                plot.catch_up()

    def _show_row(self, index: int) -> None:
        assert self.frame
        model = linear(self.frame)
        design, table = model.design, model.dataset.table
        place, names = design.rows[index], [design.target, *design.features[:8]]
        values = ", ".join(f"{n} = {cell_text(table.column(n).values[place], 7)}" for n in names)
        cooks = cell_text(model.inference.residuals.cooks[index], 3)
        message = _("Row {row}: {values}; Cook's distance {cooks}")
        number = table.row_numbers[place]
        self.caption.setText(message.format(row=number, values=values, cooks=cooks))
        for plot in self.plots:
            plot.chosen = index
            plot.catch_up()
