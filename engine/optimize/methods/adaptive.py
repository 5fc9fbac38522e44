"""Adaptive descent: along the gradient, at a rate that is measured anew at each step."""

import math
from itertools import count

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.curvature import stiffness_at
from engine.optimize.methods.line_search import Landing, first_landing, search_line
from engine.optimize.methods.probe import Probe, Steps
from engine.optimize.precision import LAST_DIGIT, VALUE_NOISE

CRAWLING = 1e-7  # the relative movement in 25 steps below which descent is getting nowhere
NARROW_VALLEY = 1e6  # past this condition number, rounding on the walls can hide the floor's slope


def barzilai_borwein(f: Probe, x: Vector) -> Steps:
    """The rate is one over the curvature met in the last step (Barzilai and Borwein, 1988).

    With s that step and y the change in the gradient, it is s·y / y·y. It is halved until the step
    goes down and stays in the domain.
    """
    rate, here = safe_rate(f, x) / 2, first_landing(f, x)
    reach, earlier = 0.0, x
    for step in count(1):
        if step % 25 == 0:
            is_crawling = np.allclose(here.x, earlier, rtol=CRAWLING, atol=0)
            earlier = here.x
            if is_crawling and (leap := _leap(f, here)):
                yield leap.x, leap.rate, (here.gradient,)
                here = leap
        landing = search_line(f, here, -here.gradient, rate)
        # A rate measured across a steep wall can be too small to move along the valley at all.
        landing = landing or search_line(f, here, -here.gradient, first_landing(f, here.x).rate)
        if landing is None:
            return
        s, y = landing.x - here.x, landing.gradient - here.gradient
        yield landing.x, landing.rate, (here.gradient,)
        here = landing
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


def safe_rate(f: Probe, x: Vector) -> float:
    """One over the curvature; away from a quadratic, also no more than a short step."""
    stiffness = stiffness_at(f.objective, x)
    rate = 1 / stiffness.greatest if stiffness else math.inf
    return rate if stiffness and f.objective.is_quadratic else min(rate, first_landing(f, x).rate)
