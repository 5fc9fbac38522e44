"""The statistics that any least-squares fit shares, linear or not."""

import math

import numpy as np

from engine.core.arrays import Vector


def critical_t(freedom: int, level: float) -> float:
    """The half-width of a two-sided interval, in standard errors; NaN without any freedom."""
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, (1 - level) / 2)) if freedom > 0 else np.nan


def t_test(coefficients: Vector, errors: Vector, freedom: int) -> tuple[Vector, Vector]:
    """t and its two-sided p. Both are NaN where the error is zero or undefined."""
    from scipy.special import stdtr

    t = coefficients / np.where(errors > 0, errors, np.nan)
    return t, 2 * stdtr(freedom, -np.abs(t))


def information_criteria(loss: float, count: int, terms: int) -> tuple[float, float]:
    """AIC = D + 2k and BIC = D + k·ln n, where D = n·(ln(2π·loss) + 1) is the normal deviance.

    The variance is not counted among the k terms.
    """
    deviance = count * (math.log(2 * math.pi * loss) + 1)
    return deviance + 2 * terms, deviance + math.log(count) * terms
