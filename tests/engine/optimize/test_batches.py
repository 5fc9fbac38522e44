"""Stochastic descent, against loops written as a course would write them."""

import numpy as np
import pytest

from engine.models.curve.curve import Curve
from engine.optimize.batches import Batches
from tests.solving import build, finish, untimed
from tests.tables import random_table, table_of


def drawn(sampling, rows, size, together, count):
    batches = []
    for block, lengths in Batches(rows, size, sampling, np.random.default_rng(3)).blocks(together):
        batches += [batch[:length].tolist() for batch, length in zip(block, lengths, strict=True)]
        if len(batches) >= count:
            break
    return batches[:count]


@pytest.mark.parametrize("together", [1, 3, 50])
def test_an_epoch_uses_each_row_once_and_its_last_batch_is_short(together):
    assert drawn("order", 7, 3, together, 4) == [[0, 1, 2], [3, 4, 5], [6], [0, 1, 2]]
    random = np.random.default_rng(3)
    expected = [
        part.tolist() for _ in range(30) for part in np.split(random.permutation(7), [3, 6])
    ]
    assert drawn("shuffle", 7, 3, together, 90) == expected


@pytest.mark.parametrize("model", [None, "y = a + b*x"])
@pytest.mark.parametrize("size", [1, 6])
def test_epochs_of_shuffled_batches_with_a_rate_that_halves_each_epoch(model, size):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, 20))
    tab = {"key": "curve_fit", "model": model} if model else {"key": "regression"}
    settings = {"batch": size, "epochs": 3, "rate": "0.1*0.5^epoch", "seed": 5, "scaling": False}
    result = finish(build(**tab, table=table_of(x=x, y=y), start=(1, 2), **settings))
    b, random, steps = np.array([1.0, 2.0]), np.random.default_rng(5), 0
    for epoch in range(3):
        for rows in np.split(random.permutation(20), range(size, 20, size)):
            misses = b[0] + b[1] * x[rows] - y[rows]
            b -= 0.1 * 0.5**epoch * 2 * np.array([misses.mean(), (misses * x[rows]).mean()])
            steps += 1
    assert (result.point, result.steps) == (pytest.approx(b, rel=1e-12), steps)
    assert result.value == pytest.approx(np.mean((b[0] + b[1] * x - y) ** 2))
    assert result.lane.label == ("SGD" if size == 1 else "Mini-batch descent")


def test_an_epoch_of_the_full_batch_is_one_step_and_the_lower_limit_counts():
    same = {"key": "regression", "table": random_table(50, 2), "stop": "never", "batch": "10, all"}
    for limits, steps in [({"epochs": 4}, [20, 4]), ({"epochs": 4, "steps": 9}, [9, 4])]:
        runs = finish(build(**same, **limits)).result.runs
        assert [run.trace.last_step for run in runs] == steps


def decay(rows):
    random = np.random.default_rng(0)
    x = random.uniform(0, 5, rows)
    table = table_of(x=x, y=3 * np.exp(-x) + 1 + 0.05 * random.normal(size=rows))
    return build("curve_fit", table, model="y = a*exp(-b*x) + c", batch=16, steps=3000)


def test_the_rows_read_for_each_step_of_a_curve_do_not_grow_with_the_table(monkeypatch):
    read, system = [], Curve.system
    monkeypatch.setattr(
        Curve, "system", lambda *given: read.append(np.size(given[3])) or system(*given)
    )
    for rows in (20_000, 200_000):
        race = decay(rows).race()
        race.advance(1000)
        read.clear()
        race.advance(1900)
        assert sum(read) / 1900 < 3000


def test_a_run_that_records_only_some_steps_ends_alike_at_any_pace():
    problem = decay(20_000)
    result, slow = finish(problem), problem.race()
    while not slow.finished:
        slow.advance(1)
    np.testing.assert_array_equal(untimed(slow.lanes[0].history.trace), untimed(result.trace))
    assert (result.steps, len(result.trace) < 500) == (3000, True)
    (a, b, c), (x, y) = result.point, (column.values for column in problem.table.columns)
    assert result.value == pytest.approx(np.mean((a * np.exp(-b * x) + c - y) ** 2))


def test_a_run_on_batches_that_is_stopped_at_once_has_a_verdict():
    problem = decay(100)
    (race := problem.race()).stop()
    assert problem.result(race).runs[0].outcome == "stopped"
