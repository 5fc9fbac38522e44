"""Hard designs against exact fractions: 13 digits of coefficients and 12 of standard errors."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.models.linear.twofold import as_written, exactly, gram, matmul
from tests.engine.models.linear.tables import digits, exact_fit, fit_of, named

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
few = settings(max_examples=25)


def written(values, places):
    return np.array([float(f"{value:.{places}g}") for value in values])


def fractions(values):
    """What a file holds: short decimals as they are written, computed numbers as they are."""
    short = np.array_equal(values, written(values, 15))
    return [Fraction(repr(value) if short else value) for value in values.tolist()]


def check(columns, degree=1, intercept=True):
    fit = fit_of(columns, degree=degree, intercept=intercept)
    *features, y = (fractions(values) for values in columns.values())
    terms = [[x**power for x in column] for column in features for power in range(1, degree + 1)]
    coefficients, errors = exact_fit([[Fraction(1)] * len(y)] * intercept + terms, y)
    assert not fit.dropped
    assert digits(fit.coefficients, coefficients) >= 13
    assert digits(fit.standard_errors, errors) >= 12
    return fit


@few
@given(seeds, st.integers(1, 15), st.sampled_from([0, 3, 2000, 1e6]), st.booleans(), st.booleans())
def test_polynomials_far_from_zero_or_skewed(random, degree, offset, skewed, intercept):
    x = offset + (random.lognormal(size=30) if skewed else random.uniform(-1, 1, 30))
    y = np.sin(x) + 0.01 * random.normal(size=30)
    check({"x": written(x, 11), "y": written(y, 6)}, degree, intercept)


@given(seeds, st.integers(0, 12), st.sampled_from([15, 17]), st.booleans(), st.integers(-9, 3))
def test_nearly_dependent_columns_in_any_units(random, condition, places, intercept, noise):
    left, right = (np.linalg.qr(random.normal(size=(rows, 5)))[0] for rows in (25, 5))
    x = left * np.logspace(0, -condition, 5) @ right
    y = x @ random.normal(size=5) + 10.0**noise * random.normal(size=25)
    columns = named(x * 10.0 ** random.integers(-40, 40, 5)) | {"y": y}
    check({name: written(values, places) for name, values in columns.items()}, 1, intercept)


@pytest.mark.parametrize("seed", range(6))
def test_the_hardest_corners(seed):
    random = np.random.default_rng(seed)
    x = written(2000 + random.lognormal(sigma=1.5, size=20), 11)
    check({"x": x, "y": written(random.normal(size=20), 6)}, degree=15)
    a, b, c = random.normal(size=(3, 20))
    check({"a": a, "b": a + 1e-11 * b, "y": 2 * a + 1e-11 * c})


@few
@given(seeds, st.integers(0, 11))
def test_large_offsets_in_feature_and_target(random, exponent):
    x, z, noise = random.normal(size=(3, 20)).round(2)
    columns = {"x": x + 10.0**exponent, "z": z, "y": 3 * x - z + noise + 7 * 10.0**exponent}
    check({name: written(values, 14) for name, values in columns.items()})


@pytest.mark.parametrize(
    ("offset", "likeness", "noise", "intercept", "twofold"),
    [
        (0, 0, 1, True, False),
        (50, 1, 1, True, False),
        (1, 0, 1, False, False),
        (0, 1e6, 1, True, True),
        (1e9, 0, 1, True, True),
        (0, 0, 1e-10, True, True),
    ],
)
def test_the_data_picks_the_path(monkeypatch, offset, likeness, noise, intercept, twofold):
    monkeypatch.setattr("engine.models.linear.least_squares.SMALL", 0)
    monkeypatch.setattr("engine.models.moments.BLOCK_CELLS", 1)
    a, b, c = np.random.default_rng(1).normal(size=(3, 1100))
    columns = {"a": a + offset, "b": b + likeness * a, "y": 5 + 2 * a - b + noise * c}
    assert check(columns, 1, intercept).solution.is_twofold == twofold


def test_large_ordinary_data_is_solved_without_scipy():
    script = (
        "import sys, numpy as np\n"
        "from tests.engine.models.linear.tables import fit_of\n"
        "x, y = np.random.default_rng(0).normal(size=(2, 100_000))\n"
        "fit = fit_of({'x': x, 'y': y})\n"
        "print(fit.solution.is_twofold, 'scipy' in sys.modules, 'pandas' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["False"] * 3


@given(st.integers(-(10**15) + 1, 10**15 - 1), st.integers(-130, 100))
def test_decimals_are_restored(mantissa, exponent):
    text = f"{mantissa}e{exponent}"
    (high,), (low,) = as_written(np.array([float(text)]))
    assert abs(Fraction(high) + Fraction(low) - Fraction(text)) <= abs(Fraction(text)) / 10**30


@pytest.mark.parametrize("text", ["999999999999999e-5", "0.999999999999999", "1e-7", "1e23"])
def test_decimals_beside_a_power_of_ten(text):
    (high,), (low,) = as_written(np.array([float(text)]))
    assert abs((Fraction(high) + Fraction(low)) / Fraction(text) - 1) < 1e-30


def test_computed_numbers_are_left_as_they_are():
    assert not as_written(np.array([0.1, 0.1 + 0.2]))[1].any()


def test_products_keep_28_digits():
    a = np.random.default_rng(0).normal(size=(3, 200))
    exact = np.vectorize(Fraction, otypes=[object])
    for high, low in (gram(exactly(a)), matmul(exactly(a), exactly(a.T))):
        assert np.abs(exact(high) + exact(low) - exact(a) @ exact(a.T)).max() < 200 * 1e-28
