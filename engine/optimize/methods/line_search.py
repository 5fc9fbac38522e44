"""Methods that choose the length of each step by trying it."""

import math
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.curvature import bowl_at, usual_length
from engine.optimize.methods.probe import Probe, Steps

ROUNDING = 1e-10  # a change this small, relative to the value, may be noise: the slope decides
CANCELLATION = 1e-11  # of the first values: the noise left where large terms cancel to a small one
TINY_STEP = 1e-3  # relative; only so short a step can be fooled by that noise
SUFFICIENT = 1e-4  # the share of the promised fall that a step must deliver: Armijo's usual c₁
MIRRORED = 0.999  # a slope this steep the other way has jumped the valley, and gained nothing
LEAST_LENGTH = 1e-100  # for a start at almost 0, so that the first rate does not underflow
FIRST_STEP = 0.1  # of the start's own size: short, so that a run stays in its own valley


class Landing(NamedTuple):
    """A point that a search has accepted, with what was measured there."""

    x: Vector
    value: float
    gradient: Vector
    rate: float
    height: float  # the size of the values where the run began


def first_landing(f: Probe, x: Vector) -> Landing:
    """The start, with the rate of a short first step."""
    value, gradient = f.value(x), f.gradient(x)
    slope = math.hypot(*gradient)
    rate = FIRST_STEP * max(usual_length(x), LEAST_LENGTH) / slope if slope > 0 else 1.0
    return Landing(x, value, gradient, rate, max(abs(value), slope * usual_length(x)))


def search_line(
    f: Probe, here: Landing, direction: Vector, rate: float, flatness: float = math.inf
) -> Landing | None:
    """A lower point along `direction`, where the slope has shrunk to `flatness` of what it was.

    With φ(η) = f(x + η·direction), these are Wolfe's conditions (1969): φ(η) ≤ φ(0) + c₁·η·φ′(0)
    and |φ′(η)| ≤ flatness·|φ′(0)|. An undefined point is too far. It gives None if no step helps.
    """
    slope = float(here.gradient.dot(direction))
    if not -math.inf < slope < 0:
        return None
    short, long, short_slope = 0.0, math.inf, slope
    best = None
    for trial in range(2200):  # enough halvings to cross the whole range of doubles
        x = here.x + (direction if rate == 1 else rate * direction)
        value = f.value(x)
        guess = math.nan
        rise, noise = value - here.value, ROUNDING * abs(here.value)
        # Terms that cancel leave noise far above the value itself, but it only fools a tiny step.
        if noise <= rise < CANCELLATION * here.height and np.allclose(x, here.x, TINY_STEP, 0):
            noise = 2 * (rise - rate * slope)
        if rise <= SUFFICIENT * rate * slope + noise:
            gradient = f.gradient(x)
            new_slope = float(gradient.dot(direction))
            overshot = rise >= -noise and new_slope > -MIRRORED * slope
            # A drop that neither end's slope accounts for may be a leap over a pole.
            explained = rate * min(slope, new_slope) - noise - CANCELLATION * here.height
            if not math.isfinite(new_slope) or overshot or (rise < explained and trial < 30):
                long = rate
            else:
                best = Landing(x, value, gradient, rate, here.height)
                if abs(new_slope) <= flatness * -slope:
                    break
                if new_slope > short_slope:  # where the slope would reach zero
                    guess = short - (rate - short) * short_slope / (new_slope - short_slope)
                if new_slope < 0:
                    short, short_slope = rate, new_slope
                else:
                    long = rate
        else:
            long = rate
        if best and trial >= 30:
            break
        rate = guess if short < guess < min(long, 4 * rate) else min(2 * rate, (short + long) / 2)
    return best if best and best.x.tobytes() != here.x.tobytes() else None


def line_search(f: Probe, x: Vector) -> Steps:
    """Steepest descent that goes nearly to the lowest point of each line."""
    here = first_landing(f, x)
    while landing := search_line(f, here, -here.gradient, here.rate, flatness=0.1):
        yield landing.x, landing.rate, (here.gradient,)
        here = landing


def newton(f: Probe, x: Vector) -> Steps:
    """Steps by −H⁻¹∇f, turned downhill where the curvature is negative, and cut if need be."""
    here = first_landing(f, x)
    reach = math.inf if f.objective.is_quadratic else 2 * usual_length(x)
    while True:
        step = bowl_at(f.objective, here.x).newton_step(here.gradient)
        length = math.hypot(*step)
        if not (landing := search_line(f, here, -step, reach / length if length > reach else 1.0)):
            return
        here = landing
        reach = max(reach, 2 * here.rate * length)
        yield here.x, here.rate, (step,)


def bfgs(f: Probe, x: Vector) -> Steps:
    """Learns the inverse Hessian from gradients (Broyden, Fletcher, Goldfarb and Shanno, 1970).

    With s the last step, y the change in the gradient and ρ = 1/(s·y), the estimate B becomes
    (I − ρ·syᵀ) B (I − ρ·ysᵀ) + ρ·ssᵀ.
    """
    here = first_landing(f, x)
    inverse = None
    while True:
        step = here.gradient if inverse is None else inverse.dot(here.gradient)
        landing = search_line(f, here, -step, here.rate if inverse is None else 1.0, flatness=0.9)
        if landing is None:
            if inverse is None:
                return
            here, inverse = first_landing(f, here.x), None  # what it learnt misleads it
            continue
        s, y = landing.x - here.x, landing.gradient - here.gradient
        if (sy := float(s.dot(y))) > 0:
            if inverse is None:
                inverse = np.eye(len(x)) * (sy / y.dot(y))
            hy = inverse.dot(y)
            half = np.multiply.outer(s / sy, s * (0.5 + float(y.dot(hy)) / (2 * sy)) - hy)
            inverse += half + half.T
        here = landing
        yield here.x, here.rate, (step,)
