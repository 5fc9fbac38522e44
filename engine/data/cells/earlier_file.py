"""How an earlier file wrote its columns, for reading more values of the same kind."""

from contextlib import suppress
from dataclasses import replace
from typing import get_args

import numpy as np

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import plain_number
from engine.core.table import DTYPES, Column, Kind
from engine.data.cells.column_format import Habits, choose_style, date_text
from engine.data.cells.dates import parse_date
from engine.data.grid import narrow
from engine.data.options import DateOrder, ImportOptions, Mark
from engine.data.receipt import ColumnFacts, Receipt


def habits_like(earlier: Receipt, name: str, habits: Habits) -> Habits:
    """The second file's `habits` for one column, with what they leave open settled."""
    own = [column for column in earlier.columns if column.name == name]
    if not own:
        return habits
    marks = _marks(earlier)
    mark = own[0].mark or (next(iter(marks)) if len(marks) == 1 else None)
    orders = (_order(column, earlier) for column in (*own, *earlier.columns))
    options = habits.options.changed(
        # A mark that the first file never used shows that this one was written elsewhere.
        decimal=mark if habits.marks <= marks else None,
        date_order=next(filter(None, orders), None),
    )
    return replace(habits, options=options, unit=own[0].unit, has_codes="code" in own[0].traits)


def typed_column(earlier: Receipt, name: str, kind: Kind, text: str) -> Column:
    """One typed value, read as a cell of that column would be."""
    value = text if kind == "text" else _typed_value(earlier, name, kind, text)
    return Column(name, kind, np.array([value], DTYPES[kind]))


def _typed_value(earlier: Receipt, name: str, kind: Kind, text: str) -> float:
    if kind == "number":
        with suppress(ValueError):  # as the app itself writes numbers, whatever the file does
            return float(np.asarray_chkfinite(float(plain_number(text))))
    habits = habits_like(earlier, name, Habits.of([[text]], ImportOptions(), None))
    style = choose_style(name, [text], habits, kind)
    value = style.parse(text)
    if value is None:
        message = (
            _("“{typed}” is not a date.") if kind == "date" else _("“{typed}” is not a number.")
        )
        raise InputError(message.format(typed=text))
    # Where the column has no percent signs, 10% may be 10 or 0.1.
    has_signs = any(c.name == name and "percent" in c.traits for c in earlier.columns)
    if style.rivals or ("%" in narrow(text) and not has_signs):
        message = _("“{typed}” can be read in more than one way. Write it like {example}.")
        example = "2024-01-31" if kind == "date" else "1234.5"
        raise InputError(message.format(typed=text, example=example))
    return value


def with_percent_doubt(facts: ColumnFacts, earlier: Receipt) -> ColumnFacts:
    """Where only one file has percent signs, 0.3 in the other may mean 30%."""
    for column in earlier.columns:
        differs = ("percent" in column.traits) != ("percent" in facts.traits)
        if column.name == facts.name and differs:
            return facts.changed(doubt="percent_unlike")
    return facts


def _marks(receipt: Receipt) -> set[Mark]:
    shown = {column.mark for column in receipt.columns if column.mark}
    # A point is also what is taken when nothing shows the mark.
    return shown or ({","} if receipt.taken.decimal == "," else set())


def _order(column: ColumnFacts, receipt: Receipt) -> DateOrder | None:
    """None where every order reads the dates alike, as with 2024-01-31."""
    if column.kind != "date":
        return None
    orders = get_args(DateOrder)
    fitting = [o for o in orders if date_text(parse_date(column.text, o)) == column.value]
    if len(fitting) in (0, len(orders)):
        return None
    return receipt.taken.date_order if receipt.taken.date_order in fitting else fitting[0]
