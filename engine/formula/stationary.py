"""The traditional solution: where is the derivative zero?"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Literal

import numpy as np
from numpy.polynomial.polynomial import polyadd, polyder, polysub, polyval

from engine.core.arrays import Vector
from engine.formula import polynomial as exact
from engine.formula.calculus import derivative, within_domain
from engine.formula.formula import Formula
from engine.formula.graph import Node, fold, walk
from engine.formula.polynomial import Polynomial, TooLarge, polynomial, product
from engine.formula.program import Instructions, Program, to_float

PointKind = Literal["minimum", "maximum", "neither"]

MOST_POINTS = 200  # of a numerical search; those nearest the middle of the range are kept
_CELLS = 4000


@dataclass(frozen=True)
class StationaryPoint:
    x: float
    value: float
    kind: PointKind
    exact_text: str = ""


@dataclass(frozen=True)
class Stationary:
    """The solutions of f′(x) = 0: all of them if `exact`, or else those from `low` to `high`."""

    name: str  # of the variable
    low: float
    high: float
    exact: bool
    points: tuple[StationaryPoint, ...]  # from left to right
    crowded: bool = False  # the range holds more than MOST_POINTS, so some are left out


def stationary_points(formula: Formula, low: float, high: float) -> Stationary:
    """Of a formula in one variable. A corner counts if it is a minimum or a maximum."""
    name = formula.variables[0]
    try:
        return Stationary(name, low, high, True, tuple(_solve(formula.expression)))
    except (_NotRational, TooLarge):
        found = sorted(_search(formula, low, high), key=lambda p: abs(p.x - (low + high) / 2))
        kept = sorted(found[:MOST_POINTS], key=lambda point: point.x)
        return Stationary(name, low, high, False, tuple(kept), crowded=len(found) > MOST_POINTS)


def _kind(slope_before: float, slope_after: float) -> PointKind:
    if slope_before == slope_after:
        return "neither"
    return "minimum" if slope_before < slope_after else "maximum"


class _NotRational(Exception):
    pass


def _solve(expression: Node) -> list[StationaryPoint]:
    if any(item.names and not _is_arithmetic(item) for item in walk([expression])):
        raise _NotRational
    divisors: list[Polynomial] = []
    top, bottom = _as_ratio(expression, divisors)
    slope: Polynomial = polysub(product(polyder(top), bottom), product(top, polyder(bottom)))
    if len(slope) == 1:
        return []
    rounded = {item.op for item in walk([expression]) if not _is_arithmetic(item)}
    if rounded - {"constant"} and len(slope) > 2:
        raise _NotRational  # unlike π, a rounded √2 can split a double root or lose it
    distinct = exact.without_repeats(slope)
    gaps = exact.common_factor(reduce(product, divisors, polynomial(1)), distinct)
    zeros = exact.common_factor(top, distinct)
    roots, signs, points = list(exact.real_roots(distinct)), exact.whole(slope), []
    for root in roots:
        if not _vanishes_at(gaps, root):
            x, text = exact.closed_form(distinct, root, roots)
            height = polyval(np.array([x]), top)[0] / polyval(np.array([x]), bottom)[0]
            value = 0.0 if _vanishes_at(zeros, root) else to_float(height)
            kind = _kind(exact.sign_at(signs, root.low), exact.sign_at(signs, root.high))
            points.append(StationaryPoint(to_float(x), value, kind, "" if rounded else text))
    return [point for point in points if math.isfinite(point.x)]


def _vanishes_at(poly: Polynomial, root: exact.RealRoot) -> bool:
    """`poly` divides the polynomial that the root was isolated for."""
    integers = exact.whole(poly)
    return exact.sign_at(integers, root.low) != exact.sign_at(integers, root.high)


def _is_arithmetic(item: Node) -> bool:
    if item.op == "power":
        return isinstance(item.args[1].value, int)
    return item.op in ("number", "variable", "sum", "product")


def _as_ratio(expression: Node, divisors: list[Polynomial]) -> tuple[Polynomial, Polynomial]:
    """Numerator and denominator. Adds to `divisors` everything that must not be zero."""
    one, constants = polynomial(1), Instructions()

    def combine(item: Node, args: list[tuple[Polynomial, ...]]) -> tuple[Polynomial, ...]:
        if item.op == "variable":
            return polynomial(0, 1), one
        if item.op == "number":
            return polynomial(item.value), one
        if not _is_arithmetic(item):
            return polynomial(Fraction(constants.operand(item))), one
        top, bottom = args[0]
        if item.op == "power":
            exponent = item.args[1].value
            if abs(exponent) > 400 or (exponent < 0 and not top.any()):
                raise TooLarge
            if exponent < 0:
                divisors.append(top)
                top, bottom = bottom, top
            return tuple(reduce(product, [part] * abs(exponent), one) for part in (top, bottom))
        for next_top, next_bottom in args[1:]:
            if item.op == "product":
                top = product(top, next_top)
            else:
                top = polyadd(product(top, next_bottom), product(next_top, bottom))
            bottom = product(bottom, next_bottom)
        return top, bottom

    top, bottom = fold(expression, combine)
    return top, bottom


@np.errstate(all="ignore")
def _search(formula: Formula, low: float, high: float) -> list[StationaryPoint]:
    def compiled(item: Node) -> Callable[[Vector], Vector]:
        program = Program(within_domain([item], formula.expression), formula.variables)
        return lambda x: np.full(x.shape, program.on_arrays(x)[0])

    slope = compiled(formula.gradient[0])
    bend = compiled(derivative(formula.gradient[0], formula.variables[0]))
    cell = high / _CELLS - low / _CELLS
    grid = low + cell * np.arange(-2, _CELLS + 3)
    grid[abs(grid) < cell / 2] = 0
    # Where the slope turns, it may touch zero, or cross it twice within one cell.
    turns = _crossings(bend, grid, np.sign(bend(grid)))
    beside = np.minimum(abs(slope(turns - cell)), abs(slope(turns + cell)))
    touches = turns[abs(slope(turns)) <= 1e-8 * beside]
    grid = np.union1d(grid, turns)
    signs = np.where(np.isin(grid, touches), 0, np.sign(slope(grid)))

    crossings = _crossings(slope, grid, signs)
    signs_after = signs[np.searchsorted(grid, crossings)]
    found = [(x, _kind(-after, after)) for x, after in zip(crossings, signs_after, strict=True)]
    # Between two grid points with a sign may lie a run where the slope is zero or undefined.
    signed = np.flatnonzero(abs(signs) == 1)
    for gap in np.flatnonzero(np.diff(signed) > 1):
        left, right = signed[gap], signed[gap + 1]
        kind, level = _kind(signs[left], signs[right]), not signs[left + 1 : right].any()
        is_point = grid[right - 1] - grid[left + 1] < cell / 2
        if (is_point and level) or (kind != "neither" and (is_point or level)):
            run = grid[left + 1 : right]
            found.append((run[abs(run).argmin()] if is_point else run[len(run) // 2], kind))

    xs = np.array([x for x, _ in found])
    values = formula.evaluate(xs)
    # Nearing a pole, slope times distance does not shrink, even for a logarithm.
    near = np.maximum(cell * 1e-7, 16 * np.spacing(abs(xs)))
    pole = abs(slope(xs + near)) > 700 * abs(slope(xs + 1000 * near))
    pole &= abs(slope(xs - near)) > 700 * abs(slope(xs - 1000 * near))
    usable = np.flatnonzero(np.isfinite(values) & ~pole & (low <= xs) & (xs <= high))
    return [StationaryPoint(float(xs[i]), float(values[i]), found[i][1]) for i in usable]


def _crossings(function: Callable[[Vector], Vector], grid: Vector, signs: Vector) -> Vector:
    """In each cell whose ends differ in sign, the first float at which the sign has changed."""
    cells = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    cells = cells[np.argsort(abs(cells - len(grid) // 2))[: 2 * MOST_POINTS]]
    low, high, rows = grid[cells], grid[cells + 1], np.arange(len(cells))
    for _ in range(14 if len(cells) else 0):
        cuts = np.linspace(low, high, 17, axis=1)
        changed = np.sign(function(cuts)) != signs[cells, None]
        changed[:, 0], changed[:, -1] = False, True
        first = changed.argmax(axis=1)
        low, high = cuts[rows, first - 1], cuts[rows, first]
    return high
