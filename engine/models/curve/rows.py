"""Takes from a table the rows that a model can use."""

from collections.abc import Collection

import numpy as np

from engine.core.errors import InputError
from engine.core.i18n import _, ngettext
from engine.core.progress import Progress, unwatched
from engine.core.table import Table
from engine.core.wording import listed
from engine.formula.model import ModelFormula
from engine.models.clock import Clock, TimeUnit
from engine.models.curve.curve import Curve
from engine.models.dataset import Dataset

_LARGEST = 1e100  # of the target, whose squares must be summed


def rows_of(model: ModelFormula, table: Table, progress: Progress = unwatched) -> Dataset:
    """Those that have no blank. An input may be a date or a time."""
    columns = [table.column(name, "model") for name in model.target_columns + model.inputs]
    for column in columns:
        if column.kind == "text" or (column.kind == "date" and column.name not in model.inputs):
            message = _("“{name}” does not hold numbers, so a model cannot use it.")
            raise InputError(message.format(name=column.name), "model")
    return Dataset.complete(table, list(dict.fromkeys(columns)), ("model", "model"), progress)


def clocks_of(dataset: Dataset, unit: TimeUnit | None) -> dict[str, Clock]:
    """One for each column of times. The first settles an automatic unit for them all."""
    clocks = {}
    for column in (column for column in dataset.columns if column.kind == "date"):
        clocks[column.name] = clock = Clock.of(column.values[dataset.training], unit)
        unit = clock.unit
    return clocks


def join(
    model: ModelFormula, dataset: Dataset, held: Collection[str], unit: TimeUnit | None
) -> Curve:
    clocks = clocks_of(dataset, unit)
    kept = dataset.training if len(dataset.left_out) else slice(None)  # a slice copies nothing
    values = {column.name: column.values[kept] for column in dataset.columns}
    values |= {name: clock.elapsed(values[name]) for name, clock in clocks.items()}
    free = np.flatnonzero([name not in held for name in model.parameters])
    y = model.target([values[name] for name in model.target_columns])
    inputs = [values[name] for name in model.inputs]
    curve = Curve(model, inputs, y, dataset.table.row_numbers[kept], free, clocks)
    _check(curve)
    return curve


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
