"""The exact answer that descent is compared with."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress, part, unwatched
from engine.models.linear.basis import ROUNDING
from engine.models.linear.careful_solver import solve_carefully
from engine.models.linear.design import Design
from engine.models.linear.equation import weighted_sum
from engine.models.linear.quick_solver import solve_quickly
from engine.models.linear.solution import Solution, row_lengths
from engine.models.linear.terms import Term
from engine.models.moments import blocks

SMALL = 100_000  # cells; up to here the careful way takes no time that anyone would notice


@dataclass(frozen=True, eq=False)
class Dropped:
    """A term that equals `constant` plus a weighted sum of earlier terms."""

    term: Term
    constant: float
    parts: tuple[tuple[float, Term], ...] = ()

    @property
    def name(self) -> str:
        return self.term.name

    def reason(self) -> str:
        parts = [(weight, term.name) for weight, term in self.parts]
        value = weighted_sum(parts + [(self.constant, "")] * bool(self.constant), digits=8)
        if parts:
            message = _("“{name}” was dropped because it adds nothing: {name} = {value}.")
        else:
            message = _("“{name}” was dropped because it is {value} in every row used.")
        return message.format(name=self.name, value=value)


class Fit:
    """Figures that the data leave undefined are NaN."""

    def __init__(self, design: Design, solution: Solution, dropped: tuple[Dropped, ...]):
        self.design, self.solution, self.dropped = design, solution, dropped
        self.coefficients = solution.coefficients
        self.freedom = len(design) - design.size  # of the residuals
        # Sums of squares are about the mean, or about zero when there is no intercept.
        self.regression_sum, self.residual_sum = solution.regression_sum, solution.residual_sum
        self.total_sum = self.regression_sum + self.residual_sum
        self.r_squared = self.regression_sum / self.total_sum
        self.loss = self.residual_sum / len(design)
        self.variance = self.residual_sum / self.freedom if self.freedom else math.nan
        self.standard_errors = math.sqrt(self.variance) * row_lengths(solution.factor)

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are no more than rounding, which leaves nothing to test."""
        mean, spread = self.design.moments.means[-1], self.design.moments.spreads[-1]
        rounding = min(ROUNDING * math.hypot(mean, spread), 1e-6 * spread)
        return bool(not self.freedom or math.sqrt(self.loss) <= rounding)

    def projections(
        self, design: Design, progress: Progress = unwatched
    ) -> Iterator[tuple[slice, Matrix, Vector]]:
        """Blocks of rows, with their orthonormal coordinates and their predictions."""
        for rows in blocks(len(design), design.size, progress):
            yield rows, *self.solution.project(design, rows)

    def predict(self, design: Design, progress: Progress = unwatched) -> tuple[Vector, Vector]:
        """The prediction and the leverage at each row of a design with the same terms."""
        predicted, leverage = np.empty((2, len(design)))
        for rows, coordinates, values in self.projections(design, progress):
            predicted[rows] = values
            leverage[rows] = np.einsum("ij,ij->i", coordinates, coordinates)
        return predicted, leverage


def least_squares(design: Design, progress: Progress = unwatched) -> Fit:
    """Drops each term that is constant or that earlier terms add up to, and fits the rest."""
    order = {term: place for place, term in enumerate(design.predictors)}
    centres, sizes, _cosines = design.measured(progress).about(design.intercept)
    found = {
        int(place): Dropped(design.predictors[place], float(centres[place]))
        for place in np.flatnonzero(sizes[:-1] == 0)
    }
    dropped: list[Dropped] = []
    while True:
        dropped = sorted([*dropped, *found.values()], key=lambda item: order[item.term])
        design = design.without(found)
        if not design.predictors:
            message = _("“{name}” is the same in every row used. Choose a feature that varies.")
            raise InputError(message.format(name=dropped[0].term.column), "features")
        is_large = len(design) * design.size > SMALL
        quick = solve_quickly(design, part(progress, 0, 0.1)) if is_large else None
        answer = quick or solve_carefully(design, part(progress, 0.1, 1))
        if isinstance(answer, Solution):
            return Fit(design, answer, tuple(dropped))
        found = {
            place - design.intercept: _dropped(design, place, weights)
            for place, weights in answer.items()
        }


def _dropped(design: Design, place: int, weights: Vector) -> Dropped:
    first = int(design.intercept)
    parts = zip(weights[first:].tolist(), design.predictors, strict=True)
    return Dropped(
        design.predictors[place - first],
        float(weights[0]) if design.intercept else 0.0,
        tuple((weight, term) for weight, term in parts if weight),
    )
