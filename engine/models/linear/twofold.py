"""Arithmetic to about 30 digits. A number is the unevaluated sum of a high and a low double."""

from fractions import Fraction
from functools import cache

import numpy as np

from engine.core.arrays import Matrix, Vector

Pair = tuple[Matrix, Matrix]

DIGITS = 15  # a decimal this long survives being read as a double
_MAX_SHIFT = 280


def pair_of(number: Fraction) -> tuple[float, float]:
    high = float(number)
    return high, float(number - Fraction(high))


def exactly(values: Matrix) -> Pair:
    return values, np.zeros_like(values)


def two_sum(a: Matrix, b: Matrix | float) -> Pair:
    """a + b with its rounding error (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _halves(a: Matrix) -> Pair:
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high


def two_product(a: Matrix, b: Matrix) -> Pair:
    """a * b with its rounding error (Dekker, 1971)."""
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def add(a: Pair, b: Pair) -> Pair:
    high, low = two_sum(a[0], b[0])
    return two_sum(high, low + a[1] + b[1])


def multiply(a: Pair, b: Pair) -> Pair:
    high, low = two_product(a[0], b[0])
    return high, low + (a[0] * b[1] + a[1] * b[0])


def _slices(a: Pair, axis: int, terms: int) -> tuple[Matrix, Matrix, Matrix]:
    """Two slices so short that `terms` of their products add without rounding, and the rest."""
    bits = (52 - terms.bit_length()) // 2
    exponents = np.frexp(np.abs(a[0]).max(axis, keepdims=True))[1]
    rounder = np.ldexp(0.75, exponents + 53 - bits)
    first = a[0] + rounder
    first -= rounder
    rest = a[0] - first
    rounder *= 2.0**-bits
    second = rest + rounder
    second -= rounder
    rest -= second
    rest += a[1]
    return first, second, rest


def matmul(a: Pair, b: Pair) -> Pair:
    """A matrix product from ordinary ones that make no error (Ozaki and others, 2012)."""
    a1, a2, a3 = _slices(a, 1, len(b[0]))
    b1, b2, b3 = _slices(b, 0, len(b[0]))
    high, low = two_sum(a1 @ b1, a1 @ b2 + a2 @ b1)
    return two_sum(high, low + (a[0] @ b3 + a2 @ b2 + a3 @ (b1 + b2)))


def gram(a: Pair) -> Pair:
    """matmul of `a` and its transpose, in half the work."""
    first, second, rest = _slices(a, 1, a[0].shape[1])
    middle, small = first @ second.T, (a[0] - 0.5 * rest) @ rest.T
    high, low = two_sum(first @ first.T, middle + middle.T)
    return two_sum(high, low + (second @ second.T + small + small.T))


@cache
def _powers_of_ten() -> Matrix:
    return np.array([pair_of(Fraction(10) ** n) for n in range(-_MAX_SHIFT, _MAX_SHIFT + 1)]).T


def as_written(values: Vector) -> Pair:
    """Restores what reading decimals rounded away: 0.1 becomes one tenth again.

    If any value needs more than 15 digits, they were computed, and are taken as they are.
    """
    if len(values) > 64 and not _is_written(values[:: len(values) // 16]):
        return exactly(values)
    low = _remainders(values)
    return (values, low) if (values + low == values).all() else exactly(values)


def _is_written(values: Vector) -> bool:
    return all(float(f"{value:.{DIGITS}g}") == value for value in values.tolist())


def _remainders(values: Vector) -> Vector:
    """From each value to the nearest decimal of 15 digits."""
    magnitudes = np.floor(np.log10(np.maximum(np.abs(values), 10.0 ** (DIGITS - _MAX_SHIFT))))
    places = (_MAX_SHIFT + DIGITS - 1 - magnitudes).astype(np.intp)
    scales, lows = _powers_of_ten()
    # The logarithm of 999999999999999 rounds up to 15.
    places += np.abs(values) * scales.take(places, mode="clip") < 10.0 ** (DIGITS - 1)
    scale, scale_low = scales.take(places, mode="clip"), lows.take(places, mode="clip")
    high, low = two_product(values, scale)
    return ((np.rint(high) - high) - (low + values * scale_low)) / scale
