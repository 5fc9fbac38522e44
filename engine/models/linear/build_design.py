"""From a table and the user's choice of columns to a Design."""

import math
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Indices
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.core.progress import Progress, unwatched
from engine.core.table import Column, Table
from engine.models.automatic_columns import default_features, text_names
from engine.models.clock import Clock
from engine.models.dataset import Dataset, held_count
from engine.models.linear.design import ALL, Design
from engine.models.linear.terms import MAX_TERMS, Term, encode, levels_of

MAX_DEGREE = 15
MAX_SIZE = 1e120  # squares and their sums stay far inside the range of a double


def build_design(
    table: Table,
    target: str,
    features: Sequence[str],
    *,
    degree: int = 1,
    intercept: bool = True,
    holdout: float = 0.0,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Design:
    """Rows with a missing value are left out. `degree` applies to each number and date."""
    response, columns = _chosen_columns(table, target, features)
    if not 1 <= degree <= MAX_DEGREE:
        message = _("The degree must be from 1 to {limit}.")
        raise InputError(message.format(limit=MAX_DEGREE), "degree")
    dataset = Dataset.complete(table, [response, *columns], ("target", "features"), progress)
    rows = dataset.training
    categories = {
        column.name: _categories(column, rows, progress)
        for column in columns
        if column.kind == "text"
    }
    # With no intercept to stand for a reference level, the first text column keeps every level.
    unreferenced = None if intercept else next(iter(categories), None)
    count = intercept + (unreferenced is not None) + degree * (len(columns) - len(categories))
    count += sum(len(levels) - 1 for levels in categories.values())
    _check_count(count, len(rows), "degree" if degree > 1 else "features")

    terms: list[Term] = []
    for column in columns:
        if column.kind == "text":
            codes = encode(column.values, categories[column.name], progress)
            levels = list(enumerate(categories[column.name]))[column.name != unreferenced :]
            terms += [Term(column.name, codes, level=level, code=code) for code, level in levels]
        else:
            clock = Clock.of(column.values[rows], "day") if column.kind == "date" else None
            values = clock.elapsed(column.values) if clock else column.values
            terms += [Term(column.name, values, n + 1, clock=clock) for n in range(degree)]
    y = Term(target, response.values)
    design = Design(tuple(terms), y, rows, intercept, dataset=dataset, categories=categories)
    if holdout:
        design = _split(design, holdout, seed)
    measure_checked(design, "target", "degree" if degree > 1 else "features", progress)
    if not design.moments.spreads[-1]:
        message = _("“{name}” is the same in every row used, so there is nothing to predict.")
        raise InputError(message.format(name=target), "target")
    return design


def _chosen_columns(
    table: Table, target: str, features: Sequence[str]
) -> tuple[Column, list[Column]]:
    response = table.column(target, "target")
    if response.kind != "number":
        message = _("“{name}” does not hold numbers. Choose a numeric column to predict.")
        raise InputError(message.format(name=target), "target")
    if not features and not default_features(table, target) and (text := text_names(table)):
        message = _(
            "There is nothing to predict “{name}” from, because the other columns were read as "
            "text: {names}. If one holds numbers, set its type to number."
        )
        raise InputError(message.format(name=target, names=text), "features")
    if not features:
        message = _("Choose at least one other column to predict “{name}” from.")
        raise InputError(message.format(name=target), "features")
    if target in features:
        message = _("“{name}” cannot be both the target and a feature.")
        raise InputError(message.format(name=target), "features")
    names = list(dict.fromkeys(features))
    _check_count(len(names), math.inf, "features")
    return response, [table.column(name, "features") for name in names]


def _categories(column: Column, rows: Indices, progress: Progress) -> list[str]:
    levels = levels_of(column, rows, progress)
    if len(levels) > 1:
        return levels
    if (column.values[column.present()] == levels[0]).all():
        message = _("“{name}” is “{level}” in every row, so it predicts nothing. Leave it out.")
    else:
        message = _(
            "Once the rows with missing values are left out, “{name}” is always “{level}”, so it "
            "predicts nothing. Leave it out, or fill in the blanks."
        )
    raise InputError(message.format(name=column.name, level=levels[0]), "features")


def _check_count(terms: int, rows: float, field: str) -> None:
    if terms > MAX_TERMS:
        message = _(
            "The model has {terms:,} terms, and the limit is {limit:,}. "
            "Choose fewer features or a lower degree."
        )
        raise InputError(message.format(terms=terms, limit=MAX_TERMS), field)
    if terms > rows:
        message = _(
            "The model has more terms ({terms:,}) than usable rows ({rows:,}). "
            "Choose fewer features or a lower degree, or add rows."
        )
        raise InputError(message.format(terms=terms, rows=rows), field)


def measure_checked(design: Design, target: str, features: str, progress: Progress) -> None:
    """Takes the moments, and refuses values whose squares overflow or underflow.

    `target` and `features` are the settings to blame.
    """
    terms = (*design.predictors, design.response)
    for each in filter(None, (design, design.held_out)):
        with np.errstate(all="ignore"):
            moments = each.measured(progress)
        for place, term in enumerate(terms):
            size = math.hypot(moments.means[place], moments.spreads[place])
            if size < 1 / MAX_SIZE:
                fits = not term.base(each.in_table(ALL)).any()
            else:
                spread = moments.spreads[place - term.power + 1]  # of its first power
                fits = size <= MAX_SIZE and not 0 < spread < MAX_SIZE ** (-1 / term.power)
            if not fits:
                message = _(
                    "The values of “{name}” are too large or too small to work with: the limits "
                    "are {low} and {high}. Change the column's unit."
                ).format(name=term.name, low=rounded(1 / MAX_SIZE), high=rounded(MAX_SIZE))
                raise InputError(message, target if term is design.response else features)


def _split(design: Design, holdout: float, seed: int) -> Design:
    held = np.zeros(len(design), bool)
    count = held_count(len(design), holdout)
    held[np.random.default_rng(seed).choice(len(design), count, replace=False)] = True
    # A category that training never saw could not be predicted, so each keeps a row there.
    coded = {term.column: term.values for term in design.predictors if term.level is not None}
    for values in coded.values():
        codes = values[design.rows]
        for code in np.flatnonzero(np.bincount(codes[~held], minlength=codes.max() + 1) == 0):
            held[np.argmax(codes == code)] = False
    assert design.dataset
    dataset = design.dataset.holding_out(held)
    if len(dataset.training) < max(design.size, 2):
        message = _(
            "Holding out so many rows leaves {rows:,} to fit {terms:,} terms. Hold out fewer."
        )
        raise InputError(message.format(rows=len(dataset.training), terms=design.size), "holdout")
    return design.on(dataset)
