"""All that there is to say about a least-squares fit. Each part is worked out when first asked."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Indices, Vector
from engine.i18n import _
from engine.numerals import p_cell
from engine.progress import Progress, unwatched
from engine.regression.intervals import coefficient_sheet, critical_t, percent, sheet_of, t_test
from engine.regression.least_squares import Fit
from engine.regression.notes import notes_on
from engine.regression.residuals import Residuals, robust_errors
from engine.regression.solution import row_lengths
from engine.sheet import Cell, Sheet


@dataclass(eq=False)
class Report:
    """Undefined figures are NaN, and so are empty cells."""

    fit: Fit
    level: float = 0.95
    robust: bool = False  # HC3 standard errors, which do not assume an even scatter

    def __post_init__(self) -> None:
        self._residuals: Residuals | None = None
        self._errors = None if self.robust else self.fit.standard_errors

    def prepare(self, progress: Progress = unwatched) -> "Report":
        """Makes the passes over the rows now, on a worker, so that later calls are quick."""
        if self._residuals is None:
            self._residuals = Residuals(self.fit, progress)
        if self._errors is None:
            self._errors = robust_errors(self.fit, self._residuals, progress)
        return self

    @property
    def diagnostics(self) -> Residuals:
        return self._residuals or self.prepare().diagnostics

    @property
    def errors(self) -> Vector:
        return self.prepare().errors if self._errors is None else self._errors

    @property
    def rows(self) -> Indices:
        """Where each fitted row stands in the file."""
        return self.fit.design.file_rows()

    @property
    def fitted(self) -> Vector:
        return self.diagnostics.fitted

    @property
    def residual(self) -> Vector:
        return self.diagnostics.residual

    @property
    def leverage(self) -> Vector:
        return self.diagnostics.leverage

    @property
    def studentised(self) -> Vector:
        return self.diagnostics.studentised

    @property
    def cooks(self) -> Vector:
        return self.diagnostics.cooks

    @property
    def quantiles(self) -> Vector:
        """The normal quantile of each row's residual: with `studentised`, the Q-Q plot."""
        return self.diagnostics.quantiles()

    @property
    def adjusted_r_squared(self) -> float:
        fit = self.fit
        return 1 - fit.variance / fit.total_sum * (len(fit.design) - fit.design.intercept)

    @property
    def f_test(self) -> tuple[float, float]:
        """F and its p, against the model without any feature."""
        from scipy.special import fdtrc

        fit, terms = self.fit, len(self.fit.design.predictors)
        f = math.nan if fit.is_exact else fit.regression_sum / terms / fit.variance
        return f, float(fdtrc(terms, fit.freedom, f))

    @property
    def inflation(self) -> Vector:
        """The variance inflation factor of each term but the intercept."""
        design = self.fit.design
        sizes = design.moments.about(design.intercept)[1][:-1]
        lengths = row_lengths(self.fit.solution.factor)[int(design.intercept) :]
        return len(design) * (sizes * lengths) ** 2

    def statistics(self) -> Sheet:
        fit, centred = self.fit, self.fit.design.intercept
        aic, bic = (
            (math.nan, math.nan)
            if fit.is_exact
            else information_criteria(fit.loss, len(fit.design), fit.design.size)
        )
        rows: list[tuple[Cell, Cell]] = [
            (_("Multiple R"), math.sqrt(fit.r_squared)),
            (_("R²") if centred else _("R² (uncentred)"), fit.r_squared),
            (
                _("Adjusted R²") if centred else _("Adjusted R² (uncentred)"),
                self.adjusted_r_squared,
            ),
            (_("Standard error"), math.sqrt(fit.variance)),
            (_("Observations"), len(fit.design)),
            (_("Durbin-Watson"), self.diagnostics.durbin_watson),
            ("AIC", aic),
            ("BIC", bic),
        ]
        return Sheet.of_rows(_("Regression statistics"), [_("Statistic"), _("Value")], rows)

    def anova(self) -> Sheet:
        headers = [_("Source"), "df", "SS", "MS", "F", "p"]
        return Sheet.of_rows(_("ANOVA"), headers, self._anova_rows())

    def _anova_rows(self) -> list[list[Cell]]:
        fit, terms = self.fit, len(self.fit.design.predictors)
        explained, (f, p) = fit.regression_sum, self.f_test
        return [
            [_("Regression"), terms, explained, explained / terms, f, p_cell(p)],
            [_("Residual"), fit.freedom, fit.residual_sum, fit.variance],
            [_("Total"), terms + fit.freedom, fit.total_sum],
        ]

    def coefficients(self) -> Sheet:
        fit, design = self.fit, self.fit.design
        spreads, blank = design.moments.spreads, [math.nan] * design.intercept
        standardised = fit.coefficients[len(blank) :] * spreads[:-1] / spreads[-1]
        sheet = coefficient_sheet(
            design.terms,
            fit.coefficients,
            self.errors,
            fit.freedom,
            self.level,
            exact=fit.is_exact,
            extra=[
                (_("Standardised"), np.append(blank, standardised)),
                ("VIF", np.append(blank, self.inflation)),
            ],
        )
        title = _("Coefficients (HC3 errors)") if self.robust else sheet.title
        return Sheet(title, sheet.headers, sheet.columns)

    def residuals(self) -> Sheet:
        fit, design = self.fit, self.fit.design
        # Excel's "standard residual" ignores both leverage and the number of terms.
        scale = math.nan if fit.is_exact else math.sqrt(fit.residual_sum / (len(design) - 1))
        return sheet_of(
            _("Residuals"),
            [
                (_("Row"), self.rows),
                (design.target, design.y),
                (_("Predicted {name}").format(name=design.target), self.fitted),
                (_("Residual"), self.residual),
                (_("Standard residual"), self.residual / scale),
                (_("Studentised residual"), self.studentised),
                (_("Leverage"), self.leverage),
                (_("Cook's distance"), self.cooks),
            ],
        )

    def notes(self) -> list[str]:
        return notes_on(self.fit, self.diagnostics, self.inflation, self.f_test[1], self.robust)

    def toolpak(self) -> Sheet:
        """Excel's own layout, always with its classical standard errors."""
        fit, design = self.fit, self.fit.design
        b, errors, level = fit.coefficients, fit.standard_errors, percent(self.level)
        t, p = t_test(b, errors * (not fit.is_exact), fit.freedom)
        usual, chosen = (critical_t(fit.freedom, each) * errors for each in (0.95, self.level))
        limits = b - usual, b + usual, b - chosen, b + chosen
        terms = list(
            map(list, zip(design.terms, b, errors, t, map(p_cell, p), *limits, strict=True))
        )
        intercept: list[Cell] = terms.pop(0)[1:] if design.intercept else [0]
        level = level if "." in level else f"{level}.0"
        kind = _("Standard Error (classical)") if self.robust else _("Standard Error")
        # The labels that are not translated are in English in Chinese Excel too.
        rows: list[list[Cell]] = [
            ["SUMMARY OUTPUT"],
            [],
            [_("Regression Statistics")],
            ["Multiple R", math.sqrt(fit.r_squared)],
            ["R Square" if design.intercept else _("R Square (uncentred)"), fit.r_squared],
            ["Adjusted R Square", self.adjusted_r_squared],
            [_("Standard Error"), math.sqrt(fit.variance)],
            [_("Observations"), len(design)],
            [],
            [_("ANOVA")],
            [None, "df", "SS", "MS", "F", "Significance F"],
            *self._anova_rows(),
            [],
            [
                *(None, "Coefficients", kind, "t Stat", "P-value"),
                *("Lower 95%", "Upper 95%"),
                _("Lower {level}%").format(level=level),
                _("Upper {level}%").format(level=level),
            ],
            ["Intercept", *intercept],
            *terms,
        ]
        if self.robust:
            note = _(
                "As in Excel, the errors, t, p and limits on this sheet are classical. "
                "The robust ones are on the sheet “{title}”."
            )
            rows += [[], [note.format(title=_("Coefficients (HC3 errors)"))]]
        return Sheet.of_rows(_("Report"), [], rows)


def information_criteria(loss: float, count: int, terms: int) -> tuple[float, float]:
    """Akaike's and Schwarz's, from the normal likelihood; the variance is not counted as a term."""
    deviance = count * (math.log(2 * math.pi * loss) + 1)
    return deviance + 2 * terms, deviance + math.log(count) * terms
