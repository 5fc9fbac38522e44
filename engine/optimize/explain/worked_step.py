"""One step with its numbers filled in, so that it can be checked by hand."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.optimize.race import Lane, Race

SHOWN = 6  # coordinates
_LOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_HIGH = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@np.errstate(all="ignore")
def worked_step(race: Race, lane: Lane, names: Sequence[str], step: int) -> list[str]:
    """Lines such as "x₁ = 1 − 0.01 × 3 = 0.97", in the space that descent works in."""
    trace = lane.history.trace.up_to(step)
    step, x, rate = trace.last_step, trace.points[-1], float(trace.rates[-1])
    sums = [""] * len(x)
    note = []
    if step == 0:
        note = [_("This is the start.")]
    elif trace.steps[-2] != step - 1:
        note = [_("The step before this one was not kept, since the run is very long.")]
    elif np.isnan(rate):
        note = [_("It went back to the best point so far.")]
    elif lane.method.family != "chance":
        sums = _downhill_sums(race, lane, trace.points[-3:], trace.rates[-2:])
    elif (x == trace.points[-2]).all():
        note = [_("The try was refused, so the point stays.")]
    else:
        sums = [f"{_term(a)} + {_term(b - a)} = " for a, b in zip(trace.points[-2], x, strict=True)]
    lines = [
        f"{_at_step(name, step)} = {worked}{_plain(value)}"
        for name, worked, value in zip(names[:SHOWN], sums, x, strict=False)
    ]
    return note + lines + ["…"] * (len(x) > SHOWN)


def _downhill_sums(race: Race, lane: Lane, points: Vector, rates: Vector) -> list[str]:
    """Each coordinate as "before + β × velocity − rate × direction", from the steps recorded."""
    before, after, rate = points[-2], points[-1], rates[-1]
    beta = race.settings.tuning_of(lane.method.key).beta if lane.method.has_velocity else 0.0
    velocity = np.zeros_like(before) if np.isnan(rates[0]) else before - points[0]
    if lane.method.along_gradient and not lane.batched:
        direction = race.objective.gradient(before)
    else:
        direction = (before + beta * velocity - after) / rate
    carried = [f" + {_term(beta)} × {_term(speed)}" if beta else "" for speed in velocity]
    return [
        f"{_plain(start)}{carry} − {_term(rate)} × {_term(slope)} = "
        for start, carry, slope in zip(before, carried, direction, strict=True)
    ]


def _at_step(name: str, step: int) -> str:
    if len(name) == 1:
        return name + str(step).translate(_LOW)
    return f"{name}⁽{str(step).translate(_HIGH)}⁾"


def _plain(number: float) -> str:
    return rounded(number, 7).replace("-", "−")


def _term(number: float) -> str:
    return f"({_plain(number)})" if number < 0 else _plain(number)
