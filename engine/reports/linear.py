"""The tables of a linear model's least-squares fit."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.i18n import _
from engine.core.numerals import p_cell, percent
from engine.core.progress import Progress, unwatched
from engine.core.sheet import Cell, Sheet
from engine.models.intervals import critical_t, t_test
from engine.models.linear.inference import Inference
from engine.models.linear.notes import notes_on
from engine.problems.result import Result
from engine.reports.fitting import coefficient_columns, fit_summary, statistics_sheet


def report(problem: Any, progress: Progress = unwatched) -> tuple[list[Sheet], list[str]]:
    """The tables of the Report view, and notes on what deserves attention."""
    inference = problem.model.inference.prepare(progress)
    sheets = [coefficients(inference, problem.settings.level), statistics(inference)]
    return [*sheets, anova(inference)], notes_on(inference)


def tables(result: Result[Any]) -> Iterator[Sheet]:
    sheets, notes = report(result.problem)
    yield from sheets
    if notes:
        yield Sheet(_("Notes"), [], [notes])


def summary(result: Result[Any]) -> dict[str, Any]:
    inference = result.problem.model.inference
    dropped = [term.name for term in inference.fit.dropped]
    return fit_summary(result, inference.errors, inference.fit.r_squared, dropped=dropped)


def statistics(inference: Inference) -> Sheet:
    fit, centred = inference.fit, inference.fit.design.intercept
    adjusted = _("Adjusted R²") if centred else _("Adjusted R² (uncentred)")
    rows: list[tuple[Cell, Cell]] = [
        (_("Multiple R"), math.sqrt(fit.r_squared)),
        (_("R²") if centred else _("R² (uncentred)"), fit.r_squared),
        (adjusted, inference.adjusted_r_squared),
        (_("Standard error"), math.sqrt(fit.variance)),
        (_("Observations"), len(fit.design)),
        (_("Durbin-Watson"), inference.residuals.durbin_watson),
    ]
    return statistics_sheet(rows, 0 if fit.is_exact else fit.loss, len(fit.design), fit.design.size)


def anova(inference: Inference) -> Sheet:
    headers = [_("Source"), "df", "SS", "MS", "F", "p"]
    return Sheet.of_rows(_("ANOVA"), headers, _anova_rows(inference))


def _anova_rows(inference: Inference) -> list[list[Cell]]:
    fit, terms = inference.fit, len(inference.fit.design.predictors)
    explained, (f, p) = fit.regression_sum, inference.f_test
    return [
        [_("Regression"), terms, explained, explained / terms, f, p_cell(p)],
        [_("Residual"), fit.freedom, fit.residual_sum, fit.variance],
        [_("Total"), terms + fit.freedom, fit.total_sum],
    ]


def coefficients(inference: Inference, level: float = 0.95) -> Sheet:
    fit, design = inference.fit, inference.fit.design
    spreads, blank = design.moments.spreads, [math.nan] * design.intercept
    standardised = fit.coefficients[len(blank) :] * spreads[:-1] / spreads[-1]
    tested = design.terms, fit.coefficients, inference.errors, fit.freedom, level, fit.is_exact
    return Sheet.of_columns(
        _("Coefficients (HC3 errors)") if inference.robust else _("Coefficients"),
        [
            *coefficient_columns(*tested),
            (_("Standardised"), np.append(blank, standardised)),
            ("VIF", np.append(blank, inference.inflation)),
        ],
    )


def residuals(inference: Inference) -> Sheet:
    fit, design, rows = inference.fit, inference.fit.design, inference.residuals
    # Excel's "standard residual" ignores both leverage and the number of terms.
    scale = math.nan if fit.is_exact else math.sqrt(fit.residual_sum / (len(design) - 1))
    return Sheet.of_columns(
        _("Residuals"),
        [
            (_("Row"), design.file_rows()),
            (design.target, design.y),
            (_("Predicted {name}").format(name=design.target), rows.fitted),
            (_("Residual"), rows.residual),
            (_("Standard residual"), rows.residual / scale),
            (_("Studentised residual"), rows.studentised),
            (_("Leverage"), rows.leverage),
            (_("Cook's distance"), rows.cooks),
        ],
    )


def toolpak(inference: Inference, confidence: float = 0.95) -> Sheet:
    """Excel's own layout, always with its classical standard errors."""
    fit, design = inference.fit, inference.fit.design
    b, errors, level = fit.coefficients, fit.standard_errors, percent(confidence)
    t, p = t_test(b, errors * (not fit.is_exact), fit.freedom)
    usual, chosen = (critical_t(fit.freedom, each) * errors for each in (0.95, confidence))
    limits = b - usual, b + usual, b - chosen, b + chosen
    terms = list(map(list, zip(design.terms, b, errors, t, map(p_cell, p), *limits, strict=True)))
    intercept: list[Cell] = terms.pop(0)[1:] if design.intercept else [0]
    level = level if "." in level else f"{level}.0"
    kind = _("Standard Error (classical)") if inference.robust else _("Standard Error")
    # The labels that are not translated are in English in Chinese Excel too.
    rows: list[list[Cell]] = [
        ["SUMMARY OUTPUT"],
        [],
        [_("Regression Statistics")],
        ["Multiple R", math.sqrt(fit.r_squared)],
        ["R Square" if design.intercept else _("R Square (uncentred)"), fit.r_squared],
        ["Adjusted R Square", inference.adjusted_r_squared],
        [_("Standard Error"), math.sqrt(fit.variance)],
        [_("Observations"), len(design)],
        [],
        [_("ANOVA")],
        [None, "df", "SS", "MS", "F", "Significance F"],
        *_anova_rows(inference),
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
    if inference.robust:
        note = _(
            "As in Excel, the errors, t, p and limits on this sheet are classical. "
            "The robust ones are on the sheet “{title}”."
        )
        rows += [[], [note.format(title=_("Coefficients (HC3 errors)"))]]
    return Sheet.of_rows(_("Report"), [], rows)
