"""Predictions for rows that the fit has not seen."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Indices, Vector
from engine.errors import InputError
from engine.i18n import _
from engine.progress import Progress, unwatched
from engine.regression.intervals import prediction_sheet
from engine.regression.least_squares import Fit
from engine.regression.model import ALL, Design
from engine.regression.terms import Term, days_since, encode
from engine.sheet import Sheet, cell_text
from engine.table import Column, Table

Flag = tuple[NDArray[np.bool_], str]  # some rows, and what to say of them


def predictions(
    fit: Fit,
    table: Table,
    level: float = 0.95,
    progress: Progress = unwatched,
    descents: Mapping[str, Vector] | None = None,
) -> Sheet:
    """A row for each of the table's. One with a blank or an unseen category gets only a note."""
    trained = fit.design
    terms = {term.column: term for term in trained.predictors}
    columns = [table.column(name, "predict") for name in terms]
    usable, notes = np.ones(len(table), bool), np.full(len(table), "", object)
    values: dict[str, Vector | Indices] = {}
    for column in columns:
        progress(0.0)
        term, filled = terms[column.name], column.present()
        flags = [(~filled, _("“{name}” has no value.").format(name=column.name))]
        if term.level is None:
            values[column.name] = numbers = _numbers(column, term, filled)
            flags += _outside(trained, term, numbers)
        else:
            values[column.name] = codes = _codes(column, trained.categories[column.name], progress)
            message = _("This category of “{name}” was not in the training rows.")
            flags.append((filled & (codes < 0), message.format(name=column.name)))
            filled = codes >= 0
        usable &= filled
        for rows, note in flags:
            notes[rows] = [f"{earlier} {note}" if earlier else note for earlier in notes[rows]]

    design = Design(
        tuple(replace(term, values=values[term.column]) for term in trained.predictors),
        Term(trained.target, np.zeros(len(table))),
        np.flatnonzero(usable),
        trained.intercept,
    )

    def by_descent(coefficients: Vector) -> Vector:
        values = np.full(len(table), np.nan)
        values[usable] = design.predict(coefficients)
        return values

    predicted, leverage = np.full((2, len(table)), np.nan)
    with np.errstate(all="ignore"):  # far enough outside the range, a power overflows
        predicted[usable], leverage[usable] = fit.predict(design, progress)
        return prediction_sheet(
            [(_("Row"), table.row_numbers), *((column.name, column.values) for column in columns)],
            trained.target,
            predicted,
            np.sqrt(fit.variance * leverage),
            fit.variance,
            fit.freedom,
            level,
            notes=notes,
            descents={name: by_descent(point) for name, point in (descents or {}).items()},
        )


def _numbers(column: Column, term: Term, filled: NDArray[np.bool_]) -> Vector:
    if not filled.any():
        return np.full(len(filled), np.nan)
    if column.kind == "number" and term.origin is None:
        return column.values
    if column.kind == "date" and term.origin is not None:
        return days_since(term.origin, column.values)
    if term.origin is None:
        message = _("“{name}” must hold numbers, as it does in the training data.")
    else:
        message = _("“{name}” must hold dates, as it does in the training data.")
    raise InputError(message.format(name=column.name), "predict")


def _outside(trained: Design, term: Term, numbers: Vector) -> Iterator[Flag]:
    seen = term.base(trained.in_table(ALL))
    ends = [seen.min(), seen.max()]
    outside = (numbers < ends[0]) | (numbers > ends[1])
    if term.origin is not None:
        ends = [term.origin + np.timedelta64(round(days * 86400), "s") for days in ends]
    message = _("“{name}” is outside the training range, {low} to {high}.")
    low, high = (cell_text(end, 15) for end in ends)
    yield outside, message.format(name=term.column, low=low, high=high)


def _codes(column: Column, levels: list[str], progress: Progress) -> Indices:
    """Of the categories "007" and "A1", a file that has only the first is read as the number 7."""
    if column.kind == "text":
        return encode(column.values, levels, progress)
    read = [_read_as(level, column.values.dtype) for level in levels]
    # Where two categories read alike, such as "7" and "007", neither is guessed.
    counts = Counter(read)
    unique = [value if counts[value] == 1 else object() for value in read]
    return encode(column.values, unique, progress)


def _read_as(level: str, dtype: np.dtype[Any]) -> object:
    try:
        return dtype.type(level).astype(dtype).item()
    except ValueError:
        return object()
