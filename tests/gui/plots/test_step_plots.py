"""The plots that follow a run step by step, and the rate explorer."""

import numpy as np
import pytest

from engine.project.lessons import LESSON_NAMED
from tests.drawing import (
    Drawing,
    assert_at,
    assert_in_view,
    axis_names,
    pixel_by_labels,
    tick_labels,
)
from tests.driver import click, run, settle, show
from tests.scenes import (
    BOWL,
    DECAY,
    GD,
    HERON,
    METHODS,
    PLANE,
    QUARTIC,
    ROOT,
    STEPS,
    STOCK,
    moments,
    tab_of,
)


def assert_curves(plot, step, heights_of):
    """A line for each method, in a colour of its own, with a dot at its end."""
    drawing = Drawing(plot)
    for method in METHODS:
        line, heights = drawing.one("line", method), heights_of(method)[: step + 1]
        assert_at(line, range(step + 1), heights)
        assert_at(drawing.one("dots", colour=line.colour, hollow=False), step, heights[-1])
        assert_in_view(plot, line.x, line.y)
    return drawing


@pytest.mark.parametrize(
    ("scene", "title", "level"),
    [
        (QUARTIC, "Value", "Minimum"),
        (BOWL, "Value", "Minimum"),
        (STOCK, "Loss", "Least squares"),
        (PLANE, "Loss", "Least squares"),
        (DECAY, "Loss", "Least squares"),
    ],
    ids=tab_of,
)
def test_the_value_and_its_gap_to_the_minimum(window, tmp_path, scene, title, level):
    tab = scene.open(window, tmp_path)
    for _focus, step in moments(tab):
        drawing = assert_curves(plot := show(tab, title), step, scene.values)
        assert drawing.one("level", level).y == pytest.approx(scene.floor)
        assert axis_names(plot) == ("Step", scene.value_name)
        assert_curves(plot := show(tab, "Progress"), step, lambda m: scene.values(m) - scene.floor)
        assert axis_names(plot) == ("Step", f"{scene.value_name} − minimum")


def test_without_a_minimum_progress_is_the_length_of_the_gradient(window):
    tab = BOWL.open(window, formula="3u - 4v")
    assert_curves(plot := show(tab, "Progress"), STEPS, lambda method: [5] * (STEPS + 1))
    assert axis_names(plot) == ("Step", "Gradient length")


def test_the_held_out_loss_is_beside_the_training_loss(window, tmp_path):
    def losses(method):
        return [STOCK.held_out_loss(STOCK.to_user(point)) for point in STOCK.path(method)]

    tab = STOCK.open(window, tmp_path)
    for _focus, step in moments(tab):
        drawing = assert_curves(plot := show(tab, "Loss"), step, STOCK.values)
        for method in METHODS:
            line = drawing.one("line", f"{method}, held out", dashed=True)
            assert_at(line, range(step + 1), losses(method)[: step + 1])
            assert_in_view(plot, line.x, line.y)


def test_steps_are_linear_until_the_switch_is_ticked(window):
    plot = show(QUARTIC.open(window, rate=1e-5, steps=5000), "Progress")
    assert (plot.log_x.isChecked(), plot.log_y.isChecked()) == (False, True)
    across, up = tick_labels(plot)
    assert pixel_by_labels(across, 0) < pixel_by_labels(across, 5000)  # if they are even
    assert pixel_by_labels(up, 10, np.log) < pixel_by_labels(up, 1, np.log)
    click(plot.log_x)
    click(plot.log_y)
    settle()
    across, up = tick_labels(plot)
    assert across["100"] - across["10"] == pytest.approx(across["1000"] - across["100"], rel=0.05)
    assert pixel_by_labels(up, 10) < pixel_by_labels(up, 1)


def test_values_below_zero_cannot_be_logarithmic(window):
    assert not show(QUARTIC.open(window, formula="x^2 - 50"), "Value").log_y.isEnabled()


def test_progress_ends_where_it_meets_the_rounding(window):
    tab = QUARTIC.open(
        window, formula="x^2 + 1", start=(1,), rate=0.25, steps=1000, methods=("gd",)
    )
    line = Drawing(plot := show(tab, "Progress")).one("line", GD)
    assert_at(line, range(25), 0.25 ** np.arange(25), 1e-14)  # 4⁻²⁴ is the first below 1e-14
    assert plot.box.viewRange()[0][1] < 26


def test_a_trapped_run_ends_above_one_that_found_a_deeper_valley(window):
    window.teach(LESSON_NAMED["local"])
    settle()
    run(window.tab)
    drawing = Drawing(show(window.tab, "Progress"))
    assert drawing.one("line", GD).y[-1] == pytest.approx(0.314021 + 0.973180, abs=1e-5)
    assert drawing.one("line", "Annealing").y[-1] < 1e-6


def test_the_error_of_a_square_root_beside_herons(window):
    def errors(roots):
        return np.abs(np.ravel(roots) / np.sqrt(20) - 1)

    tab = ROOT.open(window)
    for focus, step in moments(tab):
        plot = show(tab, "Error")
        drawing = assert_curves(plot, step, lambda method: errors(4 * ROOT.path(method)))
        heron = drawing.one("line", "Heron's iteration")
        assert len(heron.x) >= 6
        assert_at(heron, range(len(heron.x)), errors(HERON[: len(heron.x)]), 1e-14)
        assert axis_names(plot) == ("Step", "Relative error")
        shown = drawing.colours("line", *METHODS, heron.name)
        assert {focus, heron.name} <= drawing.legend.keys()
        assert drawing.legend.items() <= shown.items()


@pytest.mark.parametrize(
    ("scene", "title"),
    [(STOCK, "Coefficients"), (PLANE, "Coefficients"), (DECAY, "Parameters")],
    ids=tab_of,
)
def test_each_coefficient_nears_its_least_squares_value(window, tmp_path, scene, title):
    tab = scene.open(window, tmp_path)
    for focus, step in moments(tab):
        drawing = Drawing(show(tab, title))
        misses = np.array([scene.to_user(point) for point in scene.path(focus)]) - scene.exact
        strips = zip(scene.names, scene.exact, misses.T, drawing.all("level"), strict=True)
        for name, goal, miss, level in strips:
            assert f"{name} → {goal:.5g}" in drawing.texts
            line = drawing.one("line", name)
            stretch = (line.y[0] - level.y) / miss[0]  # each strip has a scale of its own
            assert 0.25 < stretch * np.abs(miss).max() < 0.5
            assert_at(line, range(step + 1), level.y + stretch * miss[: step + 1], 1e-6)


@pytest.mark.parametrize("scene", [QUARTIC, BOWL, ROOT, STOCK, PLANE, DECAY], ids=tab_of)
def test_the_rate_explorer_counts_the_steps_of_a_plain_loop(window, tmp_path, scene):
    plot = show(scene.open(window, tmp_path), "Rate explorer")
    drawing = Drawing(plot)
    line, best = drawing.one("line", GD), drawing.one("marker", "Best rate")
    quick = np.flatnonzero(line.y < 300)
    assert len(quick) > 20
    for rate, count in zip(line.x[quick[::7]], line.y[quick[::7]].astype(int), strict=True):
        slopes = np.abs([scene.gradient(x) for x in scene.path(GD, count, rate)]).max(axis=1)
        assert slopes[-1] <= 1e-6 * slopes[0] < slopes[-2]
    assert_at(best, line.x[np.nanargmin(line.y)], np.nanmin(line.y))
    assert f"best near {best.x:.2g}" in drawing.texts
    assert_in_view(plot, best.x, best.y)
    assert drawing.one("upright").x == scene.settings["rate"]
    assert any(zone.low < best.x < zone.high for zone in drawing.all("zone", "good"))
    assert drawing.all("zone", "slow")[0].high < best.x
    edge = drawing.all("zone", "diverging")[-1].low
    with np.errstate(all="ignore"):
        beyond = scene.path(GD, 300, line.x[line.x > edge][0])
        assert not np.abs(scene.gradient(beyond[-1])).max() < 1e-3
    if scene in (BOWL, STOCK, PLANE):  # only a quadratic has one curvature everywhere
        assert edge == pytest.approx(2 / scene.curvatures()[-1], rel=0.06)
