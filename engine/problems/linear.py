"""What the problems with a linear model share."""

from dataclasses import replace
from typing import Annotated, TypeVar

from pydantic import Field

from engine.core.i18n import N_, _
from engine.core.numerals import rounded
from engine.core.settings import Input
from engine.models.linear.model import LinearModel
from engine.optimize.curvature import bowl_at
from engine.optimize.diagnosis.outcome import Cause, Ending
from engine.optimize.explain.verdict import Fix, Verdict, rate_advice
from engine.optimize.race import Lane, Race
from engine.problems.fitting import FittingProblem, FittingSettings
from engine.problems.result import RunResult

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
    # A linear model's answer does not depend on these, so it is not solved again when they change.
    race_only = FittingProblem.race_only | {"scaling", "loss", "batch"}
    model: LinearModel

    def _verdict(self, race: Race, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        """Adds what a quadratic loss tells: the best rate, or that no descent can finish."""
        verdict = super()._verdict(race, lane, ending, run)
        if ending.cause is Cause.MINIMUM:
            return replace(verdict, details=(*verdict.details, *rate_advice(race, lane)))
        if ending.cause not in (Cause.SLOW, Cause.STALLED) or not self.settings.scaling:
            return verdict
        least, greatest = bowl_at(race.objective, race.start).curvatures[[0, -1]]
        if least * BEYOND_DOUBLES > greatest:
            return verdict
        reason = _(
            "The terms are so nearly collinear (condition number above {limit}) that rounding "
            "swamps the gradient, and no descent can finish. The least-squares column is worked "
            "in extended precision and can be trusted; for descent, use fewer terms."
        ).format(limit=rounded(BEYOND_DOUBLES))
        return replace(verdict, details=(reason,), fix=self._fewer_terms())

    def _fewer_terms(self) -> Fix | None:
        return None
