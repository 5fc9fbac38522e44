import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.optimize.methods.registry import METHODS
from tests.solving import NEVER_SETTLE, minimize, with_fix

ROSENBROCK = "(1-x)^2 + 100(y-x^2)^2"
LANDSCAPES = [
    ("x1^2+2x2^2-4x1-2x1x2", (1, 1), [4, 2]),
    ("1e-12*(x-3)^2", (1,), [3]),
    ("1e12*(x-3)^2", (1,), [3]),
    ("x*ln(x)", (2,), [1 / math.e]),
    ("e^x-2x", (2,), [math.log(2)]),
    ("(x-1)^2 + (y+2)^4 + (y+2)^2 + cosh(z-3)", (0, 0, 0), [1, -2, 3]),
]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("formula", "start", "minimum"), LANDSCAPES)
def test_every_method_converges_on_auto_or_by_its_fix(method, formula, start, minimum):
    result = minimize(formula, start=start, methods=[method])
    if method in NEVER_SETTLE and result.outcome != "converged":
        result = with_fix(result)
    assert result.outcome == "converged"
    assert result.point == pytest.approx(minimum, rel=1e-6)


@pytest.mark.parametrize(
    "method", ["gd", "adaptive", "momentum", "adam", "line-search", "newton", "bfgs"]
)
def test_rosenbrock(method):
    result = minimize(ROSENBROCK, start=(-1.2, 1), methods=[method])
    assert (result.outcome, result.point) == ("converged", pytest.approx([1, 1], rel=1e-6))


ADAM_MEAN, ADAM_SQUARES = (0.9 * 0.2 + 0.18) / 0.19, (0.999 * 0.004 + 0.00324) / 0.001999
RMSPROP_FIRST = 1 - 0.2 / math.sqrt(0.4)


@pytest.mark.parametrize(
    ("method", "first", "second"),
    [
        ("gd", 0.8, 0.64),
        ("momentum", 0.8, 0.8 - 0.18 - 0.16),
        ("nesterov", 0.8, 0.8 - 0.18 - 0.2 * 0.62),
        ("adagrad", 0.9, 0.9 - 0.18 / math.sqrt(4 + 3.24)),
        (
            "rmsprop",
            RMSPROP_FIRST,
            RMSPROP_FIRST * (1 - 0.2 / math.sqrt(0.36 + 0.4 * RMSPROP_FIRST**2)),
        ),
        ("adam", 0.9, 0.9 - 0.1 * ADAM_MEAN / math.sqrt(ADAM_SQUARES)),
    ],
)
def test_two_steps_on_a_parabola_by_hand(method, first, second):
    result = minimize("x^2", start=(1,), rate=0.1, steps=2, methods=[method])
    assert result.trace.points[:, 0] == pytest.approx([1, first, second], rel=1e-7)
    assert result.trace.evaluations == (0, 2)


@given(st.integers(-12, 12), st.integers(-6, 6), st.floats(0.2, 5), st.floats(-3, 3))
def test_descent_does_not_depend_on_scale(height, width, centre, start):
    unit = 10.0**width
    u = f"(x/{unit!r} - {centre!r})"
    result = minimize(f"1e{height}*({u}^2 + {u}^4 + 3)", start=(start * unit,))
    assert result.outcome == "converged"
    assert result.point[0] == pytest.approx(centre * unit, rel=1e-6)


@pytest.mark.parametrize(
    ("formula", "start", "minimum"),
    [
        ("abs(x-1)", (3.3,), [1]),
        ("abs(x) + abs(y-2)", (1, 1), [0, 2]),
        ("x^4", (1,), [0]),
        ("x^4-4x^3+6x^2-4x+1", (2,), [1]),
        ("e^x-2x", (100,), [math.log(2)]),
        ("(x-2)^4 + (x-2y)^2", (0, 3), [2, 1]),
        ("(x-1)^4 + (x-y)^2", (0, 3), [1, 1]),
        ("cosh(x-1)", (5e-324,), [1]),
        ("(x-1e9)^2", (1,), [1e9]),
        ("1e6x^2 + 1e-6(y-5)^2", (1, 1), [0, 5]),
    ],
)
def test_descent_on_awkward_functions(formula, start, minimum):
    result = minimize(formula, start=start)
    assert result.outcome == "converged"
    assert result.point == pytest.approx(minimum, rel=1e-5, abs=1e-9)


def test_adaptive_descent_never_rises_or_leaves_the_domain():
    values = minimize(
        "x*ln(x) + sqrt(y) + 1/y", start=(40, 0.01), methods=["adaptive"]
    ).trace.values
    assert np.isfinite(values).all()
    assert (np.diff(values) <= 1e-10 * abs(values[1:])).all()


@pytest.mark.parametrize("method", ["auto", "gd", "adaptive", "line-search", "newton", "bfgs"])
@pytest.mark.parametrize("start", [3, 5, 10, 100, 1000])
def test_no_leap_over_a_pole(method, start):
    assert minimize("x + 4/x", start=(start,), methods=[method]).point == pytest.approx([2])


def test_newton_walks_away_from_a_maximum():
    assert minimize("cos(x)", start=(0.1,), methods=["newton"]).point == pytest.approx([math.pi])


def test_random_search_keeps_only_lower_steps_within_its_reach():
    result = minimize("x^2+x-1", start=(1,), rate=0.5, steps=10_000, methods=["random-search"])
    assert result.point[0] == pytest.approx(-0.5, abs=1e-3)
    assert (np.diff(result.trace.values) <= 0).all()
    assert np.abs(np.diff(result.trace.points[:, 0])).max() <= 0.5


@pytest.mark.parametrize("seed", range(3))
def test_annealing_climbs_out_of_rastrigins_valleys_and_reports_its_best(seed):
    rastrigin = "20 + x^2 - 10cos(2pi x) + y^2 - 10cos(2pi y)"
    result = minimize(rastrigin, start=(3.3, 2.4), methods=["annealing"], seed=seed)
    assert (np.diff(result.trace.values) > 1).any()
    assert result.value == result.trace.values.min()
    assert result.point == pytest.approx([0, 0], abs=1e-6)
    assert "(0, 0)" in result.message


@pytest.mark.parametrize("method", ["random-search", "annealing"])
def test_a_seed_repeats_a_run(method):
    first, same, other = (minimize("x^2", methods=[method], steps=50, seed=s) for s in (1, 1, 2))
    assert first.point == same.point != other.point


def test_each_method_has_its_own_settings():
    tuning = {"momentum": {"rate": 0.25, "beta": 0.5}}
    race = minimize(
        "x^2", start=(1,), rate=0.1, steps=2, methods=["gd", "momentum"], tuning=tuning
    ).race
    ends = [lane.history.trace.points[-1, 0] for lane in race.lanes]
    assert ends == pytest.approx([0.64, 0.5 - 0.25 - 0.25])
