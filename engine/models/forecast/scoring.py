"""How good predictions are, and whether they are better than a guess."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import N_, _
from engine.core.numerals import apart, p_clause
from engine.models.linear.design import Design

NO_CHANGE, TRAINING_MEAN = N_("No change"), N_("Training mean")
SIGNIFICANCE = 0.05
MIN_DAYS = 10  # fewer prove nothing


@dataclass(frozen=True)
class Score:
    rmse: float
    mae: float
    hit_rate: float  # NaN for predictions that never name a direction


def score(actual: Vector, predicted: Vector, unchanged: Vector | float = 0.0) -> Score:
    """A hit is a move from `unchanged` in the predicted direction. Flat days do not count."""
    with np.errstate(all="ignore"):  # a diverged run scores infinity or NaN
        errors = actual - predicted
        moves, calls = np.sign(actual - unchanged), np.sign(predicted - unchanged)
        counts = moves.any() and calls.any() and not np.isnan(calls).any()
        hit_rate = float(np.mean((moves == calls)[moves != 0])) if counts else math.nan
        return Score(float(np.sqrt(np.mean(errors**2))), float(np.abs(errors).mean()), hit_rate)


def chance_of_gain(errors: Vector, baseline_errors: Vector) -> float:
    """The one-sided p of the fall in squared error (Diebold and Mariano, 1995).

    The gains' variance allows for runs of like days (Newey and West, 1987), but is never taken to
    be less than that of independent days.
    """
    from scipy.special import stdtr

    count = len(errors)
    with np.errstate(all="ignore"):
        gains = baseline_errors**2 - errors**2
        gains /= np.mean(baseline_errors**2)
    if count < MIN_DAYS or not np.abs(gains).max() < 1e100:
        return math.nan
    centred, reach = gains - gains.mean(), int(4 * (count / 100) ** (2 / 9))
    runs = sum(
        2 * (1 - lag / (reach + 1)) * (centred[lag:] @ centred[:-lag])
        for lag in range(1, reach + 1)
    )
    error = math.sqrt((centred @ centred + max(runs, 0)) / (count * (count - 1)))
    # The small addition keeps a gain that is only rounding from counting.
    return float(stdtr(count - 1, -gains.mean() / (error + 1e-12)))


@dataclass(frozen=True)
class Comparison:
    baseline: str  # the better one: NO_CHANGE or TRAINING_MEAN
    rmse: float
    baseline_rmse: float
    p: float  # the larger of those against the two baselines; NaN if there can be no test
    days: int  # held out

    @property
    def beats_baseline(self) -> bool:
        return self.p < SIGNIFICANCE

    def verdict(self) -> str:
        if not self.days:
            message = _("No days are held out, so nothing shows whether the model can forecast.")
        elif self.days < MIN_DAYS:
            message = _("Too few days are held out ({days}) to tell skill from chance.")
        elif self.beats_baseline:
            message = _(
                "On {days:,} held-out days the model beats “{baseline}” by more than chance: "
                "RMSE {rmse} against {other} ({p})."
            )
        elif self.rmse < self.baseline_rmse and not math.isnan(self.p):
            message = _(
                "On {days:,} held-out days the model is ahead of “{baseline}”, but by no more "
                "than chance: RMSE {rmse} against {other} ({p})."
            )
        else:
            message = _(
                "On {days:,} held-out days the model does not beat “{baseline}”: "
                "RMSE {rmse} against {other}."
            )
        rmse, other = apart([self.rmse, self.baseline_rmse], 5)
        return message.format(
            days=self.days, baseline=_(self.baseline), rmse=rmse, other=other, p=p_clause(self.p)
        )


class Scoring:
    """Scores a lagged design on its held-out days or, if it has none, on its training days."""

    def __init__(self, design: Design, is_level: bool = False):
        self.days = design.held_out or design
        self.is_held_out = design.held_out is not None
        self.actual = self.days.y
        # For changes, "no change" is zero; for a level, it is the day before's value.
        before = design.response.values[self.days.rows - 1]
        self.baselines = {
            NO_CHANGE: before if is_level else np.zeros(len(before)),
            TRAINING_MEAN: np.full(len(before), design.moments.means[-1]),
        }

    def predict(self, coefficients: Vector) -> Vector:
        with np.errstate(all="ignore"):
            return self.days.predict(coefficients)

    def score(self, predicted: Vector) -> Score:
        return score(self.actual, predicted, self.baselines[NO_CHANGE])

    def compare(self, coefficients: Vector) -> Comparison:
        """To beat the baseline, the model must beat both by more than chance."""
        predicted = self.predict(coefficients)
        rmse = {name: self.score(guess).rmse for name, guess in self.baselines.items()}
        better = min(rmse, key=rmse.__getitem__)
        chances = [
            chance_of_gain(self.actual - predicted, self.actual - guess)
            for guess in self.baselines.values()
        ]
        p, days = (float(np.max(chances)), len(self.days)) if self.is_held_out else (math.nan, 0)
        return Comparison(better, self.score(predicted).rmse, rmse[better], p, days)
