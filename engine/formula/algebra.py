"""Builders that simplify as a person would. They may widen a domain: x/x becomes 1."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from engine.formula.graph import MINUS_ONE, ONE, ZERO, E, Node, Rational, node, number, walk

# The product rule squares the width of a product, so wider ones are split into "group" nodes.
_WIDEST_PRODUCT = 8
_LARGEST_EXACT_BITS = 2200  # enough for any float; longer numbers stay unevaluated
_FACTOR_RANKS = {"number": 0, "constant": 1, "variable": 2, "sum": 3}


def simplify(expression: Node) -> Node:
    return substitute([expression], {})[0]


def substitute(expressions: Sequence[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    """The expressions with some of their parts replaced, and then simplified."""
    done = dict(replacements)
    for item in walk(expressions, replacements):
        done[item] = apply(item.op, *(done[arg] for arg in item.args)) if item.args else item
    return [done[expression] for expression in expressions]


def apply(op: str, *args: Node) -> Node:
    if op == "sum":
        return add(*args)
    if op == "product":
        return multiply(*args)
    if op == "power":
        return power(*args)
    if op == "ln" and args[0] is E:
        return ONE
    return node(op, *args)


def split_coefficient(term: Node) -> tuple[Rational, Node]:
    """3xy as (3, xy)."""
    if term.op == "number":
        return term.value, ONE
    if term.op == "product" and term.args[0].op == "number":
        return term.args[0].value, _joined("product", term.args[1:], ONE)
    return 1, term


def split_exponent(factor: Node) -> tuple[Node, Rational]:
    """x³ as (x, 3)."""
    if factor.op == "power" and factor.args[1].op == "number":
        return factor.args[0], factor.args[1].value
    return factor, 1


def parts(item: Node, op: str) -> tuple[Node, ...]:
    """The terms of a sum, or the factors of a product; anything else is its own only part."""
    return item.args if item.op == op else (item,)


def add(*terms: Node) -> Node:
    pairs = _collected(split_coefficient(part) for term in terms for part in parts(term, "sum"))
    if len(pairs) > 1 and any(rest.op == "sum" for _, rest in pairs):
        # Open brackets only where terms then merge: 2(x - 1) + 2(x - 3) is 4x - 8.
        opened = _collected(
            (outer * inner, core)
            for outer, rest in pairs
            for inner, core in map(split_coefficient, parts(rest, "sum"))
        )
        pairs = opened if len(opened) <= len(pairs) else pairs
    if len(pairs) == 2 and pairs[0][0] < 0 < pairs[1][0]:
        pairs.reverse()  # y - 1 rather than -1 + y
    pairs[1:] = sorted(pairs[1:], key=lambda pair: pair[1] is ONE)
    scaled = [_scaled(coefficient, parts(rest, "product")) for coefficient, rest in pairs]
    return _joined("sum", scaled, ZERO)


def subtract(left: Node, right: Node) -> Node:
    return add(left, negate(right))


def negate(item: Node) -> Node:
    return multiply(MINUS_ONE, item)


def multiply(*factors: Node) -> Node:
    coefficient: Rational = 1
    exponents: dict[Node, Rational] = {}
    for factor in factors:
        for part in parts(factor, "product"):
            if part is ZERO:
                return ZERO
            if part.op == "number" and _bits(coefficient) + _bits(part.value) < _LARGEST_EXACT_BITS:
                coefficient *= part.value
            else:
                base, exponent = split_exponent(part)
                exponents[base] = exponents.get(base, 0) + exponent
    merged = [
        base if exponent == 1 else power(base, number(exponent))
        for base, exponent in exponents.items()
        if exponent
    ]
    return _scaled(coefficient, _narrowed(sorted(merged, key=_factor_order)))


def divide(top: Node, bottom: Node) -> Node:
    return multiply(top, power(bottom, MINUS_ONE))


def power(base: Node, exponent: Node) -> Node:
    if exponent is ONE or base is ONE:
        return base
    if exponent is ZERO:
        return ONE
    # Only a whole power passes through: (x²)^½ is not x.
    if isinstance(exponent.value, int):
        if base.op == "number" and (base.value or exponent.value > 0):
            if _bits(base.value) * abs(exponent.value) < _LARGEST_EXACT_BITS:
                return number(Fraction(base.value) ** exponent.value)
        elif base.op == "power":
            return power(base.args[0], multiply(base.args[1], exponent))
        elif base.op == "product" and abs(exponent.value) == 1:
            return multiply(*(power(factor, exponent) for factor in base.args))
    return node("power", base, exponent)


def _bits(value: Rational) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _collected(pairs: Iterable[tuple[Rational, Node]]) -> list[tuple[Rational, Node]]:
    totals: dict[Node, Rational] = {}
    for coefficient, rest in pairs:
        totals[rest] = totals.get(rest, 0) + coefficient
    return [(total, rest) for rest, total in totals.items() if total]


def _joined(op: str, items: Iterable[Node], empty: Node) -> Node:
    items = tuple(items)
    return node(op, *items) if len(items) > 1 else items[0] if items else empty


def _scaled(coefficient: Rational, factors: Iterable[Node]) -> Node:
    factors = [factor for factor in factors if factor is not ONE]
    return _joined("product", factors if coefficient == 1 else [number(coefficient), *factors], ONE)


def _narrowed(factors: list[Node]) -> list[Node]:
    if len(factors) <= _WIDEST_PRODUCT:
        return factors
    halves = factors[: len(factors) // 2], factors[len(factors) // 2 :]
    return [node("group", node("product", *_narrowed(half))) for half in halves]


def _factor_order(factor: Node) -> tuple[int, str]:
    """As in 2πx²y(x + 1)eˣ sin x."""
    base = split_exponent(factor)[0]
    rank = 4 if base.op == "power" else _FACTOR_RANKS.get(base.op, 5)
    return rank, base.value if base.op == "variable" else ""
