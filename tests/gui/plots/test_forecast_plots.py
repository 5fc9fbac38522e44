"""The plots that only a forecast has."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.tsa.stattools import acf

from resources import FOLDER
from tests.drawing import Drawing, assert_at, assert_in_view, axis_names
from tests.driver import show, turn_to
from tests.scenes import CHANGES, STOCK, moments

DAYS = STOCK.columns["date"][1:].astype("datetime64[s]").astype(float)


def test_each_day_is_predicted_from_the_two_before(window, tmp_path):
    tab = STOCK.open(window, tmp_path)
    for focus, step in moments(tab):
        drawing = Drawing(plot := show(tab, "Forecast"))
        constant, first, second = STOCK.answer(focus, step)
        predicted = constant + first * CHANGES[1:-1] + second * CHANGES[:-2]
        assert_at(drawing.one("line", focus), DAYS[2:], predicted)
    assert_at(drawing.one("line", "Actual"), DAYS, CHANGES)
    actual, predicted = drawing.colours("line", "Actual", focus).values()
    assert drawing.legend == {"Actual": actual, "Predicted": predicted}
    zone = drawing.one("zone", "held out")
    assert (zone.low, zone.high) == (DAYS[-30], DAYS[-1])
    assert_in_view(plot, DAYS, CHANGES)
    assert axis_names(plot) == ("Date", "close Δ%")


def test_a_series_thinned_to_the_pixels_keeps_its_spikes(window):
    dates, prices = np.loadtxt(FOLDER / "samples" / "oil.csv", str, delimiter=",", skiprows=1).T
    days = dates[1:].astype("datetime64[s]").astype(float)
    changes = 100 * np.diff(prices.astype(float)) / prices[:-1].astype(float)
    plot = show(turn_to(window, "forecast"), "Forecast")
    line, pixel = Drawing(plot).one("line", "Actual"), np.ptp(days) / plot.width()
    assert len(line.x) < len(days) / 3
    for spike in (changes.argmin(), changes.argmax()):
        nearby = line.y[np.abs(line.x - days[spike]) < 2 * pixel]
        assert pytest.approx(changes[spike]) in nearby.tolist()


def test_the_autocorrelations_of_the_training_days(window, tmp_path):
    tab = STOCK.open(window, tmp_path)
    show(tab, "Lags")
    (plot,) = filter(tab.tables.isAncestorOf, tab.pictures)
    drawing, expected = Drawing(plot), acf(CHANGES[:-30], nlags=20)[1:]
    assert_at(drawing.one("dots", "Autocorrelation"), range(1, 21), expected)
    for lag, (stem, value) in enumerate(zip(drawing.all("line"), expected, strict=True), 1):
        assert_at(stem, [lag, lag], [0, value])
    band, (low, high) = drawing.one("band"), stats.norm.interval(0.95, scale=120**-0.5)
    np.testing.assert_allclose([band.low, band.high], [[low, low], [high, high]])
    assert_in_view(plot, [1, 20], expected)
