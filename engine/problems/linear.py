"""What the problems with a linear model share."""

from dataclasses import replace
from typing import Annotated, TypeVar

from engine.core.i18n import N_, _
from engine.core.numerals import rounded
from engine.core.settings import Input
from engine.models.linear.model import LinearModel
from engine.optimize.curvature import bowl_at
from engine.optimize.diagnosis.outcome import Cause, Ending
from engine.optimize.explain.fixes import Fix
from engine.optimize.explain.verdict import Verdict, rate_advice
from engine.optimize.lane import Lane
from engine.problems.fitting import FittingProblem, FittingSettings
from engine.problems.result import RunResult

BEYOND_DOUBLES = 1e11  # past this condition number, a gradient's rounding costs the sixth digit


class LinearSettings(FittingSettings):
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
    model: LinearModel

    def _verdict(self, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        """Adds what a quadratic loss tells: the best rate, or that no descent can finish."""
        verdict = super()._verdict(lane, ending, run)
        if ending.cause is Cause.MINIMUM:
            return replace(verdict, details=(*verdict.details, *rate_advice(lane)))
        if ending.cause not in (Cause.SLOW, Cause.STALLED) or not lane.spec.scaling:
            return verdict
        least, greatest = bowl_at(lane.objective, lane.start).curvatures[[0, -1]]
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
