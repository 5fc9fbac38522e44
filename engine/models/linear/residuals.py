"""How each row stands against the fit, and how much it pulls on it."""

import math
from functools import cached_property

import numpy as np

from engine.core.arrays import Vector
from engine.core.progress import Progress
from engine.models.linear.least_squares import Fit
from engine.models.linear.solution import row_lengths

ALONE = 1e-10  # a leverage this close to 1 marks a row that settles a coefficient by itself


class Residuals:
    def __init__(self, fit: Fit, progress: Progress):
        self.fitted, self.leverage = fit.predict(fit.design, progress)
        self.residual = fit.design.y - self.fitted
        self.slack = np.where(self.leverage < 1 - ALONE, 1 - self.leverage, np.nan)
        variance = math.nan if fit.is_exact else fit.variance
        self.studentised = self.residual / np.sqrt(variance * self.slack)  # internally
        self.cooks = self.studentised**2 * self.leverage / (self.slack * fit.design.size)
        changes = np.diff(self.residual)
        squares = float(changes @ changes)
        self.durbin_watson = math.nan if fit.is_exact else squares / fit.residual_sum

    @cached_property
    def quantiles(self) -> Vector:
        """Where a normal sample would put a residual of each one's rank."""
        from scipy.special import ndtri

        count = np.count_nonzero(np.isfinite(self.studentised))
        quantiles = np.full(len(self.residual), np.nan)
        ranked = np.argsort(self.studentised)[:count]  # NaN sorts last
        quantiles[ranked] = ndtri(np.arange(1, count + 1) / (count + 1))
        return quantiles


def robust_errors(fit: Fit, residuals: Residuals, progress: Progress) -> Vector:
    """HC3 (MacKinnon and White, 1985). Undefined for a coefficient that rests on a single row."""
    factor = fit.solution.factor
    lengths = row_lengths(factor)
    directions, variances = (factor / lengths[:, None]).T, np.zeros(len(factor))
    for rows, coordinates, _fitted in fit.projections(fit.design, progress):
        pulls = (coordinates @ directions) ** 2
        weights = (residuals.residual[rows] / residuals.slack[rows]) ** 2
        alone = np.isnan(weights)
        variances += np.where(alone, 0, weights) @ pulls
        variances[(pulls[alone] > ALONE).any(axis=0)] = np.nan
    return lengths * np.sqrt(variances)
