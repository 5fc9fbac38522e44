"""The recipe in docs/architecture.md, followed to the letter."""

import runpy

import numpy as np
import pytest

from engine.optimize.methods.registry import METHODS, Method
from engine.problems.registry import TITLES
from tests.driver import run, show, turn_to, type_into


def sign_descent(f, x, rates):
    for rate in rates:
        g = f.gradient(x)
        x = x - rate * np.sign(g)
        yield x, rate, (g,)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    entry = ("sign", "Sign descent", "rate", "g ← ∇f(x);  x ← x − η·sign(g)", sign_descent)
    monkeypatch.setitem(METHODS, "sign", Method(*entry, rate_unit="length", usual_rate=0.02))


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
    assert (steps.title.text(), "sign(g)" in steps.rule.lines[0]) == ("Sign descent, step 1", True)
    assert " − 0.125 × sign(" in "".join(steps.sums.lines)
    assert show(tab, "Rate explorer").found.method.name == "Sign descent"


def test_it_runs_on_the_command_line(command):
    (found,) = command("minimize", "x^2", "--start=1", "--method=sign", "--rate=0.25")["runs"]
    assert (found["point"], found["steps"], found["outcome"]) == ([0], 4, "converged")


def test_it_is_in_the_exported_script(command, tmp_path):
    command("minimize", "x^2", "--run=sign rate=0.25", f"--export={tmp_path / 'sign.py'}")
    assert runpy.run_path(str(tmp_path / "sign.py"))["point"] == [0]
