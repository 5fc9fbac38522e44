"""The real roots of a polynomial in exact arithmetic, by Sturm's theorem.

A polynomial is an array of Fractions, lowest power first, as numpy.polynomial takes it.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyder, polydiv, polymul
from numpy.typing import NDArray

from engine.formula.graph import Rational

Polynomial = NDArray[Any]

# Together these keep any one polynomial to about a tenth of a second.
_HIGHEST_DEGREE = 60
_MOST_BITS = 5000  # degree times the length of a coefficient
_MOST_HALVINGS = 3000


class TooLarge(Exception):
    """Exact work on this would take too long."""


class RealRoot(NamedTuple):
    near: Fraction  # within 2^-100 of it, relatively
    low: Fraction  # no other root lies from here
    high: Fraction  # to here


def polynomial(*coefficients: Rational) -> Polynomial:
    return np.array([Fraction(coefficient) for coefficient in coefficients], object)


def product(left: Polynomial, right: Polynomial) -> Polynomial:
    result: Polynomial = polymul(left, right)
    bits = max(max(c.numerator.bit_length(), c.denominator.bit_length()) for c in result)
    if len(result) > _HIGHEST_DEGREE + 1 or max(len(result) - 1, 1) * bits > _MOST_BITS:
        raise TooLarge
    return result


def whole(poly: Polynomial) -> list[int]:
    """The least positive multiple that has integer coefficients."""
    common = math.lcm(*(coefficient.denominator for coefficient in poly))
    integers = [int(coefficient * common) for coefficient in poly]
    shared = math.gcd(*integers) or 1
    return [integer // shared for integer in integers]


def sign_at(integers: list[int], x: Fraction) -> int:
    total, scale = 0, 1
    top, bottom = x.as_integer_ratio()
    for coefficient in reversed(integers):
        total = total * top + coefficient * scale
        scale *= bottom
    return (total > 0) - (total < 0)


def common_factor(left: Polynomial, right: Polynomial) -> Polynomial:
    return _remainders(left, right)[-1]


def without_repeats(poly: Polynomial) -> Polynomial:
    return polydiv(poly, common_factor(poly, polyder(poly)))[0]


def _remainders(left: Polynomial, right: Polynomial) -> list[Polynomial]:
    """Euclid's algorithm, with the signs that make it a Sturm chain."""
    chain = [left]
    while right.any():
        chain.append(polynomial(*whole(right)))
        right = -polydiv(chain[-2], chain[-1])[1]
    return chain


def real_roots(poly: Polynomial) -> Iterator[RealRoot]:
    """The real roots, in rising order, of a polynomial that has no repeated root.

    By Sturm's theorem, the number of roots in (a, b] is the number of sign changes along the chain
    p, p′, −rem(p, p′), … at a, less that at b.
    """
    chain = [whole(member) for member in _remainders(poly, polyder(poly))]
    integers = chain[0]

    def changes(x: Fraction) -> int:
        signs = [sign for member in chain if (sign := sign_at(member, x))]
        return sum(a != b for a, b in pairwise(signs))

    # Fujiwara's bound on the size of any root, raised to a power of two.
    lengths = [integer.bit_length() for integer in reversed(integers)]
    reach = max((-((lengths[0] - 1 - n) // k) for k, n in enumerate(lengths) if k and n), default=0)
    bound = Fraction(2) ** (reach + 2)
    intervals = [(-bound, changes(-bound), bound, changes(bound))]
    work = 0
    while intervals:
        low, at_low, high, at_high = intervals.pop()
        if at_low - at_high == 1:
            yield RealRoot(_narrowed(integers, low, high), low, high)
        elif at_low != at_high:
            work += len(chain) // 4 + 1
            if work > _MOST_HALVINGS:
                raise TooLarge
            middle = (low + high) / 2
            while not sign_at(integers, middle):
                middle += (high - middle) / 8
            at_middle = changes(middle)
            intervals += [(middle, at_middle, high, at_high), (low, at_low, middle, at_middle)]


def _narrowed(integers: list[int], low: Fraction, high: Fraction) -> Fraction:
    if low < 0 < high and not integers[0]:
        return Fraction(0)
    left = sign_at(integers, low)
    for _ in range(_MOST_HALVINGS):
        middle = (low + high) / 2
        sign = sign_at(integers, middle)
        if not sign or (high - low) * 2**100 < abs(middle):
            return middle
        low, high = (middle, high) if sign == left else (low, middle)
    raise TooLarge


def closed_form(poly: Polynomial, root: RealRoot, others: list[RealRoot]) -> tuple[Fraction, str]:
    """The root, exactly if it is rational, and its text if that is short: -1/2, 1 + √2, ∛3."""
    lead, x = abs(whole(poly)[-1]), root.near

    def rational(near: Fraction) -> Fraction | None:
        """A rational factor's coefficients are multiples of 1/lead (Gauss's lemma)."""
        guess = Fraction(round(near * lead), lead)
        return guess if abs(guess - near) * 2**60 <= 1 + abs(near) else None

    def divides(*coefficients: Rational) -> bool:
        return not polydiv(poly, polynomial(*coefficients))[1].any()

    exact = rational(x)
    if exact is not None and root.low < exact < root.high and divides(-exact, 1):
        return exact, str(exact) if len(str(exact)) <= 24 else ""
    if lead > 10**9 or not 1e-9 < abs(x) < 1e9:
        return x, ""
    for other in others:
        total, both = rational(x + other.near), rational(x * other.near)
        if total is not None and both and other is not root and divides(both, -total, 1):
            return x, _surd(total / 2, total**2 / 4 - both, x > other.near)
    cube = rational(x**3)
    if cube and divides(-cube, 0, 0, 1):
        size = str(abs(cube)) if cube.denominator == 1 else f"({abs(cube)})"
        return x, ("-∛" if cube < 0 else "∛") + size
    return x, ""


def _surd(centre: Fraction, square: Fraction, plus: bool) -> str:
    """centre ± √square in lowest terms, as (1 + 2√3)/5."""
    inside, outside = square.numerator * square.denominator, Fraction(1, square.denominator)
    for factor in range(2, min(math.isqrt(inside), 1000) + 1):
        while inside % factor**2 == 0:
            inside, outside = inside // factor**2, outside * factor
    if inside > 10**6:
        return ""
    below = math.lcm(centre.denominator, outside.denominator)
    text = f"{outside * below}√{inside}".removeprefix("1" if outside * below == 1 else "")
    if not centre:
        text = text if plus else "-" + text
    else:
        text = f"{centre * below} {'+' if plus else '-'} {text}"
        text = text if below == 1 else f"({text})"
    return text if below == 1 else f"{text}/{below}"
