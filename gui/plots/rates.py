"""The rate explorer: steps to converge against the learning rate. A click takes that rate."""

from collections.abc import Hashable
from functools import partial

import numpy as np

from engine.core.i18n import N_, _
from engine.core.numerals import rounded
from engine.optimize.explain.rate_sweep import RateSweep, explore, explored_run
from engine.optimize.lane import Lane
from engine.optimize.runs.editing import setting
from engine.optimize.runs.spec import method_of
from gui.look.theme import run_colour, theme
from gui.plots.canvas.painter import DataPainter
from gui.plots.canvas.plot import Click, Plot, Span, span_of
from gui.plots.canvas.scales import Linear, Log
from gui.state.controller import Controller
from gui.state.playback import Frame

ZONES = {"slow": N_("slow"), "good": N_("good"), "diverging": N_("diverging")}


def _explored(frame: Frame) -> Lane:
    """The run in focus, or failing that another, that takes a learning rate."""
    lanes = (lane for lane in (frame.lane, *frame.lanes) if lane.method.family == "rate")
    return next(lanes, frame.lane)


class RatePlot(Plot):
    can_be_stale = False  # it is how a new rate is chosen
    found: RateSweep | None

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.log_x, self.log_y = map(self.add_log_switch, (0, 1))

    def subject(self, frame: Frame) -> Hashable:
        lane = _explored(frame)
        return lane.objective, lane.start.tobytes(), explored_run(lane).course

    def reset(self, frame: Frame) -> None:
        super().reset(frame)
        self.name_axes(_("Learning rate"), _("Steps to converge"))
        self.compute(partial(explore, _explored(frame)))

    def limits(self, frame: Frame) -> tuple[Span, Span]:
        assert self.found
        x, y = self.axes[0].ruler, self.axes[1].ruler
        steps = span_of(y.place(self.found.steps), y.place([self.found.limit * 1.5]))
        return span_of(x.place(self.found.rates), margin=0), steps

    def advance(self, frame: Frame) -> None:
        self.use_rulers(*(Log() if each.settle(True) else Linear() for each in self.switches))
        super().advance(frame)

    def paint(self, painter: DataPainter, frame: Frame) -> None:
        assert self.found
        found, look = self.found, theme()
        colours = {"slow": look.warning, "good": look.good, "diverging": look.bad}
        for kind, low, high in found.ranges():
            painter.zone(low, high, colours[kind], _(ZONES[kind]))
        own, colour = self._own(frame), self.legend(frame)[0][1]
        painter.line(found.rates, found.steps, colour, found.method.name)
        if found.best:
            painter.marker(found.best, float(np.nanmin(found.steps)), colour, _("Best rate"))
        for lane in own:
            if lane.constant_rate:
                painter.upright(lane.constant_rate, run_colour(lane) if own[1:] else look.text)

    def legend(self, frame: Frame) -> list[tuple[str, str]]:
        assert self.found
        colour = run_colour(_explored(frame)) if self._own(frame) else theme().accent
        return [(self.found.method.name, colour)]

    def legend_note(self, frame: Frame) -> str:
        assert self.found
        if not self.found.best:
            return _("No rate converges in {count:,} steps.").format(count=self.found.limit)
        best = _("best near {rate}").format(rate=rounded(self.found.best, 2))
        return best if self.is_exporting else best + "\n" + _("Click to use a rate.")

    def _own(self, frame: Frame) -> list[Lane]:
        assert self.found
        return [lane for lane in frame.lanes if lane.method is self.found.method]

    def clicked(self, click: Click) -> None:
        """With Shift, the rate joins the list of those that are typed."""
        assert self.found
        if click.x <= 0:
            return
        settings, method = self.controller.settings, self.found.method
        is_ticked = any(method_of(key) is method for key in settings.methods)
        field, typed = settings.source_of(method.key, "rate")
        changes = setting(settings, field, [*typed * click.with_shift, float(rounded(click.x, 2))])
        methods = settings.methods if is_ticked else (*settings.methods, method.key)
        self.controller.change(changes | {"methods": methods}, run=True)
