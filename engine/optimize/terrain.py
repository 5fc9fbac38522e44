"""What kind of place a point is, and how near it lies to a stationary one."""

from enum import Enum, auto

import numpy as np

from engine.arrays import Matrix, Vector
from engine.optimize.curvature import bowl_at, usual_length
from engine.optimize.objective import Objective


class Shape(Enum):
    MINIMUM = auto()
    MAXIMUM = auto()
    SADDLE = auto()
    SHELF = auto()  # level, yet downhill on one side: x³ at 0
    PLATEAU = auto()
    EDGE = auto()  # the domain ends here


class Terrain:
    """Measures that do not depend on the function's scale. The start tells what "near 0" means."""

    def __init__(self, objective: Objective, start: Vector):
        self.objective = objective
        self._unit = min(1.0, usual_length(start))
        usual = np.full(len(start), min(1.0, usual_length(objective.to_user(start))))
        self._sizes = usual if objective.sizes is None else objective.sizes

    def error(self, point: Vector, target: Vector) -> float:
        """The worst relative error, in the user's units; absolute where the target is zero."""
        miss, size = np.abs(point - target), np.abs(target)
        is_zero = size <= np.clip(100 * miss, 1e-14 * self._sizes, 1e-6 * self._sizes)
        error = float((miss / np.where(is_zero, self._sizes, size)).max())
        return error if error >= 0 else np.inf

    def gap(self, x: Vector) -> float:
        """The error of x as a stationary point, judged by Newton's step."""
        step = bowl_at(self.objective, x).newton_step(self.objective.gradient(x))
        return self.error(self.objective.to_user(x), self.objective.to_user(x - step))

    def blur(self, x: Vector) -> float:
        """How far rounding in the gradient moves the stationary point, as a relative error."""
        if self._is_plain:
            return 0.0
        bowl, user = bowl_at(self.objective, x), self.objective.to_user
        around = x * (1 + np.geomspace(1e-13, 1e-9, 8)[:, None])
        targets = [
            p - bowl.newton_step(g)
            for p, g in zip(around, self.objective.gradients(around), strict=True)
        ]
        errors = (self.error(user(x), user(target)) for target in targets)
        return max((error for error in errors if error < 0.01), default=0.0)  # others are corners

    def shape(self, x: Vector) -> Shape:
        """The kind of stationary point that x is at, or is very near."""
        objective = self.objective
        if objective.is_quadratic:
            return Shape.MINIMUM
        bowl = bowl_at(objective, x)
        beyond = x - 3 * bowl.newton_step(objective.gradient(x))
        if bowl.is_convex and bowl_at(objective, beyond).is_convex:
            return Shape.MINIMUM
        # The Hessian is flat or changing here, so look at the values themselves.
        axes = np.vstack([(bowl.axes / bowl.units[:, None]).T, self._directions(len(x))])
        ahead, behind = self._first_changes(x, axes), self._first_changes(x, -axes)
        if np.isnan(ahead + behind).any():
            return Shape.EDGE
        if (ahead < 0).any() or (behind < 0).any():
            if (ahead <= 0).all() and (behind <= 0).all():
                return Shape.MAXIMUM
            return Shape.SADDLE if len(x) > 1 else Shape.SHELF
        return Shape.MINIMUM if ahead.any() and (ahead == behind).all() else Shape.PLATEAU

    def is_lowest_corner(self, x: Vector) -> bool:
        """Whether x is a minimum with no gradient of its own, as for |x| at 0.

        It is, if some average of the gradients around it is zero (Clarke, 1975).
        """
        if self._is_plain:
            return False
        around = self._around(x)
        gradients = self.objective.gradients(around)
        if not np.isfinite(gradients).all() or not gradients.any():
            return False
        if ((gradients.min(axis=0) > 0) | (gradients.max(axis=0) < 0)).any():
            return False  # one variable leads downhill all around

        from scipy.optimize import nnls

        balanced = gradients / np.maximum(np.abs(gradients).max(axis=0), 1e-300)
        system = np.vstack([balanced.T, np.ones(len(around))])
        left_over = nnls(system, np.append(np.zeros(len(x)), 1.0))[1]
        return left_over < 1e-9 and self.shape(x) is Shape.MINIMUM

    def falls_forever(self, x: Vector) -> bool:
        """Whether the function keeps falling, however far one goes down the present slope."""
        if self._is_plain:
            return False
        downhill = -self.objective.gradient(x)
        lengths = usual_length(x) * np.logspace(-2, 60, 250)
        values = self.objective.values(x + lengths[:, None] * downhill / np.abs(downhill).max())
        return bool((values[1:] <= values[:-1]).all() and values[-1] < values[0])

    def is_at_edge(self, x: Vector) -> bool:
        """Whether the function is undefined right beside x."""
        return not self._is_plain and not np.isfinite(self.objective.values(self._around(x))).all()

    @property
    def _is_plain(self) -> bool:
        """Whether to skip the searches for oddities: a quadratic has none, a huge fit no time."""
        return self.objective.is_quadratic or self.objective.cost > 1000

    def _around(self, x: Vector) -> Matrix:
        directions = self._directions(len(x))
        return x + 1e-7 * self._scale(x) * np.vstack([directions, -directions])

    def _scale(self, x: Vector) -> Vector:
        return np.maximum(np.abs(x), self._unit)

    def _directions(self, size: int) -> Matrix:
        return np.random.default_rng(0).normal(size=(min(4 * size, 200) + 12, size))

    def _first_changes(self, x: Vector, directions: Matrix) -> Vector:
        """Walking out along each direction: +1 if it first rises, -1 if it falls, 0 if neither."""
        scale = self._scale(x)
        directions = directions / np.abs(directions / scale).max(axis=1, keepdims=True)
        value = self.objective.value(x)
        jitter = self.objective.values(x + 1e-15 * directions) - value
        noise = 1e-14 * abs(value) + 4 * np.abs(jitter).max()
        changes = np.zeros(len(directions))
        for radius in (1e-3, 1e-2, 0.1, 0.5):
            undecided = changes == 0
            if undecided.any():
                rise = self.objective.values(x + radius * directions[undecided]) - value
                changes[undecided] = np.sign(rise) * (np.abs(rise) > noise)
        return changes
