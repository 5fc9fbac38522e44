import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.errors import InputError
from engine.problems.many_variables import GALLERY
from engine.reports import reporter
from engine.reports.one_variable import turning_points_sheet
from tests.solving import build, finish, minimize, with_fix

TEXTBOOK = {"start": (1,), "rate": 0.001, "steps": 1000, "scaling": False}


def test_the_textbook_parabola():
    result = minimize("x^2+x-1", start=(1,), rate=0.01, steps=1000)
    assert result.point == [-0.49999999747554896]
    solution = result.problem.solve(-1, 1)
    assert solution.exact
    assert [(p.kind, p.x, p.value) for p in solution.points] == [("minimum", -0.5, -1.25)]


def test_a_cut_list_of_stationary_points_says_so():
    problem = build("one_variable", formula="sin(100x)")
    assert turning_points_sheet(problem.solve(-10, 10)).title.endswith("only 200 are listed")
    assert "only" not in turning_points_sheet(problem.solve(-1, 1)).title


def test_the_textbook_bowls():
    result = minimize("x1^2+x2^2+2x1+x2-1", start=(1, 1), rate=0.3, steps=50)
    assert [*result.point, result.value] == pytest.approx([-1, -0.5, -2.25], rel=1e-11)
    result = minimize(
        "x1^2+2x2^2-4x1-2x1x2", start=(1, 1), rate=0.1, stop="change", tolerance=1e-10
    )
    assert (result.steps, result.outcome) == (142, "converged")
    assert result.point == pytest.approx([3.9999671037483626, 1.9999796689983858], rel=1e-15)
    assert (result.problem.is_exact, result.problem.reference.tolist()) == (True, [4, 2])


@pytest.mark.parametrize("name", GALLERY)
def test_the_gallery(name):
    expected = "not_a_minimum" if name == "A saddle" else "converged"
    assert minimize(**GALLERY[name]).outcome == expected


def test_each_method_is_measured_against_the_valley_that_it_found():
    result = minimize("x^2/10 + sin(3x)", start=(4.4,), methods=["gd", "annealing"])
    sheet = reporter(result.problem).results(result.result)
    assert sheet.columns[2][0] > 3 > 0 > sheet.columns[2][1]
    assert max(sheet.columns[sheet.headers.index("Error")][:2]) < 1e-6


def test_the_automatic_start_is_neither_level_nor_undefined():
    assert minimize("(x-1)^2 + (y-1)^2").steps > 0
    assert minimize("x - ln(x - 1)").point == pytest.approx([2])


def test_a_hundred_variables():
    chain = "+".join(f"(x{i}-x{i + 1}^2)^2" for i in range(1, 100))
    result = minimize(chain, start=(0.5,))
    assert (len(result.point), result.value) == (100, pytest.approx(0, abs=1e-12))


def test_a_start_of_the_wrong_length_is_refused():
    with pytest.raises(InputError, match="one number for each of x, y"):
        minimize("x^2 + y^2", start=(1, 2, 3))


@given(st.floats(1e-300, 1e300))
def test_square_roots_to_fifteen_digits(number):
    result = finish(build("square_root", number=number))
    assert result.outcome == "converged"
    assert result.point[0] == pytest.approx(math.sqrt(number), rel=1e-15, abs=0)
    assert result.problem.heron()[-1] == pytest.approx(math.sqrt(number), rel=1e-15, abs=0)


def test_the_root_of_zero_and_of_a_negative_number():
    result = finish(build("square_root", number=0))
    assert (result.outcome, result.point) == ("converged", [0])
    with pytest.raises(InputError, match="no real square root"):
        build("square_root", number=-4)


def test_the_textbook_root():
    assert finish(build("square_root", number=5, **TEXTBOOK)).point == [2.2360679774997845]


@pytest.mark.parametrize(
    ("number", "start", "outcome"),
    [
        (5, 0, "not_a_minimum"),
        (400, 1, "oscillating"),
        (1000, 1, "diverged"),
        (1e200, 1, "undefined"),
    ],
)
def test_a_failed_run_is_never_shown_as_a_root(number, start, outcome):
    result = finish(build("square_root", number=number, **TEXTBOOK | {"start": (start,)}))
    assert result.outcome == outcome
    assert reporter(result.problem).summary(result.result)["root"] is None
    assert reporter(result.problem).results(result.result).columns[2][0] == "no root"
    assert with_fix(result).point == pytest.approx([math.sqrt(number)])


def test_the_negative_root_is_explained():
    result = finish(build("square_root", number=5, **TEXTBOOK | {"start": (-1,)}))
    assert "negative root" in result.message
    assert with_fix(result).point == pytest.approx([math.sqrt(5)])
