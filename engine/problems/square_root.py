"""Find √b by minimising (a² − b)², beside Heron's iteration and math.sqrt."""

import math
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.numerals import rounded
from engine.core.progress import Progress
from engine.core.settings import Input
from engine.core.sheet import cell_text
from engine.optimize.diagnosis.outcome import Ending, Outcome
from engine.optimize.explain.fixes import FULL_RUN, Fix
from engine.optimize.explain.verdict import Verdict, digits_of
from engine.optimize.lane import Lane
from engine.optimize.objective import Objective
from engine.optimize.runs.settings import RunSettings
from engine.optimize.runs.spec import RunSpec
from engine.problems.base import Problem
from engine.problems.result import RunResult


class SquareRootSettings(RunSettings):
    number: Annotated[
        float, Input(N_("Number b"), N_("The number whose square root is wanted."))
    ] = 5.0
    scaling: Annotated[
        bool,
        Input(
            N_("Scale b by a power of 4"),
            N_(
                "Descent then works on a number between 1 and 4, so one rate suits any b. "
                "A typed rate applies to that scaled number."
            ),
        ),
    ] = True


class DoubleWell(Objective):
    """(a² − b)², where the user's root is `unit` times a."""

    precision = 1e-16

    def __init__(self, b: float, unit: float):
        self.b, self.unit = b, unit

    def value(self, x: Vector) -> float:
        miss = x[0] * x[0] - self.b
        return float(miss * miss)

    def gradient(self, x: Vector) -> Vector:
        return 4 * x * (x * x - self.b)

    def hessian(self, x: Vector) -> Matrix:
        return (12 * x * x - 4 * self.b)[None]

    def values(self, points: Matrix) -> Vector:
        return np.square(points[:, 0] * points[:, 0] - self.b)

    def gradients(self, points: Matrix) -> Matrix:
        return self.gradient(points)

    def scaling_note(self) -> str:
        message = _("Descent works on b = {scaled}, and its answer is multiplied by {unit}.")
        note = message.format(scaled=rounded(self.b, 8), unit=rounded(self.unit, 8))
        return note if self.unit != 1 else ""

    def to_user(self, points: Matrix) -> Matrix:
        return points * self.unit

    def from_user(self, points: Matrix) -> Matrix:
        return points / self.unit

    def value_to_user(self, values: Any) -> Any:
        square = self.unit * self.unit
        return values * square * square


class SquareRoot(Problem[SquareRootSettings]):
    """Minimises (a² − b)², whose lowest points are at a = ±√b."""

    key = "square_root"
    settings_type = SquareRootSettings
    race_only = Problem.race_only | {"scaling"}

    def _prepare(self, progress: Progress) -> None:
        b = self.settings.number
        if b < 0:
            message = _(
                "{number} has no real square root: a² is never negative, "
                "so (a² − b)² is lowest at a = 0 and never reaches zero."
            )
            raise InputError(message.format(number=cell_text(b)), "number")
        # Powers of 2 multiply exactly, so scaling costs no digit.
        power = (math.frexp(b)[1] - 1) // 2 if b else 0
        scaled = DoubleWell(math.ldexp(b, -2 * power), math.ldexp(1.0, power))
        self._wells = {True: scaled, False: DoubleWell(b, 1.0)}
        self.root = math.sqrt(b)
        self.reference, self.floor = np.array([self.root]), 0.0

    @property
    def objective(self) -> DoubleWell:  # type: ignore[override]
        return self._wells[self.settings.scaling]

    def objective_for(self, spec: RunSpec) -> DoubleWell:
        return self._wells[spec.scaling]

    @property
    def names(self) -> tuple[str, ...]:
        return ("a",)

    def default_start(self) -> Vector:
        if not self.settings.scaling:
            return np.ones(1)
        return np.array([2 * self.objective.unit if self.root else 0.0])

    def statement(self) -> list[str]:
        message = _("Find the square root of {number} by minimising (a² − {number})²")
        return [message.format(number=cell_text(self.settings.number))]

    def heron(self) -> Vector:
        """Heron's iterates a ← (a + b/a) / 2 from the same start, until they settle."""
        b, unit = self.objective.b, self.objective.unit
        iterates = [abs(float(self.start()[0])) / unit or float(b > 0)]
        while (a := iterates[-1]) > 0:
            better = (a + b / a) / 2
            if better == a or (len(iterates) > 1 and better > a):  # after one step, they only fall
                break
            iterates.append(better)
        return np.array(iterates) * unit

    def error(self, a: Vector | float) -> Any:
        """Relative, and absolute for the root of 0."""
        return np.abs(a - self.root) / (self.root or 1.0)

    def _verdict(self, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(lane, ending, run)
        a = float(run.point[0])
        if ending.outcome is Outcome.CONVERGED and a < 0 < self.root:
            sentence = _("It landed in the other well: {a} is the negative root.")
            fix = Fix(_("Find the positive root"), FULL_RUN | {"start": (), "rate": None})
            return replace(verdict, details=(sentence.format(a=cell_text(a)),), fix=fix)
        if ending.outcome is Outcome.CONVERGED:
            sentence = _("The square root is {a}, right to {digits} digits.")
            digits = digits_of(self.error(a))
            return replace(verdict, answer=sentence.format(a=cell_text(a), digits=digits))
        if not lane.spec.scaling and not 1e-50 < self.settings.number < 1e50:
            sentence = _("Unscaled, (a² − b)² is beyond what floating point can hold.")
            changes = FULL_RUN | {"scaling": True, "rate": None, "start": ()}
            return replace(verdict, details=(sentence,), fix=Fix(_("Turn on scaling"), changes))
        return verdict


PROBLEM = SquareRoot
