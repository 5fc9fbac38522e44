"""Start values, found from the data's scales by a seeded multi-start."""

from collections.abc import Mapping

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.progress import Progress, part
from engine.models.curve.curve import Curve
from engine.models.curve.solver import descend, project

_ROWS = 160
_RIVALS = 6  # distinct minima that go on to be judged on more rows
_RANKS = dict.fromkeys(("top", "upper", "high", "ymax"), 1) | dict.fromkeys(
    ("bottom", "lower", "low", "ymin"), -1
)
_SAME_SIZE = 30  # times the solution's value, or that fraction of it; beyond, it is other ground


class Search:
    """Many guesses; a few steps from the most promising; many steps from the best of those."""

    def __init__(
        self,
        curve: Curve,
        known: Mapping[str, float],
        random: np.random.Generator,
        progress: Progress,
    ):
        self._known = known
        self._curve = curve = curve.sample(max(_ROWS, 8 * len(curve.free)), random)
        linear = curve.linear_besides(known)
        unknown = len(curve.model.parameters) - len(known) - len(linear)
        # More unknowns need more guesses; but past ten parameters, each is much dearer.
        effort = min(unknown, 6) ** 1.3 * min(1, 10 / len(curve.free)) ** 1.5
        self._raw = curve.model.guesses(known, curve.inputs, curve.y, random, int(400 * effort) + 8)
        self._guesses = project(curve, self._raw, linear, part(progress, 0, 0))
        misfits = curve.misfits(self._guesses, part(progress, 0.2, 0.2))
        self._misfits = _infinite_if_undefined(misfits)

        # The best guesses tend to share one valley, so others join them from further down.
        ranked, count = np.argsort(self._misfits), int(12 * effort) + 1
        seeds = np.union1d(ranked[:count], ranked[count : len(ranked) // 2 : 16])
        ends, misses = descend(
            curve, self._guesses[seeds], curve.linear, 16, part(progress, 0.3, 0.3)
        )
        best = np.argsort(misses, kind="stable")[: max(count // 2, 16)]
        self._ends, self._misses = descend(
            curve, ends[best], curve.linear, 80, part(progress, 0.7, 0.7)
        )

    def rivals(self) -> Matrix:
        """The lowest distinct ends.

        Of those that tie, as σ and -σ do, it takes the one that keeps the signs of the typed
        values, then the one that suits names such as Top and Bottom, and then the most positive.
        """
        noise = 1e-12 * np.linalg.norm(self._curve.y)
        left = np.flatnonzero(np.isfinite(self._misses))
        chosen: list[Vector] = []
        while len(left) and len(chosen) < _RIVALS:
            tied = self._misses[left] <= self._misses[left].min() * (1 + 1e-9) + noise
            ends = self._ends[left[tied]]
            faults = [abs(ends).sum(axis=1), (ends < 0).sum(axis=1), *self._mismatches(ends)]
            chosen.append(ends[np.lexsort(faults)[0]])
            left = left[~tied]
        return np.array(chosen).reshape(-1, self._ends.shape[1])

    def _mismatches(self, points: Matrix) -> list[Vector]:
        """For each point, how far it goes against its parameters' names, and the typed signs."""
        names = self._curve.model.parameters
        ranks = np.array([_RANKS.get(name.lower(), 0) for name in names])
        is_upside_down = (points @ ranks < 0) & (ranks.any() and not ranks.sum())
        typed = np.array([self._known.get(name, 0) for name in names])
        return [is_upside_down, (points * typed < 0).sum(axis=1)]

    def least_undefined(self) -> Vector:
        """The guess that has a value on the most rows."""
        raw = self._raw[:200]
        predicted = self._curve.model.predict(raw.T[:, :, None], self._curve.inputs)
        return raw[np.isfinite(predicted).sum(axis=1).argmax()]

    def rough_start(self, solution: Vector, progress: Progress) -> Vector:
        """A guess that is plainly off, but with a straight way downhill to the solution."""
        curve = self._curve
        least = curve.misfits(solution[None])[0]
        plainly_off = max(0.1 * len(curve) * curve.y.var(), 1e-3 * least)
        pool = np.vstack([self._guesses, self._raw])
        excess = np.append(self._misfits, curve.misfits(self._raw, progress)) - least
        distance = _infinite_if_undefined(abs(np.log(excess / plainly_off)))
        # The sign of a width is arbitrary, but no descent can change it.
        alike = np.sign(pool) == np.sign(solution)
        distance += 3 * (~np.delete(alike, curve.linear, axis=1)).sum(axis=1)
        sizes = np.delete(abs(np.log(abs(pool / solution))), curve.linear, axis=1)
        is_near = ~(sizes > np.log(_SAME_SIZE)).any(axis=1)
        nearest: Indices = np.argsort(distance)[:100]
        nearest = nearest[is_near[nearest]]
        # Failing those, as in a curved valley: the solution itself, pushed ever less far off.
        push = np.isin(np.arange(len(solution)), curve.free) * (-1) ** np.arange(len(solution))
        pushed = solution * (1 + np.geomspace(0.5, 1e-8, 40)[:, None] * push)
        is_mild = curve.misfits(pushed, progress) - least <= 3 * plainly_off
        for starts in filter(len, [*np.array_split(pool[nearest], 5), pushed[is_mild]]):
            way = np.linspace(starts, solution, 12, axis=1)
            heights = curve.misfits(way.reshape(-1, len(solution)), progress).reshape(len(way), 12)
            downhill = (np.diff(heights) < 0).all(axis=1)
            if downhill.any():
                return starts[downhill.argmax()]
        return pushed[-1]


def _infinite_if_undefined(values: Vector) -> Vector:
    return np.where(np.isnan(values), np.inf, values)
