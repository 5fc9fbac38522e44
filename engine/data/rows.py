"""Finds the rows under the header that are not observations."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Indices
from engine.data.columns import ColumnReader
from engine.data.grid import Row, text_of
from engine.data.receipt import Reason
from engine.progress import Progress

Mask = NDArray[np.bool_]
Statistic = Callable[[Any], Any]

_MOST_CLOSING_ROWS = 60
_SUM = r"(?:grand|sub)?-?totals?|sum|summe|gesamt|[合总總小共累][计計]|[总總]和|汇总|求和"
_MEAN = r"means?|averages?|avg|mittelwert|[总總]?平均[值数數]?|均值"
_SUMMARY = re.compile(rf"(?:{_SUM}|{_MEAN})[.:：]?(?:[(（].*[)）])?", re.I)
# "Max" can be a person and 全国 a shop, so these count only where the arithmetic agrees.
_STATISTICS: dict[str, Sequence[Statistic]] = {
    rf"|all|overall|world|全[国省市部]|.*(?:{_SUM}|{_MEAN}).*": (np.sum, np.mean),
    r"max|maximum|最大值?|最高": (np.max,),
    r"min|minimum|最小值?|最低": (np.min,),
    r"median|中位数": (np.median,),
    r"n|count|计数": (len,),
    r"sd|st(?:d|d?\.?dev|andarddeviation)|标准差": (np.std, partial(np.std, ddof=1)),
}
_SUBTOTALS = {"Subtotal", "subtotal", "Sub-total", "Sub Total", "小计", "小計"}
_TOTALS = {"Total", "total", "TOTAL", "合计", "合計", "总计"}
_NOTE = re.compile(r".{25}|.*[:：]|[*(（注]|(?:notes?|source|data)\b", re.I)


def is_summary_label(text: str) -> bool:
    return bool(_SUMMARY.fullmatch("".join(text.split())))


class Body:
    """The typed rows, known by their position."""

    def __init__(
        self,
        columns: Sequence[ColumnReader],
        numbers: Indices,
        header: Sequence[Row],
        progress: Progress,
    ):
        self.progress = progress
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
            (self._subtotals, "total"),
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
        self.progress(1)  # the rules ask this of every row that they examine
        return sum(at in column.odd for column in self.valued)

    def _follows_gap(self, at: int) -> bool:
        if at <= 0:
            return False
        return self.numbers[at] > self.numbers[at - 1] + 1 or not self.row(at - 1).filled

    def _label(self, at: int) -> str:
        """The first cell of the row that is a word, without its spaces."""
        words = (c.text(at) for c in self.columns if c.style.kind == "text" or at in c.odd)
        return "".join(next(filter(None, words), "").split())

    def _closing(self) -> list[int]:
        """The last rows kept, last first."""
        if not self.kept.any():
            return []
        end = len(self.kept) - int(np.argmax(self.kept[::-1]))
        return [at for at in range(end - 1, max(end - _MOST_CLOSING_ROWS, 0), -1) if self.kept[at]]

    def _empty_rows(self) -> Indices:
        empty = _all_blank(self.columns, len(self.numbers))
        empty[self._wordy()] = False
        return np.flatnonzero(empty)

    def _repeated_headers(self) -> list[int]:
        names = {"", *(text_of(cell) for row in self.header for cell in row.cells)}
        wordy = (at for at in self._wordy() if self._words(at) * 2 > len(self.valued))
        return [at for at in wordy if names.issuperset(self.row(at).cells)]

    def _second_table(self) -> range:
        """After an empty row, another header: perhaps under a title of its own."""
        for at in self._wordy():
            is_header = self._words(at) * 2 >= len(self.valued) and len(self.row(at).filled) > 1
            is_apart = self._follows_gap(at) or (self.void[at - 1] and self._follows_gap(at - 1))
            if is_header and is_apart and not self.void[:at].all():
                return range(at, len(self.numbers))
        return range(0)

    def _notes(self) -> list[int]:
        """Beside a name, or in a table of one column, a single word is just an odd cell."""
        if len(self.columns) == 1:
            return []
        return [at for at in self._wordy() if self._words(at) > 1 or len(self.row(at).filled) == 1]

    def _closing_notes(self) -> list[int]:
        """Footnotes, and worked-out figures such as "Slope, 2.1" that a gap sets apart."""
        found: list[int] = []
        unsure: list[int] = []
        for at in self._closing():
            is_lone = self.void[at] and len(self.row(at).filled) == 1
            if not is_lone and (not self._words(at) or is_summary_label(self._label(at))):
                break
            unsure.append(at)
            if self._follows_gap(at) or (self.void[at] and _NOTE.match(self.row(at).text)):
                found += unsure
                unsure = []
        return found

    def _subtotals(self) -> list[int]:
        """One "Total" within a table may be a firm; one for each group of rows is not."""
        found = [at for c in self.valued for at, text in c.odd.items() if is_summary_label(text)]
        for column in (c for c in self.columns[:3] if c.style.kind == "text"):
            for word in (_SUBTOTALS | _TOTALS).intersection(column.values.tolist()):
                places = np.flatnonzero(column.values == word).tolist()
                if (word in _SUBTOTALS or len(places) > 1) and len(places) * 2 <= len(self.kept):
                    found += places
        return sorted(set(found)) if self.numeric else []

    def _summaries(self) -> list[int]:
        """Totals and means at either end of the table."""
        closing = self._closing()
        if not self.numeric or not closing:
            return []
        suspects = list(takewhile(self._may_summarise, closing))
        first = int(np.argmax(self.kept))
        if first not in suspects and self._label(first) and self._may_summarise(first):
            suspects.append(first)
        covered = self.kept.copy()
        covered[suspects or closing[0]] = False
        if not suspects:
            return closing[:1] if self._is_bare_total(closing[0], covered) else []
        return [at for at in suspects if self._is_summary(at, covered)]

    def _may_summarise(self, at: int) -> bool:
        if label := self._label(at):
            return bool(_statistics(label))
        return not self.columns[0].text(at) or self._follows_gap(at)

    def _is_summary(self, at: int, covered: Mask) -> bool:
        label = self._label(at)
        for column in self.columns:
            is_labelled = column.style.kind == "text" and "".join(column.text(at).split()) == label
            if label and is_labelled and np.count_nonzero(column.values == column.text(at)) > 1:
                return False  # a category, such as the rating "Average"
        if is_summary_label(label):
            return True
        rounded = 5e-3
        agreements = (list(self._agreement(at, covered, f, rounded)) for f in _statistics(label))
        return any(sum(agrees) * 2 > len(agrees) for agrees in agreements)

    def _is_bare_total(self, at: int, covered: Mask) -> bool:
        """With no label to go by, chance must be ruled out: 3 closes 1, 2, 3 and is their sum."""
        numbers = sum(not np.isnan(column.values[at]) for column in self.numeric)
        if numbers < 2 or np.count_nonzero(covered) < 4 or self._label(at):
            return False
        return all(self._agreement(at, covered, np.sum, 1e-9))

    def _agreement(
        self, at: int, covered: Mask, statistic: Statistic, tolerance: float
    ) -> Iterator[bool]:
        """For each number in the row, whether it is that statistic of the rows covered."""
        for column in self.numeric:
            if not np.isnan(value := column.values[at]):
                values = column.values[covered & ~column.blank()]
                with np.errstate(all="ignore"):
                    miss = abs(statistic(values) - value) if len(values) > 2 else np.inf
                yield bool(miss < tolerance * abs(value))


def _statistics(label: str) -> Sequence[Statistic]:
    fitting = (
        f for words, f in _STATISTICS.items() if re.fullmatch(f"(?:{words})[.:：]?", label, re.I)
    )
    return next(fitting, ())


def _all_blank(columns: Sequence[ColumnReader], length: int) -> NDArray[np.bool_]:
    blank = np.ones(length, bool)
    for column in columns:
        blank &= column.blank()
        if not blank.any():
            break
    return blank
