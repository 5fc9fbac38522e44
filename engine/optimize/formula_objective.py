"""A typed formula as something to descend."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.formula.algebra import substitute, subtract
from engine.formula.calculus import derivative, derivatives_along, within_domain
from engine.formula.formula import Formula
from engine.formula.graph import corners, number, variable
from engine.formula.program import Instructions, Program
from engine.optimize.objective import Objective

# Past this, the Hessian is computed a whole row at a time, so its program stays small.
_MOST_VARIABLES_BY_ENTRY = 4
_STAIRS = ("floor", "ceil")  # their pieces join at every whole number, and not at a zero


class FormulaObjective(Objective):
    """A Formula's value and exact derivatives, in the variables' own units."""

    def __init__(self, formula: Formula):
        self.formula = formula
        self._size = len(formula.variables)
        slopes = within_domain(formula.gradient, formula.expression)
        self._gradient = Program(slopes, formula.variables, caps_exp=True)
        self.cost = 1.0 + 0.03 * len(self._gradient) + 0.05 * self._size
        self.has_corners = bool(corners(formula.expression))
        self.is_quadratic = formula.is_quadratic and self._has_a_floor()

    def value(self, x: Vector) -> float:
        return self.formula.program.on_floats(*x.tolist())[0]

    def gradient(self, x: Vector) -> Vector:
        return np.array(self._gradient.on_floats(*x.tolist()))

    def hessian(self, x: Vector) -> Matrix:
        if self._size <= _MOST_VARIABLES_BY_ENTRY:
            return np.array(self._hessian.on_floats(*x.tolist())).reshape(self._size, self._size)
        rows = _columns(self._hessian.on_arrays(*x, *np.eye(self._size)), self._size)
        return np.triu(rows) + np.triu(rows, 1).T

    def values(self, points: Matrix) -> Vector:
        return _columns(self.formula.program.on_arrays(*points.T), len(points))[:, 0]

    def gradients(self, points: Matrix) -> Matrix:
        return _columns(self._gradient.on_arrays(*points.T), len(points))

    def creases(self, x: Vector) -> tuple[Vector, Matrix]:
        found = np.array(self._creases.on_arrays(*x), float).reshape(-1, self._size + 1)
        return found[:, 0], found[:, 1:]

    @cached_property
    def _creases(self) -> Program:
        names, pieces = self.formula.variables, corners(self.formula.simplified)
        joins = [
            subtract(*p.args) if p.args[1:] else p.args[0] for p in pieces if p.op not in _STAIRS
        ]
        rows = ((join, *(derivative(join, name) for name in names)) for join in joins)
        return Program([entry for row in rows for entry in row], names)

    def _has_a_floor(self) -> bool:
        """A quadratic that is flat one way, as x² + y is, must not slope that way."""
        origin = np.zeros(self._size)
        hessian, gradient = self.hessian(origin), self.gradient(origin)
        if (least := _least_curvature(hessian)) != 0 or not np.isfinite(gradient).all():
            return least > 0
        return np.allclose(hessian @ np.linalg.lstsq(hessian, gradient)[0], gradient, 1e-9, 0)

    @cached_property
    def _hessian(self) -> Program:
        names, slopes = self.formula.variables, self.formula.gradient
        if self._size <= _MOST_VARIABLES_BY_ENTRY:
            places = range(self._size)
            entries = [
                derivative(slopes[min(i, j)], names[max(i, j)]) for i in places for j in places
            ]
        else:
            direction = {name: variable(f"\0{name}") for name in names}  # no typed name is like it
            entries = derivatives_along(slopes, direction)
            names += tuple(rate.value for rate in direction.values())
        return Program(within_domain(entries, self.formula.expression), names, caps_exp=True)


def quadratic_minimum(formula: Formula) -> Vector | None:
    """Newton's step, repeated with gradients in exact fractions until no digit changes."""
    if not formula.is_quadratic:
        return None
    x = np.zeros(len(formula.variables))
    hessian = FormulaObjective(formula).hessian(x)
    if _least_curvature(hessian) <= 0:
        return None
    scales = np.sqrt(np.diag(hessian))
    for _ in range(20):
        values = zip(formula.variables, x, strict=True)
        point = {variable(name): number(Fraction(value)) for name, value in values}
        exact_slopes = substitute(formula.gradient, point)
        slopes = np.array([Instructions().operand(slope) for slope in exact_slopes])
        with np.errstate(all="ignore"):
            step = np.linalg.solve(hessian / scales / scales[:, None], slopes / scales)
            previous, x = x, x - step / scales
            x[abs(x * scales) < 1e-13 * abs(step).max()] = 0  # only the step's rounding is left
        if not np.isfinite(x).all():
            return None
        if np.array_equal(x, previous):
            break
    return x


def _least_curvature(hessian: Matrix) -> float:
    """The lowest eigenvalue on a unit diagonal, where no steep direction hides a faint one.

    It is exactly 0 when rounding could explain it.
    """
    diagonal = np.diag(hessian)
    if not np.isfinite(hessian).all() or hessian[diagonal <= 0].any():
        return -np.inf
    scales = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    least = float(np.linalg.eigvalsh(hessian / scales / scales[:, None])[0])
    return least if abs(least) > 1e-15 * len(hessian) else 0.0


def _columns(results: list[Vector], length: int) -> Matrix:
    matrix = np.empty((length, len(results)))
    for place, result in enumerate(results):
        matrix[:, place] = result
    return matrix
