"""Whether a fitted model can be trusted. Each check is strict, so good data seldom fails one."""

import math
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _, counted
from engine.core.numerals import apart, exact, rounded
from engine.core.progress import Progress
from engine.core.table import Column
from engine.core.wording import listed, shortened
from engine.models.findings import Finding
from engine.models.model import Model

UNLIKELY = 0.005  # the chance with which a sound model fails one check, at most
OVERFIT = 4  # times the training loss; a held-out loss below this is no concern
HIGH_COOKS = 1
PATTERN = 0.5  # of the residuals' variance; a smaller share that follows a curve is no concern
WELL_EXPLAINED = 0.9  # R², above which a pattern is only a note in the report
FEW = 50  # categories, in a column that is worth offering as a feature


def overfit(model: Model) -> Finding | None:
    """The held-out loss is many times the training loss, and more so than chance allows."""
    if model.held_out_mse is None:
        return None
    held_out = float(model.held_out_mse(model.reference))
    if not held_out > OVERFIT * model.mse + 1e-12 * model.points.y.var():
        return None
    if not model.is_exact:
        from scipy.special import fdtrc

        # Having few rows to spare is no excuse: it is how a model comes to be overfitted.
        rows = len(model.dataset.held_out), max(_freedom(model), 8)
        if fdtrc(*rows, held_out / model.mse / 2) > UNLIKELY:
            return None
    message = _(
        "The model is overfitted: its loss on the held-out rows is {held_out}, against "
        "{training} on those that it was fitted to."
    )
    losses = dict(zip(("held_out", "training"), apart([held_out, model.mse]), strict=True))
    return Finding("overfit", message.format(**losses))


@np.errstate(all="ignore")
def influential_row(model: Model, left_out: Sequence[int], progress: Progress) -> Finding | None:
    """One row both lies off the fit of the others, and moves it by more than its errors."""
    freedom, count = _freedom(model), len(model.dataset.training)
    if freedom < 2 or model.is_exact:
        return None
    residuals, leverage = model.standing(progress)
    squares = residuals**2 / (model.mse * count / freedom * (1 - leverage))  # studentised
    cooks = np.nan_to_num(squares * leverage / (1 - leverage) / len(model.names), posinf=0)
    if not cooks[worst := int(cooks.argmax())] > HIGH_COOKS:
        return None

    from scipy.special import betainc

    # A squared studentised residual, over the freedom, has a beta distribution.
    if count * betainc((freedom - 1) / 2, 0.5, max(1 - squares[worst] / freedom, 0)) > UNLIKELY:
        return None
    row = int(model.dataset.table.row_numbers[model.dataset.training[worst]])
    message = _(
        "Row {row} alone moves the fit a great deal (Cook's distance {distance}). Check it."
    )
    return Finding(
        "influential_row",
        message.format(row=row, distance=rounded(cooks[worst], 2)),
        _("Leave out row {row}").format(row=row),
        {"without_rows": (*left_out, row)},
    )


@np.errstate(all="ignore")
def poor_fit(model: Model) -> Finding | None:
    """The model misses a plain pattern, or explains no more than chance would."""
    r_squared, freedom, points = model.r_squared(model.mse), _freedom(model), model.points
    if not r_squared < WELL_EXPLAINED or not freedom:
        return None
    fitted = model.fitted(model.reference)
    if _follows_a_curve(points.y - fitted, fitted if points.x is None else points.x):
        message = _("The model misses a clear pattern in the data (R² = {r_squared}).")
    elif _is_chance(r_squared, max(len(model.names) - 1, 1), freedom):
        message = _("The model explains no more than chance might (R² = {r_squared}).")
    else:
        return None
    return Finding("poor_fit", message.format(r_squared=rounded(r_squared, 2)))


def two_valued_target(model: Model) -> Finding | None:
    values, dataset = np.unique(model.points.y), model.dataset
    if len(values) != 2 or len(dataset.training) < 3 * len(values):
        return None
    if not np.isin(dataset.columns[0].values[dataset.training], values).all():
        return None
    message = _(
        "“{name}” is only ever {low} or {high}, so this is a question of classification. A "
        "straight line can predict values beyond both."
    )
    low, high = map(exact, values)
    name = shortened(model.points.target, 30)
    return Finding("two_valued_target", message.format(name=name, low=low, high=high))


def unused_columns(categories: Sequence[Column], features: Sequence[str]) -> Finding | None:
    sampled = {c.name: c.values[:: len(c.values) // 5000 + 1] for c in categories}
    names = [n for n, cells in sampled.items() if n not in features and len(set(cells)) <= FEW]
    if not names:
        return None
    message = counted(
        "A column of categories is not used: {names}.",
        "{count} columns of categories are not used: {names}.",
        len(names),
        names=listed([shortened(name, 30) for name in names], 4),
    )
    remedy = counted("Add it", "Add them", len(names))
    return Finding("unused_columns", message, remedy, {"features": (*features, *names)})


def _freedom(model: Model) -> int:
    return len(model.dataset.training) - len(model.names)


def _follows_a_curve(residuals: Vector, places: Vector) -> bool:
    """Neighbours' residuals differ far less than any two do (von Neumann, 1941).

    Rows at one place are shuffled, or a file that is sorted by its target would seem a curve.
    """
    count = len(residuals)
    residuals = residuals[np.lexsort([np.random.default_rng(0).random(count), places])]
    share = 1 - np.mean(np.diff(residuals) ** 2) / 2 / residuals.var()
    return bool(share > max(PATTERN, 3 / math.sqrt(count)))


def _is_chance(r_squared: float, terms: int, freedom: int) -> bool:
    if r_squared <= 0 or (f := r_squared / (1 - r_squared) * freedom / terms) < 1:
        return True
    if f > 200:  # beyond the 5% point at any freedom, and importing scipy takes a while
        return False

    from scipy.special import fdtrc

    return bool(fdtrc(terms, freedom, f) > 0.05)
