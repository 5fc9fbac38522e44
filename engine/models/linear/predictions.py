"""A linear fit's predictions for rows that it has not seen."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.core.table import Column, Table
from engine.models.linear.design import ALL, Design
from engine.models.linear.least_squares import Fit
from engine.models.linear.terms import Term, encode
from engine.models.predictions import Flag, Predictions, blank_flag, read_input


@np.errstate(all="ignore")  # far enough outside the range, a power overflows
def predict(fit: Fit, table: Table, progress: Progress = unwatched) -> Predictions:
    """A row with a blank, or with a category that training never saw, gets only a note."""
    trained = fit.design
    terms = {term.column: term for term in trained.predictors}
    columns = [table.column(name, "predict") for name in terms]
    usable = np.ones(len(table), bool)
    values: dict[str, Vector | Indices] = {}
    flags: list[Flag] = []
    for column in columns:
        progress(0.0)
        if (term := terms[column.name]).level is None:
            seen = term.base(trained.in_table(ALL))
            values[column.name], doubts = read_input(column, seen, term.clock)
            usable &= column.present()
        else:
            values[column.name] = codes = _codes(column, trained.categories[column.name], progress)
            unseen = _("This category of “{name}” was not in the training rows.")
            is_unseen = column.present() & (codes < 0)
            doubts = [blank_flag(column), (is_unseen, unseen.format(name=column.name))]
            usable &= codes >= 0
        flags += doubts

    design = Design(
        tuple(replace(term, values=values[term.column]) for term in trained.predictors),
        Term(trained.target, np.zeros(len(table))),
        np.flatnonzero(usable),
        trained.intercept,
    )

    def on_all_rows(some: Vector) -> Vector:
        spread = np.full(len(table), np.nan)
        spread[usable] = some
        return spread

    predicted, leverage = map(on_all_rows, fit.predict(design, progress))
    return Predictions(
        columns,
        predicted,
        np.sqrt(fit.variance * leverage),
        fit.variance,
        fit.freedom,
        flags,
        lambda point: on_all_rows(design.predict(point)),
    )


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
