"""Reads NIST's reference sets, for tests and for the accuracy benchmark."""

import re
from types import SimpleNamespace

import numpy as np

from engine.core.table import Column, Table
from engine.formula.model import parse_model

LINEAR = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius"]
LINEAR += [f"Wampler{number}" for number in range(1, 6)]
NONLINEAR = """
Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1 Gauss2 Gauss3 Hahn1 Kirby2
Lanczos1 Lanczos2 Lanczos3 MGH09 MGH10 MGH17 Misra1a Misra1b Misra1c Misra1d Nelson Rat42 Rat43
Roszman1 Thurber""".split()  # noqa: SIM905


def linear(folder, name, scratch):
    """The set is written to `scratch` as a CSV file, with the target last."""
    text = (folder / "nist" / "linear" / f"{name}.dat").read_text()
    certified = np.array(re.findall(r"^\s+B\d+ +(\S+) +(\S+)", text, re.MULTILINE), float)
    rows = [line.split() for line in text.rpartition("Data:")[2].splitlines() if line.strip()]
    (path := scratch / f"{name}.csv").write_text(
        "".join(",".join([*xs, y]) + "\n" for y, *xs in rows)
    )
    intercept = not name.startswith("NoInt")
    labels = [r"R-Squared +", r"Regression +\d+ +", r"Residual +\d+ +"]
    return SimpleNamespace(
        path=path,
        model={
            "intercept": intercept,
            "degree": len(certified) - intercept if len(rows[0]) == 2 else 1,
        },
        certified=certified[:, 0],
        errors=certified[:, 1],
        sums=[float(re.search(label + r"(\S+)", text)[1]) for label in labels],
    )


def nonlinear(folder, name):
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
