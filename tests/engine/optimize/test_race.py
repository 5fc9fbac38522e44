import numpy as np
import pytest

from engine.optimize import history
from engine.optimize.explain.rate_sweep import explore
from engine.optimize.explain.worked_step import worked_step
from engine.optimize.methods.registry import METHODS
from tests.solving import build, minimising, minimize, untimed
from tests.tables import random_table


@pytest.mark.parametrize("stop", ["gradient", "change"])
def test_the_pace_does_not_change_a_run(stop):
    problem = minimising(
        "x^4 + x y + (1+y)^2", start=(1, 1), methods=list(METHODS), steps=400, stop=stop
    )
    quick, slow = problem.race().run(), problem.race()
    while not slow.finished:
        slow.advance(1)
    for a, b in zip(quick.lanes, slow.lanes, strict=True):
        np.testing.assert_array_equal(untimed(a.history.trace), untimed(b.history.trace))
        assert a.ending == b.ending


def test_methods_advance_in_step_and_stop_together():
    race = minimising("x^2", methods=["gd", "adam"], rate=0.001).race()
    race.advance(7)
    race.stop()
    assert [(lane.history.trace.last_step, lane.ending.outcome) for lane in race.lanes] == [
        (7, "stopped")
    ] * 2


def test_the_change_rule_stops_at_the_first_small_change():
    changes = np.abs(
        np.diff(minimize("x^2", start=(1,), rate=0.1, stop="change", tolerance=1e-8).trace.values)
    )
    assert changes[-1] <= 1e-8 < changes[:-1].min()


def test_a_typed_gradient_tolerance_is_absolute():
    slopes = minimize("50x^2", start=(1,), rate=0.001, tolerance=1e-4).trace.slopes
    assert slopes[-1] <= 1e-4 < slopes[-2]


def test_every_step_of_a_hundred_thousand_is_kept():
    trace = minimize("x^2", rate=1e-6, steps=100_000, stop="never").trace
    np.testing.assert_array_equal(trace.steps, np.arange(100_001))


def test_a_longer_history_is_bounded_and_keeps_both_ends():
    def block(first, count):
        rows = np.zeros((count, history.POINT + 1))
        rows[:, history.STEP] = np.arange(first, first + count)
        return history.Trace(rows, 1)

    record = history.History(block(0, 1))
    for first in range(1, 10**7, 4000):
        record.append(block(first, 4000))
        assert len(record.trace) <= history.CAPACITY + 1
    steps = record.trace.steps
    assert steps[-1] == 10**7
    assert (np.diff(steps) > 0).all()
    assert steps[:1000].tolist() == list(range(1000))
    assert np.diff(steps).max() < 1000


@pytest.mark.parametrize(
    ("formula", "settings", "step", "lines"),
    [
        ("x^2+x-1", {"start": (1,), "rate": 0.01}, 1, ["g = 3", "x₁ = 1 − 0.01 × 3 = 0.97"]),
        (
            "x^2",
            {"start": (1,), "rate": 0.1, "methods": ["momentum"]},
            2,
            ["g = 1.6", "v = 0.9 × 2 + 1.6 = 3.4", "x₂ = 0.8 − 0.1 × 3.4 = 0.46"],
        ),
        (
            "x1^2 + x2^2",
            {"start": (1, -2), "rate": 0.25},
            1,
            ["x1⁽¹⁾ = 1 − 0.25 × 2 = 0.5", "x2⁽¹⁾ = −2 − 0.25 × (−4) = −1"],
        ),
    ],
)
def test_a_step_is_shown_with_its_numbers(formula, settings, step, lines):
    result = minimize(formula, **settings)
    assert worked_step(result.lane, result.problem.names, step) == lines


def test_the_explorer_agrees_with_the_closed_form():
    problem = minimising("x^2", start=(1,))
    found = explore(problem.race().lanes[0])
    shrink = np.abs(1 - 2 * found.rates)
    with np.errstate(divide="ignore"):
        expected = np.ceil(np.log(1e-6) / np.log(shrink))
    converges = (shrink < 1) & (expected < found.limit - 2)
    np.testing.assert_array_equal(found.steps[converges], expected[converges])
    assert np.isnan(found.steps[~converges]).all()
    np.testing.assert_array_equal(found.unstable, found.rates > 1)
    assert found.best == pytest.approx(0.5, rel=0.05)
    kinds = [kind for kind, _low, _high in found.ranges()]
    assert (len(found.rates), kinds[:2], kinds[-1]) == (200, ["slow", "good"], "diverging")


@pytest.mark.parametrize("methods", [["gd"], ["gd", "momentum", "adam"]])
def test_the_records_of_a_race_are_bounded_in_bytes(monkeypatch, methods):
    monkeypatch.setattr("engine.optimize.history.BUDGET", 600_000)
    settings = {"methods": methods, "rate": 1e-4, "steps": 20_000, "stop": "never"}
    race, most = build("regression", random_table(100, 40), **settings).race(), 0
    while not race.finished:
        race.advance(1024)
        most = max(most, sum(lane.history.trace.rows.base.nbytes for lane in race.lanes))
    assert most <= 600_000
    for lane in race.lanes:
        steps = lane.history.trace.steps
        assert (list(steps[:50]), steps[-1]) == (list(range(50)), 20_000)
        assert 0 < np.diff(steps).min() <= np.diff(steps).max() < 2000
