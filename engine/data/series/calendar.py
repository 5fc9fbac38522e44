"""Dates that are spread over columns, such as Year, Month and Day."""

import re
from itertools import takewhile

import numpy as np

from engine.core.arrays import Vector
from engine.core.table import Column, Table
from engine.data.cells.dates import month_number

_QUARTER = r"quarter|qtr|季度?"
# Each part's names, its lowest and highest values, and its unit.
_PARTS = (
    (r"year|yr|yyyy|年[份度]?", 1000, 2999, "Y"),
    (r"month|mon?|mm|月份?", 1, 12, "M"),
    (r"day|dd|day ?of ?month|日期?|[号號]", 1, 31, "D"),
    (r"hour|hr|hh|[时時]|小时", 0, 23, "h"),
    (r"minute|分钟?", 0, 59, "m"),
)


def calendar_columns(table: Table) -> list[Column]:
    """The year's column, then each smaller part's, for as long as there is one."""

    def named(pattern: str) -> Column | None:
        columns = (column for column in table.columns if column.kind != "date")
        return next((c for c in columns if re.fullmatch(pattern, c.name, re.I)), None)

    parts = [named(pattern) for pattern, *_rest in _PARTS]
    if not parts[1]:
        parts = [parts[0], named(_QUARTER)]
    return [part for part in takewhile(bool, parts) if part]


def calendar_dates(table: Table) -> Column | None:
    """A row whose parts make no date, such as 30 February, has none."""
    columns = calendar_columns(table)
    if not columns:
        return None
    dates = np.zeros(len(table), "datetime64[Y]")
    is_date = np.ones(len(table), bool)
    for column, (_names, low, high, unit) in zip(columns, _PARTS, strict=False):
        values = _numbers(column)
        if re.fullmatch(_QUARTER, column.name, re.I):
            values = values * 3 - 2
        is_date &= (low <= values) & (values <= high) & (values == np.trunc(values))
        steps = np.where(is_date, values - (1970 if unit == "Y" else low), 0).astype(np.int64)
        whole, dates = dates, dates + steps.astype(f"timedelta64[{unit}]")
        if unit != "Y":
            is_date &= dates.astype(whole.dtype) == whole
    # A year that recurs does not order its rows.
    recurs = len(columns) == 1 and len(np.unique(dates[is_date])) < is_date.sum()
    if recurs or is_date.sum() * 2 <= len(table):
        return None
    dates = np.where(is_date, dates.astype("datetime64[s]"), np.datetime64("NaT", "s"))
    return Column(", ".join(column.name for column in columns), "date", dates)


def _numbers(column: Column) -> Vector:
    """Text such as "Jan", "1月" or "Q1" has its number too."""
    if column.kind == "number":
        return column.values

    def number(text: str) -> float:
        digits = re.fullmatch(r"\D?(\d{1,4})\D{0,2}", text)
        return int(digits[1]) if digits else month_number(text) or np.nan

    numbers = {text: number(text or "") for text in set(column.values)}
    return np.array([numbers[text] for text in column.values], float)
