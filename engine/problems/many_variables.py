"""Minimise a function of two or more variables."""

from typing import Annotated

from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.settings import Input
from engine.problems.function import FunctionProblem, FunctionSettings

GALLERY = {
    N_("A tilted bowl"): {"formula": "x1^2 + 2x2^2 - 4x1 - 2x1x2", "start": (1.0, 3.0)},
    N_("Rosenbrock"): {"formula": "(1 - x)^2 + 100(y - x^2)^2", "start": (-1.2, 1.0)},
    N_("Himmelblau"): {"formula": "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", "start": (-0.5, -4.0)},
    N_("Beale"): {
        "formula": "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2",
        "start": (1.0, -1.5),
    },
    N_("Rastrigin"): {
        "formula": "20 + x^2 - 10cos(2pi x) + y^2 - 10cos(2pi y)",
        "start": (3.3, 2.4),
    },
    N_("A saddle"): {"formula": "x^2 - y^2 + y^4/4", "start": (1.5, 0.0)},
    N_("A plateau"): {"formula": "1 - e^(-x^2 - 2y^2)", "start": (2.0, 1.2)},
    N_("A narrow bowl"): {"formula": "x^2 + 50y^2", "start": (-4.0, 1.0)},
}


class ManyVariablesSettings(FunctionSettings):
    formula: Annotated[
        str,
        Input(
            N_("Function"),
            N_("Any names will do as variables: x^2 + 2y^2 - xy, or x1^2 + x2^2 + 2x1."),
            editor="formula",
            examples=GALLERY,
        ),
    ] = "x1^2 + 2x2^2 - 4x1 - 2x1x2"


class ManyVariables(FunctionProblem[ManyVariablesSettings]):
    key = "many_variables"
    settings_type = ManyVariablesSettings
    opening = GALLERY["A tilted bowl"]

    def _check_variables(self) -> None:
        if len(self.names) < 2:
            message = _("This formula has only the variable {name}. Use the One variable tab.")
            raise InputError(message.format(name=self.names[0]), "formula")


PROBLEM = ManyVariables
