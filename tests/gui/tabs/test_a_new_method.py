"""The recipe in docs/architecture.md, followed to the letter."""

import numpy as np
import pytest

from engine.optimize.methods import auto_rate
from engine.optimize.methods.registry import METHODS, Method
from engine.problems.registry import TITLES
from tests.driver import run, show, turn_to, type_into


def sign_descent(f, x, tuning, rates):
    for rate in rates:
        x = x - rate * np.sign(f.gradient(x))
        yield x, rate


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    equation = "x ← x − η·sign(∇f(x))"
    entry = ("sign", "Sign descent", sign_descent, auto_rate.by_distance(0.02), "rate", ("rate",))
    monkeypatch.setitem(METHODS, "sign", Method(*entry, equation, rate_is_length=True))


@pytest.mark.parametrize("key", TITLES)
def test_it_runs_on_every_tab_with_its_worked_step_and_in_the_explorer(window, key):
    tab = turn_to(window, key)
    for name in ("sign", "gd"):
        tab.form.lines["methods"].editor.boxes[name].click()
    type_into(tab, "rate", "0.125")
    type_into(tab, "steps", "1")
    assert run(tab).outcome == "step_limit"
    results = show(tab, "Results").sheet
    assert "Sign descent" in [*results.headers, *results.columns[0]]
    steps = show(tab, "Steps")
    assert (steps.title.text(), "sign(∇f" in steps.rule.text()) == ("Sign descent, step 1", True)
    for line in steps.sums.text().splitlines():
        assert " − 0.125 × 1 = " in line or " − 0.125 × (−1) = " in line
    assert show(tab, "Rate explorer").found.method.name == "Sign descent"


def test_it_runs_on_the_command_line(command):
    (found,) = command("minimize", "x^2", "--start=1", "--method=sign", "--rate=0.25")["runs"]
    assert (found["point"], found["steps"], found["outcome"]) == ([0], 4, "converged")
