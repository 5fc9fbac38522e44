"""The one series in a daily file that is to be forecast, oldest day first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices, Vector
from engine.core.errors import InputError
from engine.core.i18n import N_, _, counted, ngettext
from engine.core.sheet import cell_text
from engine.core.table import Column, Table
from engine.data.series.calendar import calendar_columns
from engine.data.series.column_roles import Role, column_tickers, describe, time_column, with_role
from engine.data.series.order import copies, long_gaps, proved_order, sort_by_time
from engine.data.series.tickers import choose_ticker, codes_in, ticker_column

Meaning = Literal["price", "change", "level"]
Evidence = Literal["dates", "proved", "chosen", "assumed"]

_MEANINGS = {
    "price": N_("“{name}” is read as a price, and its percent changes are modelled."),
    "change": N_("“{name}” is read as a change, and is modelled as it stands."),
    "level": N_("“{name}” is modelled as it stands."),
}
_ORDERS = {
    ("dates", False): N_("The rows are taken in the order of “{name}”, oldest first."),
    ("dates", True): N_("The file has the newest row first, so it was sorted by “{name}”."),
    ("proved", False): N_("There are no dates, but “{name}” shows that the oldest row is first."),
    ("proved", True): N_(
        "There are no dates, but “{name}” shows that the newest row is first, so the rows were "
        "reversed."
    ),
    ("chosen", False): N_("There are no dates. As you chose, the oldest row is first."),
    ("chosen", True): N_("There are no dates. As you chose, the newest row is first."),
    ("assumed", False): N_(
        "There are no dates, so the oldest row is assumed to be first. If it is the newest, "
        "set “Newest first” to yes."
    ),
}


@dataclass(frozen=True)
class Order:
    basis: Evidence
    newest_first: bool  # in the file
    witness: str = ""  # the column that shows it


@dataclass(frozen=True, eq=False)
class Series:
    column: str
    meaning: Meaning
    values: Vector  # what is modelled
    row_numbers: Indices  # where each value stands in the file
    # Of every row with a value. The first price has no change, so prices have one more.
    all_dates: NDArray[Any] | None
    order: Order
    ticker: str
    blank_rows: Indices  # left out for want of a value or a date
    copied_rows: Indices  # left out as repeats

    @property
    def dates(self) -> NDArray[Any] | None:
        return None if self.all_dates is None else self.all_dates[-len(self.values) :]

    @property
    def first_date(self) -> str | None:
        return None if self.all_dates is None else str(self.all_dates[0].astype("datetime64[D]"))

    @property
    def last_date(self) -> str | None:
        return None if self.all_dates is None else str(self.all_dates[-1].astype("datetime64[D]"))

    def notes(self) -> list[str]:
        notes = [
            _(_MEANINGS[self.meaning]).format(name=self.column),
            _(_ORDERS[self.order.basis, self.order.newest_first]).format(name=self.order.witness),
        ]
        if count := len(self.blank_rows):
            message = ngettext(
                "{count:,} row without a value or a date was left out: row {row}.",
                "{count:,} rows without a value or a date were left out, from row {row} on.",
                count,
            )
            notes.append(message.format(count=count, row=self.blank_rows.min()))
        if count := len(self.copied_rows):
            message = ngettext(
                "{count:,} duplicate row and date was left out: row {row}.",
                "{count:,} duplicate rows and dates were left out, from row {row} on.",
                count,
            )
            notes.append(message.format(count=count, row=self.copied_rows.min()))
        return notes if self.all_dates is None else [*notes, *_date_notes(self.all_dates)]


def _date_notes(dates: NDArray[Any]) -> Iterator[str]:
    if len(shared := np.unique(dates[1:][dates[1:] == dates[:-1]])):
        yield counted(
            "{count:,} duplicate date has rows that differ, and all were kept: {date}.",
            "{count:,} duplicate dates have rows that differ, and all were kept, from {date} on.",
            len(shared),
            date=cell_text(shared[0]),
        )
    if len(gaps := long_gaps(dates)):
        longest = gaps[np.argmax(dates[gaps + 1] - dates[gaps])]
        yield counted(
            "There is {count:,} long gap, from {start} to {end}. Lags count rows, and reach "
            "across it.",
            "There are {count:,} long gaps; the longest is from {start} to {end}. Lags count rows, "
            "and reach across them.",
            len(gaps),
            start=cell_text(dates[longest]),
            end=cell_text(dates[longest + 1]),
        )


def _choose_column(table: Table, name: str | None, ticker: str) -> Column:
    if name:
        column = table.column(name, "column")
        if column.kind != "number":
            message = _("“{name}” does not hold numbers. Choose a column of prices or changes.")
            raise InputError(message.format(name=name), "column")
        return column
    roles: list[Role] = ["percent", "adjusted", "close", "price", "difference"]
    if known := with_role(table, *roles, ticker=ticker):
        return known
    numeric = [c for c in table.columns if c.kind == "number" and not c.is_label]
    calendar = calendar_columns(table)
    unknown = [c for c in numeric if describe(c.name)[0] is None and c not in calendar]
    if len(unknown) == 1:
        return unknown[0]
    if not numeric:
        raise InputError(_("The file has no column of numbers to forecast."), "column")
    message = _("No column is named as a close or a change. Choose one of these: {names}.")
    raise InputError(message.format(names=", ".join(c.name for c in numeric[:30])), "column")


def _usual_meaning(name: str, values: Vector) -> Meaning:
    role = describe(name)[0]
    if role in ("percent", "difference"):
        return "change"
    if role in ("adjusted", "close", "price", "previous"):
        return "price"
    if role is not None:
        return "level"
    # Changes are often negative; a price may be on a rare day, which is then pointed out.
    return "price" if np.mean(values > 0) >= 0.95 else "change"


def _as_dates(time: Column, rows: Indices) -> NDArray[Any] | None:
    """Numbers are dates only if they can be Unix time, in seconds or milliseconds."""
    values = time.values[rows]
    if time.kind == "date":
        return values
    for unit in (1, 1000):
        if values[0] >= 1e8 * unit and values[-1] < 1e10 * unit:
            return (values // unit).astype(np.int64).astype("datetime64[s]")
    return None


def _order_without_dates(
    table: Table, rows: Indices, ticker: str, newest_first: bool | None
) -> Order:
    if newest_first is not None:
        return Order("chosen", newest_first)
    proof = proved_order(table, rows, ticker)
    return Order("proved", *proof) if proof else Order("assumed", False)


def find_series(
    table: Table,
    *,
    column: str | None = None,
    meaning: Meaning | None = None,
    newest_first: bool | None = None,
    ticker: str | None = None,
) -> Series:
    """None leaves a choice to the rules. Dates, where there are any, overrule `newest_first`."""
    ours = np.ones(len(table), bool)
    if labels := ticker_column(table):
        codes = codes_in(labels)
        ticker = choose_ticker(list(codes), ticker)
        ours = labels.values == codes[ticker] if len(codes) > 1 else ours
    else:
        ticker = describe(column)[1] if column else choose_ticker(column_tickers(table), ticker)
    source, time = _choose_column(table, column, ticker), time_column(table)
    usable = np.isfinite(source.values) & (np.isfinite(time.values) if time else True)
    rows: Indices = np.flatnonzero(ours & usable)
    if len(rows) < 3:
        message = _("“{name}” has too few rows with a value to forecast from: {count}.")
        raise InputError(message.format(name=source.name, count=len(rows)), "column")

    dates, copied = None, rows[:0]
    if time:
        rows, was_reversed = sort_by_time(rows, time.values)
        order, repeats = Order("dates", was_reversed, time.name), copies(table, rows, time.values)
        rows, copied = rows[~repeats], rows[repeats]
        dates = _as_dates(time, rows)
    else:
        order = _order_without_dates(table, rows, ticker, newest_first)
        rows = rows[::-1] if order.newest_first else rows

    values, row_numbers = source.values[rows], table.row_numbers[rows]
    if values.min() == values.max():
        message = _("“{name}” is constant, so there is nothing to forecast.")
        raise InputError(message.format(name=source.name), "column")
    meaning = meaning or _usual_meaning(source.name, values)
    if meaning == "price":
        values, row_numbers = _percent_changes(source.name, values, row_numbers), row_numbers[1:]
    blank, copied = table.row_numbers[ours & ~usable], table.row_numbers[copied]
    return Series(source.name, meaning, values, row_numbers, dates, order, ticker, blank, copied)


def _percent_changes(name: str, prices: Vector, row_numbers: Indices) -> Vector:
    if prices.min() <= 0:
        place = np.argmax(prices <= 0)
        message = _(
            "“{name}” is {price} in row {row}, and a zero or negative price has no percent "
            "change. Model the series as it stands, or choose another column."
        )
        price = cell_text(prices[place])
        raise InputError(message.format(name=name, price=price, row=row_numbers[place]), "meaning")
    with np.errstate(over="ignore"):
        changes = 100 * np.diff(prices) / prices[:-1]
    if changes.max() < changes.min() + 1e-11:  # no more than the rounding of the prices
        message = _("“{name}” changes by a constant percentage, so there is nothing to forecast.")
        raise InputError(message.format(name=name), "column")
    return changes
