"""Every method on every published problem, on automatic settings, beside the oracle."""

import time
from collections import Counter

from engine.optimize.methods.registry import METHODS, NEWTON
from tests import oracle
from tests.benchmarks.measure import Figure
from tests.classics import CLASSICS
from tests.solving import minimize


def figures(folder):
    faults, converged, times, newton = Counter(), 0, {}, []
    for name, classic in CLASSICS.items():
        for key, method in METHODS.items():
            began = time.perf_counter()
            (run,) = minimize(classic.formula, start=classic.start, methods=[key]).result.runs
            times[f"{method.name} on {name}"] = time.perf_counter() - began
            faults[oracle.fault_of(classic, run)] += 1
            converged += run.outcome == "converged"
            if method is NEWTON and not classic.corner:
                newton.append(run.outcome == "converged")
    runs = f"{len(CLASSICS)} problems x {len(METHODS)} methods; {converged} converged"
    yield Figure(
        "Called converged, away from a minimum", runs, faults["false converged"], "runs", at_most=0
    )
    yield Figure(
        "At a minimum, and not called converged", "", faults["minimum denied"], "runs", at_most=0
    )
    yield Figure(
        "Newton converged, on the smooth ones",
        "",
        sum(newton),
        f"of {len(newton)}",
        at_least=len(newton),
    )
    slowest = max(times, key=times.get)
    yield Figure("The longest run, with its verdict", slowest, times[slowest], "s", at_most=5)
