"""The record of what a reading leaves out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from engine.core.arrays import Indices
from engine.data.grid import Row
from engine.data.receipt import MOST_LISTED, LeftOut, Reason


class Ledger:
    """Counts all that is left out, and keeps the first few for each reason."""

    def __init__(self) -> None:
        self.counts: Counter[Reason] = Counter()
        self.items: list[LeftOut] = []

    def add(self, reason: Reason, count: int, items: Iterable[tuple[int | None, str, str]]) -> None:
        for row, column, text in islice(items, max(MOST_LISTED - self.counts[reason], 0)):
            self.items.append(LeftOut(row=row, reason=reason, column=column, text=text[:120]))
        if count:
            self.counts[reason] += count

    def add_rows(self, reason: Reason, rows: Sequence[Row]) -> None:
        self.add(reason, len(rows), ((row.number, "", row.text) for row in rows))

    def add_numbers(self, reason: Reason, numbers: Indices) -> None:
        self.add(reason, len(numbers), ((int(number), "", "") for number in numbers))
