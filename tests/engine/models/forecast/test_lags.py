import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from statsmodels.tsa.ar_model import AutoReg

from engine.core.errors import InputError
from engine.core.i18n import set_language
from engine.data import samples
from engine.data.series.find import find_series
from engine.models.forecast.lags import autocorrelations, forecast, lagged_design, next_day
from engine.models.forecast.scoring import (
    NO_CHANGE,
    Scoring,
    chance_of_gain,
    score,
)
from engine.models.linear.least_squares import least_squares
from engine.models.linear.loss import MeanSquaredError
from engine.reports.forecast import lag_sheet, score_sheet

VALUES = find_series(samples.simulated_stock()).values


def compared(values, lags=2, holdout=0.2, is_level=False):
    design = lagged_design(values, "v", lags, holdout)
    return Scoring(design, is_level).compare(least_squares(design).coefficients)


@pytest.mark.parametrize("lags", [1, 2, 60])
def test_coefficients_and_forecast_match_statsmodels(lags):
    fit, peer = least_squares(lagged_design(VALUES, "v", lags)), AutoReg(VALUES, lags).fit()
    assert_allclose(fit.coefficients, peer.params, 1e-9)
    assert_allclose(next_day(fit.design).predict(fit.coefficients), peer.forecast(1))
    regression = sm.OLS(fit.design.y, sm.add_constant(fit.design.matrix())).fit()
    expected = regression.get_prediction([1, *VALUES[::-1][:lags]]).conf_int(obs=True, alpha=0.1)
    tomorrow = forecast(fit, 0.9)
    assert_allclose(
        [tomorrow.value, tomorrow.low, tomorrow.high], [*peer.forecast(1), *expected[0]]
    )


def test_rows_index_the_series_and_lags_share_memory():
    design = lagged_design(np.arange(20.0) ** 2, "v", 2, 0.2)
    assert design.terms == ["Intercept", "lag 1", "lag 2"]
    assert (design.rows[0], list(design.held_out.rows)) == (2, [16, 17, 18, 19])
    assert_array_equal(design.held_out.matrix()[0], [15**2, 14**2])
    assert np.shares_memory(design.predictors[0].values, design.predictors[1].values)


def test_nothing_held_out_reaches_training():
    def learned(values):
        design = lagged_design(values, "v", 3, 0.2)
        moments, fit = design.moments, least_squares(design)
        table = np.concatenate(lag_sheet(design).columns)
        return np.concatenate([moments.means, moments.spreads, fit.coefficients, table])

    assert_array_equal(learned(VALUES), learned(np.append(VALUES[:1200], 99 * VALUES[1200:])))


def test_lag_counts_are_compared_on_the_same_rows():
    design = lagged_design(VALUES, "v", 1, 0.2)
    lags, aic, bic, correlations = lag_sheet(design).columns
    peers = [AutoReg(VALUES[:1200], count, hold_back=10).fit() for count in range(11)]
    # AutoReg counts the variance as one more term.
    assert_allclose(aic + 2, [peer.aic for peer in peers], 1e-12)
    assert_allclose(bic + np.log(1190), [peer.bic for peer in peers], 1e-12)
    assert lags[np.argmin(bic)] == 2
    assert_allclose(correlations[1:], sm.tsa.acf(VALUES[:1200], nlags=10)[1:])
    assert autocorrelations(design)[1] == pytest.approx(1.96 / 1200**0.5, rel=1e-4)


@pytest.mark.parametrize(
    "values", [np.tile([1.0, -1], 20), np.append([1.0, 3, 2], np.zeros(40)), VALUES[:6]]
)
def test_degenerate_series_still_get_every_result(values):
    design = lagged_design(values, "v", 2)
    assert np.isfinite(forecast(least_squares(design)).value)
    assert np.isfinite(lag_sheet(design).columns[1][0])


@pytest.mark.parametrize(
    ("values", "lags", "holdout", "field", "cause"),
    [
        (VALUES, 61, 0, "lags", "1 to 60"),
        (VALUES[:5], 2, 0, "lags", "too few rows.*5, where at least 6"),
        (VALUES[:6], 2, 0.2, "holdout", "Too few rows"),
        (np.append(np.ones(40), VALUES[:10]), 2, 0.2, "column", "constant"),
        (np.append(VALUES, 1e200), 2, 0.2, "column", "too large"),
    ],
)
def test_refusals(values, lags, holdout, field, cause):
    with pytest.raises(InputError, match=cause) as caught:
        lagged_design(values, "v", lags, holdout)
    assert caught.value.field == field


def test_scores():
    result = score(np.array([1.0, -2, 3, 0]), np.array([2.0, 1, 3, 2]))
    assert_allclose([result.rmse, result.mae, result.hit_rate], [3.5**0.5, 1.5, 2 / 3])


def test_baselines_come_from_training_and_suit_a_level():
    walk = 100 + np.random.default_rng(0).normal(size=500).cumsum()
    design = lagged_design(walk, "v", 1, 0.2)
    names, rmse, _mae, hits = score_sheet(Scoring(design, is_level=True), {"Up": [1, 1]}).columns
    steps = np.diff(walk)[-100:]
    assert names == ("Up", "No change", "Training mean")
    assert_allclose(rmse[1], np.mean(steps**2) ** 0.5)
    assert_allclose(rmse[2], np.mean((walk[400:] - walk[1:400].mean()) ** 2) ** 0.5)
    assert_allclose(hits[:2], [100 * np.mean(steps > 0), np.nan])
    comparison = compared(walk, is_level=True)
    assert (comparison.baseline, comparison.beats_baseline) == (NO_CHANGE, False)


@pytest.mark.parametrize("holdout", [0.2, 0.001])
def test_held_out_loss_of_many_points(holdout):
    held = lagged_design(VALUES + 50, "v", 3, holdout).held_out
    points = np.random.default_rng(0).normal(size=(7, 4))
    expected = [np.mean((held.y - held.predict(point)) ** 2) for point in points]
    assert_allclose(MeanSquaredError(held)(points), expected, 1e-12)


def test_the_paired_test_is_newey_and_wests():
    baseline = np.random.default_rng(0).normal(size=100) * np.repeat([1, 3], 50)
    gains = baseline**2 - (0.9 * baseline) ** 2
    options = {"maxlags": 4, "use_correction": True}
    peer = sm.OLS(gains, np.ones(100)).fit(cov_type="HAC", cov_kwds=options, use_t=True)
    assert chance_of_gain(0.9 * baseline, baseline) == pytest.approx(peer.pvalues[0] / 2)


@pytest.mark.parametrize("drift", [0, 0.5])
def test_noise_seldom_beats_the_baseline(drift):
    noise = drift + np.random.default_rng(0).standard_t(4, (400, 250))
    assert np.mean([compared(values).beats_baseline for values in noise]) <= 0.05


def test_nothing_is_claimed_without_evidence():
    assert "No days are held out" in compared(VALUES, holdout=0).verdict()
    assert "Too few days" in compared(VALUES, holdout=0.002).verdict()
    assert not compared(VALUES, holdout=0).beats_baseline
    for point in ([1e300, 1e308, 0], [np.nan] * 3):
        diverged = Scoring(lagged_design(VALUES, "v", 2, 0.2)).compare(np.array(point))
        assert "does not beat" in diverged.verdict()


def test_the_simulated_stock_is_predictable():
    fit = least_squares(lagged_design(VALUES, "v", 2))
    assert (np.abs(fit.coefficients - samples.SIMULATED) < 2 * fit.standard_errors).all()
    assert compared(VALUES).beats_baseline
    assert "by more than chance" in compared(VALUES).verdict()


def test_oil_is_not():
    series = find_series(samples.oil())
    assert (series.first_date, series.last_date) == ("1986-01-02", "2019-01-03")
    assert series.values[0] == pytest.approx(100 * (26 / 25.56 - 1))
    assert not compared(series.values).beats_baseline


def test_samples_speak_chinese():
    set_language("zh_CN")
    assert samples.shops().names == ["店铺的面积", "距离最近的车站", "月营业额"]
    assert find_series(samples.oil()).meaning == "price"
    assert_array_equal(find_series(samples.simulated_stock()).values, VALUES)
