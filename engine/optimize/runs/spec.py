"""One run, and the limits that all the runs of a race share."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import Settings
from engine.optimize.batches import Sampling, steps_in_an_epoch
from engine.optimize.methods.registry import AUTO, METHODS, PLAIN, Method
from engine.optimize.objective import Objective
from engine.optimize.runs.schedule import Rate
from engine.optimize.runs.tuning import Tuning

MOST_RUNS = 24
LONGEST_LABEL = 60
EFFORT = 1e7  # microseconds of gradients that the automatic step limit allows, at most
WORK = 3.5e6  # and microseconds of all its work, unless that is fewer evaluations than these
FEWEST_EVALUATIONS = 300

StopRule = Literal["gradient", "change", "never"]


def _known(key: str) -> str:
    if key not in METHODS and key != AUTO:
        message = _("There is no method “{name}”. The methods are: {names}.")
        if key == "sgd":
            message = _("There is no method “{name}”. SGD is gd with a batch size of 1.")
        raise InputError(message.format(name=key, names=", ".join(METHODS)), "methods")
    return key


def _within_bounds(values: dict[str, float]) -> dict[str, float]:
    Tuning.checked(values)
    return values


MethodKey = Annotated[str, AfterValidator(_known)]


def method_of(key: str) -> Method:
    """Until it is settled, the automatic method takes what plain descent does."""
    return PLAIN if key == AUTO else METHODS[key]


class RunSpec(Settings):
    """All that makes one run differ from another. The first group decides its steps."""

    method: MethodKey = AUTO
    rate: Rate = None
    tuning: Annotated[dict[str, float], AfterValidator(_within_bounds)] = Field(default={})
    start: tuple[float, ...] = ()  # in the user's units; if empty, the form's
    batch: int | None = Field(default=None, ge=1)
    sampling: Sampling = "shuffle"
    seed: int = Field(default=0, ge=0)
    scaling: bool = True

    label: str = Field(default="", max_length=LONGEST_LABEL)  # if empty, it names what differs
    colour: int | None = Field(default=None, ge=0, lt=MOST_RUNS)  # its place in the palette
    hidden: bool = False

    @property
    def is_random(self) -> bool:
        draws_rows = self.batch is not None and self.sampling != "order"
        return draws_rows or method_of(self.method).family == "chance"

    @property
    def course(self) -> Hashable:
        """Two runs with the same one take the same steps."""
        drawing = self.batch, self.sampling, self.seed
        return self.method, self.rate, (*self.tuning.items(),), self.start, drawing, self.scaling

    def but(self, **values: object) -> Self:
        """With values that are known to be sound."""
        return self.model_copy(update=values)

    def in_effect(self, rows: int) -> Self:
        """With its method's defaults filled in, and whatever has no effect left out."""
        method = method_of(self.method)
        tuning = {name: self.tuning.get(name, usual) for name, usual in method.settings.items()}
        is_batched = method.family == "rate" and (self.batch or rows) < rows
        spec = self.but(
            rate=self.rate if method.rule else None,
            tuning={name: value for name, value in tuning.items() if value is not None},
            **({} if is_batched else {"batch": None, "sampling": "shuffle"}),
        )
        return spec if spec.is_random else spec.but(seed=0)


def work_in(method: Method, objective: Objective, cost: float, size: int) -> tuple[float, float]:
    """Roughly the microseconds in a step besides its evaluations, and in each of those."""
    if method.family != "search":
        return 8 + cost / 2, cost  # half as much again goes on the record
    eigenvalues = 30 + size**3 / 3000 + cost * size
    return 25 + eigenvalues * (method.uses_hessian and not objective.is_quadratic), cost + 6


@dataclass(frozen=True)
class Limits:
    """When the runs of a race end."""

    steps: int | None = None
    epochs: int | None = None
    stop: StopRule = "gradient"
    tolerance: float | None = None
    work: float | None = None  # in microseconds, as `work_in` counts them

    def work_for(self, cost: float) -> float:
        """A step may hold any number of evaluations, so an automatic limit counts those too."""
        if self.work is None and (self.steps or self.epochs):
            return math.inf
        return max(self.work or WORK, FEWEST_EVALUATIONS * cost)

    def steps_for(self, spec: RunSpec, objective: Objective) -> int:
        """By default a few seconds' worth: by cost rather than the clock, so that runs repeat."""
        by_epochs = self.epochs and self.epochs * steps_in_an_epoch(objective.rows, spec.batch)
        if typed := [limit for limit in (self.steps, by_epochs) if limit]:
            return min(typed)
        cost = objective.batch_cost(spec.batch) if spec.batch else objective.cost
        affordable = 10 ** int(math.log10(EFFORT / cost))
        is_noisy = spec.batch or method_of(spec.method).family == "chance"
        return min(10_000 if is_noisy else 100_000, max(200, affordable))
