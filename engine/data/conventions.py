"""How an earlier file wrote its columns, for reading a second file of the same kind."""

from dataclasses import replace
from typing import get_args

from engine.data.dates import parse_date
from engine.data.options import DateOrder, Mark
from engine.data.receipt import ColumnFacts, Receipt
from engine.data.styles import Habits, date_text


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


def with_percent_doubt(facts: ColumnFacts, earlier: Receipt) -> ColumnFacts:
    """Where only one file has percent signs, 0.3 in the other may mean 30%."""
    for column in earlier.columns:
        differs = ("percent" in column.traits) != ("percent" in facts.traits)
        if column.name == facts.name and differs:
            return facts.model_copy(update={"doubt": "percent_unlike"})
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
