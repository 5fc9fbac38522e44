"""From a table to coefficients, standard errors and ANOVA sums. Peers start from a ready matrix."""

import tracemalloc
from functools import partial

import numpy as np
import statsmodels.api as sm

from engine.models.linear.build_design import build_design
from engine.models.linear.least_squares import least_squares
from tests.benchmarks.measure import Figure, best_time, faster, slower
from tests.engine.models.linear.tables import named, table_of


def problem(rows, features, condition=0):
    """The same data as a table, and as a matrix and a target. They are decimals, as from a file."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    if condition:
        turn = np.linalg.qr(random.normal(size=(features, features)))[0]
        x = x * np.logspace(0, -condition, features) @ turn
    x = (x + 3).round(12)
    y = (x @ random.normal(size=features) + random.normal(size=rows)).round(6)
    return table_of(**named(x), y=y), sm.add_constant(x), y


def ours(table):
    return least_squares(build_design(table, "y", table.names[:-1]))


def statsmodels(matrix, y):
    fit = sm.OLS(y, matrix).fit()
    return fit.params, fit.bse, fit.ess, fit.ssr


def added_memory(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def times(table, matrix, y, repeats=3):
    works = partial(ours, table), partial(statsmodels, matrix, y)
    return [best_time(work, repeats) for work in works]


def figures(folder):
    table, matrix, y = problem(1_000_000, 20)
    work, (own, peer) = "Least squares, 1,000,000 x 20", times(table, matrix, y)
    yield faster(work, own, peer, "statsmodels", at_least=8)
    yield faster(work, own, best_time(partial(np.linalg.lstsq, matrix, y)), "lstsq", at_least=3)
    own, peer = added_memory(partial(ours, table)), added_memory(partial(statsmodels, matrix, y))
    measured = f"{own:.0f} MiB; statsmodels {peer:.0f} MiB"
    yield Figure(f"{work}: added memory", measured, own / peer, "x its memory", at_most=0.5)

    work = "Least squares, 100,000 x 20, condition number 1e9"
    yield slower(work, *times(*problem(100_000, 20, condition=9)), "statsmodels", at_most=3)
    yield faster("Least squares, 20,000 x 200", *times(*problem(20_000, 200)), "statsmodels")
    yield slower("Least squares, 10 x 2", *times(*problem(10, 2), repeats=30), "statsmodels")
