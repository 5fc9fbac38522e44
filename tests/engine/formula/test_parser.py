import contextlib
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.errors import InputError
from engine.formula.boxes import plain_text
from engine.formula.parser import parse
from engine.optimize.formula_objective import FormulaObjective

X, Y = 0.7, 1.3


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["2x", "2 x", "2*x", "2·x", "２ｘ", "x+x"], 2 * X),
        (["x^2", "x**2", "x²", "f(x)=x^2", "y = x^2", "x……2", "𝑥^{2}", "pow(x, 2)"], X**2),
        (["xy", "x×y", "x y", "z = xy", "f(x, y) = yx", r"x\cdot y"], X * Y),
        (["2x1x2", "2x₁x₂", "2x_1x_{2}"], 2 * X * Y),
        (["3(x+1)", "3[x+1]", "3{x+1}", "3【x＋1】"], 3 * (X + 1)),
        (["(x-1)(x+2)"], (X - 1) * (X + 2)),
        (["（x－1）^2", "(x−1)²", r"\left(x-1\right)^2"], (X - 1) ** 2),
        (["2pi x", "2πx", "2pix", "2*PI*x"], 2 * math.pi * X),
        (["|x-1|", "abs(x-1)", "||x|-1|"], abs(X - 1)),
        (["SIN(x)", "sin x", "sinx", "Sinx", "np.sin(x)", r"\sin x"], math.sin(X)),
        (["sin^2(x)", "sin²x", "sin(x)^2", "sin^2 x"], math.sin(X) ** 2),
        (["sin 2x", "sin2x", "2sinxcosx", "2 sin x cos x"], math.sin(2 * X)),
        (["xsinx", "sin(x)x"], X * math.sin(X)),
        (["sin x^2"], math.sin(X**2)),
        (["sin^-1(x)", "asin(x)", "arcsin x"], math.asin(X)),
        (["sint+cost"], math.sin(X) + math.cos(X)),
        (["-x^2", "0-x^2", "---x²"], -(X**2)),
        (["2^3^2+x"], 512 + X),
        (["2e-3x"], 0.002 * X),
        (["1/2x", "x÷2", "½x", r"\frac{x}{2}"], X / 2),
        (["e^x-2x", "exp(x)-2x"], math.exp(X) - 2 * X),
        (["xe^-x", "x exp[-x]"], X * math.exp(-X)),
        (["ln x", "log(x)", "ln|x|", "log_e x"], math.log(X)),
        (["ln x/x"], math.log(X) / X),
        (["lg x", "log10(x)", "log₁₀x", "log(x, 10)"], math.log10(X)),
        (["log3(x)", "log_3 x"], math.log(X, 3)),
        (["√x", "sqrt x", "x^.5", "x^(1/2)"], math.sqrt(X)),
        (["√2x"], math.sqrt(2) * X),
        (["(-x)^(1/3)", "∛(-x)", "-(-x)^(2/3)x^(-1/3)"], -(X ** (1 / 3))),
        (["x⁻¹", "x^-1"], 1 / X),
        (["max(x, y, 1)", "-min(-x, -y)"], Y),
    ],
)
def test_what_people_type(texts, expected):
    for text in texts:
        formula = parse(text)
        value = formula.evaluate(*[X, Y][: len(formula.variables)])
        assert value == pytest.approx(expected, rel=1e-14), text


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        ("(theta-1)^2+(rate+2)^2", ("rate", "theta")),
        ("x10+x2+x1", ("x1", "x2", "x10")),
        ("ax^2+bx+c", ("a", "b", "c", "x")),
        ("theta^2+θ", ("theta",)),
        ("cost+tax+distance+mass+age", ("age", "cost", "distance", "mass", "tax")),
        ("xmax-k_on", ("k_on", "xmax")),
        ("f(ab)=ab^2", ("ab",)),
        ("面积^2+2面积", ("面积",)),
    ],
)
def test_names(text, variables):
    assert parse(text).variables == variables


@pytest.mark.parametrize(
    ("text", "marked", "says"),
    [
        ("x^2+", "+", "missing after"),
        ("(x", "(", "to close"),
        ("x{1)", "{", "to close"),
        ("x)", ")", "closes nothing"),
        ("sinn(x)", "sinn", "Did you mean sin?"),
        ("exp2(x)", "exp2", "no function"),
        ("log1p(x)", "log1p", "no function"),
        ("5", "5", "no variable"),
        ("", "", "Type a formula"),
        ("（x）2", "2", "Put a sign"),
        ("1,5x", ",", "decimals"),
        ("x^2=4", "=", "belongs only"),
        ("x/(1-1)", "/(1-1)", "divides by zero"),
        ("log(x,1)", "log(x,1)", "divides by zero"),
        ("x+ln(-1)", "ln(-1)", "not a real number"),
        ("1e999x", "1e999", "range"),
        ("max(x)", "max", "two values"),
        ("sin(x,y)", "sin", "too many"),
        ("__import__('os')", "_", "no meaning"),
        ("x.real", ".", "no meaning"),
        ("x+9^9^9^9", "9^9^9", "too large"),
        ("(" * 51 + "x" + ")" * 51, "(", "50 levels"),
        ("x^" * 51 + "x", "^", "50 levels"),
        ("√" * 51 + "x", "√", "50 levels"),
        ("+".join(f"x{i}" for i in range(101)), "x100", "100 variables"),
    ],
)
def test_a_mistake_is_named_and_marked(text, marked, says):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert says in str(caught.value)
    assert text[slice(*caught.value.span)] == marked


def test_thousands_of_brackets_are_refused():
    with pytest.raises(InputError, match="2,000 characters"):
        parse("(" * 5000 + "x" + ")" * 5000)


@pytest.mark.parametrize(
    ("text", "echo", "derivative"),
    [
        ("1/2x", "x/2", "1/2"),
        ("x^2+x-1", "x^2 + x − 1", "2x + 1"),
        ("0.1x^2", "0.1x^2", "0.2x"),
        ("x*ln(x)", "x ln(x)", "ln(x) + 1"),
        ("x/(1+x^2)", "x/(1 + x^2)", "(1 − x^2)/(1 + x^2)^2"),
        ("(x-1)^2+(x-3)^2", "(x − 1)^2 + (x − 3)^2", "4x − 8"),
        ("sqrt(x)", "√x", "1/(2√x)"),
        ("1-(2-x)", "1 − (2 − x)", "1"),
    ],
)
def test_the_echo_reads_like_a_textbook(text, echo, derivative):
    formula = parse(text)
    assert plain_text(formula.typeset()) == f"f(x) = {echo}"
    assert [plain_text(line) for line in formula.typeset_gradient()] == [f"f′(x) = {derivative}"]


def test_a_long_gradient_is_cut():
    lines = parse("".join(f"x{i}" for i in range(100))).typeset_gradient()
    assert plain_text(lines[-1]) == "…"
    assert sum(len(plain_text(line)) for line in lines) < 1000


def test_evaluation_has_the_full_shape_and_is_a_copy():
    x = np.arange(3.0)
    assert parse("x+0y").evaluate(x, np.ones((2, 1))).shape == (2, 3)
    assert not np.shares_memory(parse("x").evaluate(x), x)


PIECES = [*"xy12.+-*/^()[]|,=²⁻½√e_ `面\\", "sin", "log", "max", "pi", "1e308", "0", "\\frac"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        formula = parse(text)
        assert all(map(plain_text, [formula.typeset(), *formula.typeset_gradient()]))
        point = np.full(len(formula.variables), -0.5)
        assert FormulaObjective(formula).hessian(point).dtype == float
