"""Real vendors' files against their known answers."""

import json

import pytest
from numpy.testing import assert_allclose

from engine.data.load import load
from engine.data.series.find import find_series
from engine.models.forecast.lags import forecast, lagged_design
from engine.models.linear.least_squares import least_squares


def fitted(path, lags):
    series = find_series(load(path).table)
    return series, least_squares(lagged_design(series.values, series.column, lags))


def test_every_vendor(reference_data, subtests):
    entries = json.loads((reference_data / "expected.json").read_text("utf-8"))
    entries = [entry for entry in entries if entry["command"][0] == "forecast"]
    assert entries
    for entry in entries:
        with subtests.test(entry["command"][1]):
            series, fit = fitted(reference_data / entry["command"][1], int(entry["command"][3]))
            for key in ("column", "first_date", "last_date"):
                assert getattr(series, key) == entry[key]
            assert len(fit.design) == entry["rows_used"]
            assert_allclose(fit.coefficients, entry["coefficients"], 1e-10)


def test_three_lags_and_the_next_day(reference_data):
    path = reference_data / "stock" / "tushare_hist_600848.csv"
    expected = [-0.0122455190, 0.1216648156, -0.0508927414, -0.0195256762]
    assert_allclose(fitted(path, 3)[1].coefficients, expected, atol=1e-10)
    assert forecast(fitted(path, 2)[1]).value == pytest.approx(-0.089571, abs=1e-6)


def test_a_file_without_dates_proves_its_order(reference_data):
    series, _fit = fitted(reference_data / "stock" / "tushare_hist_600848_nodate.csv", 2)
    assert (series.order.basis, series.order.newest_first) == ("proved", True)
    assert series.values[-1] == -0.85
