"""Student's t tests and intervals, for any fit that has standard errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vector
from engine.i18n import _
from engine.numerals import p_cell, rounded
from engine.sheet import Cell, Sheet

Columns = Sequence[tuple[str, Sequence[Cell] | NDArray[Any]]]  # each with its header


def critical_t(freedom: int, level: float) -> float:
    """The half-width of a two-sided interval, in standard errors; NaN without any freedom."""
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, (1 - level) / 2)) if freedom > 0 else np.nan


def t_test(coefficients: Vector, errors: Vector, freedom: int) -> tuple[Vector, Vector]:
    """t and its two-sided p. Both are NaN where the error is zero or undefined."""
    from scipy.special import stdtr

    t = coefficients / np.where(errors > 0, errors, np.nan)
    return t, 2 * stdtr(freedom, -np.abs(t))


def percent(level: float) -> str:
    return rounded(100 * level, 10)


def sheet_of(title: str, columns: Columns) -> Sheet:
    return Sheet(title, [header for header, _cells in columns], [cells for _h, cells in columns])


def coefficient_sheet(
    terms: Sequence[str],
    coefficients: Vector,
    errors: Vector,
    freedom: int,
    level: float = 0.95,
    *,
    exact: bool = False,
    extra: Columns = (),
) -> Sheet:
    """An `exact` fit has no scatter to test against, so its t and p are left empty."""
    t, p = t_test(coefficients, errors * (not exact), freedom)
    margin = critical_t(freedom, level) * errors
    columns: Columns = [
        (_("Term"), list(terms)),
        (_("Coefficient"), coefficients),
        (_("Standard error"), errors),
        ("t", t),
        ("p", list(map(p_cell, p.tolist()))),
        (_("Lower {level}%").format(level=percent(level)), coefficients - margin),
        (_("Upper {level}%").format(level=percent(level)), coefficients + margin),
    ]
    return sheet_of(_("Coefficients"), [*columns, *extra])


def predicted_by(method: str, target: str) -> str:
    return _("Predicted {name} ({method})").format(name=target, method=method)


def prediction_sheet(
    inputs: Columns,
    target: str,
    predicted: Vector,
    errors: Vector,
    variance: float,
    freedom: int,
    level: float = 0.95,
    *,
    notes: Sequence[Cell] | NDArray[Any] | None = None,
    descents: Mapping[str, Vector] | None = None,
) -> Sheet:
    """Least squares' predictions with their intervals, after those of `descents`, by name.

    `errors` are those of the fitted mean at each row; `variance` is that of the residuals.
    """
    t = critical_t(freedom, level)
    of_mean, of_value = t * errors, t * np.hypot(errors, np.sqrt(variance))
    shown = percent(level)
    columns: Columns = [
        *((predicted_by(name, target), values) for name, values in (descents or {}).items()),
        (predicted_by(_("Least squares"), target), predicted),
        (_("Lower {level}% for the mean").format(level=shown), predicted - of_mean),
        (_("Upper {level}% for the mean").format(level=shown), predicted + of_mean),
        (_("Lower {level}% for one value").format(level=shown), predicted - of_value),
        (_("Upper {level}% for one value").format(level=shown), predicted + of_value),
    ]
    flags: Columns = [] if notes is None else [(_("Note"), notes)]
    return sheet_of(_("Predictions"), [*inputs, *columns, *flags])
