"""How sure a least-squares fit is. Each part is worked out when it is first asked for."""

import math
from dataclasses import dataclass

from engine.core.arrays import Vector
from engine.core.progress import Progress, unwatched
from engine.models.linear.least_squares import Fit
from engine.models.linear.residuals import Residuals, robust_errors
from engine.models.linear.solution import row_lengths


@dataclass(eq=False)
class Inference:
    """The standard errors, tests and diagnostics of a Fit. An undefined figure is NaN."""

    fit: Fit
    robust: bool = False  # HC3 standard errors, which do not assume an even scatter

    def __post_init__(self) -> None:
        self._residuals: Residuals | None = None
        self._errors = None if self.robust else self.fit.standard_errors

    def prepare(self, progress: Progress = unwatched) -> "Inference":
        """Makes the passes over the rows now, on a worker, so that later calls are quick."""
        if self._residuals is None:
            self._residuals = Residuals(self.fit, progress)
        if self._errors is None:
            self._errors = robust_errors(self.fit, self._residuals, progress)
        return self

    @property
    def residuals(self) -> Residuals:
        return self._residuals or self.prepare().residuals

    @property
    def errors(self) -> Vector:
        return self.prepare().errors if self._errors is None else self._errors

    @property
    def adjusted_r_squared(self) -> float:
        fit = self.fit
        return 1 - fit.variance / fit.total_sum * (len(fit.design) - fit.design.intercept)

    @property
    def f_test(self) -> tuple[float, float]:
        """F, the variance explained by each term over that of the residuals, and its p."""
        from scipy.special import fdtrc

        fit, terms = self.fit, len(self.fit.design.predictors)
        f = math.nan if fit.is_exact else fit.regression_sum / terms / fit.variance
        return f, float(fdtrc(terms, fit.freedom, f))

    @property
    def inflation(self) -> Vector:
        """For each term but the intercept, 1/(1 − R²) of its regression on the others: its VIF."""
        design = self.fit.design
        sizes = design.moments.about(design.intercept)[1][:-1]
        lengths = row_lengths(self.fit.solution.factor)[int(design.intercept) :]
        return len(design) * (sizes * lengths) ** 2
