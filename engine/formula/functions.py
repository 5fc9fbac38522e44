"""Every named function, once: its spellings, how to compute it, and its derivative."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.formula.algebra import add, divide, multiply, negate, power, subtract
from engine.formula.graph import HALF, MINUS_ONE, ONE, PI, TWO, ZERO, E, Node, node, number


@dataclass(frozen=True)
class Function:
    on_float: Callable[..., float]  # may raise where `on_array` gives NaN or infinity
    on_array: Callable[..., Any]
    slope: Callable[..., Node]  # in the first argument; those with two are symmetric
    aliases: str = ""
    restricted: bool = False  # undefined on a whole interval


def _erf(x: Any) -> Any:
    from scipy.special import erf

    return erf(x)


def _sign(x: float) -> float:
    return 1.0 if x > 0 else -1.0 if x < 0 else x * 0.0


def _sigmoid(x: Any) -> Any:
    return np.exp(-np.logaddexp(0, -x))  # 1/(1 + e⁻ˣ), without its overflow


def _square(u: Node) -> Node:
    return power(u, TWO)


def _over(u: Node) -> Node:
    return power(u, MINUS_ONE)


def _over_root(u: Node) -> Node:
    return power(u, negate(HALF))


def _logarithm_slope(base: int) -> Callable[[Node], Node]:
    return lambda u: divide(_over(u), node("ln", number(base)))


FUNCTIONS = {
    "sin": Function(math.sin, np.sin, lambda u: node("cos", u)),
    "cos": Function(math.cos, np.cos, lambda u: negate(node("sin", u))),
    "tan": Function(math.tan, np.tan, lambda u: _square(node("sec", u))),
    "cot": Function(
        lambda x: 1 / math.tan(x),
        lambda x: 1 / np.tan(x),
        lambda u: negate(_square(node("csc", u))),
    ),
    "sec": Function(
        lambda x: 1 / math.cos(x),
        lambda x: 1 / np.cos(x),
        lambda u: multiply(node("sec", u), node("tan", u)),
    ),
    "csc": Function(
        lambda x: 1 / math.sin(x),
        lambda x: 1 / np.sin(x),
        lambda u: multiply(MINUS_ONE, node("csc", u), node("cot", u)),
        "cosec",
    ),
    "arcsin": Function(
        math.asin, np.arcsin, lambda u: _over_root(subtract(ONE, _square(u))), "asin", True
    ),
    "arccos": Function(
        math.acos, np.arccos, lambda u: negate(_over_root(subtract(ONE, _square(u)))), "acos", True
    ),
    "arctan": Function(math.atan, np.arctan, lambda u: _over(add(ONE, _square(u))), "atan"),
    "sinh": Function(math.sinh, np.sinh, lambda u: node("cosh", u)),
    "cosh": Function(math.cosh, np.cosh, lambda u: node("sinh", u)),
    "tanh": Function(math.tanh, np.tanh, lambda u: _square(node("sech", u))),
    "sech": Function(
        lambda x: 1 / math.cosh(x),
        lambda x: 1 / np.cosh(x),
        lambda u: multiply(MINUS_ONE, node("sech", u), node("tanh", u)),
    ),
    "arsinh": Function(
        math.asinh, np.arcsinh, lambda u: _over_root(add(_square(u), ONE)), "asinh arcsinh"
    ),
    "arcosh": Function(
        math.acosh,
        np.arccosh,
        lambda u: _over_root(subtract(_square(u), ONE)),
        "acosh arccosh",
        True,
    ),
    "artanh": Function(
        math.atanh, np.arctanh, lambda u: _over(subtract(ONE, _square(u))), "atanh arctanh", True
    ),
    "ln": Function(math.log, np.log, _over, "log", True),
    "log10": Function(math.log10, np.log10, _logarithm_slope(10), "lg", True),
    "log2": Function(math.log2, np.log2, _logarithm_slope(2), "", True),
    "abs": Function(abs, np.abs, lambda u: node("sgn", u)),
    "sgn": Function(_sign, np.sign, lambda u: ZERO, "sign"),
    "heaviside": Function(
        lambda x: (1 + _sign(x)) / 2, lambda x: np.heaviside(x, 0.5), lambda u: ZERO
    ),
    "erf": Function(
        math.erf, _erf, lambda u: multiply(TWO, _over_root(PI), power(E, negate(_square(u))))
    ),
    "floor": Function(lambda x: float(math.floor(x)), np.floor, lambda u: ZERO),
    "ceil": Function(lambda x: float(math.ceil(x)), np.ceil, lambda u: ZERO),
    "sigmoid": Function(
        lambda x: 1 / (1 + math.exp(-x)),
        _sigmoid,
        lambda u: multiply(node("sigmoid", u), node("sigmoid", negate(u))),
    ),
    "relu": Function(
        lambda x: 0.0 if x < 0 else x, lambda x: np.maximum(x, 0), lambda u: node("heaviside", u)
    ),
    "softplus": Function(
        lambda x: math.log1p(math.exp(x)),
        lambda x: np.logaddexp(0, x),
        lambda u: node("sigmoid", u),
    ),
    # Unlike Python's own, these pass a NaN on.
    "max": Function(
        lambda a, b: a if a > b or a != a else b,
        np.maximum,
        lambda u, v: node("heaviside", subtract(u, v)),
    ),
    "min": Function(
        lambda a, b: a if a < b or a != a else b,
        np.minimum,
        lambda u, v: node("heaviside", subtract(v, u)),
    ),
}

# These are functions only before a bracket, since `floor` is also a good name for a parameter.
NEED_BRACKETS = ("floor", "ceil", "sigmoid", "relu", "softplus")
# The other names, and the function that each means. The parser turns the first few into powers.
SPELLINGS = {name: name for name in ("exp", "sqrt", "cbrt", "pow")} | {
    spelling: name
    for name, function in FUNCTIONS.items()
    if name not in NEED_BRACKETS
    for spelling in (name, *function.aliases.split())
}
