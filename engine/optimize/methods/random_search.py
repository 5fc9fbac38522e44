"""Methods that use no gradient, only random tries. Their rate is the longest step."""

import math
from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.curvature import distance_to_go
from engine.optimize.methods.probe import Probe, Steps
from engine.optimize.methods.rules import Rates
from engine.optimize.precision import TINY


def _tries(f: Probe, size: int) -> Iterator[Vector]:
    """Uniform in [-1, 1) on each axis; drawn in bulk, since one draw costs as much as a step."""
    while True:
        yield from f.random.uniform(-1, 1, (256, size))


def random_search(f: Probe, x: Vector, rates: Rates) -> Steps:
    """Keeps a step only if it is lower (Rastrigin, 1963)."""
    value = f.value(x)
    for rate, move in zip(rates, _tries(f, len(x)), strict=False):
        tried = x + rate * move
        if (new := f.value(tried)) < value:
            x, value = tried, new
        yield x, rate, ()


def paced_random_search(f: Probe, x: Vector) -> Steps:
    """Its steps grow while more than one try in five succeeds (Rechenberg, 1973)."""
    rate = distance_to_go(f.objective, x) / 2
    rates = iter(lambda: rate, None)
    for reached, used, state in random_search(f, x, rates):
        rate = max(rate * (0.9 if reached is x else 1.5), TINY)
        x = reached
        yield x, used, state


def annealing(f: Probe, x: Vector, rates: Rates, temperature: float | None = None) -> Steps:
    """Accepts a rise d with chance exp(-d/T) as T cools (Kirkpatrick, Gelatt and Vecchi, 1983).

    It cools slowly at first, to explore, then ever faster, to settle. The last step returns to the
    best point seen.
    """
    longest = rate = next(iter(rates))
    tries = _tries(f, len(x))
    best, lowest = x, value = x, f.value(x)
    hottest = temperature or _usual_change(f, x, value, longest, tries)
    for step in range(f.limit - 1):
        done = step / f.limit
        heat = hottest * math.exp(-5 * done - 45 * done**8)
        is_leap = step % 2  # every other try may reach the next valley, however cold it is
        length = longest * f.random.random() ** 2 if is_leap else rate
        tried = x + length * next(tries)
        new = f.value(tried)
        accepted = new - value <= heat * f.random.standard_exponential()
        if accepted:
            x, value = tried, new
        if value < lowest:
            best, lowest = x, value
        yield x, length, ()
        if not is_leap:  # these shrink until one in five is accepted (Corana and others, 1987)
            rate = min(longest, rate * (1.16 if accepted else 0.96))
    yield best, math.nan, ()


def _usual_change(f: Probe, x: Vector, value: float, rate: float, tries: Iterator[Vector]) -> float:
    changes = np.abs([f.value(x + rate * next(tries)) - value for _ in range(20)])
    changes = changes[np.isfinite(changes)]
    return float(np.median(changes)) if len(changes) else 1.0
