"""A problem that is revised keeps what it can, yet must equal one that is built afresh."""

from dataclasses import replace

import numpy as np
import pytest

from engine.core.table import Column
from engine.problems.registry import TITLES, problem_type
from engine.reports import reporter
from engine.reports.fitting import predictions_sheet
from engine.reports.runs import steps_sheet
from tests.solving import build, finish
from tests.tables import table_of

_random = np.random.default_rng(0)
_x, _z, _noise = _random.uniform(0.2, 4, 60), _random.normal(size=60), _random.normal(size=60)
FITTED = table_of(x=_x, z=_z, y=3 * np.exp(-_x) + 1 + 0.1 * _z + 0.03 * _x * _noise)
PRICES = table_of(
    ticker=["AAA"] * 60 + ["BBB"] * 60,
    open=50 + _random.normal(size=120).cumsum(),
    close=60 + _random.normal(size=120).cumsum(),
)
TABLES = {"forecast": PRICES, "regression": FITTED, "curve_fit": FITTED}
_times = Column("x", "date", np.datetime64(0, "us") + (_x * 6e7).astype("timedelta64[us]"))
TIMED = replace(FITTED, columns=(_times, *FITTED.columns[1:]))

# Random search makes the seed matter everywhere, and a hold-out makes it choose the rows too.
BEFORE = {"methods": ("momentum", "random-search"), "steps": 30, "tolerance": 0.01}
BEFORE_ON = {
    "regression": {"holdout": 0.2},
    "forecast": {"ticker": "AAA"},
    "curve_fit": {"model": "y = a*exp(-b*x) + c"},
}

AFTER = {
    "methods": ("adam",),
    "rate": 0.02,
    "start": (-1.5,),
    "steps": 7,
    "stop": "change",
    "tolerance": 50,
    "seed": 5,
    "tuning": {"momentum": {"beta": 0.5}},
    "number": 90,
    "scaling": False,
    "loss": "half-mse",
    "level": 0.8,
    "batch": 5,
    "sampling": "order",
    "epochs": 2,
    "runs": [{"method": "adam", "rate": 0.1, "scaling": False}],
    "robust": True,
    "target": "z",
    "features": ("x",),
    "degree": 2,
    "centre_powers": False,
    "without_rows": (7,),
    "intercept": False,
    "holdout": 0.4,
    "ticker": "BBB",
    "column": "open",
    "meaning": "level",
    "newest_first": True,
    "lags": 3,
    "model": "y = a/(x + b)",
    "time_unit": "s",
    "fixed": {"c": 1.1},
}
AFTER_ON = {
    "one_variable": {"formula": "e^x - 2x"},
    "many_variables": {"formula": "(x1 - 1)^4 + x1^2 + 3x2^2"},
    "curve_fit": {"start": (2, 0.5, 0.7)},
}


def revised(problem, settings, table):
    return problem.revised(problem.settings.checked(settings), table)


def all_that_it_shows(problem):
    """Every number and sentence of a run, but for its timings. This fills its caches, too."""
    result = finish(problem).result
    sheets = [
        *reporter(problem).sheets(result),
        *(steps_sheet(problem, run) for run in result.runs),
    ]
    if problem.key in ("regression", "curve_fit"):
        sheets.append(predictions_sheet(problem, problem.table, result.runs))
    rows = [
        row
        for sheet in sheets
        for row in [(sheet.title, *sheet.headers), *zip(*sheet.columns, strict=True)]
        if row[0] != "Time (s)"
    ]
    mapped = problem.mapped.value(problem.on_map(lane := result.runs[0].lane, lane.start))
    return [
        repr(each)
        for each in (*rows, mapped, problem.statement(), reporter(problem).summary(result))
    ]


@pytest.mark.parametrize(
    ("key", "name"),
    [(key, name) for key in TITLES for name in problem_type(key).settings_type.model_fields],
)
def test_after_a_change_of_one_setting(key, name):
    changes = AFTER | AFTER_ON.get(key, {})
    assert name in changes, f"give “{name}” a changed value in AFTER"
    before, table = (
        BEFORE | BEFORE_ON.get(key, {}),
        TIMED if name == "time_unit" else TABLES.get(key),
    )
    before |= {
        "centre_powers": {"degree": 2},
        "sampling": {"batch": 7},
        "stop": {"rate": 0.001},
    }.get(name, {})
    after = before | {name: changes[name]}
    first = build(key, table, **before)
    old, fresh = all_that_it_shows(first), all_that_it_shows(build(key, table, **after))
    assert fresh != old, "this change shows nowhere, so it tests nothing"

    second = revised(first, after, table)
    assert all_that_it_shows(second) == fresh
    assert all_that_it_shows(first) == old
    assert all_that_it_shows(revised(second, before, table)) == old


@pytest.mark.parametrize("key", TABLES)
def test_after_a_change_of_table(key):
    settings, table = BEFORE | BEFORE_ON[key], TABLES[key]
    shorter = table_of(**{column.name: column.values[10:] for column in table.columns})
    first = build(key, table, **settings)
    old, fresh = all_that_it_shows(first), all_that_it_shows(build(key, shorter, **settings))
    assert all_that_it_shows(revised(first, settings, shorter)) == fresh != old
