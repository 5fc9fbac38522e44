import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.core.errors import InputError
from engine.core.progress import Cancelled
from engine.models.automatic_columns import default_features, default_target
from engine.models.linear.build_design import build_design
from engine.models.linear.least_squares import least_squares
from tests.engine.models.linear.tables import design_of, named, table_of

X, Y = [1, 2, 3, 4], [3, 5, 8, 9]
DAYS = np.array(["2020-01-01", "2020-01-02", "2020-01-04", "2020-01-08"], "datetime64[s]")


@pytest.mark.parametrize(
    ("columns", "features"),
    [
        ({"id": X, "day": DAYS, "g": list("AABB"), "x": [4, 1, 2, 9], "y": Y}, ("x",)),
        ({"id": X, "name": list("PQRS"), "g": list("AABB"), "y": Y}, ("g",)),
        ({"id": X, "day": DAYS, "y": Y}, ("day",)),
        ({"y": Y, "id": X}, ("id",)),
        ({"name": list("PQRS"), "y": Y}, ()),
    ],
)
def test_defaults(columns, features):
    table = table_of(labels=["id"], **columns)
    assert default_target(table) == "y"
    assert default_features(table, "y") == features


def test_no_numeric_column():
    with pytest.raises(InputError, match="no numeric column"):
        default_target(table_of(g=list("AB")))


@pytest.mark.parametrize(
    ("columns", "options", "field", "cause"),
    [
        ({"x": X, "y": Y}, {"degree": 4}, "degree", r"more terms \(5\) than usable rows \(4\)"),
        ({"x": X, "y": Y}, {"degree": 16}, "degree", "from 1 to 15"),
        ({"x": X, "y": [0.1] * 4}, {}, "target", "same in every row"),
        ({"x": X, "y": list("abcd")}, {}, "target", "does not hold numbers"),
        ({"y": Y}, {}, "features", "at least one"),
        ({"x": [np.nan] * 4, "y": Y}, {}, "features", "“x” has no values"),
        ({"x": [1, np.nan], "y": [np.nan, 1]}, {}, "features", "No row has a value in every"),
        ({"g": list("AAAB"), "y": [1, 2, 3, np.nan]}, {}, "features", "missing.*“g” is always “A”"),
        ({"g": list("AAAA"), "y": Y}, {}, "features", "“g” is “A” in every row"),
        ({"x": [1e200, 1, 2, 3], "y": Y}, {}, "features", "too large or too small"),
        ({"x": np.multiply(X, 1e-70), "y": Y}, {"degree": 2}, "degree", r"x\^2"),
        ({"x": X, "y": Y}, {"holdout": 0.75}, "holdout", "Hold out fewer"),
        ({"x": X, "y": Y}, {"holdout": 1}, "holdout", "below 1"),
        ({"g": [f"n{n}" for n in range(3000)], "y": range(3000)}, {}, "features", "than 2,000"),
        (named(np.eye(140)) | {"y": range(140)}, {"degree": 15}, "degree", "2,101 terms"),
    ],
)
def test_refusals(columns, options, field, cause):
    with pytest.raises(InputError, match=cause) as caught:
        design_of(columns, **options)
    assert caught.value.field == field


def test_the_target_is_no_feature():
    with pytest.raises(InputError, match="both the target and a feature"):
        build_design(table_of(x=X, y=Y), "y", ["x", "y"])


@pytest.mark.parametrize("blank", [np.nan, np.inf])
def test_rows_without_a_value_are_named(blank):
    design = design_of({"x": X, "y": [3, 5, blank, 9]})
    assert design.dataset.note() == "3 of 4 rows used; row 4 has a missing value. Blanks: 1 in “y”."
    assert_allclose(least_squares(design).coefficients, [1, 2], rtol=1e-15)


@pytest.mark.parametrize("blank_row", [0, 3, 7])
@pytest.mark.parametrize(
    "rows", [slice(None), slice(1, 6, 2), slice(None, None, -1), np.array([[6, 0], [2, -1]])]
)
def test_matrix_and_predict_count_rows_within_the_design(blank_row, rows):
    x, g, y = np.arange(8.0), list("ABBACABC"), np.arange(8.0) ** 3
    y[blank_row] = np.nan
    design = design_of({"x": x, "g": g, "y": y}, degree=2)
    full = np.column_stack([x, x**2, np.equal(g, "B"), np.equal(g, "C")])
    expected = np.delete(full, blank_row, axis=0)[rows]
    assert design.terms == ["Intercept", "x", "x^2", "g[B]", "g[C]"]
    assert_array_equal(design.matrix(rows), expected)
    assert_array_equal(design.predict(np.arange(1.0, 6))[rows], 1 + expected @ [2, 3, 4, 5])


def test_columns_are_not_copied():
    table = table_of(x=X, y=Y)
    design = build_design(table, "y", ["x"])
    assert np.shares_memory(design.y, table.column("y").values)
    assert design.predictors[0].values is table.column("x").values


def test_dates_count_in_days():
    design = design_of({"day": DAYS, "y": Y})
    assert design.terms[1] == "(day - 2020-01-01)"
    assert_array_equal(design.matrix()[:, 0], [0, 1, 3, 7])


def test_moments_survive_an_offset():
    small = np.random.default_rng(0).integers(0, 1000, (50_000, 2)).astype(float)
    columns = {"x": small[:, 0] + 1.7e12, "c": np.full(50_000, 0.1), "y": small.sum(axis=1)}
    moments = design_of(columns).moments
    assert_allclose(moments.means, [1.7e12 + small[:, 0].mean(), 0.1, columns["y"].mean()], 1e-15)
    assert_allclose(moments.spreads, [small[:, 0].std(), 0, columns["y"].std()], 1e-13)
    assert_allclose(moments.correlation[0, 2], np.corrcoef(small[:, 0], columns["y"])[0, 1], 1e-13)


def test_holdout_is_seeded_and_kept_from_training():
    x, y = np.random.default_rng(0).normal(size=(2, 50))
    first, same, other = (design_of({"x": x, "y": y}, holdout=0.2, seed=s) for s in (1, 1, 2))
    assert_array_equal(first.rows, same.rows)
    assert not np.array_equal(first.rows, other.rows)
    assert sorted([*first.rows, *first.held_out.rows]) == list(range(50))
    assert first.dataset.note() == "40 of 50 rows used and 10 held out for testing."
    assert_allclose(first.moments.means, [x[first.rows].mean(), y[first.rows].mean()])


@pytest.mark.parametrize("seed", range(5))
def test_holdout_leaves_every_category_in_training(seed):
    g = ["A", *"B" * 17, "C", "D"]
    design = design_of({"g": g, "y": range(20)}, holdout=0.5, seed=seed)
    assert {g[row] for row in design.rows} == set("ABCD")


def test_work_can_be_cancelled():
    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        design_of({"x": X, "y": Y}, progress=cancel)
    with pytest.raises(Cancelled):
        least_squares(design_of({"x": X, "y": Y}), cancel)


def test_text_columns_are_named_when_they_leave_nothing_to_fit():
    table = table_of(size=["1A", "2B", "3C", "4D"], y=Y)
    with pytest.raises(InputError, match="read as text: size"):
        build_design(table, "y", default_features(table, "y"))
    with pytest.raises(InputError, match="read as text: size"):
        default_target(table_of(size=["1A", "2B"]))
