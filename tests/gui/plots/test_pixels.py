"""Marks land on the screen where the labels of the axes say that they are."""

from unittest.mock import patch

import numpy as np
import pytest

from gui.look.theme import theme
from tests.drawing import Drawing, Screen, pixel_by_labels, rgb
from tests.driver import run, settle, show
from tests.scenes import BOWL, CHANGES, DECAY, PARABOLA, ROOT, STOCK, fill_in, rewind

BLUE = rgb(theme().runs[0])


def test_a_marker_and_the_arrow_of_a_map(window):
    tab = BOWL.open(window)
    rewind(tab, 3)
    screen, here = Screen(show(tab, "Contour map")), BOWL.path(step=3)[-1]
    assert rgb(screen.at(*here)) == BLUE

    tail, ahead = (
        np.array([pixel_by_labels(screen.across, u), pixel_by_labels(screen.up, v)])
        for u, v in (here, here - BOWL.gradient(here))
    )
    way = (ahead - tail) / np.hypot(*(ahead - tail))
    assert rgb(screen.at_pixel(*tail + 37 * way)) == rgb(theme().text)
    assert rgb(screen.at_pixel(*tail - 37 * way)) != rgb(theme().text)


@pytest.mark.parametrize("look", ["light", "dark"])
def test_low_ground_is_dark(window, look):
    window.prefer("theme", look)
    tab = BOWL.open(window)
    plot = show(tab, "Contour map")
    with patch("gui.plots.contour.paint_values"):
        plot.box.scaleBy((1.01, 1.01))
        settle()
        screen = Screen(plot)
    climb = [BOWL.minimum + np.array([-0.6, -0.8]) * distance for distance in (0.4, 1.5, 3)]
    lightness = [screen.at(*point).lightness() for point in climb]
    assert lightness[0] < lightness[1] < lightness[2]


def test_the_scaled_well_is_labelled_in_the_users_units(window):
    screen = Screen(show(ROOT.open(window), "Double well"))
    assert rgb(screen.at(ROOT.answer()[0], ROOT.values()[-1])) == BLUE


def test_a_logarithmic_axis(window):
    tab = BOWL.open(window)
    rewind(tab, 10)
    screen = Screen(show(tab, "Progress"))
    py = pixel_by_labels(screen.up, BOWL.values()[10] - BOWL.floor, np.log)
    assert rgb(screen.at_pixel(screen.across["10"], py)) == BLUE


def test_an_axis_of_dates(window, tmp_path):
    screen = Screen(show(STOCK.open(window, tmp_path), "Forecast"))
    days = {str(np.datetime64(text, "D").astype(int)): px for text, px in screen.across.items()}
    first_held_out = pixel_by_labels(days, STOCK.columns["date"][-30].astype(int))
    py = pixel_by_labels(screen.up, CHANGES.min())
    unshaded = rgb(theme().panel), rgb(theme().grid)
    assert rgb(screen.at_pixel(first_held_out - 2, py)) in unshaded
    assert rgb(screen.at_pixel(first_held_out + 2, py)) not in unshaded


def test_dots_and_lines(window, tmp_path):
    screen = Screen(show(PARABOLA.open(window, tmp_path), "Fit"))
    for x, y in zip(PARABOLA.inputs, PARABOLA.y, strict=True):
        assert screen.at(x, y).lightness() < 170
    x = np.linspace(PARABOLA.inputs.min(), PARABOLA.inputs.max(), 9)
    for place in zip(x, PARABOLA.model(PARABOLA.answer(), x), strict=True):
        red, _green, blue = rgb(screen.at(*place))
        assert blue > red + 80


def test_the_screen_does_not_keep_an_old_backdrop(window, tmp_path):
    tab = DECAY.open(window, tmp_path, level=0.999999999)
    band = Drawing(plot := show(tab, "Fit")).one("band")
    middle = band.x.searchsorted(1.6)
    inside = band.x[middle], 0.2 * band.low[middle] + 0.8 * band.high[middle]
    assert rgb(Screen(plot).at(*inside)) != rgb(theme().panel)
    fill_in(tab, level=0.5)
    run(tab)
    assert rgb(Screen(plot).at(*inside)) == rgb(theme().panel)
