"""What in a fit deserves attention, in plain words. A sound fit gets few notes or none."""

import math
from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _, ngettext
from engine.core.numerals import p_clause, rounded
from engine.core.wording import listed
from engine.models.linear.inference import Inference
from engine.models.linear.least_squares import Fit
from engine.models.linear.residuals import Residuals

UNLIKELY = 0.01  # several checks are made, so each must be stricter than the usual 5%
HIGH_INFLATION = 10
HIGH_COOKS = 1


def notes_on(inference: Inference) -> list[str]:
    fit, residuals, significance = inference.fit, inference.residuals, inference.f_test[1]
    notes = list(model_notes(fit))
    if not fit.freedom:
        notes.append(
            _(
                "There are as many terms as rows, so the fit passes through every point. "
                "Standard errors, t and p are undefined."
            )
        )
    elif fit.is_exact:
        notes.append(_("The fit is exact, so t and p are undefined."))
    else:
        if significance > 0.05:
            message = _("The features explain no more than chance might ({p}).")
            notes.append(message.format(p=p_clause(significance)))
        notes += _on_overlap(fit, inference.inflation)
        notes += _on_rows(fit, residuals)
        notes += _on_scatter(fit, residuals, inference.robust)
    return notes


def model_notes(fit: Fit) -> Iterator[str]:
    """How the model differs from the plain one that was asked for. These cost nothing."""
    yield from (item.reason() for item in fit.dropped)
    for name, level in fit.design.references.items():
        message = _("The categories of “{name}” are compared with “{level}”, the reference.")
        yield message.format(name=name, level=level)
    if not fit.design.intercept:
        yield _(
            "Without an intercept R² is uncentred: it is measured about zero, and cannot be "
            "compared with the R² of a model that has one."
        )


def _on_overlap(fit: Fit, inflation: Vector) -> Iterator[str]:
    terms = fit.design.predictors
    # The powers of one column, or its categories, overlap by their nature.
    names = [term.name for term, vif in zip(terms, inflation, strict=True) if vif > HIGH_INFLATION]
    if names and len(fit.design.features) > 1:
        yield _(
            "These terms largely repeat others (VIF up to {vif}), so their separate "
            "coefficients are uncertain, though predictions are not harmed: {names}."
        ).format(vif=rounded(inflation.max()), names=listed(names))


def _on_rows(fit: Fit, residuals: Residuals) -> Iterator[str]:
    from scipy.special import betaincinv

    rows, freedom = fit.design.file_rows(), fit.freedom
    if freedom > 1:
        # A squared studentised residual, over the freedom, has a beta distribution.
        limit = freedom * (1 - betaincinv((freedom - 1) / 2, 0.5, UNLIKELY / len(rows)))
        if len(far := rows[residuals.studentised**2 > limit]):
            yield ngettext(
                "Row {rows} lies farther from the fit than chance explains. Check it.",
                "Rows {rows} lie farther from the fit than chance explains. Check them.",
                len(far),
            ).format(rows=listed(far))
    if len(strong := rows[residuals.cooks > HIGH_COOKS]):
        yield ngettext(
            "Row {rows} moves the fit a great deal (Cook's distance above 1).",
            "Rows {rows} each move the fit a great deal (Cook's distance above 1).",
            len(strong),
        ).format(rows=listed(strong))
    if len(alone := rows[np.isnan(residuals.slack)]):
        yield ngettext(
            "Row {rows} settles a coefficient by itself, so nothing can check it.",
            "Rows {rows} each settle a coefficient alone, so nothing can check them.",
            len(alone),
        ).format(rows=listed(alone))


def _on_scatter(fit: Fit, residuals: Residuals, robust: bool) -> Iterator[str]:
    count = len(fit.design)
    errors, fitted = _standard(residuals.residual), _standard(residuals.fitted)
    squares = fitted**2
    bend = _standard(squares - fitted * (squares @ fitted) / count)
    if _go_together(errors, bend):
        yield _(
            "The residuals curve against the fitted values. A higher degree, or another "
            "feature, may fit better."
        )
    if not robust and _go_together(_standard(errors**2), fitted):
        yield _(
            "The scatter changes with the fitted value, so the standard errors may mislead. "
            "Robust errors (HC3) allow for that."
        )
    if _go_together(errors[1:], errors[:-1]):
        yield _(
            "Each residual depends on the one before (Durbin-Watson {value}). If the rows "
            "are in time order, the standard errors and p-values cannot be trusted."
        ).format(value=rounded(residuals.durbin_watson))


def _standard(values: Vector) -> Vector:
    """Mean 0 and spread 1; or all 0, where the values differ only by rounding."""
    spread = values.std()
    varies = spread > 1e-9 * np.abs(values).max()
    return (values - values.mean()) / spread if varies else np.zeros_like(values)


def _go_together(first: Vector, second: Vector) -> bool:
    """Whether two standardised series are correlated both beyond chance and enough to matter."""
    from scipy.special import ndtri

    correlation = abs(first @ second) / len(first)
    return bool(correlation > max(0.1, -ndtri(UNLIKELY / 2) / math.sqrt(len(first))))
