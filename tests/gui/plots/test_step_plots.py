"""The plots that follow a run step by step, and the rate explorer."""

import numpy as np
import pytest

from tests.drawing import Drawing, assert_at, assert_in_view, axis_names
from tests.driver import show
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
        assert_at(drawing.one("dots", colour=line.colour), step, heights[-1])
        assert_in_view(plot, line.x, line.y)
    return drawing


@pytest.mark.parametrize(
    ("scene", "title", "level"),
    [
        (QUARTIC, "Value", "Minimum"),
        (BOWL, "Value", "Minimum"),
        (STOCK, "Training loss", "Least squares"),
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


def test_the_held_out_loss(window, tmp_path):
    def losses(method):
        return [STOCK.held_out_loss(STOCK.to_user(point)) for point in STOCK.path(method)]

    tab = STOCK.open(window, tmp_path)
    for _focus, step in moments(tab):
        drawing = assert_curves(show(tab, "Held-out loss"), step, losses)
        level = drawing.one("level", "Least squares")
        assert level.y == pytest.approx(STOCK.held_out_loss(STOCK.exact))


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
