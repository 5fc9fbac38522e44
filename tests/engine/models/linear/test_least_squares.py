import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.core.errors import InputError
from engine.data.samples import shops
from engine.models.linear.build_design import build_design
from engine.models.linear.equation import equation
from engine.models.linear.least_squares import least_squares
from tests.engine.models.linear.tables import fit_of, named

X, Y = np.array([1, 2, 3, 4]), [3, 5, 8, 9]


def reasons(fit):
    return [item.reason() for item in fit.dropped]


@pytest.mark.parametrize(
    ("columns", "coefficients"),
    [
        ({"x": X, "y": Y}, [1, 2.1]),
        ({"x": 10 * X, "y": [25, 44, 66, 85]}, [4.5, 2.02]),
        ({"x": 1.7e12 + 1000 * (X - 1), "y": [5, 7, 9, 11]}, [5 - 3.4e9, 0.002]),
        ({"x": 1.7e15 + X, "y": Y}, [1 - 2.1 * 1.7e15, 2.1]),
        ({"x": X, "y": 2 * X}, [0, 2]),
        ({"x": [0.1, 0.2, 0.7], "y": [0.3, 0.6, 2.1]}, [0, 3]),
        ({"x": [1, 2], "y": [3, 5]}, [1, 2]),
        ({"g": list("AABBCC"), "y": [1, 3, 5, 7, 10, 12]}, [2, 4, 9]),
    ],
)
def test_known_answers(columns, coefficients):
    assert_allclose(fit_of(columns).coefficients, coefficients, rtol=1e-15)


def test_shops():
    fit = least_squares(build_design(shops(), "sales", ["area", "distance"]))
    assert_allclose(fit.coefficients, [65.3239163890, 41.5134782564, -0.3408826857], atol=1e-10)
    assert_allclose(fit.standard_errors, [55.7383441540, 6.2561170871, 0.0781407434], atol=1e-10)
    assert fit.r_squared == pytest.approx(0.9452358527, abs=1e-10)
    assert (
        equation(fit.design, fit.coefficients, 4) == "sales = 65.32 + 41.51*area - 0.3409*distance"
    )


def test_without_an_intercept_every_category_has_its_mean():
    fit = fit_of({"g": list("AABBCC"), "y": [1, 3, 5, 7, 10, 12]}, intercept=False)
    assert_allclose(fit.coefficients, [2, 6, 11])
    assert not fit.design.references


def test_constant_and_redundant_columns_are_dropped_and_named():
    fit = fit_of({"x": X, "z": 2 * X, "ones": [1] * 4, "y": Y})
    assert reasons(fit) == [
        "“z” was dropped because it adds nothing: z = 2*x.",
        "“ones” was dropped because it is 1 in every row used.",
    ]
    assert equation(fit.design, fit.coefficients) == "y = 1 + 2.1*x"


def test_without_an_intercept_a_constant_column_takes_its_place():
    fit = fit_of({"ones": [1] * 4, "zeros": [0] * 4, "x": X, "y": Y}, intercept=False)
    assert [item.name for item in fit.dropped] == ["zeros"]
    assert_allclose(fit.coefficients, [1, 2.1])


@pytest.mark.parametrize("rows", [12, 30_000])
@pytest.mark.parametrize(
    ("make", "relation"),
    [
        (lambda a, b: (a + b).round(2), "a + b"),
        (lambda a, b: a + b, "a + b"),
        (lambda a, b: 100 - a - b, "-a - b + 100"),
        (lambda a, b: 1.8 * b + 32, "1.8*b + 32"),
        (lambda a, b: np.array([float(f"{value / 3:.15g}") for value in a]), "0.33333333*a"),
    ],
)
def test_relations_allow_for_rounding(rows, make, relation):
    a, b, c, y = np.random.default_rng(0).uniform(0, 50, (4, rows)).round(2)
    fit = fit_of({"a": a, "b": b, "total": make(a, b), "c": c, "y": y})
    assert reasons(fit) == [f"“total” was dropped because it adds nothing: total = {relation}."]
    assert_allclose(fit.coefficients, fit_of({"a": a, "b": b, "c": c, "y": y}).coefficients, 1e-9)


def test_a_small_difference_of_large_columns_is_redundant():
    start, took, y = np.random.default_rng(0).uniform(0, 1000, (3, 40)).round(3)
    fit = fit_of({"start": start + 1.7e9, "end": start + took + 1.7e9, "took": took, "y": y})
    assert reasons(fit) == ["“took” was dropped because it adds nothing: took = -start + end."]


def test_a_column_constant_but_for_rounding():
    fit = fit_of({"c": [0.3, 0.1 + 0.2, 0.3, 0.3], "x": X, "y": Y})
    assert reasons(fit) == ["“c” was dropped because it is 0.3 in every row used."]


def test_powers_beyond_the_distinct_values_are_dropped():
    fit = fit_of({"x": [1, 2, 3] * 3, "y": [1, 4, 2, 2, 5, 3, 3, 6, 4]}, degree=4)
    assert [item.name for item in fit.dropped] == ["x^3", "x^4"]
    assert reasons(fit)[0].endswith("x^3 = -11*x + 6*x^2 + 6.")
    assert_allclose(fit.coefficients, [-6, 10.5, -2.5])


def test_a_power_can_outlive_its_column():
    a, b, y = np.random.default_rng(0).integers(0, 20, (3, 30))
    fit = fit_of({"a": a, "b": b, "c": a + b, "y": y}, degree=2, holdout=0.1)
    assert fit.design.terms == fit.design.held_out.terms
    assert fit.design.terms == ["Intercept", "a", "a^2", "b", "b^2", "c^2"]
    matrix = np.column_stack([np.ones(27), fit.design.matrix()])
    assert_allclose(fit.coefficients, np.linalg.lstsq(matrix, fit.design.y)[0], 1e-9)


def test_many_redundant_columns_among_others():
    random = np.random.default_rng(0)
    free = random.normal(size=(200, 30))
    mixed = [free[:, :n] @ random.normal(size=n) for n in range(1, 31)]
    matrix = np.column_stack(
        [column for pair in zip(free.T, mixed, strict=True) for column in pair]
    )
    fit = fit_of(named(matrix) | {"y": random.normal(size=200)})
    assert_array_equal(fit.design.matrix(), free)


@pytest.mark.parametrize("rows", [1000, 100_000])
@pytest.mark.parametrize("arrange", [np.sort, np.copy])
def test_indicators_that_add_up_to_one(rows, arrange):
    """Their many equal values make rounding errors pile up rather than cancel."""
    random = np.random.default_rng(0)
    a, (x, y) = arrange(random.integers(0, 2, rows)), random.normal(size=(2, rows))
    fit = fit_of({"a": a, "b": 1 - a, "x": x, "y": y})
    assert reasons(fit) == ["“b” was dropped because it adds nothing: b = -a + 1."]


def test_nothing_left_to_fit():
    with pytest.raises(InputError, match="“x” is the same in every row"):
        fit_of({"x": [5] * 4, "y": Y})
