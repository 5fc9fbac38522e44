"""The settings that every problem shares: which methods race, how fast, and until when."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.settings import SEVERAL, Input, Settings
from engine.optimize.methods.registry import AUTO
from engine.optimize.runs.schedule import Rate
from engine.optimize.runs.spec import MOST_RUNS, Limits, MethodKey, RunSpec, StopRule, method_of
from engine.optimize.runs.tuning import Tuning

Start = tuple[float, ...]


def too_many_runs(count: int, field: str) -> InputError:
    message = _("That makes {count:,} runs, and at most {most} can be compared.")
    return InputError(message.format(count=count, most=MOST_RUNS), field)


class RunSettings(Settings):
    """The inputs of a Race. Each problem's settings add their own to these.

    The race has the runs that were kept, and one for each combination of the lists typed here.
    """

    methods: Annotated[
        tuple[MethodKey, ...],
        AfterValidator(lambda keys: tuple(dict.fromkeys(keys))),
        Input(
            N_("Methods"),
            N_(
                "Any number of methods race step for step. Until one is picked, it is plain "
                "descent if a constant rate can finish promptly, and otherwise adaptive descent."
            ),
            editor="methods",
            flag="method",
        ),
    ] = (AUTO,)
    rate: Annotated[
        tuple[Rate, ...],
        SEVERAL,
        AfterValidator(lambda rates: () if rates == (None,) else rates),
        Input(
            N_("Learning rate"),
            N_(
                "A number, a list such as 0.01, 0.1, 1, or a formula of the step t, the step limit "
                "T and the epoch. Left empty, a constant rate is found. Adaptive descent, line "
                "search, Newton and BFGS find their own at each step."
            ),
        ),
    ] = ()
    start: Annotated[
        tuple[float, ...],
        Input(
            N_("Start"),
            N_(
                "One number for each unknown, in order, separated by commas. With only one "
                "unknown, each number starts a run."
            ),
            editor="start",
        ),
    ] = ()
    steps: Annotated[
        int | None,
        Field(ge=1, le=1_000_000_000),
        Input(N_("Step limit"), N_("The most updates to make. Left empty, up to 100,000.")),
    ] = None
    stop: Annotated[
        StopRule,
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
        tuple[Annotated[int, Field(ge=0)], ...],
        SEVERAL,
        AfterValidator(lambda seeds: seeds or (0,)),
        Input(N_("Seed"), N_("The same seed repeats every random choice exactly."), folded=True),
    ] = (0,)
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
    runs: Annotated[
        tuple[RunSpec, ...],
        Field(max_length=MOST_RUNS),
        Input(
            N_("Kept runs"),
            N_(
                'One run, as in "adam rate=0.1 beta=0.8". It may also set beta2, decay, epsilon, '
                "weight-decay, temperature, start, batch, sampling, seed, scaling and label."
            ),
            editor="runs",
            flag="run",
        ),
    ] = ()

    @property
    def limits(self) -> Limits:
        return Limits(self.steps, getattr(self, "epochs", None), self.stop, self.tolerance)

    def tuning_of(self, key: str) -> Tuning:
        return self.tuning.get(method_of(key).key) or _UNTUNED

    def source_of(self, key: str, name: str) -> tuple[str, tuple[Any, ...]]:
        """The field that gives one setting of this method's runs, and the values that it holds."""
        method, own = method_of(key), getattr(self.tuning_of(key), name, ())
        if own or name in method.settings or (name == "rate" and not method.shares_rate):
            return f"tuning.{method.key}.{name}", own
        shared = getattr(self, name, ())
        return name, shared if isinstance(shared, tuple) else (shared,)

    def specs(self, starts: Sequence[Start] = ((),)) -> Iterator[RunSpec]:
        """The runs that the form itself asks for."""
        for key in self.methods:
            tuned = list(method_of(key).settings)
            names = ("rate", *tuned, "batch", "sampling", "seed", "scaling")
            sources = {name: self.source_of(key, name) for name in names} | {
                "start": ("start", starts)
            }
            lists = {name: values for name, (_field, values) in sources.items() if values}
            if (count := prod(map(len, lists.values()))) > MOST_RUNS:
                raise too_many_runs(count, max(sources.values(), key=lambda s: len(s[1]))[0])
            for combination in product(*lists.values()):
                values = dict(zip(lists, combination, strict=True))
                tuning = {name: values.pop(name) for name in tuned if name in values}
                yield RunSpec(method=key).but(tuning=tuning, **values)


_UNTUNED = Tuning()
