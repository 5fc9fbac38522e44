"""Verdicts on problems that we did not invent. The benchmark `verdicts` runs every pair."""

import pytest

from tests import oracle
from tests.classics import CLASSICS, CORNERED, LEAST_SQUARES, SMOOTH
from tests.solving import minimize

QUICK = [
    *("Freudenstein and Roth", "Powell, badly scaled", "Powell, singular", "Linear, rank 1"),
    *("Easom", "Different powers", "Product of three", "Hyperbola", "Mexican hat"),
    *CORNERED,
]


@pytest.mark.parametrize("name", LEAST_SQUARES | SMOOTH)
def test_newton_converges_on_every_smooth_one_to_the_published_value(name):
    classic = CLASSICS[name]
    result = minimize(classic.formula, start=classic.start, methods=["newton"])
    assert result.outcome == "converged"
    if classic.lowest is not None:
        assert result.value == pytest.approx(classic.lowest, rel=1e-5, abs=1e-15)


@pytest.mark.parametrize("name", QUICK)
def test_no_false_converged_and_no_minimum_denied(name):
    classic, methods = CLASSICS[name], ["adaptive", "adam", "newton", "bfgs", "annealing"]
    runs = minimize(classic.formula, start=classic.start, methods=methods, steps=600).result.runs
    assert {run.label: oracle.fault_of(classic, run) for run in runs} == dict.fromkeys(
        run.label for run in runs
    )


@pytest.mark.parametrize(
    ("name", "point", "is_minimum"),
    [
        ("Himmelblau", [3, 2], True),
        ("Himmelblau", [3.02, 2], False),
        ("Six-hump camel", [0, 0], False),
        ("Hyperbola", [4, 0.25], True),
        ("Product of three", [0, 0, 0], False),
        ("Easom", [30, 30], False),
    ],
)
def test_the_oracle_itself(name, point, is_minimum):
    distance = oracle.distance_to_a_minimum(CLASSICS[name], point)
    assert distance < oracle.AT if is_minimum else distance > oracle.AWAY
