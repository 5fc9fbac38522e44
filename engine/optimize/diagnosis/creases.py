"""The creases of a function made of pieces, where its slope jumps and its Hessian says nothing."""

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.optimize.objective import Objective
from engine.optimize.precision import ARITHMETIC_NOISE, TINY

ON_IT = 1e-5  # of the scale; a point nearer than this to a crease is on it
WALKS = np.array([1e-4, 1e-3, 1e-2])  # along a crease, as shares of the scale
JITTERS = np.array([1e-10, 1e-9, 1e-8])  # and walks so short that they show only the rounding
MOST_CREASES = 8  # that meet in one point, for each to be left in turn


class Creases:
    """Those that pass through a point. Each is where some u(x) = 0, as for |u| or max(u, 0)."""

    def __init__(self, objective: Objective, x: Vector, scale: Vector):
        self._objective, self._x, self._scale = objective, x, scale
        values, slopes = objective.creases(x)
        steepness = np.linalg.norm(slopes * scale, axis=1)
        self._met = np.flatnonzero(np.abs(values) < ON_IT * steepness)

    def __bool__(self) -> bool:
        return bool(len(self._met))

    def lead_lower(self) -> bool:
        """Whether the function falls along them, or along all of them but one."""
        met = self._met
        fewer = [np.delete(met, place) for place in range(len(met) * (len(met) <= MOST_CREASES))]
        return any(self._falls_along(kept) for kept in (met, *fewer) if len(kept))

    def _falls_along(self, kept: Indices) -> bool:
        objective, scale = self._objective, self._scale
        here = self._onto(self._x, kept)
        normals = objective.creases(here)[1][kept] * scale
        if not np.isfinite(normals).all():
            return False
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), TINY)
        _, sizes, axes = np.linalg.svd(normals)
        value = objective.value(here)
        for way in axes[np.count_nonzero(sizes > ON_IT) :] * scale:
            short, long = (
                np.array(
                    [objective.value(self._onto(here + w * way, kept)) for w in (*each, *-each)]
                )
                for each in (JITTERS, WALKS)
            )
            # A cusp such as √|u| turns the last digit of u into the eighth of f.
            if (long < value - 4 * np.ptp([value, *short]) - ARITHMETIC_NOISE * abs(value)).any():
                return True
        return False

    def _onto(self, point: Vector, kept: Indices) -> Vector:
        """The nearest point on these creases, by Newton's method."""
        for _ in range(4):
            values, slopes = (each[kept] for each in self._objective.creases(point))
            if np.isfinite(values.sum() + slopes.sum()):
                point = point - self._scale * np.linalg.lstsq(slopes * self._scale, values)[0]
        return point
