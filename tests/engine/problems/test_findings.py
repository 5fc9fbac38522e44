"""The verdict on a model: each finding with its remedy, and how rare they are on good data."""

import numpy as np
import pytest
import statsmodels.api as sm

from engine.data import samples
from engine.models.curve.gallery import GALLERY
from tests.solving import build, finish, with_fix
from tests.tables import table_of

RANDOM = np.random.default_rng(0)
X, NOISE = np.linspace(1, 10, 60), RANDOM.normal(size=60)


def kinds(problem):
    return [finding.kind for finding in problem.findings()]


def remedied(problem):
    changes = problem.findings()[0].changes
    return problem.revised(problem.settings.changed(**changes), problem.table)


def test_overfit():
    table = table_of(x=X[::3], y=X[::3] + NOISE[::3])
    problem = build("regression", table, degree=12, holdout=0.3, seed=2)
    assert kinds(problem)[0] == "overfit"
    assert remedied(problem).model.held_out_mse(remedied(problem).reference) < (
        problem.model.held_out_mse(problem.reference) / 10
    )


@pytest.mark.parametrize(
    "tab", [{"key": "regression"}, {"key": "curve_fit", "model": "y = a + b*x"}]
)
def test_an_influential_row_is_named_with_its_cooks_distance_and_can_be_left_out(tab):
    x, y = X.copy(), 2 * X + NOISE
    x[11] = 40
    problem = build(table=table_of(x=x, y=y), **tab)
    row, finding = problem.table.row_numbers[11], problem.findings()[0]
    cooks = sm.OLS(y, sm.add_constant(x)).fit().get_influence().cooks_distance[0][11]
    assert finding.message.startswith(f"Row {row} alone")
    assert f"distance {cooks:.2g})" in finding.message
    after = remedied(problem)
    assert after.reference == pytest.approx(np.polyfit(np.delete(x, 11), np.delete(y, 11), 1)[::-1])
    assert kinds(after) == []
    assert f"Left out by choice, and not counted below: row {row}." in after.remarks()


@pytest.mark.parametrize(
    "tab", [{"key": "regression"}, {"key": "curve_fit", "model": "y = a + b*x"}]
)
def test_a_straight_line_through_a_peak_is_a_poor_fit(tab):
    problem = build(table=table_of(x=X, y=9 * np.exp(-((X - 5) ** 2) / 4) + NOISE / 5), **tab)
    assert (kinds(problem), kinds(remedied(problem))) == (["poor_fit"], [])


def test_noise_is_a_poor_fit_but_sorted_replicates_are_not():
    assert kinds(build("regression", table_of(x=X, y=NOISE))) == ["poor_fit"]
    groups = np.repeat([1.0, 2, 3], 20)
    y = groups + np.sort(NOISE.reshape(3, 20)).ravel()
    assert kinds(build("regression", table_of(x=groups, y=y))) == []


def test_a_target_of_two_values():
    table = table_of(x=X, y=1.0 * (X + NOISE > 5))
    assert kinds(build("regression", table)) == ["two_valued_target"]


def test_unused_categories_are_named_and_added():
    smoker = np.where(NOISE > 0, "yes", "no").tolist()
    table = table_of(age=X, smoker=smoker, name=list(map(str, X)), y=X + 5 * (NOISE > 0))
    problem = build("regression", table)
    assert problem.findings()[0].message == "A column of categories is not used: smoker."
    assert remedied(problem).reference == pytest.approx([0, 1, 5], abs=1e-9)
    assert kinds(build("regression", table, features=["age"])) == []


def test_the_samples_have_no_findings():
    assert kinds(build("regression", samples.shops())) == []
    for example in GALLERY.values():
        assert kinds(build("curve_fit", example.table(), model=example.model)) == []


@pytest.mark.parametrize(("rows", "features"), [(12, 1), (30, 3), (200, 8)])
@pytest.mark.parametrize("holdout", [0, 0.25])
def test_findings_are_rare_on_good_data(rows, features, holdout):
    random, found = np.random.default_rng(rows), 0
    for _ in range(100):
        x = random.normal(size=(features, rows))
        y = x.sum(axis=0) + 0.5 * random.normal(size=rows)
        table = table_of(**{f"x{i}": column for i, column in enumerate(x)}, y=y)
        found += bool(build("regression", table, holdout=holdout).findings())
    assert found <= 5


def test_powers_of_a_year_converge_by_centring():
    years = np.arange(2000.0, 2025)
    table = table_of(year=years, y=0.01 * (years - 2010) ** 3 + NOISE[:25])
    result = finish(build("regression", table, degree=3))
    assert result.outcome == "converged"
    expected = np.polynomial.Polynomial.fit(years, table.column("y").values, 3).convert().coef
    assert result.point == pytest.approx(expected, rel=1e-8)
    assert finish(build("regression", table, degree=3, centre_powers=False)).outcome != "converged"


@pytest.mark.parametrize("batch", [10, 59])
def test_mini_batches_at_a_constant_rate_hover_and_are_offered_a_decaying_one(batch):
    result = finish(build("regression", table_of(x=X, y=X + NOISE), batch=batch, rate=0.05))
    assert (result.outcome, result.verdict.fix.label) == ("step_limit", "Let the rate decay")
    within = float(result.message.split("hovers within ")[1].split()[0])
    assert np.abs(result.point - result.problem.reference).max() <= 1.05 * within < 2
    assert with_fix(result).value < result.trace.values[-1000:].mean()


def test_descent_starts_in_the_valley_of_a_fit_whose_parameters_differ_vastly():
    x = np.geomspace(1, 1e5, 30)
    y = 1000 / np.hypot(1, 2 * np.pi * x * 1e-3) * (1 + 0.01 * NOISE[:30])
    model = "y = R/sqrt(1+(2*pi*x*R*C)^2)"
    runs = finish(
        build("curve_fit", table_of(x=x, y=y), model=model, methods=["auto", "newton"])
    ).result.runs
    for run in runs:
        assert (run.outcome, run.point) == ("converged", pytest.approx([1e-6, 1000], rel=0.03))


@pytest.mark.parametrize(("slope", "top"), [(None, 100), (-1, 100), (1, 2)])
def test_a_typed_start_decides_between_fits_that_draw_the_same_curve(slope, top):
    x = np.linspace(-9, -4, 30)
    table = table_of(X=x, Y=2 + 98 / (1 + 10 ** (x + 6.8)) + NOISE[:30])
    model = "Y=Bottom+(Top-Bottom)/(1+10^((LogIC50-X)*HillSlope))"
    result = finish(build("curve_fit", table, model=model, start=(None, slope, None, None)))
    assert result.problem.reference[3] == pytest.approx(top, abs=1.5)
    assert result.point == pytest.approx(result.problem.reference, rel=1e-6)
