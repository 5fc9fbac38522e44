"""An Objective's values over a plane of two of its coordinates."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress, unwatched
from engine.optimize.objective import Objective
from engine.optimize.precision import HUGE

Span = tuple[float, float]

EFFORT, STRIP = 2e5, 5e4  # microseconds for a whole grid, and between two chances to cancel


@dataclass(frozen=True, eq=False)
class SurfaceGrid:
    x: Vector
    y: Vector
    heights: Matrix  # a row for each y; NaN where undefined

    def levels(self, count: int = 18) -> Vector:
        """Contours that enclose ever more of the area, so that a narrow valley gets its share.

        Those between the lowest and the highest are round numbers, to be read off a map.
        """
        heights = self.heights[np.isfinite(self.heights)]
        if not len(heights):
            return heights
        levels = np.unique(np.quantile(heights, np.linspace(0, 1, count + 1) ** 2.1))
        gaps = np.diff(levels)
        units = 10 ** np.floor(np.log10(np.minimum(gaps[:-1], gaps[1:])) - 0.15)
        levels[1:-1] = np.round(levels[1:-1] / units) * units
        return levels


@np.errstate(all="ignore")
def survey(
    objective: Objective,
    through: Vector,
    pair: tuple[int, int],
    spans: tuple[Span, Span],
    most: int,
    progress: Progress = unwatched,
) -> SurfaceGrid:
    """A grid of at most `most` points a side, and fewer for a costly objective."""
    side = int(np.clip(np.sqrt(EFFORT / objective.cost), 16, most))
    x, y = (np.linspace(*span, side) for span in spans)
    strips = np.array_split(y, min(side, int(side * side * objective.cost / STRIP) + 1))
    heights = []
    for done, strip in enumerate(strips):
        progress(done / len(strips))
        points = np.tile(through, (len(strip) * side, 1))
        points[:, pair[0]], points[:, pair[1]] = np.tile(x, len(strip)), np.repeat(strip, side)
        heights.append(objective.values(points))
    grid = np.concatenate(heights).reshape(side, side)
    return SurfaceGrid(x, y, np.where(np.abs(grid) < HUGE, grid, np.nan))
