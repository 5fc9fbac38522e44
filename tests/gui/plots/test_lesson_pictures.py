"""The pictures that each lesson opens on."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from engine.project.lessons import LESSON_NAMED
from gui.plots.canvas.plot import Plot
from tests.drawing import Drawing, assert_in_view, axis_names
from tests.driver import run, settle, show


def taught(window, key):
    window.teach(LESSON_NAMED[key])
    settle()
    run(window.tab)
    return window.tab


@pytest.mark.parametrize("key", LESSON_NAMED)
def test_no_curve_runs_through_a_label(window, key):
    tab = taught(window, key)
    for plot in (each for each in tab.pictures if isinstance(each, Plot)):
        drawing, whole = Drawing(plot, on_screen=True), Drawing(plot)
        boxes = [mark.box for mark in drawing.all("block")]
        boxes += [mark.box for mark in whole.all("block") if mark.ground]  # a map's values
        assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
        for line in whole.all("line"):
            ends = zip(plot.axes, (line.x, line.y), strict=True)
            places = np.column_stack([axis.ruler.place(values) for axis, values in ends])
            shares = np.linspace(0, 1, 2 + 2000 // len(places))[:, None, None]
            spread = (places[:-1] + shares * np.diff(places, axis=0)).reshape(-1, 2)
            pixels = [plot.box.mapFromView(QPointF(*place)) for place in spread.tolist()]
            assert not [box for box in boxes if any(map(box.contains, pixels))], line.name


def test_unscaled_descent_is_seen_stuck_in_a_long_narrow_valley(window):
    plot = show(taught(window, "unscaled"), "Contour map")
    path = Drawing(plot).one("line", "Gradient descent")
    assert axis_names(plot) == ("Intercept", "area")
    assert_in_view(plot, [*path.x, 65.32], [*path.y, 41.51])
    assert plot.has_equal_scales
    width, height = np.ptp(plot.found.bands[-2][0], axis=0)
    assert width > 5 * height
