"""The figures that a verdict quotes, against closed forms."""

import math
import re

import numpy as np
import pytest

from tests.solving import build, finish, minimize
from tests.tables import table_of


def digits_named(result):
    return int(re.search(r"to (\d+) digit", result.message)[1])


@pytest.mark.parametrize("steps", [8, 17, 30])
def test_the_digits_of_agreement_with_least_squares(steps):
    table = table_of(x=[1, 2, 3, 4], y=[13, 15, 18, 19])
    result = finish(build("regression", table, rate=0.25, steps=steps, stop="never"))
    # Scaled, the loss curves by 2 in every direction, so each step halves the error.
    assert result.point == pytest.approx(np.array([11, 2.1]) * (1 - 0.5**steps))
    assert digits_named(result) == int(steps * math.log10(2))


def test_the_condition_number_of_a_narrow_valley():
    result = minimize("(x - y)^2 + 4500(x + y)^2", rate=1e-5, steps=50, start=(1, 3))
    assert "(condition number 4500)" in result.message


def test_the_place_and_the_value_of_a_minimum():
    result = minimize("(u - 1)^2 + 3(v + 2)^2 + u*v + 9", start=(5, 1))
    exact = np.array([24, -26]) / 11
    assert f"(u, v) = ({24 / 11:.6g}, {-26 / 11:.6g}), where f = {62 / 11:.6g};" in result.message
    assert 6 <= digits_named(result) <= -math.log10(np.abs(result.point / exact - 1).max())


def test_the_place_and_the_value_where_a_run_was_cut_short():
    result = minimize("x^2 + 1", rate=0.1, steps=3, start=(5,))
    assert f"It ended at {5 * 0.8**3:.6g}, where f = {25 * 0.8**6 + 1:.6g}." in result.message
