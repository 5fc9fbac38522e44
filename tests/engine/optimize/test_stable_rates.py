"""The rates that a verdict names, against the eigenvalues of each method's own iteration."""

import re

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar

from tests.solving import minimize

# Each has the curvatures 2 and 7 at its minimum. The second is steeper where it starts.
BOWL = "3x^2 + 2x*y + 1.5y^2"
WALLED = BOWL + " + x^4"


def growth(method, rate, beta):
    """By how much a step multiplies the distance from the minimum, in the long run."""
    factors = []
    for pull in rate * np.array([2, 7]):
        carried = {"gd": 0, "momentum": beta, "nesterov": beta * (1 - pull)}[method]
        factors += list(np.linalg.eigvals([[1 - pull, carried], [-pull, carried]]))
    return np.abs(factors).max()


def named(pattern, result):
    return float(re.search(pattern + r" (\d+\.?\d*)", result.message)[1])


@pytest.mark.parametrize("beta", [0.3, 0.9])
@pytest.mark.parametrize("method", ["gd", "momentum", "nesterov"])
def test_the_named_limit_parts_the_rates_that_converge_from_those_that_do_not(method, beta):
    def at(rate, formula=BOWL):
        tuning = {method: {"beta": beta}}
        return minimize(formula, methods=(method,), rate=rate, tuning=tuning, start=(1, 2))

    limit = named("must be below", at(5))
    assert limit == pytest.approx(brentq(lambda r: growth(method, r, beta) - 1, 0.01, 5), rel=5e-3)
    assert named("must be below", at(5, WALLED)) == limit
    assert at(0.98 * limit).outcome == "converged"
    assert at(1.02 * limit).outcome == "diverged"


def test_the_named_best_rate_shrinks_the_distance_fastest():
    best = minimize_scalar(lambda rate: growth("gd", rate, 0), bounds=(0, 1)).x
    result = minimize(BOWL, rate=5, start=(1, 2))
    assert named("the best fixed rate is", result) == pytest.approx(best, rel=5e-3)
    assert result.verdict.fix.changes["rate"] == pytest.approx([best], rel=5e-3)


def test_a_slow_run_is_told_how_many_steps_six_digits_take():
    result = minimize(BOWL, rate=0.01, steps=20, start=(1, 2))
    needed = np.log(1e-6) / np.log(growth("gd", 0.01, 0))
    assert named("six digits take about", result) == round(needed, -2)
