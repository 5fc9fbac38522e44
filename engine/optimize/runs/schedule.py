"""A learning rate: a number, or a formula of the step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, repeat
from typing import TYPE_CHECKING, Annotated, Any, cast

import numpy as np
from pydantic import BeforeValidator

from engine.core.arrays import Indices, Vector
from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.numerals import exact, rounded

if TYPE_CHECKING:
    from engine.formula.formula import Formula

NAMES = ("t", "T", "epoch")  # updates made so far, the step limit, and whole passes made
TOGETHER = 1024  # rates that are worked out at once
CHECKED = 1_000_000  # opening steps; of a longer run, as many again are spread over the rest
FADED = 1e-10  # of the greatest rate; a 0 that follows so small a one is only rounding

PRESETS = {
    N_("Step decay"): "{rate}*0.5^floor(5t/T)",
    N_("Exponential decay"): "{rate}*0.01^(t/T)",
    N_("Cosine"): "{rate}*(1 + cos(pi*t/T))/2",
    N_("1/t decay"): "{rate}/(1 + 20t/T)",
    N_("Warm-up"): "{rate}*min(1, 10(t + 1)/T)",
}


@lru_cache(maxsize=64)
def formula_of(text: str) -> "Formula":
    from engine.formula.formula import Formula
    from engine.formula.grammar import read
    from engine.formula.tokens import tokenize

    formula = Formula(read(tokenize(text, NAMES), text))
    if not set(formula.variables) <= set(NAMES):
        message = _("“{typed}” is not a number, nor a formula of t, T and epoch alone.")
        raise InputError(message.format(typed=text[:40]))
    return formula


def _checked(typed: object) -> object:
    """A formula without a step in it, such as 1/30, is a number."""
    if isinstance(typed, str):
        if typed.lower() in ("auto", _("auto")):
            return None
        try:
            formula = formula_of(typed)
        except InputError as error:
            raise ValueError(str(error)) from None
        if formula.variables:
            return typed
        typed = float(formula.evaluate())
    if isinstance(typed, int | float) and not math.isfinite(typed):
        raise ValueError(_("must be a finite number."))
    if isinstance(typed, int | float) and typed <= 0:
        raise ValueError(_("must be above {gt:g}.").format(gt=0))
    return typed


Rate = Annotated[float | str | None, BeforeValidator(_checked)]  # None is automatic


def rate_text(rate: float | str | None) -> str:
    """As it would be typed."""
    return _("auto") if rate is None else rate if isinstance(rate, str) else exact(rate)


@dataclass(frozen=True)
class Schedule:
    """The rate of each step of one run."""

    rate: float | str
    limit: int
    steps_in_an_epoch: int = 1

    def __iter__(self) -> Iterator[float]:
        if not isinstance(self.rate, str):
            return repeat(cast(float, np.array(self.rate)))  # it multiplies arrays a third quicker
        firsts = range(0, self.limit, TOGETHER)
        return chain.from_iterable(self.at(np.arange(t, t + TOGETHER)).tolist() for t in firsts)

    def at(self, steps: Indices) -> Vector:
        if not isinstance(self.rate, str):
            return np.full(len(steps), self.rate)
        formula = formula_of(self.rate)
        known: dict[str, Any] = dict(
            zip(NAMES, (steps, self.limit, steps // self.steps_in_an_epoch), strict=True)
        )
        return np.broadcast_to(
            formula.evaluate(*map(known.__getitem__, formula.variables)), len(steps)
        )

    def check(self, field: str) -> None:
        """Refuses a formula that is not positive and finite at some step.

        One that fades until a double can no longer tell it from 0, as 0.5^t does, is sound.
        """
        if not isinstance(self.rate, str):
            return
        steps = np.arange(min(self.limit, CHECKED))
        if self.limit > CHECKED:
            steps = np.append(steps, np.linspace(CHECKED, self.limit - 1, CHECKED, dtype=int))
        rates = self.at(steps)
        is_wrong = ~(np.isfinite(rates) & (rates > 0))
        first = int(is_wrong.argmax())
        if first and rates[first - 1] < FADED * rates[:first].max():
            is_wrong &= rates != 0
        if is_wrong.any():
            first = int(is_wrong.argmax())
            message = _(
                "The rate {formula} is {value} at t = {step:,}. It must be positive and finite "
                "for every t below the step limit, T = {limit:,}."
            )
            value = _("undefined") if np.isnan(rates[first]) else rounded(rates[first])
            facts = {"formula": self.rate[:60], "value": value, "limit": self.limit}
            raise InputError(message.format(step=steps[first], **facts), field)
