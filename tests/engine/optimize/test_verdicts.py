import pytest

from tests.solving import minimize, with_fix

FIXABLE = [
    ("x^2", {"start": (1,), "rate": 1}, "oscillating", "below 1,"),
    (
        "x^2",
        {"start": (1,), "rate": 1, "stop": "change", "tolerance": 1e-9},
        "oscillating",
        "below 1,",
    ),
    ("x^2", {"start": (1,), "rate": 1.1}, "diverged", "below 1,"),
    ("x^2", {"start": (1,), "rate": 1.001}, "diverged", "below 1,"),
    ("x^2", {"start": (1,), "rate": 1.1, "steps": 5}, "diverged", "overshoots"),
    ("x^2", {"start": (1,), "rate": 4, "methods": ["momentum"]}, "diverged", "below 1.9."),
    ("x^4", {"start": (2,), "rate": 1}, "diverged", "too large"),
    ("e^x - 2x", {"start": (-3,), "rate": 500}, "diverged", "too large"),
    ("abs(x-1)", {"start": (0.33,), "rate": 0.1}, "oscillating", "to and fro"),
    ("x^2", {"start": (1,), "rate": 1e-9, "steps": 1000}, "step_limit", "7e9 steps"),
    ("x^2", {"start": (1,), "rate": 1e-30}, "step_limit", "stalled"),
    ("x^2", {"start": (1,), "rate": 0.999, "steps": 100}, "step_limit", "overshoots"),
    ("x^4", {"start": (1,), "rate": 0.01, "steps": 5000}, "step_limit", "Too slow"),
    ("(x-1)^2", {"start": (1e6,), "steps": 15}, "step_limit", "Too slow"),
    (
        "x^2",
        {"start": (1,), "rate": 1e-9, "stop": "change", "tolerance": 1e-6},
        "stopped",
        "stopping rule",
    ),
    ("1e-12(x-3)^2", {"start": (1,), "rate": 0.1, "tolerance": 1e-6}, "stopped", "stopping rule"),
    ("x^4 - x^2", {"start": (0,)}, "not_a_minimum", "local maximum"),
    ("x^2 - y^2 + y^4", {"start": (1, 0)}, "not_a_minimum", "saddle"),
    ("x*ln(x)", {"start": (-1,)}, "undefined", "not defined at the start"),
    ("x*ln(x)", {"start": (2,), "rate": 2}, "undefined", "not defined"),
    ("x^3 - 3x", {"start": (-2,)}, "diverged", "no lowest value"),
    ("x^3 - 3x", {"start": (10,), "rate": 0.1}, "diverged", "past the minimum at 1."),
    ("(1-x)^2+100(y-x^2)^2", {"start": (-1.2, 1), "rate": 0.002}, "oscillating", "to and fro"),
    ("(x-1e-7)^2", {"rate": 0.1, "steps": 80}, "step_limit", "not converged"),
    ("-x^2", {}, "diverged", "no lowest value in that direction"),
]


@pytest.mark.parametrize(("formula", "settings", "outcome", "words"), FIXABLE)
def test_a_failure_is_named_and_its_fix_works(formula, settings, outcome, words):
    result = minimize(formula, **settings)
    assert result.outcome == outcome
    assert words in result.message
    assert all(abs(number) < float("inf") for number in result.point)
    assert with_fix(result).outcome == "converged"


@pytest.mark.parametrize(
    ("formula", "start", "outcome"),
    [
        ("x^2-y^2", (1, 0), "not_a_minimum"),
        ("x^3", (0,), "not_a_minimum"),
        ("x^3", (1,), "not_a_minimum"),
        ("x^3 + 1", (0,), "not_a_minimum"),
        ("-x^4", (0,), "not_a_minimum"),
        ("x^2 - |x|", (0,), "not_a_minimum"),
        ("-abs(x)", (0,), "not_a_minimum"),
        ("x^2 + y^3", (1, 0), "not_a_minimum"),
        ("x y", (0, 0), "not_a_minimum"),
        ("-e^(-x^2)", (40,), "not_a_minimum"),
        ("x^5", (1,), "not_a_minimum"),
        ("(x-1)^7 + 1", (3,), "not_a_minimum"),
        ("x^5 + y^2", (1, 1), "not_a_minimum"),
        ("(y-x^2)(y-2x^2)", (0, 0), "not_a_minimum"),
        ("(y-x^2)(y-3x^2)", (0, 1), "not_a_minimum"),
        ("x^4 - 1e-8x^2", (0,), "not_a_minimum"),
        ("(x-2000)^4 - (x-2000)^2", (2000,), "not_a_minimum"),
        ("1/x", (-1,), "diverged"),
        ("tan(x)", (1,), "diverged"),
        ("ln(x^2)", (1,), "diverged"),
        ("ln|x| + x^2", (1,), "diverged"),
        ("|x-1| + |x+2|", (0,), "converged"),
        ("|x-1| + |x+2| + |x-5| + |x-7|", (10,), "converged"),
        ("max(0, 1-x)", (0,), "converged"),
        ("x", (1,), "diverged"),
        ("x^2 + y", (1, 1), "diverged"),
        ("e^x", (1,), "diverged"),
        ("1/x", (1,), "diverged"),
        ("sqrt(x)", (1,), "undefined"),
        ("x^4", (0,), "converged"),
        ("(x+y)^2", (1, 2), "converged"),
        ("x^2 y^2", (1, 2), "converged"),
    ],
)
def test_only_a_minimum_is_called_one(formula, start, outcome):
    assert minimize(formula, start=start).outcome == outcome


@pytest.mark.parametrize(
    ("formula", "start", "place"),
    [
        ("x^(2/3)", (1,), "at 0,"),
        ("(x-1)^(2/3)", (3,), "at 1,"),
        ("sqrt(x^2+y^2)", (1, 2), "= (0, 0),"),
        ("(x-1e-12)^2", (1,), "at 1e-12,"),
    ],
)
def test_the_verdict_names_the_place(formula, start, place):
    result = minimize(formula, start=start)
    assert (result.outcome, place in result.message) == ("converged", True)


@pytest.mark.parametrize("method", ["adam", "rmsprop", "random-search"])
def test_the_tip_of_a_cone_is_a_minimum(method):
    rate = None if method == "random-search" else "0.2*0.99^t"
    result = minimize("sqrt((x-1)^2+(y-2)^2)", start=(5, -3), methods=[method], rate=rate)
    assert (result.outcome, result.point) == ("converged", pytest.approx([1, 2]))


@pytest.mark.parametrize(
    ("formula", "start", "outcome"),
    [
        ("x^2 + y^4 - 0.001y^3", (1, 0), "not_a_minimum"),  # lower for 0 < y < 0.001
        ("x^2 + y^4 + 0.0001y^3", (1, 0), "not_a_minimum"),
        ("x^6 - 1e-7x^4", (0,), "not_a_minimum"),
        ("x^2 + y^2 + x y z", (0, 0, 2), "not_a_minimum"),  # -t³ at (t, -t, 2 + t)
        ("w^2 + x y z + x^4 + y^4 + z^4", (1, 0, 0, 0), "not_a_minimum"),
        ("x^2 + y^2 + x y z", (0, 0, 1.99), "converged"),
        ("x^2 + y^4 - 0.001y^3 + 1e-6y^2", (1, 0), "converged"),
        ("w^2 + x^2 y^2 z^2 + x^4 + y^4 + z^4", (1, 0, 0, 0), "converged"),
        ("x^4 - 4x^3 + 6x^2 - 4x + 1", (1,), "converged"),
    ],
)
def test_a_fall_that_is_narrow_or_needs_several_flat_directions(formula, start, outcome):
    assert minimize(formula, start=start, methods=["gd"]).outcome == outcome


def test_being_flung_among_close_ripples_is_not_converging():
    result = minimize("sin(x^3 + 1)/sin(1)", start=(-2,), rate=0.5, steps=3, methods=["nesterov"])
    assert result.outcome != "converged"


def test_a_crawl_towards_a_shelf_has_not_diverged():
    assert minimize("x^3", start=(1,), rate=0.1, steps=100).outcome == "step_limit"


@pytest.mark.parametrize("formula", ["x", "x^2 + y", "(x - y)^2 + x"])
def test_an_endless_slope_diverges_at_a_typed_rate_too(formula):
    assert minimize(formula, rate=0.1, steps=100).outcome == "diverged"


def test_divergence_stops_early():
    assert minimize("x^2", start=(1,), rate=1.1, steps=10**6, stop="never").steps < 100


def test_digits_are_not_claimed_beyond_what_rounding_allows():
    result = minimize("x^4-4x^3+6x^2-4x+1", start=(2,))
    claimed = int(result.message.split("right to ")[1].split()[0])
    assert abs(result.point[0] - 1) < 10.0 ** (1 - claimed)


@pytest.mark.parametrize("method", ["bfgs", "line-search"])
@pytest.mark.parametrize("start", [0.5, 1])
def test_a_function_that_only_rises_has_no_minimum_however_far_out(method, start):
    assert minimize("x + tan(x^3)", start=(start,), methods=[method]).outcome != "converged"


@pytest.mark.parametrize(
    ("formula", "start", "method", "value"),
    [
        ("(a*b*c-2)^2", (1, 0.5, 0.3), "auto", 0),
        ("(x*y-1)^2", (3, 1), "adam", 0),
        ("+".join(f"({i}(x1+2x2+3x3+4x4)-1)^2" for i in range(1, 9)), (1,), "auto", 28 / 17),
        ("x^2 + 2xy + y^2 + 7", (1, 2), "gd", 7),
    ],
)
def test_a_valley_of_minima_is_named(formula, start, method, value):
    result = minimize(formula, start=start, methods=[method])
    assert (result.outcome, result.value) == ("converged", pytest.approx(value, abs=1e-12))
    assert "whole valley of minima" in result.message


def test_a_crease_that_falls_on_is_no_minimum():
    bukin = "100*sqrt(abs(y-0.01*x^2))+0.01*abs(x+10)"
    result = minimize(bukin, start=(-8, 1), methods=["bfgs"])
    assert (result.outcome, "crease" in result.message) == ("step_limit", True)


def test_automatic_limits_count_work_and_still_repeat_exactly(monkeypatch):
    monkeypatch.setattr("engine.optimize.runs.spec.WORK", 2e5)
    result = minimize("(x-1)^2+(y-0.2)^2+abs(x)+abs(y)", start=(3, 1))
    assert sum(result.trace.evaluations) < 30_000
    assert "crease" in result.message
    assert with_fix(result).point == pytest.approx([0.5, 0], abs=1e-6)
    slow = result.problem.race()
    while not slow.finished:
        slow.advance(7)
    assert slow.step == result.steps


@pytest.mark.parametrize("method", ["auto", "gd", "newton", "bfgs"])
@pytest.mark.parametrize(
    ("formula", "start"),
    [
        ("ln(1+exp(-x))", (0,)),
        ("ln(1+exp(-x)) + (y-1)^2", (0, 0)),
        ("exp(-x-y) + (x-y)^2 + 3", (0, 1)),
        ("x e^(-x)", (2,)),
        ("atan(x)", (1,)),
        ("1e6*(1 + x/sqrt(1+x^2))", (0,)),
    ],
)
def test_a_function_that_levels_off_for_ever(formula, start, method):
    result = minimize(formula, start=start, methods=[method], steps=2000)
    assert (result.outcome, "levels off" in result.message) == ("diverged", True)


@pytest.mark.parametrize("method", ["auto", "gd", "newton", "bfgs"])
def test_ground_made_level_by_rounding_is_no_minimum(method):
    assert minimize("x - sqrt(x^2-1)", start=(2,), methods=[method]).outcome == "diverged"


def test_a_far_minimum_is_not_taken_for_levelling_off():
    assert (
        minimize("ln(1+exp(-x)) + 1e-9x^2", start=(0,), rate=1, steps=500).outcome == "step_limit"
    )


@pytest.mark.parametrize(("steps", "outcome"), [(50, "step_limit"), (None, "converged")])
def test_overshooting_is_named_even_where_it_converges(steps, outcome):
    result = minimize("x^2", start=(1,), rate=0.99, steps=steps)
    assert (result.outcome, "overshoots at every step" in result.message) == (outcome, True)


@pytest.mark.parametrize(
    ("formula", "start", "place", "lowest"),
    [
        ("x^4-3x^2+x", (2,), "-1.30084", -3.513905),
        ("x^4-3x^2+x + y^2", (2, 1), "(-1.30084, 0)", -3.513905),
    ],
)
def test_a_lower_minimum_is_named_with_a_start_that_reaches_it(formula, start, place, lowest):
    result = minimize(formula, start=start)
    assert f"A lower one lies at {place}," in result.message
    assert (with_fix(result).value, with_fix(result).verdict.fix) == (pytest.approx(lowest), None)
    assert minimize("(x^2 - 1)^2", start=(2,)).verdict.fix is None  # the other is only as low


@pytest.mark.parametrize(
    ("formula", "settings"),
    [("max(0,1-x)^2", {"start": (0,), "rate": 0.1}), ("max(x,0)^2 + y^2", {"start": (1, 1)})],
)
def test_a_level_that_is_reached_past_a_corner_is_a_minimum(formula, settings):
    result = minimize(formula, **settings)
    assert (result.outcome, result.value) == ("converged", pytest.approx(0, abs=1e-20))


def test_a_floor_that_slopes_however_slightly_is_no_valley_of_minima():
    assert minimize("(x*y-1)^2 + x^2", start=(1, 1), methods=["newton"]).outcome != "converged"
    cone = minimize("sqrt((x-1)^2 + (y-2)^2)", start=(0, 0))
    assert (cone.outcome, "valley" in cone.message) == ("converged", False)


def test_plain_descent_on_auto_nears_the_tip_of_a_cone():
    assert minimize("sqrt(x^2 + y^2)", start=(1, 2), methods=["gd"]).value < 0.2


def test_plain_descent_names_the_corner_that_it_jumps_across():
    result = minimize("(x-1)^2+(y-0.2)^2+abs(x)+abs(y)", start=(3, 1), methods=["gd"])
    assert (result.outcome, "corner" in result.message) == ("oscillating", True)
