"""What the problems with a linear model share."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field

from engine.arrays import Vector
from engine.i18n import N_, _
from engine.numerals import rounded
from engine.optimize.curvature import bowl_at
from engine.optimize.diagnosis import Cause, Ending
from engine.optimize.race import Lane, Race
from engine.optimize.verdict import Fix, Verdict, rate_advice
from engine.problems.fitting import FittingProblem, FittingSettings, Points, spread_rows
from engine.problems.result import RunResult
from engine.progress import Progress, unwatched
from engine.regression.equation import equation
from engine.regression.least_squares import Fit, least_squares
from engine.regression.loss import LinearLoss
from engine.regression.model import Design
from engine.regression.report import Report
from engine.regression.scoring import MeanSquaredError
from engine.settings import Input
from engine.sheet import Sheet

BEYOND_DOUBLES = 1e11  # past this condition number, a gradient's rounding costs the sixth digit


class LinearSettings(FittingSettings):
    batch: Annotated[
        int | None,
        Field(ge=1),
        Input(
            N_("Batch size"),
            N_(
                "How many rows each step uses, drawn at random with replacement. Line search, "
                "Newton, BFGS and the random methods always use every row."
            ),
            blank=N_("all rows"),
            with_methods=True,
        ),
    ] = None
    robust: Annotated[
        bool,
        Input(
            N_("Robust errors (HC3)"),
            N_("Standard errors that hold even when the scatter is uneven."),
            folded=True,
        ),
    ] = False


L = TypeVar("L", bound=LinearSettings)


class LinearProblem(FittingProblem[L]):
    race_only = FittingProblem.race_only | {"scaling", "loss", "batch"}
    fit: Fit

    @abstractmethod
    def _design(self, progress: Progress) -> Design: ...

    def _prepare(self, progress: Progress) -> None:
        self.fit = least_squares(self._design(progress), progress)
        self.design = design = self.fit.design
        assert design.dataset
        self.dataset = design.dataset
        self.reference, self.rows_used = self.fit.coefficients, len(design)
        self.analysis = Report(self.fit, self.settings.level, self.settings.robust)
        if design.held_out:
            self.held_out_loss = MeanSquaredError(design.held_out, progress)
        self._losses: dict[tuple[object, ...], LinearLoss] = {}
        rows = spread_rows(len(design))
        self._drawn = design.matrix(rows)
        first = design.predictors[0]
        is_curve = len(design.features) == 1 and first.level is None and first.origin is None
        self.points = Points(
            design.file_rows(design.rows[rows]),
            design.target,
            design.response.values[design.rows[rows]],
            *((first.column, first.values[design.rows[rows]]) if is_curve else ("", None)),
        )

    @property
    def objective(self) -> LinearLoss:  # type: ignore[override]
        """Made apart from the fit, so that a change of scaling or batch does not solve again."""
        key = self.settings.scaling, self.settings.loss == "half-mse", self.settings.batch
        if (loss := self._losses.get(key)) is None:
            loss = LinearLoss(self.design, *key)
            self._losses = {key: loss}
        return loss

    @property
    def floor(self) -> float:  # type: ignore[override]
        return self.fit.loss * self.loss_factor

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.design.terms)

    def default_start(self) -> Vector:
        return np.zeros(self.design.size)

    @np.errstate(all="ignore")
    def race(self) -> Race:
        start = self.objective.from_user(self.start())
        return Race(self.objective, start, self.settings, exact=self.reference)

    def fitted(self, point: Vector) -> Vector:
        lead = int(self.design.intercept)
        return self._drawn @ point[lead:] + point[:lead].sum()

    def curve(self, point: Vector, x: Vector) -> Vector:
        powers = [0] * self.design.intercept + [term.power for term in self.design.predictors]
        return x[:, None] ** np.array(powers) @ point

    def equation(self, point: Vector, digits: int | None) -> str:
        return equation(self.design, point, digits)

    def r_squared(self, mse: float) -> float:
        return 1 - mse * len(self.design) / self.fit.total_sum

    def solution(self) -> dict[str, Any]:
        return super().solution() | {
            "standard_errors": self.analysis.errors.tolist(),
            "dropped": [dropped.name for dropped in self.fit.dropped],
        }

    def tables(self, progress: Progress = unwatched) -> tuple[list[Sheet], list[str]]:
        report = self.analysis.prepare(progress)
        return [report.coefficients(), report.statistics(), report.anova()], report.notes()

    def _verdict(self, race: Race, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(race, lane, ending, run)
        if ending.cause is Cause.MINIMUM:
            return replace(verdict, details=(*verdict.details, *rate_advice(race, lane)))
        if ending.cause not in (Cause.SLOW, Cause.STALLED) or not self.settings.scaling:
            return verdict
        least, greatest = bowl_at(self.objective, race.start).curvatures[[0, -1]]
        if least * BEYOND_DOUBLES > greatest:
            return verdict
        reason = _(
            "The terms are so nearly collinear (condition number above {limit}) that rounding "
            "swamps the gradient, and no descent can finish. The least-squares column is worked "
            "in extended precision and can be trusted; for descent, use fewer terms."
        ).format(limit=rounded(BEYOND_DOUBLES))
        return replace(verdict, details=(verdict.details[0], reason), fix=self._fewer_terms())

    def _fewer_terms(self) -> Fix | None:
        return None
