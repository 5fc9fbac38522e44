"""Minimise a function of one variable, beside the traditional solution of f′(x) = 0."""

from typing import Annotated

import numpy as np

from engine.core.arrays import Vector
from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.settings import Input
from engine.formula.stationary import Stationary, stationary_points
from engine.optimize.planning.trial_runs import remembered
from engine.problems.function import FunctionProblem, FunctionSettings

GALLERY = {
    N_("Two valleys"): {"formula": "x^4 - 3x^2 + x", "start": (2.0,)},
    N_("A parabola"): {"formula": "x^2 + x - 1", "start": (1.0,)},
    N_("An exponential"): {"formula": "e^x - 2x", "start": (2.0,)},
    N_("A logarithm"): {"formula": "x ln(x)", "start": (2.0,)},
    N_("A corner"): {"formula": "|x - 1|", "start": (3.3,)},
    N_("A pole"): {"formula": "x + 1/x", "start": (4.0,)},
    N_("Many valleys"): {"formula": "x^2/10 + sin(3x)", "start": (4.4,)},
}
KINDS = {"minimum": N_("minimum"), "maximum": N_("maximum"), "neither": N_("neither")}


class OneVariableSettings(FunctionSettings):
    formula: Annotated[
        str,
        Input(
            N_("Function"),
            N_("Type it as a textbook writes it: x^2 + x - 1, 2sin(x), e^x - 2x, |x - 1|."),
            editor="formula",
            examples=GALLERY,
        ),
    ] = "x^4 - 3x^2 + x"


class OneVariable(FunctionProblem[OneVariableSettings]):
    key = "one_variable"
    settings_type = OneVariableSettings
    opening = GALLERY["Two valleys"]

    def _check_variables(self) -> None:
        if len(self.names) > 1:
            message = _("This formula has the variables {names}. Use the Many variables tab.")
            raise InputError(message.format(names=", ".join(self.names[:6])), "formula")

    def interval(self) -> tuple[float, float]:
        """A range of x that shows the start and where it leads."""
        start = float(self.start()[0])
        goal = start if self.reference is None else float(self.reference[0])
        reach = max(1.15 * abs(start - goal), min(1.5, 2 * max(abs(start), abs(goal)) or 2))
        # Where the origin is near, textbook functions have more to show on its other side.
        if abs(goal) < 3 * reach:
            far = 1.1 * max(abs(start), abs(goal))
            with np.errstate(all="ignore"):
                mirror, here = self.formula.evaluate(np.array([-start, start]))
            if abs(mirror) < 5 * abs(here):
                return min(-far, goal - reach), max(far, goal + reach)
        return goal - reach, goal + reach

    def _minima(self) -> list[Vector]:
        solved = remembered(self.objective, self.interval(), lambda: self.solve(*self.interval()))
        return [np.array([point.x]) for point in solved.points if point.kind == "minimum"]

    def solve(self, low: float, high: float) -> Stationary:
        return stationary_points(self.formula, low, high)


PROBLEM = OneVariable
