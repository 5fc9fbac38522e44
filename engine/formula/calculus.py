"""Exact derivatives, in the form that a textbook would give."""

import math
from collections.abc import Iterable, Mapping

from engine.formula.algebra import (
    add,
    apply,
    divide,
    multiply,
    power,
    split_exponent,
    subtract,
)
from engine.formula.functions import FUNCTIONS
from engine.formula.graph import ONE, TWO, ZERO, Node, fold, node, walk


def derivative(expression: Node, name: str) -> Node:
    """The partial derivative of a simplified expression with respect to one name."""
    return derivatives_along([expression], {name: ONE})[0]


def derivatives_along(expressions: Iterable[Node], direction: Mapping[str, Node]) -> list[Node]:
    """How fast each expression changes when each name changes at its rate in `direction`."""
    expressions = list(expressions)
    moving = frozenset(direction)
    rates: dict[Node, Node] = {}
    for item in walk(expressions, descend=lambda item: not moving.isdisjoint(item.names)):
        if moving.isdisjoint(item.names):
            rates[item] = ZERO
        elif item.op == "variable":
            rates[item] = direction[item.value]
        else:
            rates[item] = _chain_rule(item, [rates[arg] for arg in item.args])
    return [rates[expression] for expression in expressions]


def _chain_rule(item: Node, rates: list[Node]) -> Node:
    if item.op in ("sum", "group"):
        return add(*(rate for rate in rates if rate is not ZERO))
    if item.op == "product":
        return _product_rule(item.args, rates)
    if item.op == "power":
        return _power_rule(item, *rates)
    slope = FUNCTIONS[item.op].slope
    orders = (item.args, item.args[::-1])
    return add(*(multiply(slope(*args), rate) for args, rate in zip(orders, rates, strict=False)))


def _product_rule(factors: tuple[Node, ...], rates: list[Node]) -> Node:
    steady = [factor for factor, rate in zip(factors, rates, strict=True) if rate is ZERO]
    moving = [pair for pair in zip(factors, rates, strict=True) if pair[1] is not ZERO]
    terms = [
        multiply(rate, *(other for j, (other, _) in enumerate(moving) if j != i))
        for i, (_, rate) in enumerate(moving)
    ]
    below = [base for base, n in (split_exponent(factor) for factor, _ in moving) if n == -1]
    if len(terms) > 1 and len(below) == 1:
        # The quotient rule is the product rule over a common denominator.
        common = power(below[0], TWO)
        return multiply(*steady, divide(add(*(multiply(term, common) for term in terms)), common))
    return multiply(*steady, add(*terms))


def _power_rule(item: Node, base_rate: Node, exponent_rate: Node) -> Node:
    base, exponent = item.args
    if exponent_rate is ZERO:
        return multiply(exponent, power(base, subtract(exponent, ONE)), base_rate)
    through_base = multiply(exponent, divide(base_rate, base))
    return multiply(item, add(multiply(exponent_rate, apply("ln", base)), through_base))


def within_domain(results: Iterable[Node], typed: Node) -> list[Node]:
    """The results, made NaN outside the domain of `typed`: ln x has no slope at -1, as 1/x says."""
    restricted = [item for item in walk([typed]) if item.names and _is_restricted(item)]
    if not restricted:
        return list(results)
    zero_or_nan = node("product", ZERO, node("sum", *restricted))
    return [node("sum", result, zero_or_nan) for result in results]


def _is_restricted(item: Node) -> bool:
    if item.op == "power":
        return item.args[1].op == "number" and item.args[1].value.denominator % 2 == 0
    return item.op in FUNCTIONS and FUNCTIONS[item.op].restricted


def degree(expression: Node, names: Iterable[str]) -> float:
    """As a polynomial in `names`, before any terms cancel; infinite if it is not one."""
    chosen = frozenset(names)

    def combine(item: Node, degrees: list[float]) -> float:
        if chosen.isdisjoint(item.names):
            return 0
        if item.op == "variable":
            return 1
        if item.op in ("sum", "group"):
            return max(degrees)
        if item.op == "product":
            return sum(degrees)
        exponent = split_exponent(item)[1]
        if item.op == "power" and isinstance(item.args[1].value, int) and exponent > 0:
            return float(degrees[0]) * min(float(exponent), 1e9)
        return math.inf

    return fold(expression, combine)
