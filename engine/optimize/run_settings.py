"""The settings that every problem shares: which methods race, how fast, and until when."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.settings import Input, Settings
from engine.optimize.methods.registry import METHODS, PLAIN
from engine.optimize.methods.tuning import Tuning


def _known(key: str) -> str:
    if key not in METHODS:
        message = _("There is no method “{name}”. The methods are: {names}.")
        raise InputError(message.format(name=key, names=", ".join(METHODS)), "methods")
    return key


MethodKey = Annotated[str, AfterValidator(_known)]


class RunSettings(Settings):
    """The inputs of a Race. Each problem's settings add their own to these."""

    methods: Annotated[
        tuple[MethodKey, ...],
        Field(min_length=1),
        AfterValidator(lambda keys: tuple(dict.fromkeys(keys))),
        Input(
            N_("Methods"),
            N_("Any number of methods race step for step from the same start."),
            editor="methods",
            flag="method",
        ),
    ] = (PLAIN.key,)
    rate: Annotated[
        float | None,
        Field(gt=0),
        Input(
            N_("Learning rate"),
            N_(
                "A typed rate is obeyed exactly. Left empty, each method finds its own. "
                "Line search, Newton and BFGS always do."
            ),
        ),
    ] = None
    start: Annotated[
        tuple[float, ...],
        Input(N_("Start"), N_("One number for each unknown, in order, separated by commas.")),
    ] = ()
    steps: Annotated[
        int | None,
        Field(ge=1, le=1_000_000_000),
        Input(N_("Step limit"), N_("The most updates to make. Left empty, up to 100,000.")),
    ] = None
    stop: Annotated[
        Literal["gradient", "change", "never"],
        Input(
            N_("Stop when"),
            N_("What ends a run before its step limit. A run that diverges always ends early."),
            choices={
                "gradient": N_("the slope is flat"),
                "change": N_("the value settles"),
                "never": N_("never"),
            },
            folded=True,
        ),
    ] = "gradient"
    tolerance: Annotated[
        float | None,
        Field(ge=0),
        Input(
            N_("Tolerance"),
            N_(
                "Stop once the gradient's length, or the change in one step, is at most this. "
                "Left empty, it suits the function's own scale."
            ),
            folded=True,
            when=lambda settings: settings.stop != "never",
        ),
    ] = None
    seed: Annotated[
        int,
        Field(ge=0),
        Input(N_("Seed"), N_("The same seed repeats every random choice exactly."), folded=True),
    ] = 0
    tuning: Annotated[
        dict[MethodKey, Tuning],
        Input(
            N_("Each method"),
            N_("Settings for one method alone, such as adam.beta=0.8 or gd.rate=0.1."),
            editor="tuning",
            flag="set",
            folded=True,
        ),
    ] = Field(default_factory=dict)

    def tuning_of(self, key: str) -> Tuning:
        return self.tuning.get(key) or _UNTUNED

    def rate_of(self, key: str) -> float | None:
        """The rate typed for this method, if it takes one."""
        return (self.tuning_of(key).rate or self.rate) if "rate" in METHODS[key].settings else None

    def rate_change(self, key: str, rate: float | None) -> dict[str, Any]:
        """The changes that give this method this rate."""
        if self.tuning_of(key).rate is None:
            return {"rate": rate}
        own = {"tuning": self.tuning | {key: self.tuning[key].changed(rate=rate)}}
        return own if rate else own | {"rate": None}


_UNTUNED = Tuning()
