"""Each lesson does what its text says."""

import math

import numpy as np
import pytest

from engine.data import samples
from engine.optimize.explain.worked_step import worked_step
from engine.problems.registry import problem_type
from engine.project.lessons import EXERCISES, FAILURES
from engine.project.model import Page
from engine.reports.forecast import lag_sheet
from tests.solving import finish, with_fix

LESSONS = EXERCISES | FAILURES
CLAIMS = {}


def claim(name):
    return lambda check: CLAIMS.setdefault(name, check)


@pytest.mark.parametrize("name", LESSONS)
def test_lesson(name):
    lesson, page = LESSONS[name], Page.teaching(LESSONS[name])

    def run(**changes):
        return finish(problem_type(lesson.tab)(page.settings.changed(**changes), page.table))

    assert lesson.text in page.words
    CLAIMS[name](run)


@claim("exact")
def _(run):
    (point,) = run().problem.solve(-1, 1).points
    assert (point.x, point.value, run().point) == (-0.5, -1.25, pytest.approx([-0.5]))


@claim("random")
def _(run):
    assert (run().steps, run().point) == (10_000, pytest.approx([-0.5], abs=1e-3))
    assert np.mean(np.diff(run().trace.values) == 0) > 0.99


@claim("descent")
def _(run):
    result = run()
    assert worked_step(result.lane, "x", 1) == ["g = 3", "x₁ = 1 − 0.01 × 3 = 0.97"]
    assert f"{result.point[0]:.10f}" == "-0.4999999975"


@claim("bowl")
def _(run):
    x, y = run().trace.points.T
    assert [x[-1], y[-1], run().value] == pytest.approx([-1, -0.5, -2.25])
    assert y == pytest.approx(0.25 + 0.75 * x)


@claim("tilted")
def _(run):
    assert (run().steps, np.round(run().point, 6).tolist()) == (142, [3.999967, 1.999980])


@claim("root")
def _(run):
    assert (run().steps, run().point) == (1000, [2.2360679774997845])
    assert len(run().problem.heron()) < 10


@claim("root-400")
def _(run):
    assert run().outcome == "oscillating"
    assert with_fix(run()).point == pytest.approx([20])
    assert run(scaling=True, start=()).point == pytest.approx([20], rel=1e-4)


@claim("root-1000")
def _(run):
    assert (run().outcome, run().steps <= 10) == ("diverged", True)


@claim("shops")
def _(run):
    result = run()
    assert [float(f"{b:.4g}") for b in result.problem.reference] == [65.32, 41.51, -0.3409]
    assert (round(result.problem.model.fit.r_squared, 3), result.steps < 100) == (0.945, True)
    assert result.point == pytest.approx(result.problem.reference, rel=1e-9)


@claim("days")
def _(run):
    assert samples.SIMULATED[1:] == (0.35, -0.2)
    assert (run().steps, run().point[1:]) == (100, pytest.approx([0.35, -0.2], abs=0.05))


@claim("days-30")
def _(run):
    assert (np.diff(run().trace.values) > 0).any()
    assert run().point == run().point != run(seed=1).point


@claim("days-100")
def _(run):
    assert abs(run().point[3]) < 0.05
    assert np.argmin(lag_sheet(run().problem.model.design).columns[2]) == 2


@claim("too-large")
def _(run):
    outcomes = [run(rate=rate).outcome for rate in (1.1, 1, 0.9)]
    assert (outcomes, run(rate=0.5).steps) == (["diverged", "oscillating", "converged"], 1)


@claim("too-small")
def _(run):
    assert (run().outcome, run().point[0] > 0.8) == ("step_limit", True)
    assert (np.diff(run().trace.values) < 0).all()


@claim("maximum")
def _(run):
    assert (run().point, "maximum" in run().message) == ([0], True)
    assert run(start=(0.1,)).point == pytest.approx([math.sqrt(5)])


@claim("saddle")
def _(run):
    assert (run().point, "saddle" in run().message) == (pytest.approx([0, 0], abs=1e-9), True)
    assert run(start=(1.5, 0.05)).outcome == "converged"


@claim("local")
def _(run):
    result = run()
    assert [round(result.problem.point(lane)[0], 2) for lane in result.race.lanes] == [3.58, -0.51]


@claim("unscaled")
def _(run):
    assert (round(run().point[0], 2), round(with_fix(run()).point[0], 2)) == (5.04, 65.32)
    assert run().value < run().trace.values[0] / 100


@claim("batch")
def _(run):
    traces = {lane.spec.batch: lane.history.trace for lane in run().race.lanes}
    assert traces[100].values[-500:].mean() < traces[10].values[-500:].mean()
    assert traces[10].values[60] < traces[100].values[6]
    assert run().outcome != "converged"
    assert run(rate=None).trace.rates[-1] < run(rate=None).trace.rates[1]


@claim("rates")
def _(run):
    slow, good, wild = run().race.lanes
    assert (slow.ending.outcome, good.ending.outcome) == ("step_limit", "converged")
    assert slow.history.trace.points[-1] == pytest.approx([0.98**200])
    assert wild.history.trace.points[:3, 0] == pytest.approx([1, -0.9, 0.81])


@claim("momentum")
def _(run):
    plain, heavy = run().race.lanes
    assert plain.ending.outcome == heavy.ending.outcome == "converged"
    assert heavy.history.trace.last_step < plain.history.trace.last_step / 2
