"""The textbook update rules. Each obeys the rates that it is given, and nothing else.

An exported script is made from this very source, so a rule may use only numpy and its arguments.
"""

from collections.abc import Iterable

import numpy as np

from engine.core.arrays import Vector
from engine.optimize.methods.probe import Probe, Steps

Rates = Iterable[float]


def gradient_descent(f: Probe, x: Vector, rates: Rates) -> Steps:
    """Steps against the gradient (Cauchy, 1847)."""
    for rate in rates:
        g = f.gradient(x)
        x = x - rate * g
        yield x, rate, (g,)


def momentum(f: Probe, x: Vector, rates: Rates, beta: float) -> Steps:
    """The heavy ball steps against v, a fading sum of the gradients (Polyak, 1964)."""
    v = np.zeros_like(x)
    for rate in rates:
        g = f.gradient(x)
        v = beta * v + g
        x = x - rate * v
        yield x, rate, (g, v)


def nesterov(f: Probe, x: Vector, rates: Rates, beta: float) -> Steps:
    """Momentum that takes the gradient where it is about to land (Nesterov, 1983)."""
    v = np.zeros_like(x)
    for rate in rates:
        carried = beta * v
        g = f.gradient(x + carried)
        v = carried - rate * g
        x = x + v
        yield x, rate, (g, v)


def adagrad(f: Probe, x: Vector, rates: Rates, epsilon: float) -> Steps:
    """Divides each slope by the root of its squares so far (Duchi, Hazan and Singer, 2011)."""
    s = np.zeros_like(x)
    for rate in rates:
        g = f.gradient(x)
        s = s + g * g
        x = x - rate * g / (np.sqrt(s) + epsilon)
        yield x, rate, (g, s)


def rmsprop(f: Probe, x: Vector, rates: Rates, decay: float, epsilon: float) -> Steps:
    """Divides each slope by the root of a running mean square (Tieleman and Hinton, 2012)."""
    s = np.zeros_like(x)
    for rate in rates:
        g = f.gradient(x)
        s = decay * s + (1 - decay) * g * g
        x = x - rate * g / (np.sqrt(s) + epsilon)
        yield x, rate, (g, s)


def adadelta(f: Probe, x: Vector, rates: Rates, decay: float, epsilon: float) -> Steps:
    """RMSProp whose steps are sized by u, the running mean square of past steps (Zeiler, 2012)."""
    s = u = np.zeros_like(x)
    for rate in rates:
        g = f.gradient(x)
        s = decay * s + (1 - decay) * g * g
        d = np.sqrt(u + epsilon) / np.sqrt(s + epsilon) * g
        u = decay * u + (1 - decay) * d * d
        x = x - rate * d
        yield x, rate, (g, s, d, u)


def adam(
    f: Probe,
    x: Vector,
    rates: Rates,
    beta: float,
    beta2: float,
    epsilon: float,
    weight_decay: float = 0.0,
) -> Steps:
    """Steps by running means of g and of its square, corrected for their start at zero.

    Kingma and Ba (2015). With weight decay it is AdamW (Loshchilov and Hutter, 2019).
    """
    m = s = np.zeros_like(x)
    for k, rate in enumerate(rates, 1):
        g = f.gradient(x)
        m = beta * m + (1 - beta) * g
        s = beta2 * s + (1 - beta2) * g * g
        m_hat = m / (1 - beta**k)
        s_hat = s / (1 - beta2**k)
        x = (1 - rate * weight_decay) * x - rate * m_hat / (np.sqrt(s_hat) + epsilon)
        yield x, rate, (g, m, s, m_hat, s_hat)


def pure_newton(f: Probe, x: Vector, rates: Rates) -> Steps:
    """Steps to where the local quadratic is level, be that a minimum or not."""
    for rate in rates:
        try:
            d = np.linalg.solve(f.hessian(x), f.gradient(x))
        except np.linalg.LinAlgError:  # no curvature, so no step
            return
        x = x - rate * d
        yield x, rate, (d,)
