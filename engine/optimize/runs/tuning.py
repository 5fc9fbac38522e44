"""The settings that belong to one method."""

from typing import Annotated

from pydantic import Field

from engine.core.i18n import N_
from engine.core.settings import SEVERAL, Input, Settings
from engine.optimize.runs.schedule import Rate

Share = Annotated[float, Field(ge=0, lt=1)]
Positive = Annotated[float, Field(gt=0)]

SYMBOLS = {"beta": "β", "decay": "ρ", "beta2": "β₂", "epsilon": "ε", "weight_decay": "λ"}


class Tuning(Settings):
    """Each method reads the few of these that its entry in METHODS lists, with their defaults.

    Each holds a list, and there is a run for each value.
    """

    rate: Annotated[
        tuple[Rate, ...],
        SEVERAL,
        Input(
            N_("Own rate"),
            N_(
                "A learning rate for this method alone. In a random method, the longest step. "
                "With one, Newton's method is pure, and free to fail."
            ),
            blank=N_("shared"),
        ),
    ] = ()
    beta: Annotated[
        tuple[Share, ...],
        SEVERAL,
        Input(N_("Momentum β"), N_("The share of the last step that carries into the next.")),
    ] = ()
    decay: Annotated[
        tuple[Share, ...],
        SEVERAL,
        Input(N_("Memory ρ"), N_("How slowly the mean of squared gradients forgets.")),
    ] = ()
    beta2: Annotated[
        tuple[Share, ...],
        SEVERAL,
        Input(N_("Memory β₂"), N_("How slowly the mean of squared gradients forgets.")),
    ] = ()
    epsilon: Annotated[
        tuple[Positive, ...],
        SEVERAL,
        Input(N_("Guard ε"), N_("A small number that keeps the divisor from being zero.")),
    ] = ()
    weight_decay: Annotated[
        tuple[Annotated[float, Field(ge=0)], ...],
        SEVERAL,
        Input(N_("Weight decay λ"), N_("Each step also shrinks the point by the rate times λ.")),
    ] = ()
    temperature: Annotated[
        tuple[Positive, ...],
        SEVERAL,
        Input(
            N_("Temperature"),
            N_("At first, a step that rises by this much is accepted 37 times in 100."),
        ),
    ] = ()
