"""The race, beside the loops that people write by hand."""

import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.optimize import minimize

from engine.models.linear.loss import LinearLoss
from engine.optimize.explain.rate_sweep import FLAT, explore
from engine.optimize.methods.registry import METHODS
from engine.problems import many_variables, one_variable
from engine.problems.forecast import Forecast, ForecastSettings
from engine.problems.many_variables import ManyVariables, ManyVariablesSettings
from engine.problems.registry import TITLES, problem_type
from engine.problems.regression import Regression, RegressionSettings
from engine.project.model import Page
from tests.benchmarks.measure import Figure, best_time, faster, seconds, slower
from tests.solving import build
from tests.tables import random_table, table_of

ROSENBROCK = {"formula": "(1-x)^2 + 100(y-x^2)^2", "start": (-1.2, 1)}
LONG_RUN = """
import psutil
from engine.problems.regression import Regression, RegressionSettings
from tests.tables import random_table
race = Regression(RegressionSettings(steps=10**7, stop="never"), random_table(1000, 20)).race()
process = psutil.Process()
start = peak = process.memory_info().rss
while not race.finished:
    race.sprint()
    peak = max(peak, process.memory_info().rss)
print(peak - start)
"""


def figures(folder):
    yield full_batch()
    yield mini_batch()
    yield from batch_growth()
    yield auto_rates()
    yield from rosenbrock()
    yield from growth()


def full_batch():
    table = random_table(1_000_000, 20)
    scaled = ((c.values - c.values.mean()) / c.values.std() for c in table.columns[:-1])
    x = np.array([np.ones(len(table)), *scaled]).T
    y = table.columns[-1].values
    problem = Regression(RegressionSettings(rate=0.01, steps=1000, stop="never"), table)

    def ours():  # with the one pass over the rows that the steps need
        LinearLoss(replace(problem.model.design), scaling=True, half=False)
        problem.race().run()

    def loop():
        b = np.zeros(x.shape[1])
        for _ in range(1000):
            b -= 0.01 * 2 / len(y) * (x.T @ (x @ b - y))

    work = "1,000 full-batch steps, 1,000,000 x 20"
    return faster(work, best_time(ours), best_time(loop, 1), "a numpy loop", at_least=200)


def mini_batch(steps=50_000):
    change = np.random.default_rng(0).normal(size=5000)
    settings = ForecastSettings(batch=30, rate=0.05, steps=steps, holdout=0, scaling=False)
    problem = Forecast(settings, table_of(p_change=change))
    y, first, second = change[2:], change[1:-1], change[:-2]

    def loop():
        random, c, a, b = np.random.default_rng(0), 0.0, 0.0, 0.0
        for _ in range(steps):
            rows = random.integers(len(y), size=30)
            u, v = first[rows], second[rows]
            miss = c + a * u + b * v - y[rows]
            c, a, b = (
                c - 0.1 * miss.mean(),
                a - 0.1 * (miss * u).mean(),
                b - 0.1 * (miss * v).mean(),
            )

    ours, peer = best_time(lambda: problem.race().run()) / steps, best_time(loop) / steps
    return faster("A recorded mini-batch step (30 rows, 2 lags)", ours, peer, "a numpy loop", 4)


def batch_growth(steps=100_000):
    """With the shuffling, and the passes over every row that the record of the loss needs."""

    def step_time(key, rows):
        x = np.random.default_rng(0).uniform(0, 5, rows)
        y = 3 * np.exp(-x) + 1 + 0.05 * np.random.default_rng(1).normal(size=rows)
        count = steps // 5 if key == "curve_fit" else steps
        problem = build(key, table_of(x=x, y=y), batch=30, rate=0.01, steps=count)
        return best_time(lambda: problem.race().run(), 2) / count

    for key in ("regression", "curve_fit"):
        large, small = step_time(key, 1_000_000), step_time(key, 10_000)
        work = f"A mini-batch step at 1,000,000 rows: {TITLES[key]}"
        yield slower(work, large, small, "at 10,000 rows", at_most=2)


def auto_rates():
    pages = [
        (key, Page.opening(key, name).table, Page.opening(key, name).settings.model_dump())
        for key in TITLES
        for name in problem_type(key).samples
    ]
    pages += [("one_variable", None, each) for each in one_variable.GALLERY.values()]
    pages += [("many_variables", None, each) for each in many_variables.GALLERY.values()]
    methods = ["auto", *(key for key, method in METHODS.items() if method.family == "rate")]
    times = []
    for (key, table, settings), method in product(pages, methods):
        # A new problem each time, since one remembers its trials.
        fresh = (build(key, table, **settings | {"methods": [method]}) for _ in range(2))
        times.append(min(best_time(problem.race, 1) for problem in fresh))
    measured = f"{len(times)} pairs of example and method; median {seconds(np.median(times))}"
    return Figure("Choosing an auto rate, at worst", measured, max(times) * 1e3, "ms", at_most=100)


def value(p):
    return (1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2


def gradient(p):
    x, y = p
    return np.array([-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)])


def rosenbrock(steps=50_000):
    def problem(**settings):
        return ManyVariables(ManyVariablesSettings(**ROSENBROCK, **settings))

    bfgs = problem(methods=("bfgs",))
    ours = best_time(lambda: bfgs.race().run(), 30)
    for name, jac in (("scipy", None), ("scipy given the gradient", gradient)):
        options = {"method": "BFGS", "jac": jac, "options": {"gtol": 1e-10}}
        peer = best_time(lambda options=options: minimize(value, [-1.2, 1], **options), 30)
        yield faster("BFGS on Rosenbrock, to 12 digits", ours, peer, name, at_least=2)

    def on_arrays():
        p = np.array([-1.2, 1])
        for _ in range(steps):
            p = p - 1e-4 * gradient(p)

    def on_floats(rate=1e-4, steps=steps, flat=0.0):
        x, y = -1.2, 1.0
        for _ in range(steps):
            gx, gy = -2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)
            x, y = x - rate * gx, y - rate * gy
            if flat and not flat < abs(gx) + abs(gy) < 1e100:
                break

    descent = problem(rate=1e-4, steps=steps)
    ours = best_time(lambda: descent.race().run()) / steps
    for name, loop in (("a bare numpy step", on_arrays), ("a bare step on floats", on_floats)):
        yield slower("A recorded descent step", ours, best_time(loop) / steps, name, at_most=6)

    def explored():
        return explore(descent.race().lanes[0])

    found, flat = explored(), FLAT * 215.6

    def per_rate_on_arrays():
        for rate in found.rates:
            p = np.array([-1.2, 1])
            for _ in range(found.limit):
                slope = gradient(p)
                p = p - rate * slope
                if not flat < abs(slope[0]) + abs(slope[1]) < 1e100:
                    break

    def per_rate_on_floats():
        for rate in found.rates.tolist():
            on_floats(rate, found.limit, flat)

    ours = best_time(explored)
    for name, loop in (("numpy", per_rate_on_arrays), ("floats", per_rate_on_floats)):
        peer = best_time(loop, 1)
        yield faster("The rate explorer, 200 rates", ours, peer, f"a loop per rate on {name}", 10)


def growth():
    def timed(rows, steps):
        table = random_table(rows, 10)
        settings = RegressionSettings(steps=steps, stop="never")
        return best_time(lambda: Regression(settings, table).race().run())

    for work, large, small in (
        ("10x the rows (to 5,000,000)", timed(5_000_000, 100), timed(500_000, 100)),
        ("10x the steps (to 1,000,000)", timed(1000, 1_000_000), timed(1000, 100_000)),
    ):
        measured = f"{seconds(large)}; a tenth {seconds(small)}"
        yield Figure(work, measured, large / small, "x the time", at_most=11)
    added = int(subprocess.check_output([sys.executable, "-c", LONG_RUN])) / 1e6
    yield Figure(
        "Memory of 10,000,000 steps, 21 terms", f"{added:.0f} MB", added, "MB", at_most=200
    )
