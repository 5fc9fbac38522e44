"""What a model predicts for new rows, and what is doubtful about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Vector
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.sheet import cell_text
from engine.core.table import Column
from engine.models.clock import Clock

Flag = tuple[NDArray[np.bool_], str]  # some rows, and what to say of them


@dataclass(frozen=True, eq=False)
class Predictions:
    """A value for each new row by least squares, and what its intervals are made from."""

    inputs: Sequence[Column]
    values: Vector  # NaN where there is none
    errors: Vector  # the standard error of the fitted mean at each row
    variance: float  # of the residuals
    freedom: int
    flags: Sequence[Flag]
    by: Callable[[Vector], Vector]  # the values at another point, such as where descent ended


def blank_flag(column: Column) -> Flag:
    return ~column.present(), _("“{name}” has no value.").format(name=column.name)


def read_input(column: Column, seen: Vector, clock: Clock | None) -> tuple[Vector, list[Flag]]:
    """A new column as the numbers that the model takes, beside those `seen` in training."""
    if not column.present().any():
        numbers = np.full(len(column.values), np.nan)
    elif not clock and column.kind == "number":
        numbers = column.values
    elif clock and column.kind == "date":
        numbers = clock.elapsed(column.values)
    else:
        message = _("“{name}” must hold numbers, as it does in the training data.")
        if clock:
            message = _("“{name}” must hold dates, as it does in the training data.")
        raise InputError(message.format(name=column.name), "predict")
    ends = [seen.min(), seen.max()]
    is_outside = (numbers < ends[0]) | (numbers > ends[1])
    low, high = (cell_text(clock.moment(end) if clock else end, 15) for end in ends)
    message = _("“{name}” is outside the training range, {low} to {high}.")
    outside = message.format(name=column.name, low=low, high=high)
    return numbers, [blank_flag(column), (is_outside, outside)]
