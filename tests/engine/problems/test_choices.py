"""What the automatic choice of columns takes, and what is said of blanks and missing codes."""

import numpy as np
import pytest

from tests.solving import build
from tests.tables import random_table, table_of

NAN = np.nan
A, B, C = np.random.default_rng(0).normal(size=(3, 10))


@pytest.mark.parametrize(
    ("names", "target"),
    [
        (["y", "x1", "x2"], "y"),
        (["x", "Y (mm)", "sd"], "Y (mm)"),
        (["Target", "a", "b"], "Target"),
        (["label", "x", "y"], "label"),
        (["因变量", "甲", "乙"], "因变量"),
        (["yield", "targets met", "z"], "z"),
    ],
)
def test_a_column_named_as_the_target_is_the_target(names, target):
    table = table_of(**dict(zip(names, (A, B, C), strict=True)))
    assert build("regression", table).model.points.target == target
    other = next(name for name in names if name != target)
    assert (
        build("curve_fit", table, model=f"f(`{other}`) = p*`{other}` + q").model.points.target
        == target
    )


def blanked(values, rows):
    values = np.array(values, float)
    values[rows] = NAN
    return values


def test_the_emptiest_columns_go_until_half_the_rows_remain():
    table = table_of(
        old=blanked(B, slice(3, None)),
        patchy=blanked(C, slice(4)),
        new=blanked(B, slice(8)),
        area=A,
        price=2 * A + 1,
    )
    problem = build("regression", table)
    assert (problem.names, len(problem.model.dataset.training)) == (
        ("Intercept", "patchy", "area"),
        6,
    )
    assert "over half of the rows: new, old." in problem.remarks()[0]
    assert "half" not in build("regression", table, features=["old"]).remarks()[0]


@pytest.mark.parametrize(
    ("key", "settings"), [("regression", {}), ("curve_fit", {"model": "y = p*a + q*b + r*c"})]
)
def test_the_note_names_the_columns_that_cost_the_most_rows(key, settings):
    table = table_of(a=blanked(A, [0]), b=A * B, c=blanked(C, [1, 2, 3]), y=B)
    (note,) = build(key, table, **settings).remarks()
    assert note == (
        "6 of 10 rows used; rows 2, 3, 4, 5 have missing values. Blanks: 3 in “c”, 1 in “a”."
    )


def test_no_complete_row_blames_the_blank_columns_and_not_the_last():
    table = table_of(a=blanked(A, slice(7)), b=blanked(B, slice(6, None)), c=C, y=A)
    with pytest.raises(Exception, match=r"Blanks: 7 in “a”, 4 in “b”\.$"):
        build("regression", table, features=["a", "b", "c"])


@pytest.mark.parametrize(
    ("usual", "code", "times"),
    [
        ((10, 30), -200, 2),
        ((400, 2700), -200, 3),
        ((18, 80), -1, 4),
        ((1, 5), 99, 1),
        ((-5, 5), -999.9, 1),
        ((0, 900), 9999, 2),
    ],
)
def test_a_missing_code_is_found(usual, code, times):
    x = np.linspace(*usual, 60)
    x[5 : 5 + times] = code
    (finding,) = codes(table_of(x=x, y=np.sin(np.arange(60))))
    assert (finding.kind, float(finding.missing_code)) == ("missing_code", code)
    assert finding.message.endswith(f"in {times} cell{'s' * (times > 1)} of “x”.")


@pytest.mark.parametrize(
    "x",
    [
        [-1, 0, 1, 2, 3, 4] * 3,
        [0, 1, 3, 10, 30, 100, 1000] * 2,
        [*range(20, 100), 99],
        [-100, -100, -60, -20, 5, 40],
        [-1, 1] * 5,
    ],
)
def test_ordinary_values_are_no_code(x):
    assert not codes(table_of(x=x, y=np.sin(np.arange(len(x)))))
    assert not codes(random_table(200, 4))


def codes(table):
    return [each for each in build("regression", table).findings() if each.kind == "missing_code"]
