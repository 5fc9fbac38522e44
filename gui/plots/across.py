"""What the curves of a tab are drawn against, and the small menu that chooses it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from engine.core.arrays import Vector
from engine.core.i18n import N_, _
from engine.optimize.history import Trace
from engine.optimize.lane import Lane
from gui.look.widgets import named
from gui.state.controller import Controller


@dataclass(frozen=True)
class Across:
    axis: str
    of: Callable[[Trace, Lane], Vector]
    is_whole: bool = True
    needs_rows: bool = False


ACROSS = {
    "steps": Across(N_("Step"), lambda trace, lane: trace.steps),
    "epochs": Across(
        N_("Epoch"), lambda trace, lane: trace.steps / lane.steps_in_an_epoch, False, True
    ),
    "gradients": Across(N_("Gradient evaluations"), lambda trace, lane: trace.gradient_counts),
    "time": Across(N_("Time (ms)"), lambda trace, lane: 1000 * trace.seconds, False),
}


class AcrossMenu(QPushButton):
    def __init__(self, controller: Controller, plot: QWidget):
        super().__init__(_("Axis") + " ▾", plot)
        self._controller = controller
        self.setProperty("role", "link")
        self.setStyleSheet("font-size: 11px")
        named(self, _("Axis"), _("Draw the curves against steps, epochs, gradients or time."))
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._list)
        self.adjustSize()

    def _list(self) -> None:
        self.menu().clear()
        for key, across in ACROSS.items():
            if self._controller.page.table is not None or not across.needs_rows:
                choose = partial(self._controller.set_view, self._controller.view.against(key))
                item = self.menu().addAction(_(across.axis), choose)
                item.setCheckable(True)
                item.setChecked(key == self._controller.view.across)
