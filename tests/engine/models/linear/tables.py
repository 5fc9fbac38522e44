"""Small tables and exact answers for the tests of least squares."""

import math
from fractions import Fraction

import numpy as np

from engine.core.table import Column, Table
from engine.models.linear.build_design import build_design
from engine.models.linear.least_squares import least_squares


def table_of(labels=(), **columns):
    """Rows are numbered as in a file with one header row."""
    typed = []
    for name, cells in columns.items():
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
            kind, values = "date", cells.astype("datetime64[s]")
        elif isinstance(cells, list) and any(isinstance(cell, str) for cell in cells):
            kind, values = "text", np.array(cells, object)
        else:
            kind, values = "number", np.ascontiguousarray(cells, float)
        typed.append(Column(name, kind, values, name in labels))
    return Table("test", tuple(typed), np.arange(len(typed[0].values)) + 2)


def design_of(columns, **options):
    """Of y on every other column."""
    features = [name for name in columns if name != "y"]
    return build_design(table_of(**columns), "y", features, **options)


def fit_of(columns, **options):
    return least_squares(design_of(columns, **options))


def named(matrix):
    return {f"x{place}": column for place, column in enumerate(matrix.T)}


def column_of(sheet, header):
    return sheet.columns[list(sheet.headers).index(header)]


def exact_fit(terms, y):
    """Coefficients and standard errors from columns of Fractions, by Gauss-Jordan elimination."""

    def dot(a, b):
        return sum(p * q for p, q in zip(a, b, strict=True))

    size, pulls = len(terms), [dot(term, y) for term in terms]
    rows = [
        [*(dot(a, b) for b in terms), *(Fraction(i == j) for j in range(size))]
        for i, a in enumerate(terms)
    ]
    for i in range(size):
        rows[i] = [cell / rows[i][i] for cell in rows[i]]
        for j in set(range(size)) - {i}:
            rows[j] = [a - rows[j][i] * b for a, b in zip(rows[j], rows[i], strict=True)]
    coefficients = [dot(row[size:], pulls) for row in rows]
    variance = (dot(y, y) - dot(coefficients, pulls)) / (len(y) - size)
    errors = [math.sqrt(variance * rows[i][size + i]) for i in range(size)]
    return np.array(coefficients, float), np.array(errors)


def digits(found, right):
    """NIST's count of correct digits, for the worst of the values."""
    errors = np.abs(np.subtract(found, right)) / np.where(right, np.abs(right), 1)
    return -math.log10(max(errors.max(), 1e-15))
