"""NIST's 27 nonlinear sets. Each model is pasted as its file writes it."""

import numpy as np
import pytest

from engine.models.curve.fit import fit_curve
from tests.engine.models.linear.tables import digits
from tests.reference.nist import NONLINEAR, nonlinear


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("name", NONLINEAR)
def test_nine_digits_from_each_published_start(reference_data, name, which):
    case = nonlinear(reference_data, name)
    start = dict(zip(case.model.parameters, case.starts[which], strict=True))
    fit = fit_curve(case.model, case.table, start)
    assert digits(fit.coefficients, case.certified) >= 9
    # Lanczos1's residuals are 1e-13, so rounding its data to floats leaves its errors 3 digits.
    assert digits(fit.standard_errors, case.errors) >= (2 if name == "Lanczos1" else 8)


@pytest.mark.parametrize("name", NONLINEAR)
def test_the_certified_curve_with_no_start(reference_data, name):
    """Curves are compared, since terms of the same form may come out in another order."""
    case = nonlinear(reference_data, name)
    fit = fit_curve(case.model, case.table)
    certified = fit.predict(case.certified, fit.inputs)
    gaps = fit.predict(fit.coefficients, fit.inputs) - certified
    assert np.abs(gaps).max() <= 1e-8 * fit.y.std()
    assert fit.residual_sum == pytest.approx(case.residual_sum, rel=1e-9, abs=1e-26)
