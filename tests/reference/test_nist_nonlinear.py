"""NIST's 27 nonlinear sets. Each model is pasted as its file writes it."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from engine.formula.model import parse_model
from engine.regression.curve.fit import fit_curve
from engine.table import Column, Table

SETS = """Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1 Gauss2 Gauss3 Hahn1 Kirby2
Lanczos1 Lanczos2 Lanczos3 MGH09 MGH10 MGH17 Misra1a Misra1b Misra1c Misra1d Nelson Rat42 Rat43
Roszman1 Thurber""".split()  # noqa: SIM905


def load(folder, name):
    text = (folder / "nist" / "nonlinear" / f"{name}.dat").read_text(encoding="ascii")
    header, *lines = text.rpartition("Data:")[2].strip().splitlines()
    data = np.array([line.split() for line in lines], float)
    columns = [Column(n, "number", data[:, i].copy()) for i, n in enumerate(header.split())]
    table = Table(name, tuple(columns), np.arange(1, len(data) + 1))
    typed = re.search(r"^\s*((?:y|log\[y\])\s*=.*?\+\s+e)\s*$", text, re.MULTILINE | re.DOTALL)[1]
    values = np.array([row.split() for row in re.findall(r"^\s*b\d+ =(.*)", text, re.M)], float)
    return SimpleNamespace(
        table=table,
        model=parse_model(typed, table.names),
        starts=values.T[:2],
        certified=values[:, 2],
        errors=values[:, 3],
        residual_sum=float(re.search(r"Residual Sum of Squares:\s*(\S+)", text)[1]),
    )


def digits(found, certified):
    return -np.log10(max(np.abs(found / certified - 1).max(), 1e-15))


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("name", SETS)
def test_nine_digits_from_each_published_start(reference_data, name, which):
    case = load(reference_data, name)
    start = dict(zip(case.model.parameters, case.starts[which], strict=True))
    fit = fit_curve(case.model, case.table, start)
    assert digits(fit.coefficients, case.certified) >= 9
    # Lanczos1's residuals are 1e-13, so rounding its data to floats leaves its errors 3 digits.
    assert digits(fit.standard_errors, case.errors) >= (2 if name == "Lanczos1" else 8)


@pytest.mark.parametrize("name", SETS)
def test_the_certified_curve_with_no_start(reference_data, name):
    """Curves are compared, since terms of the same form may come out in another order."""
    case = load(reference_data, name)
    fit = fit_curve(case.model, case.table)
    certified = fit.predict(case.certified, fit.inputs)
    gaps = fit.predict(fit.coefficients, fit.inputs) - certified
    assert np.abs(gaps).max() <= 1e-8 * fit.y.std()
    assert fit.residual_sum == pytest.approx(case.residual_sum, rel=1e-9, abs=1e-26)
