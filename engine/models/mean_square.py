"""What the losses of all least-squares models share."""

from engine.core.i18n import _
from engine.optimize.objective import Objective

GATHERED = 1 << 16  # numbers drawn from the table at a time, for many mini-batches


class MeanSquare(Objective):
    """The mean squared error on a table's training rows, or half of it."""

    def __init__(self, rows: int, scaling: bool, half: bool):
        self.rows, self._is_scaled, self._weight = rows, scaling, 0.5 if half else 1.0

    def scaling_note(self) -> str:
        return _("These are the scaled numbers that descent works on.") * self._is_scaled
