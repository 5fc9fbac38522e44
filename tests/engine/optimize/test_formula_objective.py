import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, log_expit

from engine.formula.boxes import plain_text
from engine.formula.functions import FUNCTIONS
from engine.formula.parser import parse
from engine.optimize.formula_objective import FormulaObjective


def objective(text):
    return FormulaObjective(parse(text))


def differences(function, x, h=1e-5):
    return np.array([(function(x + h * e) - function(x - h * e)) / (2 * h) for e in np.eye(len(x))])


def check_derivatives(f, x):
    scale = 1e-6 * (1 + abs(f.value(x)) + abs(f.gradient(x)).max())
    assert f.gradient(x) == pytest.approx(differences(f.value, x), rel=1e-4, abs=scale)
    assert f.hessian(x) == pytest.approx(differences(f.gradient, x), rel=1e-4, abs=scale)
    assert f.values(np.array([x, x])) == pytest.approx([f.value(x)] * 2)
    assert f.gradients(np.array([x, x]))[1] == pytest.approx(f.gradient(x), abs=scale)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function(name):
    inside = {"max": "xy, y^2", "min": "xy, y^2", "arcosh": "2+xy"}.get(name, "xy")
    check_derivatives(objective(f"{name}({inside})"), np.array([0.7, 0.4]))


# Text and its meaning, built side by side. Every form is smooth and defined everywhere.
LEAVES = [
    ("x", lambda x, y: x),
    ("y", lambda x, y: y),
    ("2", lambda *_: 2),
    ("0.5", lambda *_: 0.5),
]
FORMS = [
    ("({}+{})", lambda a, b: a + b),
    ("({}-{})", lambda a, b: a - b),
    ("({})({})", lambda a, b: a * b),
    ("(-({})^2+{})", lambda a, b: -(a**2) + b),
    ("({}/(1+({})^2))", lambda a, b: a / (1 + b**2)),
    ("(sin({})cos({}))", lambda a, b: math.sin(a) * math.cos(b)),
    ("((2+sin({}))^tanh({}))", lambda a, b: (2 + math.sin(a)) ** math.tanh(b)),
    ("(sqrt(1+({})^2)/e^cos({}))", lambda a, b: math.sqrt(1 + a**2) / math.exp(math.cos(b))),
]


def combined(form, left, right):
    return form[0].format(left[0], right[0]), lambda *at: form[1](left[1](*at), right[1](*at))


EXPRESSIONS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(combined, st.sampled_from(FORMS), inner, inner),
    max_leaves=8,
)


@settings(max_examples=200)
@given(EXPRESSIONS)
def test_random_formulas(expression):
    text, meaning = expression
    f, x = objective(f"{text}+xy"), np.array([0.7, -0.4])
    assert f.value(x) == pytest.approx(meaning(*x) + x.prod())
    check_derivatives(f, x)
    # What is shown, typed back in, is the same function.
    shown = [plain_text(line) for line in (f.formula.typeset(), *f.formula.typeset_gradient())]
    for line, expected in zip(shown, [f.value(x), *f.gradient(x)], strict=True):
        if "…" not in line:
            again = parse(line.partition("=")[2] + "+0xy")
            assert again.evaluate(*x) == pytest.approx(expected, abs=1e-9), line


NAMES = [f"x{i}" for i in range(100)]


@pytest.mark.parametrize(
    "text",
    [
        "".join(NAMES),
        "".join(f"(1+x/{i})" for i in range(100, 300)),
        "x+" * 999 + "x",
        "1/(x+" * 49 + "x" + ")" * 49,
        "sin(" * 49 + "+".join(NAMES[:6]) + ")" * 49,
    ],
    ids=["many factors", "long product", "long sum", "continued fraction", "deep"],
)
def test_formulas_at_the_limits(text):
    f = objective(text)
    check_derivatives(f, np.linspace(0.9, 1.1, len(f.formula.variables)))


@pytest.mark.parametrize(
    ("text", "x"), [("ln x", -1), ("x-ln x", -1), ("sqrt(x)^2", -1), ("x^1.5", -1), ("1/x", 0)]
)
def test_undefined_is_nan_or_infinite(text, x):
    f, point = objective(text), np.array([float(x)])
    results = [f.value(point), f.gradient(point), f.hessian(point), f.gradients(point[None])]
    assert not any(np.isfinite(result).any() for result in results)


def test_overflow_inside_a_formula():
    far = np.array([-1000.0])
    assert objective("e^-x").value(far) == math.inf
    sigmoid = objective("1/(1+e^-x)")
    assert (sigmoid.value(far), sigmoid.gradient(far)[0], sigmoid.hessian(far)[0, 0]) == (0, 0, 0)


def test_the_slope_of_abs_is_zero_at_its_corner():
    assert objective("|x|").gradients(np.array([[-2.0], [0], [3]])).ravel().tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("text", "quadratic", "convex"),
    [
        ("x1^2+2x2^2-4x1-2x1x2", True, True),
        ("(x+y)^2/3", True, True),
        ("x^2-1e-30y^2", True, False),
        ("xy", True, False),
        ("x^4", False, False),
        ("x^3/x", False, False),
    ],
)
def test_quadratics(text, quadratic, convex):
    assert (parse(text).is_quadratic, objective(text).is_quadratic) == (quadratic, convex)


@pytest.mark.parametrize("x", [-800, -2.5, 0, 0.3, 3, 800])
def test_activations_and_rounding_hold_at_any_size(x):
    expected = {
        "floor": math.floor(x),
        "ceil": math.ceil(x),
        "sigmoid": expit(x),
        "relu": max(x, 0),
        "softplus": -log_expit(-x),
    }
    point = np.array([float(x)])
    for name, value in expected.items():
        f = objective(f"{name}(x)")
        assert [f.value(point), *f.values(point[None])] == pytest.approx([value] * 2, rel=1e-14)
    assert objective("softplus(x)").gradient(point) == pytest.approx([expit(x)])
    assert objective("sigmoid(x)").gradient(point) == pytest.approx([expit(x) * expit(-x)])


def test_floor_and_ceil_are_still_names_without_a_bracket():
    assert parse("floor + (ceil - floor) x").variables == ("ceil", "floor", "x")
