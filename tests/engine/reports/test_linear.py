import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.outliers_influence import variance_inflation_factor

from engine.core.errors import InputError
from engine.models.linear.inference import Inference
from engine.models.linear.notes import notes_on
from engine.reports import linear
from engine.reports.fitting import predictions_sheet
from tests.engine.models.linear.tables import column_of, fit_of, named, table_of
from tests.solving import build

X, Y = [1, 2, 3, 4], [3, 5, 8, 9]


def predictions(fit, table, level=0.95):
    """By the regression with this fit's table and terms."""
    design = fit.design
    terms = {"degree": max(term.power for term in design.predictors), "intercept": design.intercept}
    columns = {"target": design.target, "features": design.features}
    problem = build("regression", design.dataset.table, level=level, **columns, **terms)
    return predictions_sheet(problem, table)


@pytest.fixture(params=[(True, True), (True, False), (False, True), (False, False)])
def pair(request, monkeypatch):
    """Our fit and statsmodels', with and without an intercept, by either path."""
    intercept, twofold = request.param
    monkeypatch.setattr("engine.models.linear.least_squares.SMALL", 10**9 * twofold)
    random = np.random.default_rng(0)
    x = random.normal(size=(60, 20)) + random.normal(size=(60, 1)) + 0.5
    y = 3 + x @ random.normal(size=20) + random.normal(size=60)
    fit = fit_of(named(x) | {"y": y}, intercept=intercept)
    assert fit.solution.is_twofold == twofold
    return fit, sm.OLS(y, sm.add_constant(x) if intercept else x).fit()


def test_statistics_and_anova(pair):
    fit, peer = pair
    watson = sm.stats.durbin_watson(peer.resid)
    expected = [peer.rsquared**0.5, peer.rsquared, peer.rsquared_adj, peer.scale**0.5, 60, watson]
    assert_allclose(
        linear.statistics(Inference(fit)).columns[1], [*expected, peer.aic, peer.bic], 1e-10
    )
    expected = [
        [peer.df_model, peer.df_resid, peer.df_model + peer.df_resid],
        [peer.ess, peer.ssr, peer.ess + peer.ssr],
        [peer.mse_model, peer.mse_resid, np.nan],
        [peer.fvalue, np.nan, np.nan],
        [peer.f_pvalue, np.nan, np.nan],
    ]
    assert_allclose(np.array(linear.anova(Inference(fit)).columns[1:], float), expected, 1e-10)


@pytest.mark.parametrize("robust", [False, True])
def test_coefficients(pair, robust):
    fit, peer = pair
    peer = peer.get_robustcov_results("HC3", use_t=True) if robust else peer
    sheet = linear.coefficients(Inference(fit, robust), 0.9)
    expected = [peer.params, peer.bse, peer.tvalues, peer.pvalues, *peer.conf_int(0.1).T]
    assert_allclose(sheet.columns[1:7], expected, 1e-9)
    x = peer.model.exog
    standardised = peer.params * x.std(axis=0) / peer.model.endog.std()
    assert_allclose(column_of(sheet, "Standardised")[-20:], standardised[-20:], 1e-9)
    inflation = [variance_inflation_factor(x, n, standardize=False) for n in range(x.shape[1])]
    assert_allclose(column_of(sheet, "VIF")[-20:], inflation[-20:], 1e-9)


def test_residuals(pair):
    fit, peer = pair
    report, influence = Inference(fit), peer.get_influence()
    expected = [
        np.arange(60) + 2,
        peer.model.endog,
        peer.fittedvalues,
        peer.resid,
        peer.resid / np.sqrt(peer.ssr / 59),
        influence.resid_studentized_internal,
        influence.hat_matrix_diag,
        influence.cooks_distance[0],
    ]
    assert_allclose(linear.residuals(report).columns, expected, 1e-9)
    normal = sm.ProbPlot(peer.resid).theoretical_quantiles
    assert_allclose(
        report.residuals.quantiles[np.argsort(report.residuals.studentised)], normal, atol=1e-12
    )


def test_prediction_intervals(pair):
    fit, peer = pair
    new = np.random.default_rng(1).normal(size=(5, 20))
    sheet = predictions(fit, table_of(**named(new)), 0.8)
    exog = sm.add_constant(new) if fit.design.intercept else new
    expected = peer.get_prediction(exog).summary_frame(0.2).drop(columns="mean_se")
    assert_allclose(sheet.columns[21:26], expected.T, 1e-9)


def test_toolpak_layout():
    cells = list(
        zip(*linear.toolpak(Inference(fit_of({"x": X, "y": Y})), 0.9).columns, strict=True)
    )
    assert (len(cells), len(cells[0])) == (18, 9)
    assert cells[7][:2] == ("Observations", 4)
    assert cells[12][:4] == ("Residual", 2, pytest.approx(0.7), pytest.approx(0.35))
    assert cells[15][5:] == ("Lower 95%", "Upper 95%", "Lower 90.0%", "Upper 90.0%")
    peer = sm.OLS(Y, sm.add_constant(X)).fit()
    assert_allclose(cells[17][5:], [*peer.conf_int(0.05)[1], *peer.conf_int(0.1)[1]])


def test_uncentred_r_squared_is_labelled():
    report = Inference(fit_of({"x": X, "y": [11, 10, 11, 10]}, intercept=False))
    values = dict(zip(*linear.statistics(report).columns, strict=True))
    assert values["R² (uncentred)"] == pytest.approx(0.816, abs=5e-4)
    assert "uncentred" in notes_on(report)[0]
    assert linear.toolpak(report).columns[1][16] == 0


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("x", [[1, 2], X, np.random.default_rng(0).normal(size=9)])
def test_an_exact_fit_has_no_t_or_p(x, robust):
    report = Inference(fit_of({"x": x, "y": 0.1 + np.multiply(x, 2)}), robust=robust)
    assert np.isnan([column_of(linear.coefficients(report), header) for header in "tp"]).all()
    assert np.isnan([*report.f_test, *report.residuals.cooks, *report.residuals.quantiles]).all()
    assert "t and p are undefined" in notes_on(report)[0]
    assert [len(sheet) for sheet in (linear.statistics(report), linear.toolpak(report))] == [
        8,
        18 + 2 * robust,
    ]
    assert len(linear.residuals(report)) == len(x)


def test_diagnostics_of_a_polynomial_in_years_match_those_near_zero():
    x, y = np.arange(30), np.random.default_rng(0).normal(size=30)
    near, far = (Inference(fit_of({"x": x + start, "y": y}, degree=12)) for start in (-15, 1990))
    assert_allclose(far.residuals.fitted, near.residuals.fitted, atol=1e-13)
    assert_allclose(far.residuals.leverage, near.residuals.leverage, 1e-13)


def test_a_category_of_one_row_has_no_robust_error():
    report = Inference(fit_of({"g": list("AAABBBC"), "y": [1, 2, 4, 5, 7, 6, 9]}), robust=True)
    assert np.isnan(report.errors).tolist() == [False, False, True]
    assert "compared with “A”" in notes_on(report)[0]
    assert any(note.startswith("Row 8 settles") for note in notes_on(report))


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda x, z, e: {}, None),
        (lambda x, z, e: {"y": e}, "no more than chance"),
        (lambda x, z, e: {"z": x + 0.01 * z}, "VIF"),
        (lambda x, z, e: {"y": x + e + 12 * (np.arange(300) == 5)}, "Row 7 lies farther"),
        (lambda x, z, e: {"x": np.append(60, x[1:])}, "Row 2 moves the fit"),
        (lambda x, z, e: {"y": 3 * x + x**2 + e}, "curve"),
        (lambda x, z, e: {"y": 3 * x + e * np.exp(x / 2)}, "Robust"),
        (lambda x, z, e: {"y": x + e.cumsum()}, "Durbin-Watson"),
    ],
)
def test_notes(change, note):
    x, z, e = np.random.default_rng(0).normal(size=(3, 300))
    notes = notes_on(Inference(fit_of({"x": x, "z": z, "y": x + e} | change(x, z, e))))
    assert any(note in each for each in notes) if note else not notes


def test_predictions_flag_what_training_did_not_cover():
    fit = fit_of({"x": [1, 2, 3, 4], "g": list("ABAB"), "y": [2, 14, 6, 18]})
    sheet = predictions(fit, table_of(g=["B", "A", "Z", None], x=[3, 9, 2, np.nan]))
    assert_allclose(column_of(sheet, "Predicted y (Least squares)"), [16, 18, np.nan, np.nan])
    assert list(column_of(sheet, "Note")) == [
        "",
        "“x” is outside the training range, 1 to 4.",
        "This category of “g” was not in the training rows.",
        "“x” has no value. “g” has no value.",
    ]


def test_a_category_that_was_read_as_a_number():
    fit = fit_of({"g": ["007", "1", "01", "A"] * 2, "y": [1, 2, 3, 4] * 2})
    sheet = predictions(fit, table_of(g=[7, 1, 5]))
    assert_allclose(column_of(sheet, "Predicted y (Least squares)"), [1, np.nan, np.nan])


def test_predictions_from_dates():
    days = np.datetime64("2020-01-01") + np.arange(4)
    sheet = predictions(fit_of({"day": days, "y": Y}), table_of(day=days[:1] + 9))
    assert_allclose(column_of(sheet, "Predicted y (Least squares)"), [22])
    assert "2020-01-01 to 2020-01-04" in column_of(sheet, "Note")[0]


@pytest.mark.parametrize(
    ("columns", "cause"), [({"z": [1]}, "no column “x”"), ({"x": ["a"]}, "must hold numbers")]
)
def test_a_table_that_cannot_be_predicted(columns, cause):
    with pytest.raises(InputError, match=cause):
        predictions(fit_of({"x": X, "y": Y}), table_of(**columns))


@pytest.mark.parametrize("x", [np.nan, 1e308])
def test_a_row_that_cannot_be_predicted_is_empty(x):
    sheet = predictions(fit_of({"x": X, "y": Y}, degree=2), table_of(x=[x]))
    assert not np.isfinite(column_of(sheet, "Predicted y (Least squares)")).any()
