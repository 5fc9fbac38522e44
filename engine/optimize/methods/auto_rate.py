"""What the learning rate "auto" does. Each policy drives an update rule with rates of its own."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import count, repeat

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.curvature import distance_to_go, stiffness_at
from engine.optimize.methods.line_search import ROUNDING, Landing, first_landing, search_line
from engine.optimize.methods.probe import Probe, Steps
from engine.optimize.methods.tuning import Tuning
from engine.optimize.precision import LAST_DIGIT, TINY, VALUE_NOISE

Rule = Callable[[Probe, Vector, Tuning, Iterable[float]], Steps]
Policy = Callable[[Rule, Probe, Vector, Tuning], Steps]

ROUND_BOWL = 30  # up to this condition number, one fixed rate is quick enough
CRAWLING = 1e-7  # the relative movement in 25 steps below which descent is getting nowhere
NARROW_VALLEY = 1e6  # past this condition number, rounding on the walls can hide the floor's slope


def by_curvature(rule: Rule, f: Probe, x: Vector, tuning: Tuning) -> Steps:
    """For plain descent: the best fixed rate in a round bowl, else a rate measured at each step."""
    stiffness = stiffness_at(f.objective, x)
    if f.batched:
        return rule(f, x, tuning, _decaying(f, x, _safe_batch_rate(f, x)))
    if stiffness and f.objective.is_quadratic and stiffness.condition <= ROUND_BOWL:
        # A perfectly round bowl could be crossed in one step, which leaves nothing to watch.
        return rule(f, x, tuning, repeat(min(stiffness.best_rate, 0.4 / stiffness.least)))
    return _measured_descent(f, x, _safe_rate(f, x) / 2)


def with_momentum(rule: Rule, f: Probe, x: Vector, tuning: Tuning) -> Steps:
    """Momentum multiplies each step by up to 1 / (1 - beta), so it starts that much lower."""
    if f.batched:
        return rule(f, x, tuning, _decaying(f, x, _safe_batch_rate(f, x) * (1 - tuning.beta)))
    return _self_correcting(rule, f, x, tuning, _safe_rate(f, x) * math.sqrt(1 - tuning.beta))


def by_distance(share: float) -> Policy:
    """For rules whose steps are about as long as their rate, whatever the slope."""

    def policy(rule: Rule, f: Probe, x: Vector, tuning: Tuning) -> Steps:
        rate = share * distance_to_go(f.objective, x)
        if f.batched:
            return rule(f, x, tuning, _decaying(f, x, rate))
        return _self_correcting(rule, f, x, tuning, rate)

    return policy


def by_success(rule: Rule, f: Probe, x: Vector, tuning: Tuning) -> Steps:
    """Steps grow while more than one try in five succeeds (Rechenberg, 1973)."""
    rate = distance_to_go(f.objective, x) / 2
    rates = iter(lambda: rate, None)
    for reached, used in rule(f, x, tuning, rates):
        rate = max(rate * (0.9 if reached is x else 1.5), TINY)
        x = reached
        yield x, used


def far_reaching(rule: Rule, f: Probe, x: Vector, tuning: Tuning) -> Steps:
    """For annealing, which shortens its own steps and must be able to reach other valleys."""
    return rule(f, x, tuning, repeat(2 * distance_to_go(f.objective, x)))


def own_rate(rule: Rule, f: Probe, x: Vector, tuning: Tuning) -> Steps:
    return rule(f, x, tuning, ())


def _safe_rate(f: Probe, x: Vector) -> float:
    """One over the curvature; away from a quadratic, also no more than a short step."""
    stiffness = stiffness_at(f.objective, x)
    rate = 1 / stiffness.greatest if stiffness else math.inf
    return rate if stiffness and f.objective.is_quadratic else min(rate, first_landing(f, x).rate)


def _safe_batch_rate(f: Probe, x: Vector) -> float:
    return 0.5 / f.objective.batch_curvature(x)


def _decaying(f: Probe, x: Vector, rate: float) -> Iterator[float]:
    """A rate that falls as 1/k averages the batches' noise away (Robbins and Monro, 1951)."""
    stiffness = stiffness_at(f.objective, x)
    slowest = _safe_batch_rate(f, x) * stiffness.least if stiffness else 0.0
    halved_by = min(max(20, 2 / max(slowest, TINY)), f.limit / 10)
    return (rate * halved_by / (halved_by + step) for step in count())


def _measured_descent(f: Probe, x: Vector, rate: float) -> Steps:
    """The rate is one over the curvature met in the last step (Barzilai and Borwein, 1988).

    With s that step and y the change in the gradient, it is s·y / y·y. It is halved until the step
    goes down and stays in the domain.
    """
    here = first_landing(f, x)
    reach, earlier = 0.0, x
    for step in count(1):
        if step % 25 == 0:
            is_crawling = np.allclose(here.x, earlier, rtol=CRAWLING, atol=0)
            earlier = here.x
            if is_crawling and (leap := _leap(f, here)):
                yield leap.x, leap.rate
                here = leap
        landing = search_line(f, here, -here.gradient, rate)
        # A rate measured across a steep wall can be too small to move along the valley at all.
        landing = landing or search_line(f, here, -here.gradient, first_landing(f, here.x).rate)
        if landing is None:
            return
        s, y = landing.x - here.x, landing.gradient - here.gradient
        here = landing
        yield here.x, here.rate
        reach = max(reach, 2 * math.hypot(*s))  # no leap over the next hill
        turn, slope = math.hypot(*y), math.hypot(*here.gradient)
        rate = float(s.dot(y / turn)) / turn if turn else 0.0
        if slope and not 0 < rate * slope < reach:
            rate = reach / slope


def _leap(f: Probe, here: Landing) -> Landing | None:
    """One step at the rate that suits a valley's floor, where rounding on its walls hides that."""
    stiffness = None if f.objective.is_quadratic else stiffness_at(f.objective, here.x)
    if not stiffness or not NARROW_VALLEY < stiffness.condition < 1 / LAST_DIGIT:
        return None
    rate = 1 / stiffness.least
    x = here.x - rate * here.gradient
    if not (value := f.value(x)) <= here.value + VALUE_NOISE * here.height:
        return None
    return Landing(x, value, f.gradient(x), rate, here.height)


def _self_correcting(rule: Rule, f: Probe, x: Vector, tuning: Tuning, rate: float) -> Steps:
    """Raises the rate while every step goes down; halves it and goes back when progress ends."""
    best, lowest = x, ceiling = x, f.value(x)
    flattest, growth = math.inf, 0.05
    rates = iter(lambda: rate, None)
    while rate > 0:
        falls = misses = 0
        for x, used in rule(f, best, tuning, rates):
            value = f.value(x)
            if not value <= ceiling or misses == 40:
                break
            yield x, used
            is_tie = abs(value - lowest) <= ROUNDING * abs(lowest)
            slope = math.hypot(*f.gradient(x)) if is_tie else math.inf
            if value < lowest or slope < flattest:
                best, lowest, flattest = x, min(value, lowest), slope
                falls, misses = falls + 1, 0
                rate *= 1 + growth * (falls > 10)
            else:
                falls, misses = 0, misses + 1
        rate /= 2
        if falls or misses:
            growth /= 4  # or it would keep climbing back to the rate that failed
            yield best, math.nan
