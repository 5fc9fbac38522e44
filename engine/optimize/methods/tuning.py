"""The settings that belong to one method."""

from typing import Annotated

from pydantic import Field

from engine.core.i18n import N_
from engine.core.settings import Input, Settings


class Tuning(Settings):
    """Each method reads the few of these that its entry in METHODS lists."""

    rate: Annotated[
        float | None,
        Field(gt=0),
        Input(
            N_("Own rate"),
            N_("A learning rate for this method alone. In a random method, the longest step."),
            blank=N_("shared"),
        ),
    ] = None
    beta: Annotated[
        float,
        Field(ge=0, lt=1),
        Input(N_("Momentum β"), N_("The share of the last step that carries into the next.")),
    ] = 0.9
    decay: Annotated[
        float,
        Field(ge=0, lt=1),
        Input(N_("Memory ρ"), N_("How slowly the mean of squared gradients forgets.")),
    ] = 0.9
    beta2: Annotated[
        float,
        Field(ge=0, lt=1),
        Input(N_("Memory β₂"), N_("How slowly the mean of squared gradients forgets.")),
    ] = 0.999
    temperature: Annotated[
        float | None,
        Field(gt=0),
        Input(
            N_("Temperature"),
            N_("At first, a step that rises by this much is accepted 37 times in 100."),
        ),
    ] = None
