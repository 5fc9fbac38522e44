"""Each cell of Results and of Steps, and the words beside them."""

import math
import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from pytest import approx

from tests.drawing import Drawing
from tests.driver import cell, choose, run, show
from tests.scenes import (
    BETA,
    BOWL,
    DECAY,
    GD,
    HERON,
    METHODS,
    MOMENTUM,
    PLANE,
    QUARTIC,
    ROOT,
    STEPS,
    STOCK,
    TURNING_POINTS,
    fill_in,
    linear,
    moments,
    numbers_in,
    rewind,
    tab_of,
)
from tests.solving import by_hand

EXACT = "Least squares"


def effort(step):
    """At a typed rate, a step takes one gradient and no value."""
    outcome = "not converged" if step == STEPS else ""
    return {"Outcome": outcome, "Steps": step, "f calls": 0, "∇f calls": step}


def assert_row(view, name, expected):
    assert {header: cell(view, name, header) for header in expected} == approx(expected)


def assert_column(view, header, expected):
    assert {name: cell(view, name, header) for name in expected} == approx(expected, abs=1e-7)


def assert_steps(tab, scene, focus, step):
    view, path, rate = show(tab, "Steps"), scene.path(focus), scene.settings["rate"]
    for number, point in enumerate(path):
        gradient = scene.gradient(point)
        expected = dict(zip(scene.names, scene.to_user(point), strict=True))
        value = (expected["a"] ** 2 - 20) ** 2 if scene is ROOT else scene.f(point)
        expected |= {scene.value_name: value} | ({"Rate": rate} if number else {})
        scaled = "" if np.array_equal(scene.to_user(path[1]), path[1]) else " (scaled)"
        if len(point) == 1:
            expected[f"f′({scene.names[0]}){scaled}"] = gradient[0]
        else:
            expected[f"Gradient length{scaled}"] = np.linalg.norm(gradient)
        assert_row(view, number, expected)

    assert view.title.text() == f"{focus}, step {step}"
    earlier, before, after = path[step - 2 : step + 1]
    lines = [line.partition(" = ")[::2] for line in view.sums.lines]
    moves = [numbers_in(sums) for name, sums in lines if sums and name not in ("g", "v")]
    velocities = [numbers_in(sums) for name, sums in lines if name == "v"]
    assert (len(moves), len(velocities)) == (len(before), len(before) * (focus == MOMENTUM))
    slope, old, new = scene.gradient(before), (earlier - before) / rate, (before - after) / rate
    for i, numbers in enumerate(moves):
        assert numbers == approx([before[i], rate, new[i], after[i]], rel=1e-6)
    for i, numbers in enumerate(velocities):
        assert numbers == approx([BETA, old[i], slope[i], new[i]], rel=1e-6)


def assert_printed_as_held(view):
    """To seven digits, and errors and differences to three."""
    model = view.table.model()
    for column, (header, cells) in enumerate(
        zip(view.sheet.headers, view.sheet.columns, strict=True)
    ):
        assert model.headerData(column, Qt.Orientation.Horizontal) == header
        share = 5e-3 if header.startswith(("Error", "Difference")) else 1e-7
        for row, held in enumerate(cells):
            text = model.index(row, column).data()
            if isinstance(held, float) and not math.isnan(held):
                assert float(text) == approx(held, rel=share)
            else:
                assert text == ("" if held is None or held != held else str(held))


def figures(scene, coefficients):
    loss = scene.factor * np.mean((scene.y - scene.fitted(coefficients)) ** 2)
    held_out = {"Held-out loss": scene.held_out_loss(coefficients)} if scene.held_out else {}
    scores = {scene.value_name: loss, "R²": scene.r_squared(coefficients)} | held_out
    return dict(zip(scene.names, coefficients, strict=True)) | scores


def assert_fit(view, scene, step, differences):
    exact = figures(scene, scene.exact)
    assert_column(view, EXACT, exact | dict.fromkeys(effort(step)))
    for method, header in differences.items():
        found = figures(scene, scene.answer(method, step))
        assert_column(view, method, found | effort(step))
        gaps = {name: found[name] - exact[name] for name in exact}
        assert_column(view, header, gaps | dict.fromkeys([*effort(step), "Time (s)"]))
        assert cell(view, "Time (s)", method) > 0


@pytest.mark.parametrize(
    ("scene", "reference"), [(QUARTIC, "Nearby minimum"), (BOWL, "Exact minimum")], ids=tab_of
)
def test_the_results_and_steps_of_a_function(window, scene, reference):
    def place(point):
        return dict(zip(scene.names, point, strict=True)) | {"f": scene.f(point)}

    tab = scene.open(window)
    for focus, step in moments(tab):
        assert_steps(tab, scene, focus, step)
        assert_printed_as_held(view := show(tab, "Results"))
        for method in METHODS:
            point = scene.answer(method, step)
            error = {"Error": np.abs(point - scene.exact).max()}
            assert_row(view, method, place(point) | error | effort(step))
        blanks = dict.fromkeys(["Error", "Steps", "f calls", "∇f calls"]) | {"Outcome": ""}
        assert_row(view, reference, place(scene.exact) | blanks)


def test_turning_points_are_listed_and_marked(window):
    tab = QUARTIC.open(window)
    listed = zip(*show(tab, "Results").solution.sheet.columns[:3], strict=True)
    marked = [(c.name, c.x, c.y) for c in Drawing(show(tab, "Function")).all("cross")]
    kinds = zip(["minimum", "maximum", "minimum"], TURNING_POINTS, strict=True)
    expected = [(kind, approx(x), approx(QUARTIC.f([x]))) for kind, x in kinds]
    assert list(listed) == expected
    assert marked == expected


def test_the_results_and_steps_of_a_square_root(window):
    def assert_root(name, a, rest):
        error = a - math.sqrt(20)
        digits = min(15, int(-math.log10(abs(error) / math.sqrt(20) or 1e-16)))
        assert float(cell(view, name, "a")) == approx(a, rel=1e-14)
        assert_row(view, name, {"Correct digits": digits, "Error": error} | rest)

    tab = ROOT.open(window)
    for focus, step in moments(tab):
        assert_steps(tab, ROOT, focus, step)
        assert_printed_as_held(view := show(tab, "Results"))
        for method in METHODS:
            assert_root(method, ROOT.answer(method, step)[0], effort(step))
        assert_root("math.sqrt", math.sqrt(20), {"Steps": None})
    rewind(tab, STEPS)
    assert_root("Heron's iteration", math.sqrt(20), {"Steps": HERON.index(min(HERON))})
    rewind(tab, 2)
    assert_root("Heron's iteration", HERON[2], {"Steps": 2})


@pytest.mark.parametrize("scene", [STOCK, PLANE, DECAY], ids=tab_of)
def test_the_results_equations_and_steps_of_a_fit(window, tmp_path, scene):
    tab = scene.open(window, tmp_path)
    for focus, step in moments(tab):
        assert_steps(tab, scene, focus, step)
        assert_printed_as_held(view := show(tab, "Results"))
        assert_fit(view, scene, step, {method: f"Difference: {method}" for method in METHODS})
        lines = {each.name.text(): each.line.text() for each in view.conclusions}
        for name, coefficients in {focus: scene.answer(focus, step), EXACT: scene.exact}.items():
            printed = re.findall(r"-?\d+\.\d+", lines[name].replace("- ", "-"))
            held = [0.5] * (scene is DECAY)
            assert list(map(float, printed)) == approx([*coefficients, *held], rel=1e-6)


def test_held_out_rows_are_scored_and_not_fitted(window, tmp_path):
    tab = PLANE.open(window, tmp_path, holdout=0.25, methods=("gd",))
    kept = np.isin(PLANE.y, Drawing(show(tab, "Fit")).one("dots", EXACT).y)
    assert kept.sum() == 18
    scene = linear(
        PLANE.inputs[kept],
        PLANE.y[kept],
        held_out=(PLANE.inputs[~kept], PLANE.y[~kept]),
        key=PLANE.key,
        settings=PLANE.settings,
        names=PLANE.names,
    )
    assert_fit(show(tab, "Results"), scene, STEPS, {GD: "Difference"})


def test_without_an_intercept_r_squared_is_uncentred(window, tmp_path):
    tab = PLANE.open(window, tmp_path)
    fill_in(tab, intercept=False, rate=None, steps=None, stop="gradient")
    run(tab)
    (area, age), (misses,), *_ = np.linalg.lstsq(PLANE.inputs, PLANE.y)
    expected = {"area": area, "age": age, "R²": 1 - misses / (PLANE.y @ PLANE.y)}
    for header in (*METHODS, EXACT):
        assert_column(show(tab, "Results"), header, expected)


def test_every_methods_worked_step_adds_up(window):
    methods = ("gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "line-search", "bfgs")
    tab = BOWL.open(window, methods=methods, tuning={})
    rewind(tab, 2)
    view, choice = show(tab, "Steps"), tab.verdict_bar.lanes
    assert choice.count() == len(methods)
    for method in map(choice.itemText, range(len(methods))):
        choose(choice, method)
        lines = dict(line.partition(" = ")[::2] for line in view.sums.lines)
        for name in BOWL.names:
            working, answer = map(by_hand, lines[f"{name}₂"].split(" = "))
            assert [working, answer] == approx([cell(view, 2, name)] * 2, abs=1e-5), method
