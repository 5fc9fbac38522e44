"""A contour map with each run's path. A click starts from there, and Shift adds a start."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QPainter

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.optimize.explain.surface_grid import survey
from engine.optimize.explain.worked_step import carried_to
from engine.optimize.runs.settings import RunSettings
from gui.look.theme import faded, run_colour, theme
from gui.plots.canvas.painter import ARROW, DataPainter
from gui.plots.canvas.plot import Click, Layer, Plot, Span
from gui.plots.canvas.scales import Linear
from gui.plots.curve import typed_from_pixel
from gui.plots.ground import Contours, paint_bands, paint_key, paint_values, trace_contours
from gui.plots.plane import Plane
from gui.plots.progress import in_drawing_order
from gui.state.controller import Controller
from gui.state.playback import Frame

FLAT = 1e-4  # of the first slope; below it, an arrow would only point at rounding
KEY = 15  # pixels above the map


class ContourPlot(Plot):
    has_grid, shows_every_run = False, True
    found: Contours | None

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.plane = Plane(controller)
        self.plane.changed.connect(self.reset_view)
        self.layout().addWidget(self.plane)  # type: ignore[union-attr]
        self.has_equal_scales = False
        self.canvas.getPlotItem().layout.setContentsMargins(2, KEY + 2, 10, 2)
        self._key_layer = Layer(self.canvas.getPlotItem(), self._paint_key)
        self.box.sigResized.connect(self._place_key)
        self._mapped: Hashable = None
        self._ground: Hashable = None
        self._remap = QTimer(self, singleShot=True)
        self._remap.timeout.connect(self._map)

    def subject(self, frame: Frame) -> Hashable:
        return self.plane.subject(frame)

    def reset(self, frame: Frame) -> None:
        pair, spans = self.plane.pair(frame), self.box.viewRange()
        self.notice = _("A map needs two unknowns.") * (pair[0] == pair[1])
        ground = frame.problem.settings.model_dump(exclude=set(RunSettings.model_fields)), pair
        starts = zip(spans, frame.start[list(pair)], strict=True)
        if ground != self._ground or not all(low < x < high for (low, high), x in starts):
            self.is_held = False
        if ground != self._ground and frame.problem.table is not None:
            self.found = None
        self._ground = ground
        with np.errstate(all="ignore"):
            self._spans = self.plane.spans(frame)
        self._pair, self.has_equal_scales = list(pair), self.plane.is_comparable(frame, self._spans)
        self.box.setAspectLocked(self.has_equal_scales)
        self.name_axes(*self.plane.axis_names(frame))

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        if not frame.is_sketch:
            self._spans = self.plane.spans(frame)
        return self._spans

    def advance(self, frame: Frame) -> None:
        super().advance(frame)
        self._key_layer.update()
        self.view_changed()

    def view_changed(self) -> None:
        if not self._remap.isActive():
            self._remap.start(250 if self.frame and self.frame.moving else 0)

    def paint_backdrop(self, painter: DataPainter, frame: Frame) -> None:
        if self.found:
            paint_bands(painter, self.found)
            for lane in frame.lanes:  # whole, so that the values stay put as the timeline moves
                path = frame.problem.on_map(lane, lane.history.trace.sampled(400).points)
                painter.keep_clear(*path[-1 if lane.method.wanders else 0 :, self._pair].T)
            painter.keep_clear(*frame.starts[:, self._pair].T)
            paint_values(painter, self.found)

    def legend_note(self, frame: Frame) -> str:
        notes = [super().legend_note(frame)]
        if not frame.race.step and not self.is_exporting:
            notes += [_("Click to start there. The arrow is −∇f."), _("Shift-click adds a start.")]
        if not self.has_equal_scales:
            notes += [_("Unequal scales: angles are not true.")]
        return "\n".join(filter(None, notes))

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        problem, pair = frame.problem, list(self.plane.pair(frame))
        for lane in in_drawing_order(frame):
            points = problem.on_map(lane, frame.path(lane).points)
            colour = run_colour(lane)
            x, y = points[:, pair].T
            if lane.method.wanders:  # its leaps would scribble over the map
                painter.dots(x[-80:], y[-80:], faded(colour, 0.6), lane.label, size=3)
            else:
                painter.line(x, y, colour, lane.label)
            if lane is frame.lane:
                painter.dots(x[:60], y[:60], colour, size=4.5)
                self._paint_arrows(painter, frame, pair)
            painter.marker(x[-1], y[-1], colour, lane.label)
        if problem.reference is not None:
            across, up = problem.mapped.from_user(problem.reference)[pair]
            painter.cross(across, up, _("Minimum"), theme().text)
        for across, up in frame.starts[:, pair]:
            painter.marker(across, up, theme().text, _("Start"), hollow=True)

    def _paint_key(self, qt_painter: QPainter, area: QRectF) -> None:
        if not (self.frame and self.found and self.found.bands) or self.notice:
            return
        qt_painter.setFont(self.small_font)
        painter = DataPainter(qt_painter, area, [(0, 1), (0, 1)], (Linear(), Linear()))
        used = paint_key(painter, self.found, self.frame.problem.value_name)
        marks = "○ " + _("Start")
        marks += ("   × " + _("Minimum")) * (self.frame.problem.reference is not None)
        if used + qt_painter.fontMetrics().horizontalAdvance(marks) + 10 < area.width():
            painter.text(area.width(), area.height() / 2, marks, theme().muted, 1, backed=False)

    def _place_key(self) -> None:
        self._key_layer.cover(QRectF(0, 0, self.box.geometry().right(), KEY))

    def _paint_arrows(self, painter: DataPainter, frame: Frame, pair: list[int]) -> None:
        """The way downhill; or, with momentum, the two parts of the last step, head to tail."""
        problem, lane, trace, look = frame.problem, frame.lane, frame.trace(frame.lane), theme()
        if not trace.slopes[-1] > FLAT * trace.slopes[0]:
            return
        if (carried := carried_to(lane, trace)) is None:
            here = problem.on_map(lane, trace.points[-1])
            (x, y), (dx, dy) = here[pair], -problem.mapped.gradient(here)[pair]
            painter.arrow(x, y, dx, dy, look.text)
            return
        corners = problem.on_map(lane, np.array([trace.points[-2], carried, trace.points[-1]]))[
            :, pair
        ]
        longest = np.hypot(*np.diff(painter.pixels(*corners.T), axis=0).T).max()
        zoom = 2 ** np.ceil(np.log2(np.clip(ARROW / 1.5 / longest, 1, 1e6)))
        x, y = (corners[0] + zoom * (corners - corners[0])).T
        parts = [(_("momentum"), look.warning), (_("gradient"), look.text)]
        left, bottom = 4.0, painter.area.height() - 10
        for place, (name, colour) in enumerate(parts):
            painter.move(x[place : place + 2], y[place : place + 2], colour, name)
            painter.text(left, bottom, f"→ {name}", colour)
            left += painter.qt_painter.fontMetrics().horizontalAdvance(f"→ {name}") + 8
        if zoom > 1:
            painter.text(
                left, bottom, _("drawn {count:,.0f}× as long").format(count=zoom), look.muted
            )

    def clicked(self, click: Click) -> None:
        assert self.frame
        self.is_held = True
        start: Vector = self.frame.start.copy()
        pair = list(self.plane.pair(self.frame))
        start[pair] = list(map(typed_from_pixel, (click.x, click.y), self.box.viewRange()))
        typed = [float(rounded(value, 9)) for value in self.frame.problem.mapped.to_user(start)]
        if np.isfinite(typed).all():
            self.controller.start_from(tuple(typed), adds=click.with_shift)

    def _map(self) -> None:
        if (frame := self.frame) is None or self.notice or self.jobs.busy:
            return  # the answer to the last request brings it back here
        through, pair = self.plane.through(frame), self.plane.pair(frame)
        # A little past the view, so that no outline runs along its edge.
        across, up = ((1.01 * a - 0.01 * b, 1.01 * b - 0.01 * a) for a, b in self.box.viewRange())
        wanted = frame.problem.objective, pair, across, up, tuple(rounded(v, 4) for v in through)
        if wanted != self._mapped:
            self._mapped, objective = wanted, frame.problem.mapped
            side = 70 if frame.moving and len(through) > 2 else 220
            grid = partial(survey, objective, through, pair, (across, up), side)
            self.compute(lambda progress: trace_contours(grid(progress)), keep=True)
