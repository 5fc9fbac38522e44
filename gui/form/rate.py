"""The editors of the learning rate and of the batch size, with their presets and sliders."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pydantic.fields import FieldInfo
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QMenu, QSlider, QWidget

from engine.core.i18n import N_, _
from engine.core.numerals import exact, rounded
from engine.core.settings import Input
from engine.optimize.curvature import usual_length
from engine.optimize.lane import Lane
from engine.optimize.methods.line_search import FIRST_STEP
from engine.optimize.planning.auto_rate import typeable
from engine.optimize.runs.editing import setting
from engine.optimize.runs.entry import batch_name
from engine.optimize.runs.schedule import PRESETS, rate_text
from engine.optimize.runs.spec import method_of
from gui.form.editors import ListEditor
from gui.look.widgets import column, label, literal, menu_button, named, row, tell, tooltip
from gui.state.controller import Controller

NOTCHES = 50  # of the rate's slider, to a factor of ten
BELOW, ABOVE = 2.5, 1.5  # factors of ten that it reaches, either side of where it was set
USUAL_LIMIT = 200  # steps, for a schedule that needs a limit and has none
COMPARED_BATCHES = (1, 10, 100, None)


class PresetEditor(ListEditor):
    """A menu at the end of the field fills it in."""

    controller: Controller

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list)
        presets = named(menu_button("", self.menu), _("Presets"), _("Presets"))
        self.layout().addLayout(row(self.field, presets, spacing=0))  # type: ignore[union-attr]

    def presets(self) -> dict[str, dict[str, Any]]:
        raise NotImplementedError

    def adapt(self, controller: Controller) -> None:
        self.controller = controller

    def _list(self) -> None:
        self.menu.clear()
        for name, changes in self.presets().items():
            self.menu.addAction(literal(name), partial(self.controller.change, changes))


class BatchEditor(PresetEditor):
    none = N_("all")

    def presets(self) -> dict[str, dict[str, Any]]:
        sizes = {batch_name(size): {"batch": size} for size in (None, 1, 32)}
        return sizes | {_("Compare 1, 10, 100 and all rows"): {"batch": COMPARED_BATCHES}}


class Slider(QWidget):
    """It reports each place that it is dragged to, and whether it was let go there."""

    def __init__(self, name: str, tip: str, moved: Callable[[int, bool], None]):
        super().__init__()
        self.slider = slider = named(_Groove(Qt.Orientation.Horizontal), name, tip)
        self.caption = label(role="note", wrap=False)
        self.caption.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 13))
        self.setLayout(row(self.caption, slider))
        slider.valueChanged.connect(lambda place: moved(place, not slider.isSliderDown()))
        slider.sliderReleased.connect(lambda: moved(slider.value(), True))

    def put(self, place: int, low: int, high: int) -> None:
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setRange(low, high)
                self.slider.setValue(place)


class _Groove(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the form must not change the rate


class RateEditor(PresetEditor):
    """It shows what the auto rate came to, and has sliders for the rate and for β."""

    none = N_("auto")

    def __init__(self, spec: Input, info: FieldInfo):
        super().__init__(spec, info)
        tip = _("Drag to redraw the whole path.")
        self.rate = Slider(_("Learning rate"), tip, self._rate_moved)
        self.beta = Slider(_("Momentum β"), tip, self._beta_moved)
        self.note = label(role="note")
        self.footer = QWidget()
        self.footer.setLayout(column(self.rate, self.beta, self.note, spacing=2))
        self._lanes: list[Lane] = []  # the form's own runs
        self._centre: tuple[object, int] = None, 0

    def adapt(self, controller: Controller) -> None:
        super().adapt(controller)
        lanes = controller.planned.lanes if controller.planned else []
        self._lanes = [lane for lane in lanes if lane.entry.asked]
        self._show_auto_rates()
        self._say_where_it_applies()
        self._set_sliders()

    def presets(self) -> dict[str, dict[str, Any]]:
        """A schedule is made of each rate that is typed, and needs a step limit for its T."""
        settings, rate = self.controller.settings, typeable(self._first_rate())
        rates = [each for each in settings.rate if isinstance(each, float)] or [rate]
        found = [lane.spec.rate for lane in self._lanes if lane.entry.is_auto and lane.schedule]
        plain = {
            _("Automatic"): [],
            _("Constant"): rates,
            _("Compare three rates"): [float(rounded(rate * factor)) for factor in (0.1, 1, 10)],
        } | ({_("Type in the auto rate"): found} if len(found) == 1 else {})
        kept = (
            lane.history.trace.last_step
            for lane in self.controller.playback.finished_lanes
            if lane.entry.kept is not None
        )
        has_limit = settings.limits.steps or settings.limits.epochs
        limit = {} if has_limit else {"steps": max([USUAL_LIMIT, *kept])}
        presets: dict[str, dict[str, Any]] = {name: {"rate": each} for name, each in plain.items()}
        for name, text in PRESETS.items():
            presets[_(name)] = {"rate": [text.format(rate=exact(each)) for each in rates]} | limit
        return presets

    def _show_auto_rates(self) -> None:
        automatic = [lane for lane in self._lanes if lane.entry.is_auto and lane.schedule]
        found = [rate_text(lane.spec.rate) for lane in automatic]
        shown = _("auto: {value}").format(value=", ".join(found))
        self.field.setPlaceholderText(shown if found else _("auto"))
        lines = [f"{lane.label}: {rate_text(lane.spec.rate)}" for lane in automatic]
        self.field.setToolTip(tooltip("\n".join([_(self.spec.help), *lines])))

    def _say_where_it_applies(self) -> None:
        settings = self.controller.settings
        scaling = getattr(settings, "scaling", None)
        space = (
            _("It applies to the scaled numbers.")
            if scaling
            else _("It applies to your own units.")
        )
        tell(self.note, space if settings.rate and scaling is not None else "")

    def _first_rate(self) -> float:
        """That of the first run that has one; else a cautious one for plain descent."""
        for lane in self._lanes:
            if lane.schedule and lane.method.shares_rate:
                return float(lane.schedule.at(np.linspace(0, lane.limit - 1, 200, dtype=int)).max())
        return self._cautious_rate()

    def _cautious_rate(self) -> float:
        if not self._lanes:
            return 0.1
        trace = self._lanes[0].history.trace
        slope = trace.slopes[0]
        return FIRST_STEP * usual_length(trace.points[0]) / slope if 0 < slope < math.inf else 0.1

    def _set_sliders(self) -> None:
        settings = self.controller.settings
        takes_rate = any(method_of(key).shares_rate for key in settings.methods)
        is_number = len(settings.rate) < 2 and not any(isinstance(r, str) for r in settings.rate)
        self.rate.setEnabled(bool(self._lanes) and takes_rate and is_number)
        typed = settings.rate[0] if is_number and settings.rate else self._first_rate()
        place = round(NOTCHES * math.log10(typeable(typed)))
        ground, centre = self._centre
        objective = self._lanes[0].objective if self._lanes else None
        if ground is not objective or not -BELOW <= (place - centre) / NOTCHES <= ABOVE:
            self._centre = objective, (centre := place)
        self.rate.put(place, round(centre - BELOW * NOTCHES), round(centre + ABOVE * NOTCHES))
        betas = {lane.spec.tuning["beta"] for lane in self._lanes if "beta" in lane.spec.tuning}
        self.beta.setVisible(bool(betas))
        self.beta.setEnabled(len(betas) == 1)
        self.beta.caption.setText(f"β = {exact(*betas)}" if len(betas) == 1 else "β")
        self.beta.put(round(100 * min(betas, default=0)), 0, 99)

    def _rate_moved(self, place: int, is_final: bool) -> None:
        self.controller.sketch({"rate": float(rounded(10 ** (place / NOTCHES), 2))}, is_final)

    def _beta_moved(self, place: int, is_final: bool) -> None:
        """An auto rate is typed in first, so that β is all that changes."""
        settings = self.controller.settings
        for lane in (lane for lane in self._lanes if "beta" in lane.spec.tuning):
            own = f"tuning.{lane.method.key}"
            settings = settings.changed(**setting(settings, f"{own}.beta", [place / 100]))
            if lane.entry.is_auto:
                field = "rate" if len(self._lanes) == 1 else f"{own}.rate"
                settings = settings.changed(**setting(settings, field, [lane.spec.rate]))
        self.controller.sketch({"rate": settings.rate, "tuning": settings.tuning}, is_final)
