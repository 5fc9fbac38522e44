"""Takes from a table the rows that a model can use."""

from collections.abc import Collection

import numpy as np

from engine.arrays import Vector
from engine.errors import InputError
from engine.formula.model import ModelFormula
from engine.i18n import _, ngettext
from engine.progress import Progress, unwatched
from engine.regression.curve.curve import Curve
from engine.regression.dataset import Dataset
from engine.table import Table
from engine.wording import listed

_LARGEST = 1e100  # of the target, whose squares must be summed


def numbers(table: Table, name: str, field: str) -> Vector:
    column = table.column(name, field)
    if column.kind != "number":
        message = _("“{name}” does not hold numbers, so a model cannot use it.")
        raise InputError(message.format(name=name), field)
    return column.values


def join(
    model: ModelFormula, table: Table, held: Collection[str] = (), progress: Progress = unwatched
) -> tuple[Curve, Dataset]:
    """The model on the rows that have no blank."""
    names = model.target_columns + model.inputs
    columns = {name: numbers(table, name, "model") for name in names}
    dataset = Dataset.complete(table, [*map(table.column, columns)], ("model", "model"), progress)
    kept = dataset.training if len(dataset.left_out) else slice(None)  # a slice copies nothing
    free = np.flatnonzero([name not in held for name in model.parameters])
    y = model.target([columns[name][kept] for name in model.target_columns])
    inputs = [columns[name][kept] for name in model.inputs]
    curve = Curve(model, inputs, y, table.row_numbers[kept], free)
    _check(curve)
    return curve, dataset


def _check(curve: Curve) -> None:
    name = curve.model.target_name
    if not len(curve.free):
        raise InputError(_("Every parameter is held fixed. Free at least one."), "fixed")
    if len(curve.free) > len(curve):
        message = _(
            "The model has more parameters ({parameters:,}) than usable rows ({rows:,}). "
            "Hold some fixed, or add rows."
        )
        raise InputError(message.format(parameters=len(curve.free), rows=len(curve)), "model")
    low, high = float(curve.y.min()), float(curve.y.max())
    if not np.isfinite([low, high]).all():
        rows = curve.rows[~np.isfinite(curve.y)]
        message = ngettext(
            "“{name}” is not defined on row {rows}. Change the left side, or remove that row.",
            "“{name}” is not defined on rows {rows}. Change the left side, or remove those rows.",
            len(rows),
        )
        raise InputError(message.format(name=name, rows=listed(rows)), "model")
    if low == high and len(curve) > 1:
        message = _("“{name}” is the same in every row, so there is no curve to fit.")
        raise InputError(message.format(name=name), "model")
    if max(-low, high) > _LARGEST or 0 < high - low < 1 / _LARGEST:
        message = _(
            "The values of “{name}” are too large or too small to work with: the limits are "
            "1e{limit} and 1e-{limit}. Change the column's unit."
        )
        raise InputError(message.format(name=name, limit=100), "model")
