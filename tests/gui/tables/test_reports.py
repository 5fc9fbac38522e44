"""The report, the predictions and a forecast's tables, against statsmodels and scipy."""

from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtTest import QTest
from pytest import approx
from scipy import stats
from scipy.optimize import curve_fit
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson
from statsmodels.tsa.stattools import acf

from engine.core.sheet import Sheet
from tests.driver import cell, run, settle, show, type_into
from tests.scenes import (
    CHANGES,
    DECAY,
    METHODS,
    PLANE,
    STEPS,
    STOCK,
    moments,
    numbers_in,
    tab_of,
    write_csv,
)


def ols(scene, errors="nonrobust"):
    return sm.OLS(scene.y, sm.add_constant(scene.inputs)).fit(cov_type=errors, use_t=True)


def report_of(tab):
    """The report's tables, by title. They stand one under another, with blank rows between."""
    rows = zip(*show(tab, "Report").sheet.columns, strict=True)
    parts = [list(part) for is_filled, part in groupby(rows, any) if is_filled]
    return {
        headers[0]: SimpleNamespace(sheet=Sheet.of_rows("", headers, lines))
        for headers, *lines in parts
    }


def assert_columns(view, names, expected):
    for header, values in expected.items():
        assert [cell(view, name, header) for name in names] == approx(list(values)), header


def assert_statistics(report, expected):
    assert_columns(report["Regression statistics"], expected, {"Value": expected.values()})


def assert_coefficients(table, names, values, errors, freedom, percent):
    low, high = stats.t.interval(percent / 100, freedom, values, errors)
    expected = {
        "Coefficient": values,
        "Standard error": errors,
        "t": values / errors,
        "p": 2 * stats.t.sf(np.abs(values / errors), freedom),
        f"Lower {percent}%": low,
        f"Upper {percent}%": high,
    }
    assert_columns(table, names, expected)


def decay_covariance():
    return curve_fit(lambda t, *point: DECAY.model(point, t), DECAY.inputs, DECAY.y, DECAY.exact)[1]


@pytest.mark.parametrize("scene", [PLANE, STOCK], ids=tab_of)
def test_a_linear_report_and_how_it_follows_the_form(window, tmp_path, scene):
    tab, fit = scene.open(window, tmp_path), ols(scene)
    report, freedom = report_of(tab), fit.df_resid
    assert_coefficients(report["Coefficients"], scene.names, fit.params, fit.bse, freedom, 95)
    slopes = {
        "Standardised": fit.params[1:] * scene.inputs.std(axis=0) / scene.y.std(),
        "VIF": [variance_inflation_factor(fit.model.exog, place) for place in (1, 2)],
    }
    assert_columns(report["Coefficients"], scene.names[1:], slopes)
    statistics = {
        "Multiple R": np.sqrt(fit.rsquared),
        "R²": fit.rsquared,
        "Adjusted R²": fit.rsquared_adj,
        "Standard error": np.sqrt(fit.scale),
        "Observations": fit.nobs,
        "Durbin-Watson": durbin_watson(fit.resid),
        "AIC": fit.aic,
        "BIC": fit.bic,
    }
    assert_statistics(report, statistics)
    anova = report["ANOVA"]
    sums = {"df": [2, freedom, fit.nobs - 1], "SS": [fit.ess, fit.ssr, fit.centered_tss]}
    assert_columns(anova, ["Regression", "Residual", "Total"], sums)
    assert_columns(anova, ["Regression", "Residual"], {"MS": [fit.mse_model, fit.mse_resid]})
    assert_columns(anova, ["Regression"], {"F": [fit.fvalue], "p": [fit.f_pvalue]})

    type_into(tab, "level", "0.8")
    table = report_of(tab)["Coefficients"]
    assert_coefficients(table, scene.names, fit.params, fit.bse, freedom, 80)

    tab.form.lines["robust"].editor.field.click()
    settle()
    table = report_of(tab)["Coefficients (HC3 errors)"]
    assert_coefficients(table, scene.names, fit.params, ols(scene, "HC3").bse, freedom, 80)


def test_a_curves_report_and_how_it_follows_the_form(window, tmp_path):
    tab, errors = DECAY.open(window, tmp_path), np.sqrt(decay_covariance().diagonal())
    report, spread = report_of(tab), np.sqrt(DECAY.floor)
    assert_coefficients(report["Coefficients"], DECAY.names, DECAY.exact, errors, 25, 95)
    assert cell(report["Coefficients"], "c", "Coefficient") == 0.5
    deviance = -2 * stats.norm.logpdf(DECAY.y, DECAY.fitted(DECAY.exact), spread).sum()
    statistics = {
        "R²": DECAY.r_squared(DECAY.exact),
        "Standard error": spread * np.sqrt(27 / 25),
        "Residual sum of squares": 27 * DECAY.floor,
        "Observations": 27,
        "Degrees of freedom": 25,
        "AIC": deviance + 2 * 2,
        "BIC": deviance + 2 * np.log(27),
    }
    assert_statistics(report, statistics)
    type_into(tab, "level", "0.8")
    assert_coefficients(report_of(tab)["Coefficients"], DECAY.names, DECAY.exact, errors, 25, 80)


def intervals(target, percent, predicted, of_mean, of_value):
    return {
        f"Predicted {target} (Least squares)": predicted,
        f"Lower {percent}% for the mean": of_mean[0],
        f"Upper {percent}% for the mean": of_mean[1],
        f"Lower {percent}% for one value": of_value[0],
        f"Upper {percent}% for one value": of_value[1],
    }


def test_predictions_for_a_file_of_new_rows(window, tmp_path):
    tab = PLANE.open(window, tmp_path)
    view, area, age = show(tab, "Predict"), [70, 120, 400], [20, 12.5, 15]
    view.open_file(write_csv(tmp_path / "new.csv", age=age, area=area))
    settle()
    new = ols(PLANE).get_prediction(np.column_stack([[1, 1, 1], area, age]))
    for percent in (95, 80):
        type_into(tab, "level", f"{percent}%")
        bounds = [new.conf_int(obs=each, alpha=1 - percent / 100).T for each in (False, True)]
        assert_columns(view, [2, 3, 4], intervals("rent", percent, new.predicted_mean, *bounds))
    assert ["outside" in cell(view, row, "Note") for row in (2, 3, 4)] == [False, False, True]


def test_a_curves_prediction_for_a_typed_value(window, tmp_path):
    view = show(DECAY.open(window, tmp_path, level=0.9), "Predict")
    view.fields["t"].setFocus()
    QTest.keyClicks(view.fields["t"], "1.5")
    settle()
    (a, b), predicted = DECAY.exact, DECAY.model(DECAY.exact, 1.5)
    slopes = np.exp(-1.5 * b) * np.array([1, -1.5 * a])
    of_mean = slopes @ decay_covariance() @ slopes
    variances = of_mean, of_mean + DECAY.floor * 27 / 25
    bounds = [stats.t.interval(0.9, 25, predicted, np.sqrt(each)) for each in variances]
    shown, expected = (
        dict(zip(*view.table.sheet.columns, strict=True)),
        intervals("heat", 90, predicted, *bounds),
    )
    assert {name: shown[name] for name in expected} == approx(expected)


def test_a_forecasts_scores_and_its_next_day(window, tmp_path):
    tab, (lags, actual) = STOCK.open(window, tmp_path, level=0.8), STOCK.held_out
    for _focus, step in moments(tab):
        view = show(tab, "Scores")
        guesses = {method: STOCK.model(STOCK.answer(method, step), lags) for method in METHODS}
        guesses |= {
            "Least squares": STOCK.model(STOCK.exact, lags),
            "Training mean": np.full(30, STOCK.y.mean()),
            "No change": np.zeros(30),
        }
        misses = actual - np.array(list(guesses.values()))
        rmse = np.sqrt(np.mean(misses**2, axis=1))
        assert_columns(view, guesses, {"RMSE": rmse, "MAE": np.abs(misses).mean(axis=1)})
        del guesses["No change"]  # it names no direction
        hits = [100 * np.mean(guess * actual > 0) for guess in guesses.values()]
        assert_columns(view, guesses, {"Hit rate (%)": hits})

    skill, outlook = view.outlook.text().split("\n\n")
    assert numbers_in(skill)[:3] == approx([30, rmse[2], rmse[3:].min()], rel=1e-4)
    day = ols(STOCK).get_prediction([1, CHANGES[-1], CHANGES[-2]])
    expected = [day.predicted_mean[0], 80, *day.conf_int(obs=True, alpha=0.2)[0]]
    assert numbers_in(outlook) == approx(expected, rel=5e-3)


def test_lag_counts_are_compared_on_the_same_days(window, tmp_path):
    view, days = show(STOCK.open(window, tmp_path), "Lags"), CHANGES[:-30]
    terms = np.column_stack([np.ones(110), *(days[10 - lag : -lag] for lag in range(1, 11))])
    fits = [sm.OLS(days[10:], terms[:, : lags + 1]).fit() for lags in range(11)]
    aic, bic = [fit.aic for fit in fits], [fit.bic for fit in fits]
    assert_columns(view, range(11), {"AIC": aic, "BIC": bic})
    assert_columns(view, range(1, 11), {"Autocorrelation": acf(days, nlags=10)[1:]})
    assert numbers_in(view.advice.text()) == [np.argmin(aic), np.argmin(bic)]


@pytest.mark.parametrize(
    ("scene", "column", "target"), [(PLANE, "area", "rent"), (DECAY, "t", "heat")]
)
def test_after_a_run_each_method_predicts_too(window, tmp_path, scene, column, target):
    tab = scene.open(window, tmp_path)
    run(tab)
    view = show(tab, "Predict")
    view.open_file(write_csv(tmp_path / "new.csv", **{column: [2, 3]}, age=[5, 7]))
    settle()
    for method in METHODS:
        inputs = np.array([2, 3]) if scene is DECAY else np.array([[2, 5], [3, 7]])
        expected = scene.model(scene.answer(method, STEPS), inputs)
        assert_columns(view, [2, 3], {f"Predicted {target} ({method})": expected})
