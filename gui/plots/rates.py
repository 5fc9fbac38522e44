"""The rate explorer: steps to converge against the learning rate. A click takes that rate."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QPointF

from engine.core.i18n import N_, _
from engine.core.numerals import rounded
from engine.optimize.explain.rate_sweep import RateSweep, explore, explored_method
from gui.look.theme import method_colour, theme
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import Plot, Span, span_of
from gui.plots.canvas.scales import Log
from gui.state.playback import Frame

ZONES = {"slow": N_("slow"), "good": N_("good"), "diverging": N_("diverging")}


class RatePlot(Plot):
    can_be_stale = False  # it is how a new rate is chosen
    found: RateSweep | None

    def subject(self, frame: Frame) -> Hashable:
        settings = frame.problem.settings
        key = explored_method(settings).key
        tuning = settings.tuning_of(key).changed(rate=None)
        return frame.race.objective, frame.race.start.tobytes(), key, tuning

    def reset(self, frame: Frame) -> None:
        super().reset(frame)
        objective, start, settings = frame.race.objective, frame.race.start, frame.problem.settings
        self.use_rulers(Log(), Log())
        self.name_axes(_("Learning rate (click to use one)"), _("Steps to converge"))
        self.compute(lambda progress: explore(objective, start, settings, progress))

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        assert self.found
        steps = span_of(np.log10(self.found.steps), np.log10([self.found.limit * 1.5]))
        return span_of(np.log10(self.found.rates), margin=0), steps

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        assert self.found
        found, look = self.found, theme()
        colours = {"slow": look.warning, "good": look.good, "diverging": look.bad}
        for kind, low, high in found.ranges():
            painter.zone(low, high, colours[kind], _(ZONES[kind]))
        colour = method_colour(found.method.key)
        painter.line(found.rates, found.steps, colour, found.method.name)
        if found.best:
            painter.marker(found.best, float(np.nanmin(found.steps)), colour, _("Best rate"))
            note = _("best near {rate}").format(rate=rounded(found.best, 2))
        else:
            note = _("No rate converges in {count:,} steps.").format(count=found.limit)
        painter.legend([(found.method.name, colour)], right=False, low=True, under=note)
        if rate := frame.problem.settings.rate_of(found.method.key):
            painter.upright(rate, look.text)

    def clicked(self, x: float, y: float, pixel: QPointF) -> None:
        assert self.found
        settings, key = self.controller.settings, self.found.method.key
        methods = {"methods": tuple(dict.fromkeys([*settings.methods, key]))}
        self.controller.change(methods | settings.rate_change(key, float(rounded(x, 2))), run=True)
