import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.formula.parser import parse
from engine.formula.stationary import MOST_POINTS, stationary_points
from engine.optimize.formula_objective import quadratic_minimum

MIN, MAX, NEITHER = "minimum", "maximum", "neither"
ROOT2 = math.sqrt(2)


def solve(text, low=-5.0, high=5.3):
    return stationary_points(parse(text), low, high)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("x^2+x-1", [(-0.5, -1.25, MIN, "-1/2")]),
        ("x^3", [(0, 0, NEITHER, "0")]),
        ("(x-1000)^4", [(1000, 0, MIN, "1000")]),
        ("(x^2-2)^2", [(-ROOT2, 0, MIN, "-√2"), (0, 4, MAX, "0"), (ROOT2, 0, MIN, "√2")]),
        ("x+1/x", [(-1, -2, MAX, "-1"), (1, 2, MIN, "1")]),
        ("(x-pi)^3", [(math.pi, 0, NEITHER, "")]),
        ("x^3/x", []),
        ("1/x^2", []),
        ("x", []),
    ],
)
def test_exact_solutions(text, points):
    found = solve(text)
    assert found.exact
    assert [(p.x, p.value, p.kind, p.exact_text) for p in found.points] == points


@settings(max_examples=30)
@given(st.lists(st.integers(-9, 9), min_size=3, max_size=7))
def test_polynomials_agree_with_sympy(coefficients):
    import sympy

    poly = sympy.Poly([1, *coefficients], sympy.Symbol("x"))
    roots = [float(root.evalf(30)) for root in dict.fromkeys(poly.diff().real_roots())]
    points = solve(str(poly.as_expr())).points
    assert [point.x for point in points] == pytest.approx(roots, rel=1e-15)
    for point in points:
        if point.exact_text:
            assert parse(point.exact_text + "+x").evaluate(0) == pytest.approx(point.x)


def test_surds_are_in_lowest_terms():
    assert [p.exact_text for p in solve("2x^3-3x^2-6x").points] == ["(1 - √5)/2", "(1 + √5)/2"]
    assert [p.exact_text for p in solve("x^2+4/x").points] == ["∛2"]


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("e^x-2x", [(math.log(2), MIN)]),
        ("x ln x", [(1 / math.e, MIN)]),
        ("abs(x-1)", [(1, MIN)]),
        ("sqrt|x-0.3|", [(0.3, MIN)]),
        ("x^(2/3)", [(0, MIN)]),
        ("x+sin x", [(-math.pi, NEITHER), (math.pi, NEITHER)]),
        ("1/cos(x)^2", [(-math.pi, MIN), (0, MIN), (math.pi, MIN)]),
        ("e^(-100x^2)", [(0, MAX)]),
        ("x^1000", [(0, MIN)]),
        ("ln|x-0.3|", []),
        ("tan x", []),
        ("x^(1/3)", []),
    ],
)
def test_numerical_solutions(text, points):
    found = solve(text)
    assert not found.exact
    assert [point.kind for point in found.points] == [kind for _, kind in points]
    assert [point.x for point in found.points] == pytest.approx([x for x, _ in points], abs=1e-14)


def test_a_numerical_search_keeps_to_its_range_and_its_limit():
    assert [point.x for point in solve("cos x", 3, 7).points] == pytest.approx([math.pi, math.tau])
    crowded = solve("sin(100x)")
    assert crowded.crowded
    assert len(crowded.points) == MOST_POINTS


@pytest.mark.parametrize(
    ("text", "minimum"),
    [
        ("x1^2+2x2^2-4x1-2x1x2", [4, 2]),
        ("(3x-1+y)^2+(y+z)^2+7z^2", [1 / 3, 0, 0]),
        ("(x+y-3)^2+1e-9(x-y-1)^2", [2, 1]),
        ("+".join(f"(x{i}-{i})^2" for i in range(100)), list(range(100))),
    ],
)
def test_the_minimum_of_a_quadratic_is_exact(text, minimum):
    assert quadratic_minimum(parse(text)).tolist() == minimum


@pytest.mark.parametrize("text", ["x^2-y^2", "(x+y)^2", "x^2+y", "x^4"])
def test_no_unique_quadratic_minimum(text):
    assert quadratic_minimum(parse(text)) is None
