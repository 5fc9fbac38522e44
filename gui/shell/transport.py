"""Run, Step, Stop and Keep; the timeline; and the speed."""

import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QComboBox, QSlider, QStyle, QWidget

from engine.core.i18n import _, pgettext
from gui.look.theme import theme
from gui.look.widgets import button, icon, label, named, row
from gui.state.controller import Controller
from gui.state.worker import AUTO, FLAT_OUT


class Timeline(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on the groove goes straight there, and the drag carries on from it."""
        handle = 14
        place = round(event.position().x() - handle / 2)
        groove = self.width() - handle
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), place, groove))
        super().mousePressEvent(event)


class Transport(QWidget):
    def __init__(self, controller: Controller):
        super().__init__()
        self._controller, self._playback = controller, controller.playback
        look = theme()
        self.run = button(_("Run"), self.toggle, "primary", _("Run or pause (F5)"))
        self.run.setMinimumWidth(96)
        self.step = button(pgettext("button", "Step"), controller.step, tip=_("Take one step (F6)"))
        self.step.setIcon(icon("step", look.text))
        self.stop = button(_("Stop"), controller.stop, tip=_("End the run (Esc)"))
        self.stop.setIcon(icon("stop", look.text))
        tip = _("Pin this run, so that the next is drawn over it (Ctrl+K)")
        self.keep = button(_("Keep"), controller.keep, tip=tip)
        self.keep.setIcon(icon("kept", look.text))
        self._icons = {shape: icon(shape, look.on_accent) for shape in ("run", "pause")}

        tip = _("Drag to move every view back through the run.")
        self.timeline = named(Timeline(Qt.Orientation.Horizontal), _("Timeline"), tip)
        self.timeline.valueChanged.connect(self._playback.seek)
        self.position = label(role="note", wrap=False)
        self.position.setFixedSize(self.fontMetrics().horizontalAdvance("0" * 25), 22)

        tip = _("Auto takes two or three seconds over a short run, and never slows a long one.")
        self.speed = named(QComboBox(), _("Speed"), tip)
        self.speed.addItem(_("Auto speed"), AUTO)
        for rate in (1, 3, 10, 30, 100, 1000, 10_000):
            self.speed.addItem(_("{count:,} a second").format(count=rate), float(rate))
        self.speed.addItem(_("Flat out"), FLAT_OUT)
        speeds = [self.speed.itemData(index) for index in range(self.speed.count())]
        self.speed.setCurrentIndex(speeds.index(self._playback.speed))
        self.speed.currentIndexChanged.connect(self._speed_chosen)

        layout = row(
            self.run, self.step, self.stop, self.keep, self.timeline, self.position, self.speed
        )
        layout.insertSpacing(4, 8)
        self.setLayout(layout)
        self._playback.changed.connect(self._show_state)
        controller.status_changed.connect(self._show_state)
        self._playback.moved.connect(self._show_step)
        self._show_state()
        self._show_step()

    def toggle(self) -> None:
        if self._playback.is_running:
            self._playback.pause()
        else:
            self._controller.run()

    def _speed_chosen(self) -> None:
        self._playback.set_speed(self.speed.currentData())

    def _show_state(self) -> None:
        playback = self._playback
        resting = _("Resume") if playback.is_active else _("Run")
        self.run.setText(_("Pause") if playback.is_running else resting)
        self.run.setIcon(self._icons["pause" if playback.is_running else "run"])
        self.stop.setEnabled(playback.is_active)
        self.keep.setEnabled(bool(self._controller.keepable))

    def _show_step(self) -> None:
        step, race, is_running = self._playback.step, self._playback.race, self._playback.is_running
        last = step if is_running or race is None else race.step
        with QSignalBlocker(self.timeline):
            self.timeline.setRange(0, last)
            self.timeline.setPageStep(math.ceil(last / 10))
            self.timeline.setValue(step)
        self.timeline.setEnabled(last > 0)
        message = _("step {step:,}") if is_running else _("step {step:,} of {last:,}")
        self.position.setText(message.format(step=step, last=last))
