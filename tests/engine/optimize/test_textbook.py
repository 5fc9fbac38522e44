"""Each method is what its name says."""

import json
import math
import re

import numpy as np
import pytest

from engine.core.errors import InputError
from engine.optimize.explain.worked_step import carried_to, worked_step
from engine.optimize.methods.registry import METHODS
from engine.optimize.runs.schedule import PRESETS
from engine.problems import many_variables, one_variable
from tests.engine.optimize import torch_steps
from tests.solving import build, by_hand, finish, minimising, minimize, untimed, with_fix
from tests.tables import random_table

ROSENBROCK = {"formula": "(1-x)^2 + 100(y-x^2)^2", "start": torch_steps.START}
GALLERY = one_variable.GALLERY | many_variables.GALLERY
WITH_A_RATE = [key for key, method in METHODS.items() if method.family == "rate"]


@pytest.mark.parametrize("rate", torch_steps.SCHEDULES)
@pytest.mark.parametrize("method", torch_steps.OPTIMISERS)
def test_it_equals_pytorch_step_for_step(method, rate):
    tuning = {method: torch_steps.OPTIMISERS[method][0]}
    trace = minimize(
        **ROSENBROCK, methods=[method], tuning=tuning, rate=rate, steps=torch_steps.STEPS
    ).trace
    expected = json.loads(torch_steps.PATH.read_text())[f"{method} {rate}"]
    np.testing.assert_allclose(trace.points[list(torch_steps.KEPT)], expected, rtol=1e-12)


@pytest.mark.parametrize("method", WITH_A_RATE)
@pytest.mark.parametrize("name", ["Two valleys", "A tilted bowl", "Rosenbrock", "A corner"])
def test_the_auto_rate_is_one_constant_that_can_be_typed(method, name):
    auto = minimize(**GALLERY[name], methods=[method], steps=300)
    (rate,) = set(auto.trace.rates[1:])
    typed = minimize(**GALLERY[name], methods=[method], steps=300, rate=f"{rate:.3g}")
    assert rate == auto.lane.spec.rate
    np.testing.assert_array_equal(untimed(typed.trace), untimed(auto.trace))
    assert typed.outcome == auto.outcome


@pytest.mark.parametrize("method", WITH_A_RATE)
def test_with_batches_it_is_one_formula_that_can_be_typed(method):
    same = {"table": random_table(90, 2), "methods": [method], "batch": 8, "epochs": 9}
    auto = finish(build("regression", **same))
    first, halved_by = map(
        float, re.fullmatch(r"(.+)/\(1 \+ t/(.+)\)", auto.lane.spec.rate).groups()
    )
    np.testing.assert_allclose(auto.trace.rates[1:], first / (1 + np.arange(108) / halved_by))
    typed = finish(build("regression", **same, rate=auto.lane.spec.rate))
    np.testing.assert_array_equal(untimed(typed.trace), untimed(auto.trace))


def test_momentum_crosses_rosenbrocks_valley_far_sooner_than_plain_descent():
    plain, heavy = minimize(**ROSENBROCK, methods=["gd", "momentum"]).result.runs
    assert plain.outcome == heavy.outcome == "converged"
    six_digits = [np.argmax(abs(run.trace.points - 1).max(axis=1) < 1e-6) for run in (plain, heavy)]
    assert six_digits == pytest.approx([17_526, 1023], rel=0.15)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("A parabola", "gd"),
        ("Two valleys", "gd"),
        ("A narrow bowl", "gd"),
        ("Himmelblau", "gd"),
        ("Rosenbrock", "adaptive"),
        ("A corner", "adaptive"),
    ],
)
def test_the_default_is_plain_descent_only_where_that_is_prompt(name, method):
    result = minimize(**GALLERY[name])
    assert (result.lane.method.key, result.outcome) == (method, "converged")
    assert result.steps <= 1000
    assert minimize(**GALLERY[name], rate=1e-4, steps=5).lane.method.key == "gd"


def test_pure_newton_goes_wherever_the_parabola_is_level():
    same = {"start": (0.1,), "methods": ["newton"]}
    result = minimize("cos(x)", **same, tuning={"newton": {"rate": 1}})
    assert result.trace.points[1] == pytest.approx([0.1 - math.tan(0.1)], rel=1e-12)
    assert (result.outcome, "Pure Newton" in result.message) == ("not_a_minimum", True)
    assert with_fix(result).point == pytest.approx([math.pi])
    assert minimize("cos(x)", **same, rate=1).point == pytest.approx([math.pi])  # not its own


@pytest.mark.parametrize(
    ("formula", "start", "outcome"),
    [("sqrt(1 + x^2)", 1.5, "diverged"), ("sqrt(1 + x^2)", 1, "oscillating"), ("x^4 - x", 0, None)],
)
def test_pure_newton_is_free_to_fail(formula, start, outcome):
    result = minimize(formula, start=(start,), methods=["newton"], tuning={"newton": {"rate": 1}})
    assert result.outcome == (outcome or "step_limit")
    assert with_fix(result).outcome == "converged"


@pytest.mark.parametrize(
    ("method", "words"), [("rmsprop", "do not shrink with the slope"), ("adamw", "Weight decay")]
)
def test_why_a_constant_rate_never_settles(method, words):
    result = finish(build("regression", random_table(50, 2), methods=[method], rate=0.05))
    assert (result.outcome != "converged", words in result.message) == (True, True)


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_keeps_within_its_rate(preset):
    text = PRESETS[preset].format(rate=0.1)
    rates = minimize("x^2", rate=text, steps=100, stop="never").trace.rates[1:]
    assert (rates.max(), len(rates)) == (pytest.approx(0.1), 100)
    assert 0 < rates.min() < 0.011


@pytest.mark.parametrize(
    ("rate", "words"),
    [
        ("0.1*(1 - t/50)", "is 0 at t = 50"),
        ("0.1/t", "is inf at t = 0"),
        ("0.1*cos(t)", "is -0.0416 at t = 2"),
        ("sqrt(70000.5 - t)", "undefined at t = 70,001"),
        ("0.1*x", "“0.1*x” is not a number"),
        ("0.1*(t", "needs a “)”"),
        ("1 - 1", "must be above 0"),
    ],
)
def test_a_rate_that_is_not_always_positive_is_refused_in_its_field(rate, words):
    for field, settings in {
        "rate": {"rate": rate},
        "tuning.gd.rate": {"tuning": {"gd": {"rate": rate}}},
    }.items():
        with pytest.raises(InputError, match=re.escape(words)) as caught:
            minimising("x^2", **settings).race()
        assert caught.value.field == field


@pytest.mark.parametrize("steps", [None, 10**9])
@pytest.mark.parametrize("rate", ["0.1*0.5^floor(t/30)", "0.1*(1 + cos(pi*t/T))"])
def test_a_rate_that_only_underflows_is_sound(rate, steps):
    assert minimize("x^2", rate=rate, steps=steps).trace.rates[1] >= 0.1


@pytest.mark.parametrize("step", [1, 2, 13])
@pytest.mark.parametrize("method", [key for key in METHODS if METHODS[key].family != "chance"])
def test_every_line_of_a_worked_step_can_be_checked_by_hand(method, step):
    result = minimize(**ROSENBROCK, methods=[method], rate="0.001*0.9^t", steps=13)
    lines = [line.split(" = ") for line in worked_step(result.lane, "xy", step)]
    sums = [parts for parts in lines if len(parts) == 3]
    assert len(sums) == 2 * len(METHODS[method].state)
    for _name, working, answer in sums:
        assert by_hand(working) == pytest.approx(by_hand(answer), rel=3e-6, abs=1e-6), working
    positions = [by_hand(answer) for name, _working, answer in sums if name[0] in "xy"]
    assert positions == pytest.approx(result.trace.points[step], rel=1e-6)


def test_an_adam_step_shows_its_bias_corrections():
    lane = minimize("x^2", start=(1,), methods=["adam"], rate=0.1, steps=1).lane
    assert worked_step(lane, "x", 1) == [
        "g = 2",
        "m = 0.9 × 0 + (1 − 0.9) × 2 = 0.2",
        "s = 0.999 × 0 + (1 − 0.999) × 2² = 0.004",
        "m̂ = 0.2 / (1 − 0.9¹) = 2",
        "ŝ = 0.004 / (1 − 0.999¹) = 4",
        "x₁ = 1 − 0.1 × 2 / (√4 + 1e−8) = 0.9",
    ]


@pytest.mark.parametrize("method", ["momentum", "nesterov", "adam", "adamw"])
def test_the_rest_of_a_step_after_its_momentum_is_the_gradients(method):
    result = minimize("x^2 + 3y^2", start=(2, 1), methods=[method], rate=0.05, steps=2)
    before, after = result.trace.points[-2:]
    first, ahead = np.array([4.0, 6.0]), before + 0.9 * (before - [2, 1]) * (method == "nesterov")
    push = -0.05 * ahead * [2, 6]
    if "adam" in method:
        squares = (0.999 * 0.001 * first**2 + 0.001 * (before * [2, 6]) ** 2) / (1 - 0.999**2)
        push *= 0.1 / 0.19 / np.sqrt(squares)
    assert after - carried_to(result.lane, result.trace) == pytest.approx(push)
