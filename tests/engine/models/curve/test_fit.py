import numpy as np
import pytest
import statsmodels.api as sm

from engine.core.errors import InputError
from engine.core.progress import Cancelled
from engine.core.table import Column, Table
from engine.formula.model import parse_model
from engine.models.curve.fit import fit_curve
from engine.models.curve.gallery import GALLERY
from engine.reports import curve_fit
from engine.reports.fitting import predictions_sheet
from tests.solving import build

DECAY = "y = a*exp(-b*x) + c"
X = np.linspace(0, 10, 30)
NOISE = np.random.default_rng(0).normal(0, 0.1, 30)
Y = 3 * np.exp(-0.4 * X) + 1 + NOISE


def decay_with_known_answer(rows):
    """Noise at right angles to every derivative leaves (3, 0.4, 1) as the exact answer."""
    x = np.linspace(0, 10, rows)
    slopes = np.column_stack([np.exp(-0.4 * x), -3 * x * np.exp(-0.4 * x), x**0])
    noise = sm.OLS(np.random.default_rng(1).normal(0, 0.2, rows), slopes).fit().resid
    return x, 3 * np.exp(-0.4 * x) + 1 + noise, sm.OLS(noise, slopes).fit().bse


@pytest.mark.parametrize("rows", [12, 60_000])
@pytest.mark.parametrize(
    "start",
    [{}, {"b": 2}, {"a": 1, "b": 1, "c": 0}, dict.fromkeys("abc", 0), dict.fromkeys("abc", 500)],
)
def test_twelve_digits_from_any_start(fitted, rows, start):
    x, y, errors = decay_with_known_answer(rows)
    fit = fitted(DECAY, x, y, start=start)
    assert fit.coefficients == pytest.approx([3, 0.4, 1], rel=1e-12)
    assert fit.standard_errors == pytest.approx(errors, rel=1e-8)
    assert start.items() <= dict(zip(fit.terms, fit.start, strict=True)).items()


SHAPES = {
    "exponential": lambda u, x: np.exp(-3 * u) + 0.5,
    "logistic": lambda u, x: 1 / (1 + np.exp(12 * (u - 0.4))),
    "power": lambda u, x: (x / x.max()) ** 1.7,
    "gaussian": lambda u, x: np.exp(-((u - 0.7) ** 2) / 0.01) - 3,
    "michaelis-menten": lambda u, x: x / (x + 0.3 * x.max()),
}


@pytest.mark.parametrize("key", GALLERY)
@pytest.mark.parametrize(
    ("first", "last", "height"), [(0, 1e-6, 1e9), (0, 1e9, -1e-6), (1990, 2025, 1e4), (1, 9, -1)]
)
def test_the_gallery_needs_no_start_at_any_magnitude(fitted, key, first, last, height):
    x = np.linspace(first, last, 30)
    truth = height * SHAPES[key](X / 10, x)
    noise = 0.2 * np.ptp(truth) * NOISE
    assert fitted(GALLERY[key].model, x, truth + noise).residual_sum <= noise @ noise
    assert fitted(GALLERY[key].model, x, truth).r_squared == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize("example", GALLERY.values(), ids=GALLERY)
def test_a_sample_starts_visibly_off_and_repeats_from_its_seed(example):
    table = example.table()
    fit, again = (fit_curve(parse_model(example.model, table.names), table) for _ in range(2))
    assert "simulated" in table.name
    assert fit.r_squared > 0.98
    assert (fit.coefficients > 0).all()
    assert np.mean((fit.y - fit.predict(fit.start, fit.inputs)) ** 2) > 4 * fit.loss
    assert fit.start.tolist() == again.start.tolist()


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("y = a sin(w x + p) + c", lambda x: 2 * np.sin(11 * x + 1) + 3),
        ("y = a + b max(x - c, 0)", lambda x: 1 + 2 * np.maximum(x - 4, 0)),
        ("y = a x^n/(K^n + x^n)", lambda x: 2 * x**3 / (27 + x**3)),
        ("y = a(1 + r)^x", lambda x: 2 * 1.3**x),
        ("y = a ln(x + b) + c", lambda x: 2 * np.log(x + 0.5)),
    ],
)
def test_other_models_need_no_start(fitted, text, truth):
    x, noise = np.linspace(0, 10, 200), np.random.default_rng(2).normal(0, 0.1, 200)
    assert fitted(text, x, truth(x) + noise).residual_sum <= noise @ noise


def test_a_linear_model_agrees_with_statsmodels(table_of):
    table = table_of(x=X, z=np.cos(X), y=Y)
    fit = fit_curve(parse_model("log(y) = a + b*x + c*z", table.names), table)
    peer = sm.OLS(np.log(Y), np.column_stack([X**0, X, np.cos(X)])).fit()
    sheet = curve_fit.coefficients(fit, 0.9)
    expected = [peer.params, peer.bse, peer.tvalues, peer.pvalues, *peer.conf_int(0.1).T]
    assert np.array(sheet.columns[1:]) == pytest.approx(np.array(expected), rel=1e-9)
    statistics = dict(zip(*curve_fit.statistics(fit).columns, strict=True))
    assert (statistics["R²"], statistics["AIC"]) == pytest.approx((peer.rsquared, peer.aic))
    assert curve_fit.residuals(fit).columns[-1] == pytest.approx(peer.resid)

    new = table_of(x=[5, 12, np.nan], z=[0.5, 0, 0])
    frame = (
        peer.get_prediction([[1, 5, 0.5], [1, 12, 0]]).summary_frame(0.1).drop(columns="mean_se")
    )
    problem = build("curve_fit", table, model="log(y) = a + b*x + c*z", level=0.9)
    *numbers, notes = predictions_sheet(problem, new).columns[3:]
    assert np.array(numbers).T[:2] == pytest.approx(frame.to_numpy())
    assert np.isnan(np.array(numbers).T[2]).all()
    assert list(notes) == ["", "“x” is outside the training range, 0 to 10.", "“x” has no value."]
    band = fit.band([np.array([5.0, 12]), np.array([0.5, 0])], 0.9)
    assert pytest.approx(frame.to_numpy()[:, 1:3]) == np.array(band).T


def test_a_held_parameter_keeps_its_value_and_has_no_error(fitted):
    fit = fitted(DECAY, X, Y, fixed={"b": 0.4})
    peer = sm.OLS(Y, np.column_stack([np.exp(-0.4 * X), X**0])).fit()
    assert fit.free.tolist() == [True, False, True]
    assert fit.coefficients == pytest.approx(np.insert(peer.params, 1, 0.4))
    assert fit.standard_errors == pytest.approx(np.insert(peer.bse, 1, np.nan), nan_ok=True)
    assert fit.predict(peer.params, [X]) == pytest.approx(peer.fittedvalues)


def test_rows_with_blanks_are_left_out_and_named(fitted):
    fit = fitted("y = ax + b", [1, 2, 3, 4], [3, 5, np.nan, 9])
    assert fit.coefficients == pytest.approx([2, 1])
    assert fit.rows.tolist() == [2, 3, 5]
    assert fit.dataset.note() == "3 of 4 rows used; row 4 has a missing value. Blanks: 1 in “y”."
    assert np.isnan(curve_fit.coefficients(fit).columns[3]).all()  # an exact fit has no t


@pytest.mark.parametrize(
    ("text", "x", "y", "options", "says"),
    [
        ("y = a*b*x", X, Y, {}, "a, b cannot be told apart"),
        ("y = a*b*x", X + 2000, Y, {"start": {"a": 1, "b": 1}}, "a, b cannot be told apart"),
        ("y = a*exp(b*x + c)", X, Y, {}, "a, c cannot be told apart"),
        ("y = a*x + 0*b", X, Y, {}, "“b” has no effect"),
        ("y = a*ln(x) + b", X, Y, {}, "not defined on row 2"),
        ("y = a/x", np.arange(-4000, 5000), np.arange(9000), {}, "not defined on row 4002"),
        ("y = a*ln(-1 - x)", X, Y, {}, "no value on any row"),
        ("y = a*ln(b*x - 1)", X, Y, {"start": {"a": 1, "b": -1}}, "not defined at the start"),
        ("y = a*sqrt(b - x)", X, Y, {"start": {"b": 9.5}}, "not defined on rows 30, 31"),
        ("ln(y) = a*x", X, X, {}, "“ln.y.” is not defined on row 2"),
        (DECAY, X[:2], Y[:2], {}, "more parameters"),
        (DECAY, X, X**0, {}, "same in every row"),
        (DECAY, X, 1e200 * Y, {}, "too large"),
        (DECAY, X, 2 * X + 1, {}, "does not settle"),
        ("y = L/(1 + exp(-k(x - m)))", X, X > 5, {}, "does not settle"),
        (DECAY, X + 1e9, Y, {}, "“x” is so far from zero"),
        (DECAY, X, Y, {"start": {"q": 1}}, "no parameter “q”"),
        (DECAY, X, Y, {"fixed": dict.fromkeys("abc", 1)}, "Every parameter is held"),
    ],
)
def test_bad_input_is_named(fitted, text, x, y, options, says):
    with pytest.raises(InputError, match=says):
        fitted(text, x, y, **options)


def test_a_text_column_is_refused():
    columns = Column("x", "text", np.array(["a", "b"], object)), Column("y", "number", Y[:2])
    with pytest.raises(InputError, match="“x” does not hold numbers"):
        fit_curve(parse_model("y = a*x", ["x", "y"]), Table("", columns, np.arange(2)))


def test_a_fit_can_be_stopped_in_any_stage(fitted):
    x, y, _ = decay_with_known_answer(60_000)
    seen = []
    fitted(DECAY, x, y, progress=seen.append)
    assert seen == sorted(seen)
    for stage in set(seen):

        def stop(fraction, stage=stage):
            if fraction >= stage:
                raise Cancelled

        with pytest.raises(Cancelled):
            fitted(DECAY, x, y, progress=stop)
