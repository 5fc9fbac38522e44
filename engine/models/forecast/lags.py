"""A series regressed on its own past."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.core.table import Column, Table
from engine.models.dataset import Dataset, held_count
from engine.models.intervals import critical_t, information_criteria
from engine.models.linear.build_design import measure_checked
from engine.models.linear.design import Design
from engine.models.linear.least_squares import Fit, least_squares
from engine.models.linear.terms import Term

MAX_LAGS = 60


def lagged_design(
    values: Vector,
    name: str,
    lags: int,
    holdout: float = 0.0,
    progress: Progress = unwatched,
    row_numbers: Indices | None = None,
) -> Design:
    """Holds out the last `holdout` of the days, whatever the lags. `rows` index `values`."""
    if not 1 <= lags <= MAX_LAGS:
        message = _("The number of lags must be from 1 to {limit}.")
        raise InputError(message.format(limit=MAX_LAGS), "lags")
    days, needed = np.arange(lags, len(values)), lags + 2
    if len(days) < needed:
        message = _(
            "“{name}” has too few rows for this many lags: {rows:,}, where at least {needed:,} "
            "are needed. Use fewer lags or a longer series."
        )
        raise InputError(message.format(name=name, rows=len(values), needed=lags + needed), "lags")
    training = len(days) - held_count(len(values), holdout)
    if training < needed:
        message = _(
            "Too few rows are left for training: {rows:,}, where these lags need {needed:,}. "
            "Hold out fewer days, or use fewer lags."
        )
        raise InputError(message.format(rows=max(training, 0), needed=needed), "holdout")
    # Every lag is a view of one padded copy, and reaches one day past the end, for the forecast.
    padded = np.concatenate([np.full(lags, np.nan), values, [np.nan]])
    terms = [
        Term(name, padded[lags - lag :][: len(values) + 1], lag=lag) for lag in range(lags + 1)
    ]
    column = Column(name, "number", values)
    numbers = np.arange(1, len(values) + 1) if row_numbers is None else row_numbers
    dataset = Dataset(Table(name, (column,), numbers), [column], days[:training], days[training:])
    design = Design(tuple(terms[1:]), terms[0], days).on(dataset)
    measure_checked(design, "column", "column", progress)
    spreads = design.moments.spreads
    if not spreads[-1] or not spreads[:-1].any():
        message = _("“{name}” is constant over the training days, so there is nothing to model.")
        raise InputError(message.format(name=name), "column")
    return design


def next_day(design: Design) -> Design:
    """The one row after the series ends. `predict` on it forecasts from any coefficients."""
    return replace(design, rows=np.array([len(design.response.values) - 1]), held_out=None)


@dataclass(frozen=True)
class NextValue:
    value: float
    low: float
    high: float


def forecast(fit: Fit, level: float = 0.95) -> NextValue:
    """The next day's value by least squares, with its prediction interval."""
    (value,), (leverage,) = fit.predict(next_day(fit.design))
    margin = critical_t(fit.freedom, level) * math.sqrt(fit.variance * (1 + leverage))
    return NextValue(float(value), float(value - margin), float(value + margin))


def _training_values(design: Design) -> Vector:
    return design.response.values[: design.rows[-1] + 1]


def autocorrelations(design: Design, count: int = 20) -> tuple[Vector, float]:
    """At lags 1 to `count`, over the training days; and the band that holds 95% of noise's."""
    values = _training_values(design)
    centred = values - values.mean()
    lags = range(1, min(count, len(values) - 1) + 1)
    products = np.array([centred[lag:] @ centred[:-lag] for lag in lags])
    return products / (centred @ centred), 1.959963984540054 / math.sqrt(len(values))


def lag_criteria(design: Design, most: int = 10, progress: Progress = unwatched) -> Matrix:
    """A row of AIC and BIC for each count of lags from 0 up, all on the same training days.

    It goes at least as far as the design's own lags, and no further than the days allow.
    """
    values, own = _training_values(design), design.predictors[-1].lag
    most = max(own, min(most, MAX_LAGS, len(values) // 4))
    try:
        widest = lagged_design(values, design.target, most, progress=progress)
    except InputError:  # all of the variation is in the first few days
        widest, most = lagged_design(values, design.target, own, progress=progress), own
    losses = _nested_losses(least_squares(widest, progress), most, progress)
    return np.array(
        [information_criteria(loss, len(widest), lags + 1) for lags, loss in enumerate(losses)]
    )


def _nested_losses(fit: Fit, most: int, progress: Progress) -> Vector:
    """Each orthonormal column is what one more lag adds, so one fit gives every shorter one."""
    design = fit.design
    centred, parts = design.y - design.moments.means[-1], np.zeros(design.size)
    for rows, coordinates, _fitted in fit.projections(design, progress):
        parts += centred[rows] @ coordinates
    gains = np.zeros(most + 1)
    gains[[term.lag - 1 for term in design.predictors]] = parts[1:] ** 2
    losses = fit.loss + np.cumsum(gains[::-1])[::-1] / len(design)
    # An exact fit has no likelihood to compare.
    return np.where(losses > 1e-24 * losses[0], losses, np.nan)
