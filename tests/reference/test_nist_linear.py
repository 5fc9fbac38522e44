"""NIST's certified linear regressions, from a CSV file and with no option beyond the model."""

import re

import numpy as np
import pytest

from engine.data.load import load
from engine.regression.design import build_design, default_features, default_target
from engine.regression.least_squares import least_squares
from tests.engine.regression.tables import digits

SETS = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius"]
SETS += [f"Wampler{number}" for number in range(1, 6)]


@pytest.mark.parametrize("name", SETS)
def test_certified_digits(reference_data, tmp_path, name):
    text = (reference_data / "nist" / "linear" / f"{name}.dat").read_text()
    certified = np.array(re.findall(r"^\s+B\d+ +(\S+) +(\S+)", text, re.MULTILINE), float)
    rows = [line.split() for line in text.rpartition("Data:")[2].splitlines() if line.strip()]
    path = tmp_path / "set.csv"
    path.write_text("".join(",".join([*xs, y]) + "\n" for y, *xs in rows))

    table, intercept = load(path).table, not name.startswith("NoInt")
    target = default_target(table)
    features = default_features(table, target)
    degree = len(certified) - intercept if len(rows[0]) == 2 else 1
    fit = least_squares(build_design(table, target, features, degree=degree, intercept=intercept))

    assert digits(fit.coefficients, certified[:, 0]) >= 13
    assert digits(fit.standard_errors, certified[:, 1]) >= 12
    labels = [r"R-Squared +", r"Regression +\d+ +", r"Residual +\d+ +"]
    sums = [float(re.search(label + r"(\S+)", text)[1]) for label in labels]
    assert digits([fit.r_squared, fit.regression_sum, fit.residual_sum], sums) >= 13
