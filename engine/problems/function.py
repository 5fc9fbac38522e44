"""What the problems that minimise a typed formula share."""

from dataclasses import replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from engine.core.arrays import Vector
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.core.progress import Progress, unwatched
from engine.core.table import Table
from engine.formula.boxes import Box
from engine.formula.formula import Formula
from engine.formula.parser import parse
from engine.optimize.curvature import usual_length
from engine.optimize.diagnosis.outcome import Cause, Ending, Outcome
from engine.optimize.diagnosis.stationary_kinds import Shape
from engine.optimize.explain.fixes import Fix, point_text
from engine.optimize.explain.verdict import Verdict, digits_of
from engine.optimize.formula_objective import FormulaObjective, quadratic_minimum
from engine.optimize.lane import Lane
from engine.optimize.planning.trial_runs import (
    better_start,
    is_lower,
    lower_minimum,
    minimum_from,
    polished,
    start_near,
)
from engine.optimize.precision import LAST_DIGIT
from engine.optimize.runs.settings import RunSettings
from engine.problems.base import Problem
from engine.problems.result import RunResult

ZERO = 1e-11  # of the start's size; a smaller coordinate of a minimum is written as 0


class FunctionSettings(RunSettings):
    formula: str


F = TypeVar("F", bound=FunctionSettings)


def parsed(text: str) -> Formula:
    try:
        return parse(text)
    except InputError as error:
        raise InputError(str(error), "formula", error.span) from None


class FunctionProblem(Problem[F]):
    """Its reference is a quadratic's exact minimum, or else the one that the start leads to."""

    def _prepare(self, progress: Progress) -> None:
        self.formula = parsed(self.settings.formula)
        self._check_variables()
        self._typeset = [self.formula.typeset(), *self.formula.typeset_gradient()]
        self.objective = FormulaObjective(self.formula)
        self.reference = quadratic_minimum(self.formula)
        self.is_exact = self.reference is not None
        self._follow_the_start()

    @np.errstate(all="ignore")
    def _follow_the_start(self) -> None:
        if not self.is_exact:
            self.reference = minimum_from(self.objective, self.start())
        self.floor = self.floor_at(self.reference)

    def revised(self, settings: F, table: Table | None, progress: Progress = unwatched) -> Self:
        """A new start keeps the objective, and so the runs that were made on it."""
        problem = super().revised(settings, table, progress)
        if problem.identity is self.identity and settings.start != self.settings.start:
            problem.identity = object()
            problem._follow_the_start()
        return problem

    def _check_variables(self) -> None:
        """Refuses a formula with the wrong number of variables for this tab."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.formula.variables

    def default_start(self) -> Vector:
        return self._sloping_start

    @cached_property  # it may take trial runs, and the form and the plots ask at every edit
    @np.errstate(all="ignore")
    def _sloping_start(self) -> Vector:
        """All ones, unless the function is level or undefined there."""
        ones = np.ones(len(self.names))
        slope = np.abs(self.objective.gradient(ones)).max()
        if slope > 0 and np.isfinite(slope + self.objective.value(ones)):
            return ones
        better = better_start(self.objective, ones)
        return ones if better is None else better

    def statement(self) -> list[str]:
        return [_("Minimise {formula}").format(formula=self.settings.formula)]

    def typeset(self) -> list[Box]:
        return self._typeset

    def _minimum(self, lane: Lane, ending: Ending) -> Vector | None:
        """A run may end in another valley than the reference's."""
        is_near = ending.cause in (Cause.MINIMUM, Cause.SLOW) and ending.error < 0.01
        if is_near and not self.is_exact:
            return polished(self.objective, self.point(lane))
        if self.is_exact:
            return self.reference
        is_under_way = ending.outcome in (Outcome.STEP_LIMIT, Outcome.OSCILLATING, Outcome.STOPPED)
        return minimum_from(self.objective, self.point(lane) if is_under_way else lane.start)

    def floor_at(self, minimum: Vector | None) -> float | None:
        return None if minimum is None else self.objective.value(minimum)

    def _verdict(self, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(lane, ending, run)
        if ending.cause is Cause.BOTTOMLESS and not verdict.fix:
            return replace(verdict, fix=self._turned_over(lane))
        if ending.outcome not in (Outcome.CONVERGED, Outcome.NOT_A_MINIMUM, Outcome.STEP_LIMIT):
            return verdict
        point, value = self._without_noise(lane, ending, run)
        place = point_text(point)
        if 1 < len(point) <= 4:
            place = f"({', '.join(self.names)}) = {place}"
        message, digits = _("It ended at {point}, where f = {value}."), 0
        if ending.outcome is Outcome.CONVERGED:
            digits = digits_of(max(ending.error, lane.checks.blur(run.point)))
            message = _(
                "A local minimum is at {point}, where f = {value}; right to {digits} digits."
            )
            if self.objective.is_quadratic:
                message = _(
                    "The minimum is at {point}, where f = {value}; right to {digits} digits."
                )
            if ending.shape is Shape.VALLEY:
                message = _(
                    "It came to {point}, one of a whole valley of minima, where f = {value}."
                )
        answer = message.format(point=place, value=rounded(value, 6), digits=digits)
        verdict = replace(verdict, answer=answer)
        return (
            self._beside_a_lower(verdict, lane, point)
            if ending.outcome is Outcome.CONVERGED
            else verdict
        )

    def _beside_a_lower(self, verdict: Verdict, lane: Lane, point: Vector) -> Verdict:
        objective = self.objective
        found = (
            []
            if objective.is_quadratic
            else [*self._minima(), lower_minimum(objective, lane.start, point)]
        )
        lower = [each for each in found if each is not None and is_lower(objective, each, point)]
        if not lower:
            return verdict
        lowest = min(lower, key=objective.value)
        start, lowest = (
            start_near(objective, lowest),
            np.where(abs(lowest) < ZERO * usual_length(point), 0, lowest),
        )
        message = _("A lower one lies at {point}, where f = {value}.")
        sentence = message.format(
            point=point_text(lowest), value=rounded(objective.value(lowest), 6)
        )
        fix = Fix(
            _("Start from {point}").format(point=point_text(start)),
            {"start": tuple(start.tolist())},
        )
        return replace(verdict, details=(*verdict.details, sentence), fix=fix)

    def _minima(self) -> list[Vector]:
        """Those that are known without a search."""
        return []

    def _without_noise(self, lane: Lane, ending: Ending, run: RunResult) -> tuple[Vector, float]:
        """The point and its value. At rest their last digits are noise: say 0, and not 2.8e-12."""
        if not ending.shape:
            return run.point, run.value
        minimum = run.minimum if ending.cause is Cause.MINIMUM else None
        point = run.point if minimum is None else minimum
        blur = max(ending.error, ZERO) * min(1, usual_length(lane.start))
        snapped = np.where(np.abs(point) < blur, 0.0, point)
        point = min(
            snapped, point, key=lambda x: np.nan_to_num(self.objective.value(x), nan=np.inf)
        )
        value = self.objective.value(point)
        beside = self.objective.values(point + LAST_DIGIT * np.diag(point))
        return point, 0.0 if abs(value) < 4 * np.abs(beside - value).sum() else value

    def _turned_over(self, lane: Lane) -> Fix | None:
        """A function with no lowest value may have a highest, and that may be what was meant."""
        negated = f"-({self.settings.formula.rpartition('=')[2].strip()})"
        try:
            objective = FormulaObjective(parse(negated))
        except InputError:
            return None
        if minimum_from(objective, lane.start) is None:
            return None
        return Fix(_("Find its maximum instead"), {"formula": negated})
