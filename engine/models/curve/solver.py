"""Levenberg-Marquardt from many points at once, with or without variable projection."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.progress import Progress
from engine.models.curve.curve import Curve, finite_or_zero, lengths

EPSILON = np.finfo(float).eps
NONE = np.array([], int)
_DEPENDENT = 1e-13  # the least singular value of a Jacobian whose columns have length 1


def project(curve: Curve, points: Matrix, linear: Indices, progress: Progress) -> Matrix:
    """The points with their linear parameters at the best values (Golub and Pereyra, 1973)."""
    points = points.copy()
    if len(linear):
        points[:, linear] = 0
        triangles = finite_or_zero(curve.triangles(points, linear, progress))[:, :-1]
        scales = _positive(lengths(triangles[:, :, :-1], axis=1))
        inverses = np.linalg.pinv(triangles[:, :, :-1] / scales[:, None], rtol=_DEPENDENT)
        points[:, linear] = np.matvec(inverses, triangles[:, :, -1]) / scales
    return points


def descend(
    curve: Curve, points: Matrix, linear: Indices, steps: int, progress: Progress
) -> tuple[Matrix, Vector]:
    """Where each point ends, and the length of its residuals. Damping follows Nielsen (1999)."""
    moving = np.setdiff1d(curve.free, linear)
    order, skip = np.concatenate([linear, moving]), len(linear)

    def visit(trials: Matrix) -> tuple[Matrix, Matrix, Vector]:
        trials = project(curve, trials, linear, progress)
        triangles = curve.triangles(trials, order, progress)
        misses = lengths(triangles[:, :, -1])
        return trials, triangles[:, skip:-1, skip:], np.where(misses >= 0, misses, np.inf)

    points, systems, misses = visit(points)
    scales = np.zeros((len(points), len(moving)))
    damping, growth = np.full(len(points), 1e-3), np.full(len(points), 2.0)
    for _ in range(steps):
        promising = lengths(systems[:, :, -1]) > 1e-7 * misses
        live = np.flatnonzero(promising & (damping < 1e14))
        if not len(live):
            break
        jacobians, pulls = systems[live, :, :-1], systems[live, :, -1]
        # A parameter whose effect fades keeps much of its scale, so that it cannot run away.
        scales[live] = _positive(np.maximum(0.8 * scales[live], lengths(jacobians, axis=1)))
        left, singular, right = np.linalg.svd(jacobians / scales[live, None])
        pulls, softened = np.vecmat(pulls, left), singular**2 + damping[live, None]
        trials = points[live]
        trials[:, moving] += np.vecmat(pulls * singular / softened, right) / scales[live]
        trials, trial_systems, trial_misses = visit(trials)

        shares = (pulls / misses[live, None]) ** 2
        promised = np.vecdot(shares, 1 - (damping[live, None] / softened) ** 2)
        gain = (1 - (trial_misses / misses[live]) ** 2) / promised
        better = gain > 0
        damping[live] *= np.where(better, np.maximum(0.2, 1 - (2 * gain - 1) ** 3), growth[live])
        damping[live] = np.maximum(damping[live], EPSILON**2)
        growth[live] = np.where(better, 2, 2 * growth[live])
        won = live[better]
        points[won], systems[won] = trials[better], trial_systems[better]
        misses[won] = trial_misses[better]
    return points, misses


@dataclass(frozen=True, eq=False)
class Candidate:
    """A point, and what the Jacobian says of it."""

    curve: Curve
    point: Vector
    triangle: Matrix

    @classmethod
    def at(cls, curve: Curve, point: Vector, progress: Progress) -> "Candidate":
        return cls(curve, point, curve.triangles(point[None], curve.free, progress)[0])

    @property
    def miss(self) -> float:
        """The length of the residuals."""
        return float(lengths(self.triangle[:, -1]))

    @property
    def pull(self) -> float:
        """The length of the part of the residuals that a step could still remove."""
        return float(lengths(self.triangle[:-1, -1]))

    @property
    def scales(self) -> Vector:
        return _positive(lengths(self.triangle[:, :-1], axis=0))

    @property
    def rounding(self) -> float:
        """The length of residuals that rounding the parameters would cause."""
        return EPSILON * float(abs(self.scales * self.point[self.curve.free]).sum())

    @property
    def unit_jacobian(self) -> Matrix:
        return self.triangle[:-1, :-1] / self.scales

    def tangled(self) -> Indices:
        """The places of parameters that can change together without changing the curve."""
        _, singular, right = np.linalg.svd(self.unit_jacobian)
        return self.curve.free[(abs(right[singular < _DEPENDENT]) > 1e-3).any(axis=0)]

    def is_solution(self, progress: Progress) -> bool:
        if not np.isfinite(self.miss) or len(self.tangled()):
            return False
        # At a corner the slope is never zero, so there a standard error is near enough.
        near = len(self.curve) ** -0.5 if self.curve.model.has_corners else 1e-6
        noise = 100 * min(self.rounding, 1e-11 * float(np.linalg.norm(self.curve.y)))
        if self.pull > near * self.miss + noise:
            return False
        return self.miss > noise or self._is_pinned(100 * noise, progress)

    def _is_pinned(self, nudge: float, progress: Progress) -> bool:
        """Whether a nudge spoils an exact fit. Any steep enough logistic fits a step."""
        points = np.tile(self.point, (len(self.curve.free), 1))
        points[:, self.curve.free] += nudge * np.linalg.inv(self.unit_jacobian).T / self.scales
        ratios = np.sqrt(self.curve.misfits(points, progress)) / nudge
        return not ((ratios < 0.5) | (ratios > 2)).any()

    def polished(self, progress: Progress) -> "Candidate":
        """Gauss-Newton steps. They go on gaining digits after the sum of squares stops changing."""
        best, shrink = self, 1.0
        for _ in range(100):
            if not best.pull > best.rounding / 2 or len(best.tangled()):
                break
            point = best.point.copy()
            step = np.linalg.solve(best.unit_jacobian, best.triangle[:-1, -1]) / best.scales
            point[self.curve.free] += step
            # A last, tiny step is taken unseen, which saves a pass over the rows.
            is_last = (shrink * abs(step) <= 1e-13 * abs(point[self.curve.free])).all()
            if is_last and best.pull <= 1e-9 * best.miss:
                return Candidate(self.curve, point, best.triangle)
            trial = Candidate.at(self.curve, point, progress)
            is_no_worse = trial.miss <= best.miss * (1 + 1e-9) + best.rounding
            if not (trial.pull < best.pull and is_no_worse):
                break
            best, shrink = trial, trial.pull / best.pull
        return best


def _positive(scales: Matrix) -> Matrix:
    return np.where(scales > 0, scales, 1.0)
