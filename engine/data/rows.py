"""Finds the rows under the header that are not observations."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Indices
from engine.data.columns import ColumnReader
from engine.data.grid import Row, text_of
from engine.data.receipt import Reason

_MOST_CLOSING_ROWS = 60
_SUM = r"(?:grand|sub)?-?totals?|sum|summe|gesamt|[合总總小共累][计計]|[总總]和|汇总|求和"
_MEAN = r"means?|averages?|avg|mittelwert|[总總]?平均[值数數]?|均值"
_SUMMARY = re.compile(rf"(?:{_SUM}|{_MEAN})[.:：]?(?:[(（].*[)）])?", re.I)
# "Max" can be a person and 全国 a shop, so these count only where the arithmetic agrees.
_MAYBE_SUMMARY = re.compile(
    rf".*(?:{_SUM}|{_MEAN}).*|(?:all|overall|world|max|maximum|min|minimum|median|count|n|sd|std|stdev"
    r"|std\.?dev|全国|全省|全市|全部|最大值?|最小值?|中位数|标准差)[.:：]?",
    re.I,
)
_STATISTICS: Sequence[Callable[[Any], Any]] = (
    *(np.sum, np.mean, np.median, np.min, np.max, len, np.std),
    lambda values: np.std(values, ddof=1),
)


def is_summary_label(text: str) -> bool:
    return bool(_SUMMARY.fullmatch("".join(text.split())))


class Body:
    """The typed rows, known by their position."""

    def __init__(self, columns: Sequence[ColumnReader], numbers: Indices, header: Sequence[Row]):
        self.columns = columns
        self.numbers = numbers
        self.header = header
        self.valued = [column for column in columns if column.style.kind != "text"]
        self.numeric = [column for column in columns if column.style.kind == "number"]
        self.kept = np.ones(len(numbers), bool)
        self.void = _all_blank(self.valued, len(numbers)) if self.valued else ~self.kept

    def row(self, at: int) -> Row:
        return Row(int(self.numbers[at]), [column.text(at) for column in self.columns])

    def sift(self) -> Iterator[tuple[Sequence[int] | Indices, Reason]]:
        """Applies each rule to the rows that the ones before it kept."""
        rules: list[tuple[Callable[[], Any], Reason]] = [
            (self._empty_rows, "empty"),
            (self._repeated_headers, "header"),
            (self._second_table, "below"),
            (self._notes, "note"),
            (self._closing_notes, "note"),
            (self._summaries, "total"),
        ]
        for rule, reason in rules:
            found = np.asarray(rule(), np.intp)
            found = found[self.kept[found]]
            self.kept[found] = False
            yield found, reason

    def _wordy(self) -> list[int]:
        """Rows without one value, and with words where values belong."""
        odd = {at for column in self.valued for at in column.odd}
        return sorted(at for at in odd if self.void[at] and self.kept[at])

    def _words(self, at: int) -> int:
        return sum(at in column.odd for column in self.valued)

    def _follows_gap(self, at: int) -> bool:
        return at > 0 and (
            self.numbers[at] > self.numbers[at - 1] + 1 or not self.row(at - 1).filled
        )

    def _empty_rows(self) -> Indices:
        empty = (
            _all_blank(self.columns, len(self.numbers))
            if self.void.any() or not self.valued
            else self.void.copy()
        )
        empty[self._wordy()] = False
        return np.flatnonzero(empty)

    def _repeated_headers(self) -> list[int]:
        names = {text_of(cell) for row in self.header for cell in row.cells}
        odd = {at for column in self.valued for at, text in column.odd.items() if text in names}
        return sorted(
            at
            for at in odd
            if self.void[at]
            and self._words(at) * 2 > len(self.valued)
            and set(self.row(at).cells) - {""} <= names
        )

    def _second_table(self) -> range:
        """After an empty row, another header: perhaps under a title of its own."""
        for at in self._wordy():
            is_header = self._words(at) * 2 >= len(self.valued) and len(self.row(at).filled) > 1
            titled = at > 0 and self.void[at - 1] and self._follows_gap(at - 1)
            if is_header and (self._follows_gap(at) or titled) and not self.void[:at].all():
                return range(at, len(self.numbers))
        return range(0)

    def _notes(self) -> list[int]:
        """In a table of one column, such a row is just an odd cell."""
        return self._wordy() if len(self.columns) > 1 else []

    def _closing(self) -> list[int]:
        """The last rows kept, last first."""
        end = len(self.kept) - int(np.argmax(self.kept[::-1]))
        return [at for at in range(end - 1, max(end - _MOST_CLOSING_ROWS, 0), -1) if self.kept[at]]

    def _closing_notes(self) -> list[int]:
        """A lone label, or a few worked-out figures such as "Slope, 2.1" set apart by a gap."""
        found: list[int] = []
        figures: list[int] = []
        for at in self._closing():
            if self.void[at] and len(self.row(at).filled) == 1:
                found.append(at)
            elif self._words(at) and not is_summary_label(self._label(at)):
                figures.append(at)
                if self._follows_gap(at):
                    found += figures
                    figures = []
            else:
                break
        return found

    def _label(self, at: int) -> str:
        """The first cell of the row that is a word."""
        words = (c.text(at) for c in self.columns if c.style.kind == "text" or at in c.odd)
        return next(filter(None, words), "")

    def _summaries(self) -> list[int]:
        """Totals and means at either end of the table, and subtotals within it."""
        closing = self._closing()
        if not self.numeric or len(closing) < 1:
            return []
        # The rows that a summary would cover end at the first that could not be one.
        count = next(
            (n for n, at in enumerate(closing) if not self._may_summarise(at)), len(closing)
        )
        first = int(np.argmax(self.kept))
        found = self._subtotals()
        covered = self.kept.copy()
        covered[found + closing[:count]] = False
        found += [at for at in closing[:count] if self._is_summary(at, covered)]
        if self._label(first) and self._may_summarise(first):
            covered[first] = False
            found += [first] * self._is_summary(first, covered)
        elif not found and count == 0 and self._is_bare_total(closing[0]):
            found.append(closing[0])
        return sorted(set(found))

    def _subtotals(self) -> list[int]:
        found = [at for c in self.valued for at, text in c.odd.items() if is_summary_label(text)]
        for column in [c for c in self.columns[:3] if c.style.kind == "text"]:
            words = ("Subtotal", "subtotal", "Sub-total", "Sub Total", "小计", "小計")
            found += [at for at, text in enumerate(column.values.tolist()) if text in words]
        return found

    def _may_summarise(self, at: int) -> bool:
        label = "".join(self._label(at).split())
        if label:
            return bool(_MAYBE_SUMMARY.fullmatch(label))
        return not self.columns[0].text(at) or self._follows_gap(at)

    def _is_summary(self, at: int, covered: NDArray[np.bool_]) -> bool:
        label = self._label(at)
        for column in self.columns:
            if label and column.style.kind == "text" and column.text(at) == label:
                repeats = np.count_nonzero(column.values[covered] == label)
                if repeats:  # a category, such as the rating "Average"
                    return False
        if is_summary_label(label):
            return True
        if np.count_nonzero(covered) < 3:
            return False
        statistics = _STATISTICS if label else _STATISTICS[:2]
        return any(self._agreement(at, covered, statistic) > 0.5 for statistic in statistics)

    def _is_bare_total(self, at: int) -> bool:
        """With no label to go by, chance must be ruled out: 3 closes 1, 2, 3 and is their sum."""
        covered = self.kept.copy()
        covered[at] = False
        return (
            len(self.numeric) > 1
            and np.count_nonzero(covered) > 3
            and not self._label(at)
            and self._agreement(at, covered, np.sum, 1e-9, every=True) == 1
        )

    def _agreement(
        self,
        at: int,
        covered: NDArray[np.bool_],
        statistic: Callable[[Any], Any],
        tolerance: float = 5e-3,
        every: bool = False,
    ) -> float:
        """The share of the row's numbers that equal a statistic of the rows covered."""
        agree = []
        for column in self.numeric:
            value = column.values[at]
            if np.isnan(value):
                continue
            values = column.values[covered]
            values = values[~np.isnan(values)]
            with np.errstate(all="ignore"):
                agree.append(
                    len(values) > 1
                    and value != 0
                    and abs(statistic(values) - value) <= tolerance * abs(value)
                )
            if every and not agree[-1]:
                break
        return sum(agree) / max(len(agree), 1)


def _all_blank(columns: Sequence[ColumnReader], length: int) -> NDArray[np.bool_]:
    blank = np.ones(length, bool)
    for column in columns:
        blank &= column.blank()
        if not blank.any():
            break
    return blank
