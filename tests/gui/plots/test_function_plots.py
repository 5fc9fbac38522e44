"""The plots of the function itself: its curve, its contour map and its surface."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.drawing import Drawing, assert_at, assert_in_view, axis_names
from tests.driver import cell, choose, click, pixel_of, settle, show, until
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
    here, ground = scene.path(focus, step)[-1], plot.found.grid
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
        for _ in range(20):
            QTest.keyClick(plot, key)
        drawing = Drawing(plot)
        *_others, in_focus = (line for line in drawing.all("line") if len(line.x) == STEPS + 1)
        return drawing.all("text"), np.column_stack([in_focus.x, in_focus.y])

    tab = BOWL.open(window)
    choose(tab.verdict_bar.lanes, MOMENTUM)
    plot = show(tab, "3-D surface")

    texts, path = turned(Qt.Key.Key_Down)  # from straight above
    for name, expected in zip(BOWL.names, BOWL.path(MOMENTUM).T, strict=True):
        end = [mark.text for mark in texts].index(name)
        first, last, texts = texts[0], texts[end - 1], texts[end + 1 :]
        along = np.array([last.px - first.px, last.py - first.py])
        shares = (path - [first.px, first.py]) @ along / (along @ along)
        read = float(first.text) + shares * (float(last.text) - float(first.text))
        np.testing.assert_allclose(read, expected, atol=1e-6)

    texts, path = turned(Qt.Key.Key_Up)  # from the side
    low, high, title = [mark for mark in texts if not mark.text.startswith("●")][-3:]
    assert title.text == "Height: f"
    assert high.py < low.py
    span = float(high.text) - float(low.text)
    rises = (path[-1, 1] - path[:, 1]) / (low.py - high.py) * span
    values = BOWL.values(MOMENTUM)
    np.testing.assert_allclose(rises, values - values[-1], atol=0.02 * span)
    assert rises[0] > 0.1 * span
