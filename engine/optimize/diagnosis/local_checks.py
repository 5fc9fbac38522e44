"""How near a point lies to a stationary one, and what is odd about the ground there."""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.optimize.curvature import bowl_at, usual_length
from engine.optimize.diagnosis.creases import Creases
from engine.optimize.diagnosis.stationary_kinds import Shape, scattered_directions, shape_at
from engine.optimize.diagnosis.valleys import Valley
from engine.optimize.objective import COSTLY, Objective
from engine.optimize.precision import ARITHMETIC_NOISE, LAST_DIGIT, TINY

# Distances from a point, as shares of its scale.
BESIDE = 1e-7  # about √ε: past rounding, yet before any curvature shows
NEAR = 1e-5  # where a cone's rise is clear of rounding
APPROACH = 1e-4  # a thousand times BESIDE, for comparing the fall over two spans
AROUND = 0.1  # the neighbourhood whose relief a remaining gain is set against
JITTERS = np.geomspace(1e-13, 1e-9, 8)  # moves so small that they change only the rounding

NEGLIGIBLE = 1e-6  # of a coordinate's usual size; a larger target is never taken for 0
LITTLE_GAIN = 1e-3  # of the relief around
MOST_BLUR = 0.01  # a Newton step that jumps further on a jitter has met a corner, not rounding
BALANCED = 1e-9  # what is left of gradients of size 1 whose average is zero
STEEP = 1e6  # times the value; a gentler slope has no pole beside it
UNDIMINISHED = 0.9  # of the fall over the wider span, which is as much again at a pole


class LocalChecks:
    """Questions about an objective near one point, whose answers do not depend on its scale.

    Distances are relative to the point's own coordinates. Where one is near 0, the size of the
    start stands in for it.
    """

    def __init__(self, objective: Objective, start: Vector):
        self.objective, self._start = objective, start
        self._unit = min(1.0, usual_length(start))
        usual = np.full(len(start), min(1.0, usual_length(objective.to_user(start))))
        self._sizes = usual if objective.sizes is None else objective.sizes

    def error(self, point: Vector, target: Vector, zero: np.ndarray | None = None) -> float:
        """The worst relative error, in the user's units; absolute where the target is `zero`."""
        zero = self._may_be_zero(point, target) if zero is None else zero
        error = float((np.abs(point - target) / np.where(zero, self._sizes, np.abs(target))).max())
        return error if error >= 0 else np.inf

    def errors(self, points: Matrix, target: Vector) -> Vector:
        """The same for each row of `points`, of which the last is at the target."""
        is_zero = np.abs(target) <= NEGLIGIBLE * self._sizes
        return (np.abs(points - target) / np.where(is_zero, self._sizes, np.abs(target))).max(
            axis=1
        )

    def gap(self, x: Vector) -> float:
        """The relative error of x as a stationary point."""
        gap = self._newtons_gap(x)
        return gap if gap <= self.objective.precision else min(gap, self.valley_gap(x))

    def valley_gap(self, x: Vector) -> float:
        """The relative distance to a whole valley of minima; infinite, if there is none here."""
        objective, scale = self.objective, self._scale(x)
        if objective.has_one_minimum or objective.cost > COSTLY or len(x) == 1:
            return np.inf
        floor = Valley(objective, x, scale).nearest_minimum()
        return np.inf if floor is None else float(np.abs((floor - x) / scale).max())

    def _newtons_gap(self, x: Vector) -> float:
        """It takes x − H⁻¹∇f for the true stationary point."""
        objective, bowl = self.objective, bowl_at(self.objective, x)
        target = x - bowl.newton_step(objective.gradient(x))
        point, goal = objective.to_user(x), objective.to_user(target)
        zero = self._may_be_zero(point, goal)
        if objective.sizes is None and zero.any():
            # Nothing says that 1e-9 is negligible in a formula, so ask whether 0 itself is level.
            snapped = np.where(zero, 0.0, target)
            left = np.abs(snapped - bowl.newton_step(objective.gradient(snapped))) / self._sizes
            miss = (np.abs(point - goal) / self._sizes).max()
            zero &= ~(left > ARITHMETIC_NOISE + 10 * miss**2)
        return self.error(point, goal, zero)

    def blur(self, x: Vector) -> float:
        """How far rounding in the gradient moves the stationary point, as a relative error."""
        if self.objective.is_plain:
            return 0.0
        bowl, user = bowl_at(self.objective, x), self.objective.to_user
        if not bowl.is_convex:  # a valley of minima has no one point to miss
            return 0.0
        around = x * (1 + JITTERS[:, None])
        targets = around - [bowl.newton_step(g) for g in self.objective.gradients(around)]
        errors = (self.error(user(x), user(target)) for target in targets)
        return max((error for error in errors if error < MOST_BLUR), default=0.0)

    def is_level(self, x: Vector) -> bool:
        """Whether little is left to gain. Far out on sin(x³), every point is near a minimum."""
        if self.objective.is_plain:
            return True
        gradient = self.objective.gradient(x)
        gain = gradient.dot(bowl_at(self.objective, x).newton_step(gradient))
        relief = np.abs(self.objective.values(self._around(x, AROUND)) - self.objective.value(x))
        return not gain > LITTLE_GAIN * np.sort(relief)[len(relief) * 3 // 4]

    def turns_uphill(self, x: Vector) -> bool:
        """Whether the fall ends anywhere near. Far out on x + tan(x³), Newton's step is tiny,
        but the slope never changes sign.
        """
        if self.objective.is_plain:
            return True
        step = bowl_at(self.objective, x).newton_step(self.objective.gradient(x))
        if not step.any():
            return True
        way = step / np.abs(step / self._scale(x)).max()
        ahead = x - np.geomspace(LAST_DIGIT, AROUND, 43)[:, None] * way
        return not (self.objective.gradients(ahead) @ way > 0).all()

    def shape(self, x: Vector) -> Shape:
        return shape_at(self.objective, x, self._scale(x))

    def is_lowest_corner(self, x: Vector) -> bool:
        """Whether x is a minimum with no gradient of its own, as for |x| at 0.

        It is, if some average of the gradients around it is zero (Clarke, 1975).
        """
        if self.objective.is_plain:
            return False
        around = self._around(x)
        gradients = self.objective.gradients(around)
        if not np.isfinite(gradients).all() or not gradients.any():
            return False
        if ((gradients.min(axis=0) > 0) | (gradients.max(axis=0) < 0)).any():
            return False  # one variable leads downhill all around
        if (self.objective.values(self._around(x, NEAR)) < self.objective.value(x)).any():
            return False

        from scipy.optimize import nnls

        balanced = gradients / np.maximum(np.abs(gradients).max(axis=0), TINY)
        system = np.vstack([balanced.T, np.ones(len(around))])
        try:
            left_over = nnls(system, np.append(np.zeros(len(x)), 1.0), maxiter=5000)[1]
        except RuntimeError:  # it found no such average
            return False
        is_balanced = left_over < BALANCED and self.shape(x) is Shape.MINIMUM
        return is_balanced and not self.creases(x).lead_lower()

    def creases(self, x: Vector) -> Creases:
        return Creases(self.objective, x, self._scale(x))

    def levels_off(self, x: Vector) -> bool:
        """Whether the way from the start goes on down for ever, yet towards a level, as e⁻ˣ does.

        With corners, ground that is level for ever is truly reached: max(0, 1 − x) has minima.
        """
        objective = self.objective
        if objective.is_plain or (objective.has_corners and not objective.gradient(x).any()):
            return False
        return Valley(objective, x, self._scale(x), flattest=True).levels_off(self._start)

    def falls_forever(self, x: Vector) -> bool:
        """Whether the function keeps falling, however far one goes down its slope or its valley."""
        if self.objective.is_plain:
            return False
        gradient = self.objective.gradient(x)
        ways = (gradient, bowl_at(self.objective, x).newton_step(gradient))
        return any(self._falls_along(x, -way) for way in ways)

    def _falls_along(self, x: Vector, downhill: Vector) -> bool:
        lengths = usual_length(x) * np.logspace(-2, 60, 250)
        values = self.objective.values(x + lengths[:, None] * downhill / np.abs(downhill).max())
        slopes = -np.diff(values) / np.diff(lengths)
        least = np.fmin.accumulate(slopes)
        levels_out = ((least < slopes[0] / 2) & (slopes > 2 * least)).any()  # as x³ does at 0
        return bool((values[1:] <= values[:-1]).all() and values[-1] < values[0] and not levels_out)

    def is_at_pole(self, x: Vector) -> bool:
        """Whether the fall grows no smaller as one closes in on x, as for ln|x| or 1/x."""
        if self.objective.is_plain:
            return False
        slope = np.abs(self.objective.gradient(x) * self._scale(x)).max()
        if slope <= STEEP * abs(value := self.objective.value(x)):
            return False
        far, near = (
            np.fmin.reduce(self.objective.values(self._around(x, r))) for r in (APPROACH, BESIDE)
        )
        return bool(near - value >= UNDIMINISHED * (far - near) > 0)

    def is_at_edge(self, x: Vector) -> bool:
        """Whether the function is undefined right beside x."""
        if self.objective.is_plain:
            return False
        return not np.isfinite(self.objective.values(self._around(x))).all()

    def _may_be_zero(self, point: Vector, target: Vector) -> np.ndarray:
        least, most = ARITHMETIC_NOISE * self._sizes, NEGLIGIBLE * self._sizes
        return np.abs(target) <= np.clip(100 * np.abs(point - target), least, most)

    def _around(self, x: Vector, radius: float = BESIDE) -> Matrix:
        directions = scattered_directions(len(x))
        return x + radius * self._scale(x) * np.vstack([directions, -directions])

    def _scale(self, x: Vector) -> Vector:
        return np.maximum(np.abs(x), self._unit)
