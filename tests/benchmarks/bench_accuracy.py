"""Correct digits on NIST's reference sets, where DESCENT_REFERENCE_DATA says that they are."""

import os
from pathlib import Path

import numpy as np

from engine.data.load import load
from engine.models.curve.fit import fit_curve
from tests.benchmarks.measure import Figure
from tests.engine.models.linear.tables import digits
from tests.reference.nist import LINEAR, NONLINEAR, linear, nonlinear
from tests.solving import build, finish


def figures(folder):
    if not (data := os.environ.get("DESCENT_REFERENCE_DATA")):
        return
    cases = {name: linear(Path(data), name, folder) for name in LINEAR}
    problems = {n: build("regression", load(c.path).table, **c.model) for n, c in cases.items()}
    ours, errors, peer = [], [], []
    for name, case in cases.items():
        fit = problems[name].model.fit
        ours.append(digits(fit.coefficients, case.certified))
        errors.append(digits(fit.standard_errors, case.errors))
        x = np.column_stack(
            [*[np.ones(len(fit.design))] * fit.design.intercept, fit.design.matrix()]
        )
        peer.append(max(digits(np.linalg.lstsq(x, fit.design.y)[0], case.certified), 0))
    yield Figure(
        "NIST linear, worst coefficient", f"lstsq {min(peer):.1f}", min(ours), "digits", 13
    )
    yield Figure("NIST linear, worst standard error", "11 sets", min(errors), "digits", 12)
    descent = finish(problems["Longley"])
    found = digits(descent.point, cases["Longley"].certified)
    yield Figure("Default descent on Longley", f"{descent.steps:,} steps", found, "digits", 6)

    started, solved = [], 0
    for case in (nonlinear(Path(data), name) for name in NONLINEAR):
        for start in case.starts:
            fit = fit_curve(
                case.model, case.table, dict(zip(case.model.parameters, start, strict=True))
            )
            started.append(digits(fit.coefficients, case.certified))
        searched = fit_curve(case.model, case.table).residual_sum
        solved += np.isclose(searched, case.residual_sum, rtol=1e-9, atol=1e-26)
    yield Figure(
        "NIST nonlinear, worst parameter", "54 published starts", min(started), "digits", 9
    )
    yield Figure("NIST nonlinear, no start", "certified residual sum reached", solved, "of 27", 24)
