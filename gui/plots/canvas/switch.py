"""A small tick box in the corner of a picture."""

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.core.i18n import _
from gui.look.widgets import named
from gui.state.controller import Controller


class Switch(QCheckBox):
    """It follows the picture's own choice until the user makes one."""

    def __init__(self, controller: Controller, picture: QWidget, text: str, tip: str):
        """`text` and `tip` are marked with N_."""
        super().__init__(_(text), picture)
        self._controller, self._name = controller, f"{type(picture).__name__}: {text}"
        self.setProperty("role", "switch")
        named(self, _(text), _(tip))
        self.clicked.connect(self._choose)

    def settle(self, usually: bool = False, possible: bool = True) -> bool:
        """Shows whether it is on, and says so."""
        self.setEnabled(possible)
        self.setChecked(possible and self._controller.view.switches.get(self._name, usually))
        return self.isChecked()

    def _choose(self, is_on: bool) -> None:
        self._controller.set_view(self._controller.view.switched(self._name, is_on))
