"""The plots of the function itself: its curve, its contour map and its surface."""

from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.drawing import (
    Drawing,
    assert_at,
    assert_in_view,
    axis_names,
    pixel_by_labels,
    tick_labels,
)
from tests.driver import cell, choose, click, pixel_of, settle, show, turn_to, until
from tests.scenes import (
    BETA,
    BOWL,
    DECAY,
    GD,
    METHODS,
    MOMENTUM,
    PLANE,
    QUARTIC,
    ROOT,
    STEPS,
    moments,
    numbers_in,
    tab_of,
)


def heights_on_slice(scene, through, pair, x, y):
    points = np.tile(through, (np.size(x), 1))
    points[:, pair] = np.column_stack([np.ravel(x), np.ravel(y)])
    return np.array([scene.f(point) for point in points])


def assert_surface(plot, scene, pair, focus, step):
    here, ground = scene.path(focus, step)[-1], plot.found
    heights = heights_on_slice(scene, here, pair, *np.meshgrid(ground.x, ground.y))
    np.testing.assert_allclose(ground.heights.ravel(), heights)
    on_top_last = sorted(METHODS, key=lambda method: method == focus)
    for method, placed in zip(on_top_last, Drawing(plot).all("place"), strict=True):
        x, y = scene.path(method, step)[:, pair].T
        assert_at(placed, x, y)
        np.testing.assert_allclose(placed.height, heights_on_slice(scene, here, pair, x, y))


def assert_parts_of_the_step(drawing, scene, pair, step):
    """β times the step before, and then the gradient's push, both enlarged as the note says."""
    earlier, before, after = scene.path(MOMENTUM, step)[-3:]
    (zoom,) = [numbers_in(text)[0] for text in drawing.texts if "as long" in text] or [1]
    carried = before + zoom * BETA * (before - earlier)
    corners = np.array([before, carried, before + zoom * (after - before)])[:, pair]
    assert_at(drawing.one("move", "momentum"), *corners[:2].T)
    assert_at(drawing.one("move", "gradient"), *corners[1:].T)


def assert_map(plot, scene, pair, focus, step):
    """The paths, an arrow that points downhill, and contours along which the height is level."""
    drawing, here = Drawing(plot), scene.path(focus, step)[-1]
    for method in METHODS:
        path = scene.path(method, step)[:, pair]
        assert_at(drawing.one("line", method), *path.T)
        assert_at(drawing.one("marker", method), *path[-1])
        assert_in_view(plot, *path.T)
    assert_at(drawing.one("marker", "Start"), *scene.start[pair])
    assert_at(drawing.one("cross", "Minimum"), *scene.minimum[pair])

    if focus == MOMENTUM and step > 1:
        assert_parts_of_the_step(drawing, scene, pair, step)
    elif focus != MOMENTUM:
        arrow, downhill = drawing.one("arrow"), -scene.gradient(here)[pair]
        assert_at(arrow, *here[pair])
        assert np.arctan2(arrow.dy, arrow.dx) == pytest.approx(np.arctan2(*downhill[::-1]))

    rings = [mark for mark in drawing.all("pixels") if np.size(mark.x) > 3 * STEPS]
    (left, right), (bottom, top) = (axis.range for axis in plot.axes)
    levels = []
    for ring in rings:
        seen = (left < ring.x) & (ring.x < right) & (bottom < ring.y) & (ring.y < top)
        if seen.any():
            heights = heights_on_slice(scene, here, pair, ring.x[seen][::5], ring.y[seen][::5])
            levels.append(heights.mean())
            np.testing.assert_allclose(heights, levels[-1], rtol=0.02)
    assert len(levels) > 10
    assert max(levels) > 3 * min(levels)


@pytest.mark.parametrize(
    ("scene", "title"), [(QUARTIC, "Function"), (ROOT, "Double well")], ids=tab_of
)
def test_the_curve_with_its_trails_and_tangent(window, scene, title):
    tab = scene.open(window)
    for focus, step in moments(tab):
        drawing = Drawing(plot := show(tab, title))
        curve = drawing.one("line", "f")
        assert_at(curve, curve.x, scene.f([curve.x]))
        assert curve.x[0] < scene.minimum[0] < scene.start[0] < curve.x[-1]
        assert_at(drawing.one("marker", "Start"), scene.start, scene.f(scene.start))
        for method in METHODS:
            x, y = scene.path(method, step), scene.values(method, step)
            assert_at(drawing.one("dots", method), x, y)
            assert_at(drawing.one("marker", method), x[-1], y[-1])
            assert_in_view(plot, x, y)
        tangent, here = drawing.one("line", dashed=True), scene.path(focus, step)[-1]
        assert tangent.x[0] < here[0] < tangent.x[-1]
        assert_at(tangent, tangent.x, scene.f(here) + scene.gradient(here) * (tangent.x - here))
        assert axis_names(plot)[0] == scene.names[0]


@pytest.mark.parametrize(
    ("scene", "pair"), [(BOWL, [0, 1]), (PLANE, [1, 2]), (DECAY, [0, 1])], ids=tab_of
)
def test_the_contour_map_and_the_surface(window, tmp_path, scene, pair):
    tab = scene.open(window, tmp_path)
    for focus, step in moments(tab):
        assert_surface(show(tab, "3-D surface"), scene, pair, focus, step)
        assert_map(plot := show(tab, "Contour map"), scene, pair, focus, step)
    suffix = " (scaled)" if scene is PLANE else ""
    assert axis_names(plot) == tuple(scene.names[place] + suffix for place in pair)


def test_the_map_follows_the_choice_of_slice(window, tmp_path):
    plot = show(PLANE.open(window, tmp_path), "Contour map")
    choose(plot.plane.choices[1], "Intercept")
    choose(plot.plane.choices[0], "age")
    assert axis_names(plot) == ("age (scaled)", "Intercept (scaled)")
    assert_map(plot, PLANE, [2, 0], GD, STEPS)


def test_a_click_on_a_scaled_map_starts_from_that_place(window, tmp_path):
    tab = PLANE.open(window, tmp_path)
    plot, place = show(tab, "Contour map"), PLANE.minimum[1:] * [0.6, 0.4]
    click(plot.canvas.viewport(), pixel_of(plot, *place))
    until(lambda: tab.controller.settings.start)
    settle()
    start, steps = Drawing(plot).one("marker", "Start"), show(tab, "Steps")
    assert_at(start, *place, 0.05)
    expected = PLANE.to_user(np.array([0, start.x, start.y]))
    assert [cell(steps, 0, name) for name in PLANE.names] == pytest.approx(expected)


def test_a_scaled_curve_fit_is_mapped_in_the_users_own_parameters(window, tmp_path):
    tab = DECAY.open(window, tmp_path, scaling=True, rate=None, steps=None, stop="gradient")
    drawing = Drawing(show(tab, "Contour map"))
    assert_at(drawing.one("marker", "Start"), *DECAY.start)
    assert_at(drawing.one("cross", "Minimum"), *DECAY.minimum)
    for method in METHODS:
        assert_at(drawing.one("marker", method), *DECAY.minimum, 1e-6)


def test_the_surfaces_labels_tell_where_a_path_is_and_how_high(window):
    def turned(key):
        """The ticks of each axis, as values and pixels, and the path in focus."""
        for _ in range(20):
            QTest.keyClick(plot, key)
        drawing = Drawing(plot)
        marks, ticks = [mark for mark in drawing.marks if mark.kind in ("line", "text")], [[]]
        for before, mark in pairwise(marks):
            if mark.kind == "text" and mark.text in ("f", *BOWL.names):
                ticks.append([])
            elif mark.kind == "text" and numbers_in(mark.text):
                ticks[-1].append([float(mark.text), before.x[0], before.y[0]])
        *_others, in_focus = (line for line in drawing.all("line") if len(line.x) == STEPS + 1)
        return ticks, np.column_stack([in_focus.x, in_focus.y])

    tab = BOWL.open(window)
    choose(tab.verdict_bar.lanes, MOMENTUM)
    plot = show(tab, "3-D surface")

    ticks, path = turned(Qt.Key.Key_Down)  # from straight above, where the heights pile up
    ends = np.array([ticks[1][-2:], ticks[2][:2]])
    ways = ends[:, 1, 1:] - ends[:, 0, 1:]
    for axis, expected in enumerate(BOWL.path(MOMENTUM).T):
        shares = np.linalg.solve(ways.T, (path - ends[axis, 0, 1:]).T)[axis]
        read = ends[axis, 0, 0] + shares * (ends[axis, 1, 0] - ends[axis, 0, 0])
        np.testing.assert_allclose(read, expected, atol=1e-6)

    ticks, path = turned(Qt.Key.Key_Up)  # from the side
    heights, _px, py = np.transpose([tick for tick in ticks[1] if tick[1] == ticks[1][0][1]])
    assert py[0] > py[1] > py[2]
    read = np.polyval(np.polyfit(py, heights, 1), path[:, 1])
    np.testing.assert_allclose(read, BOWL.values(MOMENTUM), atol=0.04 * plot.found.heights.max())
    assert read[0] - read[-1] > 0.1 * plot.found.heights.max()


def test_the_height_of_the_surface_can_be_logarithmic(window):
    plot = show(BOWL.open(window), "3-D surface")
    assert "f" in Drawing(plot).texts
    click(plot.log_height)
    drawing = Drawing(plot)
    assert "f, log scale" in drawing.texts


@pytest.mark.parametrize("size", [(1366, 738), (1900, 700), (1100, 1000)])
def test_a_map_has_equal_scales_whatever_its_shape(window, size):
    tab = BOWL.open(window)
    plot = show(tab, "Contour map")
    window.resize(*size)
    for _ in range(2):
        settle()
        across, up = tick_labels(plot)
        units = [pixel_by_labels(labels, 1) - pixel_by_labels(labels, 0) for labels in (across, up)]
        assert units[0] == pytest.approx(-units[1], rel=0.01)
        assert not any("Unequal" in text for text in Drawing(plot).texts)
        tab.picture_tabs[0].enlarged.emit()


def test_a_map_says_when_its_scales_are_unequal(window):
    assert "Unequal scales: angles are not true." in (
        Drawing(show(turn_to(window, "curve_fit"), "Contour map")).texts
    )


def test_each_value_on_a_map_is_the_functions_there(window):
    plot = show(BOWL.open(window), "Contour map")
    (left, right), (bottom, top) = plot.box.viewRange()
    values = [mark for mark in Drawing(plot).all("block") if numbers_in(mark.lines[0][0])]
    assert len(values) >= 5
    for mark in values:
        px, py = mark.box.center().toTuple()
        u = left + (right - left) * px / plot.box.rect().width()
        v = top - (top - bottom) * py / plot.box.rect().height()
        assert BOWL.f([u, v]) == pytest.approx(float(mark.lines[0][0]), abs=0.02)


def test_a_map_frames_the_whole_of_a_path_that_swings_wide(window):
    tab = BOWL.open(
        window, formula="(u-9)^2 + 30(v-u/9)^2", methods=("momentum",), start=(8, 5), rate=0.04
    )
    path = Drawing(plot := show(tab, "Contour map")).one("line", MOMENTUM)
    assert_in_view(plot, path.x, path.y)


def test_no_value_is_written_along_the_edge_of_the_domain(window):
    tab = BOWL.open(window, formula="u*ln(u) + v*ln(v)", start=(2, 1))
    plot = show(tab, "Contour map")
    values = [mark for mark in Drawing(plot).all("block") if mark.ground]
    assert values
    for mark in values:
        u, v = plot.box.mapToView(mark.box.center()).toTuple()
        assert u * np.log(u) + v * np.log(v) == pytest.approx(float(mark.lines[0][0]), abs=0.02)
