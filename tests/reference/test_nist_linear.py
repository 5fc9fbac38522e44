"""NIST's certified linear regressions, from a CSV file and with no option beyond the model."""

import pytest

from engine.data.load import load
from tests.engine.models.linear.tables import digits
from tests.reference.nist import LINEAR, linear
from tests.solving import build


@pytest.mark.parametrize("name", LINEAR)
def test_certified_digits(reference_data, tmp_path, name):
    case = linear(reference_data, name, tmp_path)
    fit = build("regression", load(case.path).table, **case.model).model.fit
    assert digits(fit.coefficients, case.certified) >= 13
    assert digits(fit.standard_errors, case.errors) >= 12
    assert digits([fit.r_squared, fit.regression_sum, fit.residual_sum], case.sums) >= 13
