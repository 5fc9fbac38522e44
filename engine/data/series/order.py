"""Putting the rows of a daily file in time order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices, Vector
from engine.core.table import Column, Table
from engine.data.series.column_roles import with_role

LONG_GAP = np.timedelta64(14, "D")  # longer than any exchange's holidays


def sort_by_time(rows: Indices, times: NDArray[Any]) -> tuple[Indices, bool]:
    """The rows oldest first, and whether the file mostly ran the other way."""
    keys = times[rows]
    newest_first = bool((keys[1:] < keys[:-1]).sum() > (keys[1:] > keys[:-1]).sum())
    rows = rows[::-1] if newest_first else rows  # rows of one date turn round with the rest
    return rows[np.argsort(times[rows], kind="stable")], newest_first


def copies(table: Table, rows: Indices, times: NDArray[Any]) -> NDArray[np.bool_]:
    """Which sorted rows repeat the one before, in their time and in every measured number."""
    same = np.append(False, times[rows[1:]] == times[rows[:-1]])
    places = np.flatnonzero(same)
    for column in table.columns:
        if column.kind == "number" and not column.is_label:
            now, before = column.values[rows[places]], column.values[rows[places - 1]]
            same[places] &= (now == before) | (np.isnan(now) & np.isnan(before))
    return same


def long_gaps(dates: NDArray[Any]) -> Indices:
    """The places after which the series pauses; a monthly one does not, every month."""
    steps = np.diff(dates)
    return np.flatnonzero(steps > max(LONG_GAP, 4 * np.median(steps)))


def proved_order(table: Table, rows: Indices, ticker: str) -> tuple[bool, str] | None:
    """Whether the newest row is first, and the column that shows it; None if none does.

    A row's change, or its previous close, tells which neighbour holds the day before.
    """
    close = with_role(table, "close", "price", "adjusted", ticker=ticker)
    if close is None:
        return None
    closes = close.values[rows]
    with np.errstate(all="ignore"):
        for witness, previous in _previous_closes(table, rows, closes, ticker):
            above, below = (np.abs(previous[1:-1] - side) for side in (closes[:-2], closes[2:]))
            # A vote needs a clear winner, which unrelated columns seldom give.
            votes = np.count_nonzero(above < below / 4), np.count_nonzero(below < above / 4)
            decided = np.count_nonzero(np.abs(above - below) > 0)
            if max(votes) >= max(4, 0.7 * decided) and min(votes) <= 0.05 * decided:
                return bool(votes[1] > votes[0]), witness.name
    return None


def _previous_closes(
    table: Table, rows: Indices, closes: Vector, ticker: str
) -> Iterator[tuple[Column, Vector]]:
    if column := with_role(table, "previous", ticker=ticker):
        yield column, column.values[rows]
    if column := with_role(table, "difference", ticker=ticker):
        yield column, closes - column.values[rows]
    if column := with_role(table, "percent", ticker=ticker):
        yield column, closes / (1 + column.values[rows] / 100)
        yield column, closes / (1 + column.values[rows])
