import numpy as np
import pytest
from scipy.optimize import curve_fit

from engine.core.errors import InputError
from engine.data import samples
from engine.models.curve.gallery import GALLERY
from engine.optimize.methods.registry import METHODS
from engine.reports import reporter
from tests.solving import NEVER_SETTLE, build, finish, untimed, with_fix
from tests.tables import random_table, table_of

SHOPS = [65.3239163890, 41.5134782564, -0.3408826857]
LINE = table_of(x=[100, 200, 300], y=[210, 410, 610])


def regress(table, **settings):
    return finish(build("regression", table, **settings))


def test_the_shops_need_no_tuning():
    result = regress(samples.shops())
    assert (result.outcome, result.steps < 100) == ("converged", True)
    assert result.point == pytest.approx(SHOPS, rel=1e-9)
    assert "below 0.67, and the best fixed rate is 0.5" in result.message


def test_the_shops_unscaled():
    result = regress(samples.shops(), scaling=False, loss="half-mse", rate=1e-5, steps=10_000)
    textbook = [5.035288665565542, 45.073798352945005, -0.19545314593389798]
    assert (result.outcome, result.point) == ("step_limit", pytest.approx(textbook, rel=1e-12))
    assert "1.96e6" in result.message
    assert "7e7" in result.message
    assert result.verdict.fix.label == "Turn on scaling"
    assert with_fix(result).point == pytest.approx(SHOPS, rel=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_serves_a_regression(method):
    result = regress(samples.shops(), methods=[method])
    if method in NEVER_SETTLE:
        assert result.outcome != "converged"
        result = with_fix(result)
    assert result.point == pytest.approx(SHOPS, rel=1e-5)


@pytest.mark.parametrize("scaling", [True, False])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("loss", ["mse", "half-mse"])
def test_the_loss_is_that_of_the_rows(scaling, intercept, loss):
    table = random_table(50, 3)
    result = regress(table, scaling=scaling, intercept=intercept, loss=loss, start=(0.5,))
    *x, y = (column.values for column in table.columns)
    x = np.column_stack([np.ones(50)] * intercept + x)
    points = result.problem.objective.to_user(result.trace.points)
    expected = np.mean((points @ x.T - y) ** 2, axis=1) / (2 if loss == "half-mse" else 1)
    assert points[0] == pytest.approx(0.5)
    assert result.trace.values == pytest.approx(expected, rel=1e-10)
    assert result.point == pytest.approx(np.linalg.lstsq(x, y)[0], rel=1e-7)


@pytest.mark.parametrize("scaling", [True, False])
def test_a_line_with_scaling_on_or_off(scaling):
    result = regress(table_of(x=[10, 20, 30, 40], y=[25, 44, 66, 85]), scaling=scaling)
    assert (result.outcome, result.point) == ("converged", pytest.approx([4.5, 2.02], rel=1e-9))


def test_an_unscaled_line_diverges_or_crawls():
    result = regress(LINE, scaling=False, rate=0.01)
    assert (result.outcome, result.steps < 10) == ("diverged", True)
    assert "below 2.14e-5" in result.message
    assert np.isnan(reporter(result.problem).results(result.result).columns[1][:2]).all()
    result = regress(LINE, scaling=False, rate=1e-5, steps=10_000)
    assert (result.outcome, round(result.point[0], 2)) == ("step_limit", 0.29)


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (1.7e12 + np.arange(4) * 1000, [5, 7, 9, 11], [5 - 3.4e9, 0.002]),
        ([1, 2, 3, 4], [2, 4, 6, 8], [0, 2]),
        ([1, 2], [3, 5], [1, 2]),
        ([1e-9, 2e-9, 4e-9], [1e20, 3e20, 7e20], [-1e20, 2e29]),
    ],
)
def test_exact_lines(x, y, expected):
    result = regress(table_of(x=x, y=y))
    assert (result.outcome, result.point) == (
        "converged",
        pytest.approx(expected, rel=1e-9, abs=1e-9),
    )
    assert result.trace.values.min() >= 0


@pytest.mark.parametrize("seed", range(5))
def test_collinear_columns_reach_six_digits(seed):
    random = np.random.default_rng(seed)
    trend = np.arange(16.0)
    columns = {f"x{i}": 10**i * (100 + trend + random.normal(0, 0.1, 16)) for i in range(6)}
    result = regress(table_of(**columns, y=6e4 + 700 * trend + random.normal(0, 300, 16)))
    assert result.outcome == "converged"
    assert result.point == pytest.approx(result.problem.reference, rel=1e-6)


def test_where_descent_cannot_finish_the_verdict_says_what_will():
    x = np.linspace(-9, -3, 80)
    table = table_of(x=x, y=np.tanh(x + 6) + np.sin(40 * x) / 99)
    result = regress(table, degree=10, steps=3000, centre_powers=False)
    assert result.outcome == "step_limit"
    assert "collinear" in result.message
    assert with_fix(result).outcome == "converged"


def test_a_mini_batch_uses_only_its_rows():
    table = random_table(200, 2)
    result = regress(table, batch=7, rate=0.01, steps=40, scaling=False, seed=5, sampling="replace")
    *x, y = (column.values for column in table.columns)
    x, b, random = np.column_stack([np.ones(200), *x]), np.zeros(3), np.random.default_rng(5)
    for _ in range(40):
        rows = random.integers(200, size=7)
        b -= 0.01 * 2 / 7 * x[rows].T @ (x[rows] @ b - y[rows])
    assert result.point == pytest.approx(b, rel=1e-11)
    assert (
        regress(
            table, batch=7, rate=0.01, steps=40, scaling=False, seed=6, sampling="replace"
        ).point
        != result.point
    )


@pytest.mark.parametrize("batch", [1, 4, 32])
def test_mini_batches_settle_on_auto(batch):
    result = regress(random_table(500, 3), batch=batch)
    excess = result.trace.values / result.problem.floor - 1
    assert excess[-500:].max() < 0.01
    assert result.trace.rates[-1] < result.trace.rates[1] / 10
    assert result.outcome == "step_limit"
    assert with_fix(result).outcome == "converged"


def test_a_holdout_reports_both_test_errors():
    table = random_table(100, 2)
    result = regress(table, holdout=0.25, seed=3)
    sheet, held = (
        reporter(result.problem).results(result.result),
        result.problem.model.design.held_out,
    )
    expected = np.mean((held.predict(result.problem.reference) - held.y) ** 2)
    place = sheet.columns[0].index("Held-out loss")
    assert [sheet.columns[1][place], sheet.columns[2][place]] == pytest.approx([expected] * 2)
    other = result.problem.revised(result.problem.settings.changed(seed=4), table)
    assert other.model.design.held_out.rows.tolist() != held.rows.tolist()


def test_nothing_held_out_reaches_a_forecasts_training():
    change = np.random.default_rng(0).normal(size=500)
    spoilt = np.where(np.arange(500) < 400, change, 1e3 * change + 50)
    clean, other = (
        finish(build("forecast", table_of(p_change=c), batch=30, steps=99))
        for c in (change, spoilt)
    )
    np.testing.assert_array_equal(untimed(clean.trace), untimed(other.trace))


def test_a_forecast_beats_its_baseline_only_when_there_is_a_pattern():
    simulated, oil = (
        finish(build("forecast", table)) for table in (samples.simulated_stock(), samples.oil())
    )
    assert simulated.point == pytest.approx(samples.SIMULATED, abs=0.06)
    assert [
        reporter(r.problem).summary(r.result)["forecast"]["beats_baseline"]
        for r in (simulated, oil)
    ] == [
        True,
        False,
    ]
    assert "does not beat" in oil.message


def test_batch_sizes_are_compared_from_the_same_start():
    settings = {"batch": "1, 10, 100, all", "rate": 0.02, "steps": 500, "sampling": "replace"}
    lanes = finish(build("forecast", samples.simulated_stock(), **settings)).race.lanes
    assert [lane.label for lane in lanes] == [
        *("SGD, 1 row", "mini-batch 10", "mini-batch 100", "full batch")
    ]
    late = [lane.history.trace.values[-200:].mean() for lane in lanes]
    assert late == sorted(late, reverse=True)


@pytest.mark.parametrize("example", GALLERY.values(), ids=GALLERY)
def test_descent_meets_least_squares_on_each_curve(example):
    result = finish(build("curve_fit", example.table(), model=example.model))
    assert result.outcome == "converged"
    assert result.point == pytest.approx(result.problem.reference, rel=1e-8)


@pytest.mark.parametrize("start", [(), (60, None, None), (60, 0.2), (60, 0.2, 99)])
def test_a_held_parameter_is_no_unknown(start):
    table = GALLERY["exponential"].table()
    result = finish(build("curve_fit", table, fixed={"c": 20}, start=start))
    x, y = (column.values for column in table.columns)
    expected = curve_fit(lambda x, a, b: a * np.exp(-b * x) + 20, x, y, [60, 0.2])[0]
    assert (result.problem.names, result.point) == (("a", "b"), pytest.approx(expected, rel=1e-5))


def test_a_local_minimum_of_a_curve_is_not_passed_off_as_the_fit():
    x = np.linspace(0, 10, 60)
    result = finish(
        build("curve_fit", table_of(x=x, y=np.sin(2 * x)), model="y = sin(w*x)", start=(0.2,))
    )
    assert result.problem.reference == pytest.approx([2])
    assert "only a local minimum" in result.message
    assert with_fix(result).point == pytest.approx([2])


def test_a_model_error_is_marked_in_its_field():
    with pytest.raises(InputError) as caught:
        build("curve_fit", LINE, model="y = a*x +")
    assert (caught.value.field, caught.value.span is not None) == ("model", True)
