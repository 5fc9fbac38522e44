"""The textbook update rules. Each obeys the rates that it is given."""

from collections.abc import Iterable

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.methods.probe import Probe, Steps
from engine.optimize.methods.tuning import Tuning

EPSILON = 1e-8  # keeps the adaptive rules from dividing by zero


def gradient_descent(f: Probe, x: Vector, tuning: Tuning, rates: Iterable[float]) -> Steps:
    """Steps against the gradient: x ← x − η·∇f(x) (Cauchy, 1847)."""
    for rate in rates:
        x = x - rate * f.gradient(x)
        yield x, rate


def momentum(f: Probe, x: Vector, tuning: Tuning, rates: Iterable[float]) -> Steps:
    """The heavy ball keeps a velocity: v ← β·v − η·∇f(x), then x ← x + v (Polyak, 1964)."""
    velocity = np.zeros_like(x)
    for rate in rates:
        velocity = tuning.beta * velocity - rate * f.gradient(x)
        x = x + velocity
        yield x, rate


def nesterov(f: Probe, x: Vector, tuning: Tuning, rates: Iterable[float]) -> Steps:
    """Momentum that takes the gradient where it is about to land (Nesterov, 1983)."""
    velocity = np.zeros_like(x)
    for rate in rates:
        carried = tuning.beta * velocity
        velocity = carried - rate * f.gradient(x + carried)
        x = x + velocity
        yield x, rate


def adagrad(f: Probe, x: Vector, tuning: Tuning, rates: Iterable[float]) -> Steps:
    """Divides each slope g by √Σg², over all steps so far (Duchi, Hazan and Singer, 2011)."""
    squares = np.zeros_like(x)
    for rate in rates:
        gradient = f.gradient(x)
        squares = squares + gradient * gradient
        x = x - rate * gradient / (np.sqrt(squares) + EPSILON)
        yield x, rate


def rmsprop(f: Probe, x: Vector, tuning: Tuning, rates: Iterable[float]) -> Steps:
    """Divides each slope by the root of a running mean of g² (Tieleman and Hinton, 2012)."""
    squares = np.zeros_like(x)
    for rate in rates:
        gradient = f.gradient(x)
        squares = tuning.decay * squares + (1 - tuning.decay) * gradient * gradient
        x = x - rate * gradient / (np.sqrt(squares) + EPSILON)
        yield x, rate


def adam(f: Probe, x: Vector, tuning: Tuning, rates: Iterable[float]) -> Steps:
    """Steps by η·m̂ / (√ŝ + ε), from running means of g and of g² (Kingma and Ba, 2015).

    The means start at zero, so after t steps they are divided by 1 − βᵗ to give m̂ and ŝ.
    """
    beta1, beta2 = tuning.beta, tuning.beta2
    mean = squares = np.zeros_like(x)
    for step, rate in enumerate(rates, 1):
        gradient = f.gradient(x)
        mean = beta1 * mean + (1 - beta1) * gradient
        squares = beta2 * squares + (1 - beta2) * gradient * gradient
        spread = np.sqrt(squares / (1 - beta2**step))
        x = x - rate / (1 - beta1**step) * mean / (spread + EPSILON)
        yield x, rate
