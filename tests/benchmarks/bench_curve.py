"""Curve fitting beside scipy's curve_fit, and the time that a formula takes to read."""

import time

import numpy as np
from scipy.optimize import curve_fit

from engine.core.table import Column, Table
from engine.formula.model import parse_model
from engine.formula.parser import parse
from engine.models.curve.fit import fit_curve
from engine.models.curve.gallery import GALLERY
from engine.optimize.formula_objective import FormulaObjective
from tests.benchmarks.measure import Figure, best_time, faster, seconds

ROWS = 1_000_000


def peak(x, a, c, m, s):
    return a * np.exp(-((x - m) ** 2) / (2 * s**2)) + c


def million_rows():
    random = np.random.default_rng(0)
    x, truth = random.uniform(0, 10, ROWS), np.array([12, 2, 4.5, 1.0])
    a, _, m, s = truth
    bell = peak(x, 1, 0, m, s)
    slopes = np.column_stack(
        [bell, x**0, a * bell * (x - m) / s**2, a * bell * (x - m) ** 2 / s**3]
    )
    # Noise at right angles to every derivative leaves the truth as the exact least-squares answer.
    noise = random.normal(0, 0.5, ROWS)
    noise -= slopes @ np.linalg.lstsq(slopes, noise)[0]
    y = peak(x, *truth) + noise
    table = Table("", (Column("x", "number", x), Column("y", "number", y)), np.arange(ROWS) + 1)
    start, calls, found = {"a": 8, "c": 1, "m": 4, "s": 1.5}, [], {}

    def ours():
        calls[:] = [time.perf_counter()]
        model = parse_model("y = a*exp(-(x-m)^2/(2s^2)) + c", table.names)
        fit = fit_curve(model, table, start, progress=lambda _: calls.append(time.perf_counter()))
        found["ours"] = fit.coefficients

    def peer():
        found["peer"] = curve_fit(peak, x, y, list(start.values()))[0]

    work = "Curve fit, 1,000,000 rows, 4 parameters"
    yield faster(work, best_time(ours), best_time(peer), "curve_fit", at_least=1)
    mine, theirs = (-np.log10(max(abs(found[who] / truth - 1).max(), 1e-15)) for who in found)
    measured = f"{mine:.1f} digits; curve_fit {theirs:.1f}"
    yield Figure("Its accuracy", measured, mine - theirs, "more digits", at_least=0)
    wait = np.diff(calls).max()
    yield Figure("Its longest wait for Stop", seconds(wait), wait * 1e3, "ms", at_most=100)


def figures(folder):
    yield from million_rows()
    fits = [(parse_model(each.model, ["x", "y"]), each.table()) for each in GALLERY.values()]
    slowest = max(best_time(lambda pair=pair: fit_curve(*pair)) for pair in fits)
    yield Figure(
        "Slowest gallery fit, no start", seconds(slowest), slowest * 1e3, "ms", at_most=500
    )

    def edit(text):
        formula = parse(text)
        return formula.typeset(), formula.typeset_gradient(), FormulaObjective(formula)

    longest = "+".join(f"(x{i + 1}-x{i}^2)^2+x{i}^2" for i in range(1, 100))[:2000].rpartition("+")[
        0
    ]
    for work, text in [
        ("Rosenbrock's formula", "100(y-x^2)^2+(1-x)^2"),
        ("2,000 characters", longest),
    ]:
        took = best_time(lambda text=text: edit(text))
        yield Figure(f"Read and differentiate {work}", seconds(took), took * 1e3, "ms", at_most=150)
