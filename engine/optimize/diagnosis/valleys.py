"""Ground that barely curves in some direction: a valley of minima, or a slope that levels off."""

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.curvature import Bowl, bowl_at
from engine.optimize.objective import Objective
from engine.optimize.precision import ARITHMETIC_NOISE

FAINT = 1e-5  # of the greatest curvature; a smaller one may be that of a valley's floor
BESIDE_THE_FLOOR = 1e-3  # of the scale; a point further up the wall is not worth the search
WALKS = (0.01, -0.01, 0.1, -0.1)  # along the floor, as shares of the scale
JITTERS = 1e-5 * np.linspace(-1, 1, 24)
FAR_WALKS = np.geomspace(0.5, 1e4, 24)
LEVELLED = 1e-3  # of the whole fall; less than this is left over the last two decades of the way
SETTLING = 6  # Newton's steps across the valley, each of which doubles the digits


class Valley:
    """The directions at a point, split into those along a floor and those across it.

    A floor may curve, so a walk along it is followed by Newton's steps back down its walls.
    """

    def __init__(self, objective: Objective, x: Vector, scale: Vector, flattest: bool = False):
        """With `flattest`, the floor is the one direction of least curvature, however great."""
        self._objective, self._x, self._scale = objective, x, scale
        hessian = np.nan_to_num(
            bowl_at(objective, x).hessian * scale * scale[:, None], posinf=0, neginf=0
        )
        curvatures, axes = np.linalg.eigh(hessian)
        sizes = np.abs(curvatures)
        is_floor = np.arange(len(x)) == sizes.argmin() if flattest else sizes < FAINT * sizes.max()
        axes = axes * scale[:, None]
        self.along, self._across = axes[:, is_floor].T, axes[:, ~is_floor]
        self._has_walls = bool((curvatures[~is_floor] > 0).all())
        self._steepness = sizes[~is_floor].max(initial=0)

    def floor_under(self, point: Vector) -> Vector:
        objective, across = self._objective, self._across
        for _ in range(SETTLING if across.size else 0):
            walls = Bowl(across.T @ objective.hessian(point) @ across)
            point = point - across @ walls.newton_step(objective.gradient(point) @ across)
        return point

    def nearest_minimum(self) -> Vector | None:
        """The point of the floor beside this one, if that floor is level and so all minima."""
        objective, x = self._objective, self._x
        if not len(self.along) or not self._has_walls:
            return None
        slopes = objective.gradient(x) @ self._across
        if not np.abs(slopes).max() < BESIDE_THE_FLOOR * self._steepness:
            return None
        floor = self.floor_under(x)
        value = objective.value(floor)
        noise = self._noise_at(floor)
        if not np.abs(self.along @ objective.gradient(floor)).max() <= 10 * noise:
            return None
        ways = [*self.along[:3], self.along.mean(axis=0)][: len(self.along) + (len(self.along) > 1)]
        for way in ways:
            places = [self.floor_under(floor + walk * way) for walk in WALKS]
            rises = np.array([objective.value(place) for place in places]) - value
            is_level = np.abs(rises) <= [noise + self._noise_at(place) for place in places]
            # However slight, a change in proportion to the walk is a slope and not rounding.
            slopes = np.abs(rises / WALKS)
            if not is_level.all() or 0 < slopes.max() < 1.5 * slopes.min():
                return None
        return floor

    def levels_off(self, start: Vector) -> bool:
        """Whether the floor has fallen since `start`, and goes on ever more gently for ever."""
        objective, x, (way,) = self._objective, self._x, self.along
        travelled = (x - start) / self._scale @ (way / self._scale)
        way, value = way * np.sign(travelled), objective.value(self.floor_under(x))
        behind = x - abs(travelled) * way
        fall = objective.value(self.floor_under(behind)) - value
        noise = ARITHMETIC_NOISE * (abs(value) + abs(fall))
        if not self._has_walls or not fall > 1e6 * noise:
            return False
        if objective.value(self.floor_under(x + FAR_WALKS[0] * way)) > value + LEVELLED * fall:
            return False  # as at most minima, which are spared the longer search
        # Measured, since terms may cancel, and after a great fall real rises are less than `noise`.
        beside = [objective.value(self.floor_under(x + walk * way)) for walk in JITTERS]
        rounding = ARITHMETIC_NOISE * abs(value) + 10 * np.abs(np.diff(beside, 2)).max()
        heights = [value]
        for walk in FAR_WALKS:
            heights.append(objective.value(place := self.floor_under(x + walk * way)))
            slope = objective.gradient(place) @ way
            if not slope and objective.has_corners and self._corner_between(behind, x + walk * way):
                return False  # the level is truly reached, as by max(0, 1 − x)
            rises = slope > noise + rounding + self._noise_at(place)
            if rises or not heights[-1] <= heights[-2] + rounding:
                return False
        return heights[len(heights) // 2] - heights[-1] <= LEVELLED * (fall + value - heights[-1])

    def _corner_between(self, *ends: Vector) -> bool:
        here, there = (self._objective.creases(point)[0] for point in ends)
        return bool((np.sign(here) != np.sign(there)).any())

    def _noise_at(self, point: Vector) -> float:
        """In the value, if the terms that make its walls cancel on the floor."""
        terms = np.abs(point) @ np.abs(self._objective.hessian(point)) @ np.abs(point)
        return ARITHMETIC_NOISE * (abs(self._objective.value(point)) + float(terms))
