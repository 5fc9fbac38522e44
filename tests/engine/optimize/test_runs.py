"""Lists of runs: how they are made, named, kept, changed and compared."""

import numpy as np
import pytest

from engine.core.errors import InputError
from engine.data import samples
from engine.reports.comparison import comparison
from tests.solving import build, finish, minimising, minimize, untimed
from tests.tables import random_table

BOWL = "x^2 + 4y^2"


def labels(problem):
    return [lane.label for lane in problem.race().lanes]


def edited(problem, how, *places, **more):
    """The problem after something is done to its runs, as the window would do it."""
    runs = problem.run_list(problem.race())
    entries = [runs.entries[place] for place in places]
    changes = getattr(runs, how)(entries if how == "keeping" else entries[0], **more)
    return changed(problem, **changes)


def changed(problem, **changes):
    return problem.revised(problem.settings.changed(**changes), problem.table)


@pytest.mark.parametrize(
    ("typed", "rates"),
    [
        ("0.01, 0.1, 1", (0.01, 0.1, 1)),
        ("0.01 0.1", (0.01, 0.1)),
        ("０．１，5%", (0.1, 0.05)),
        ("0.1, auto,", (0.1, None)),
        ("1/4; min(1, t + 1)", (0.25, "min(1, t + 1)")),
        ("0.1 * 0.9^t", ("0.1 * 0.9^t",)),
        ("auto", ()),
    ],
)
def test_a_list_as_people_type_it(typed, rates):
    assert minimising(BOWL, rate=typed).settings.rate == rates


@pytest.mark.parametrize(
    ("typed", "sizes"),
    [("1,000", (1000,)), ("10,100", (10, 100)), ("1e2, all", (100, None)), ("SGD", (1,))],
)
def test_batch_sizes_as_people_type_them(typed, sizes):
    assert build("regression", samples.shops(), batch=typed).settings.batch == sizes


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["Gradient descent"]),
        ({"rate": "0.01, 0.1"}, ["rate 0.01", "rate 0.1"]),
        ({"methods": ["gd", "adam"]}, ["Gradient descent", "Adam"]),
        (
            {"methods": ["gd", "bfgs"], "rate": "0.01, 0.1"},
            ["GD, rate 0.01", "GD, rate 0.1", "BFGS"],
        ),
        (
            {"methods": ["momentum"], "tuning": {"momentum": {"beta": "0.5, 0.9"}}},
            ["β 0.5", "β 0.9"],
        ),
        ({"methods": ["annealing"], "seed": "1, 2"}, ["seed 1", "seed 2"]),
        ({"seed": "1, 2"}, ["Gradient descent"]),
        ({"runs": [{"start": (2, 3)}]}, ["from (2, 3)", "from (1, 1)"]),
        ({"methods": [], "runs": [{"label": "A"}, {"label": "A", "rate": 0.1}]}, ["A", "A (2)"]),
    ],
)
def test_labels_name_what_differs_and_each_run_has_its_own_colour(settings, expected):
    lanes = minimising(BOWL, **settings).race().lanes
    assert [lane.label for lane in lanes] == expected
    assert len({lane.entry.colour for lane in lanes}) == len(lanes)


def test_each_run_of_a_list_is_the_run_that_it_would_be_alone():
    table, own = samples.shops(), {"method": "adam", "rate": 0.1, "scaling": False, "start": (3,)}
    runs = finish(
        build("regression", table, rate="0.01, 0.1", batch="2, all", runs=[own], steps=40)
    ).result.runs
    alone = [{"methods": ["adam"], "rate": 0.1, "scaling": False, "start": (3,)}]
    alone += [{"rate": rate, "batch": batch} for rate in (0.01, 0.1) for batch in (2, None)]
    for run, settings in zip(runs, alone, strict=True):
        expected = finish(build("regression", table, steps=40, **settings))
        np.testing.assert_allclose(untimed(run.trace), untimed(expected.trace), 1e-12)
        assert run.point == pytest.approx(expected.point)


def test_a_curves_kept_run_does_not_depend_on_the_forms_start():
    table = random_table(30, 1)
    same = {"model": f"{table.names[1]} = a*exp(b*{table.names[0]})", "rate": 0.01, "steps": 20}
    first = build("curve_fit", table, start=(1, 0.01), **same)
    kept = changed(edited(first, "keeping", 0), start=(2, 0.02))
    assert finish(kept).point == finish(first).point


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"rate": list(range(1, 26))}, "rate"),
        ({"rate": list(range(1, 14)), "methods": ["gd", "adam"]}, "rate"),
        (
            {"methods": ["adam"], "tuning": {"adam": {"epsilon": list(range(1, 26))}}},
            "tuning.adam.epsilon",
        ),
        ({"rate": "1, 2", "runs": [{"rate": rate} for rate in range(3, 26)]}, "rate"),
    ],
)
def test_too_long_a_list_is_refused_in_its_field(settings, field):
    with pytest.raises(InputError, match="at most 24") as caught:
        minimising(BOWL, **settings).race()
    assert caught.value.field == field


def test_keep_pins_a_run_as_it_ended_and_the_next_is_drawn_over_it():
    first = minimize(BOWL)
    kept = edited(first.problem, "keeping", 0)
    assert labels(kept) == ["Gradient descent"]
    race = changed(kept, rate=0.01, start=(2, 2)).planner.race(first.race.lanes)
    old, new = race.lanes
    assert (race.pinned, old.history, race.step) == ([old], first.lane.history, 0)
    assert (old.label, new.label) == ("rate 0.2, from (1, 1)", "rate 0.01, from (2, 2)")
    assert old.entry.colour == first.lane.entry.colour != new.entry.colour
    race.advance(3)
    steps = [run.trace.last_step for run in kept.standing(race, race.step).runs]
    assert steps == [first.steps, 3]


def test_a_kept_run_is_made_again_under_another_limit_or_formula():
    first = minimize(BOWL, rate=0.1)
    kept = changed(edited(first.problem, "keeping", 0), rate=0.01)
    for changes in ({"steps": 5}, {"formula": "x^2 + y^2"}):
        assert changed(kept, **changes).planner.race(first.race.lanes).pinned == []


def test_removing_renaming_and_hiding_leave_the_other_runs_as_they_were():
    three = minimising(BOWL, rate="0.01, 0.1, 0.2")
    assert edited(three, "removing", 1).settings.rate == (0.01, 0.2)
    named = edited(three, "amending", 1, label="best", hidden=True)
    assert labels(named) == ["rate 0.01", "best", "rate 0.2"]
    assert [lane.entry.colour for lane in named.race().lanes] == [0, 1, 2]
    assert labels(edited(named, "removing", 1)) == ["rate 0.01", "rate 0.2"]
    grid = minimising(BOWL, rate="0.01, 0.1", methods=["gd", "adam"])
    fewer = edited(grid, "removing", 2)
    assert labels(fewer) == ["GD, rate 0.01", "GD, rate 0.1", "Adam"]
    for _ in range(3):
        fewer = edited(fewer, "removing", 0)
    assert (fewer.settings.runs, fewer.settings.methods) == ((), ("auto",))


@pytest.mark.parametrize(
    "settings", [{"rate": "0.1, 9"}, {"rate": 0.1, "runs": [{"method": "momentum", "rate": 9}]}]
)
def test_a_fix_changes_only_the_run_that_failed(settings):
    result = minimize(BOWL, **settings).result
    (failed,) = [run for run in result.runs if run.outcome == "diverged"]
    runs = finish(changed(result.problem, **failed.verdict.fix.changes)).result.runs
    assert [run.outcome for run in runs] == ["converged"] * 2
    assert 0.1 in [run.lane.spec.rate for run in runs]


@pytest.mark.parametrize(
    ("formula", "settings", "sentence"),
    [
        ("x^2", {}, ""),
        (
            "x^2",
            {"rate": "0.03, 0.1", "steps": 900, "stop": "never"},
            "“rate 0.1” won: it had 6 digits after 62 steps, against 224 for “rate 0.03”.",
        ),
        (
            "x^2",
            {"rate": 0.1, "start": (0, 1)},
            "“from 0” won: it had 6 digits after 0 steps, against 62 for “from 1”.",
        ),
        (
            "x^2",
            {"rate": "0.1, 0.5"},
            "“rate 0.5” won: it had 6 digits after 1 step, against 62 for “rate 0.1”.",
        ),
        ("x^2", {"rate": "2, 0.5"}, "“rate 0.5” won: it alone converged, in 1 step."),
        ("x^2", {"rate": "2, 3"}, "No run won: each diverged or left the function's domain."),
        (
            "x^2",
            {"rate": "0.5", "start": (1, 2)},
            "A tie: “from 1”, “from 2” each had 6 digits after 1 step.",
        ),
        (
            "x^2",
            {"rate": "0.05, 0.25", "steps": 1},
            "No run converged. “rate 0.25” got lowest: 0.25, against 0.81 for “rate 0.05”.",
        ),
        (
            "x^4 - 3x^2 + x",
            {"start": (2, -2)},
            "“from -2” won: it found a lower minimum, -3.514, against -1.07 for “from 2”.",
        ),
    ],
)
def test_one_sentence_says_which_won_and_why(formula, settings, sentence):
    assert comparison(minimize(formula, **settings).result) == sentence


def test_a_fix_leaves_the_limits_that_other_runs_share():
    result = minimize(BOWL, rate="0.01, 9", steps=50).result
    assert result.verdicts[1].fix.changes == {"rate": (0.01, 0.2)}


def test_beside_a_kept_run_the_automatic_method_stays_the_same():
    unscaled = changed(edited(build("regression", samples.shops()), "keeping", 0), scaling=False)
    assert [lane.method.key for lane in unscaled.race().lanes] == ["gd", "gd"]
