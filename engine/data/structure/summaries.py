"""Finds the rows that are worked out from the others: totals, means and what follows them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.data.cells.column_reader import ColumnReader
from engine.data.structure.rows import Body, RowRule
from engine.data.structure.summary_labels import (
    Statistic,
    decimals,
    group_word,
    is_summary_label,
    names_total_or_mean,
    rounding,
    statistics_of,
)

_SUBTOTALS = {"Subtotal", "subtotal", "Sub-total", "Sub Total", "小计", "小計"}
_TOTALS = {"Total", "total", "TOTAL", "合计", "合計", "总计"}
_RATINGS = {"average", "平均"}  # as between "Poor" and "Good"
_MOST_AFTER_TOTAL = 12  # rows with labels that mean nothing to us
_MOST_CHECKED = 8  # of rows labelled alike: each check is a pass over the table
_ROWS_AT_EACH_END = 200


class Summaries:
    """Gives the rules that find a Body's totals and means.

    A label such as "Max" may be somebody's name, so most rules also check the arithmetic. A row
    that stays in doubt is kept, and noted in `doubtful` for the receipt.
    """

    def __init__(self, body: Body):
        self.body = body
        self.doubtful: list[int] = []  # kept, though they may be summaries
        self._last_confirmed: int | None = None

    def rules(self) -> list[RowRule]:
        rules: list[RowRule] = [
            (self._plain_subtotals, "total"),
            (self._group_subtotals, "total"),
            (self._confirmed_totals, "total"),
            (self._after_total, "after_total"),
            (self._labels_among_values, "total"),
            (self._at_either_end, "total"),
        ]
        return rules if self.body.numeric else []

    def _plain_subtotals(self) -> list[int]:
        """One "Total" within a table may be a firm; one for each group of rows is not."""
        found: list[int] = []
        for column in (c for c in self.body.columns[:3] if c.style.kind == "text"):
            for word in (_SUBTOTALS | _TOTALS).intersection(column.words):
                places = np.flatnonzero(column.values == word).tolist()
                is_minority = len(places) * 2 <= len(column.values)
                if (word in _SUBTOTALS or len(places) > 1) and is_minority:
                    found += places
        return sorted(set(found))

    def _group_subtotals(self) -> list[int]:
        """Rows such as "East Total" and "West Total", if most sum up the rows next to them."""
        groups: dict[tuple[str, bool], set[int]] = defaultdict(set)
        for column in self.body.columns:
            self.body.progress(1)
            for at, text in _group_labels(column):
                word = group_word(text)
                groups[word, text.lower().startswith(word)].add(at)
        groups = {key: places for key, places in groups.items() if len(places) > 1}
        if not groups:
            return []
        is_edge = ~self.body.kept
        is_edge[list(set().union(*groups.values()))] = True
        found: set[int] = set()
        for (word, _leads), places in groups.items():
            if any(self._sum_up(sorted(places), word, is_edge, step) for step in (-1, 1)):
                found |= places
        return sorted(found)

    def _sum_up(self, places: list[int], word: str, is_edge: Any, step: int) -> bool:
        """Whether these rows sum up the groups above them, or with a `step` of 1, below."""
        edges = np.concatenate([[-1], np.flatnonzero(is_edge), [len(is_edge)]])
        votes = []
        for at in places[:_MOST_CHECKED]:
            start, stop = sorted((at, edges[np.searchsorted(edges, at) + step]))
            if stop - start > 1:  # an outer group's subtotal touches the inner one's
                votes.append(self._agrees(at, np.arange(start + 1, stop), statistics_of(word), 1))
        return sum(votes) * 2 > max(len(votes), 2)

    def _confirmed_totals(self) -> list[int]:
        """Totals and means near the end that the arithmetic confirms, whatever comes after."""
        body = self.body
        found: list[int] = []
        labelled = [at for at in body.closing() if names_total_or_mean(body.label(at))]
        for at in reversed(labelled[:_MOST_CHECKED]):
            if self._is_category(at):
                continue
            above = np.flatnonzero(body.kept[:at])
            above = above[~np.isin(above, found)]
            # Other statistics may come between the table and this row.
            between = list(takewhile(self._may_summarise, above[:-_MOST_CHECKED:-1].tolist()))
            for count in dict.fromkeys([len(between), 0]):
                if self._agrees(at, above[: len(above) - count], statistics_of(body.label(at))):
                    found += [*between[:count], at]
                    self._last_confirmed = at
                    break
        return sorted(found)

    def _after_total(self) -> list[int]:
        """A confirmed total ends the table, unless the observations plainly go on."""
        body, end = self.body, self._last_confirmed
        if end is None:
            return []
        after = (np.flatnonzero(body.kept[end:]) + end).tolist()
        unknown = [at for at in after if not body.label(at) or not statistics_of(body.label(at))]
        column = body.label_column(end)
        has_values = column is not None and column.style.kind != "text"
        goes_on = any(
            self._is_category(at) or (has_values and column and not np.isnan(column.values[at]))
            for at in unknown
        )
        most = min(_MOST_AFTER_TOTAL, int(np.count_nonzero(body.kept[:end])))
        return [] if goes_on or len(unknown) > most else after

    def _labels_among_values(self) -> list[int]:
        """Where a number or a date belongs, "Total" is nobody's name."""
        return sorted(
            {at for column in self.body.valued for at in column.odd_cells(is_summary_label)}
        )

    def _at_either_end(self) -> list[int]:
        body = self.body
        closing = body.closing()
        if not closing:
            return []
        suspects = list(takewhile(self._may_summarise, closing))
        first = int(np.argmax(body.kept))
        if first not in suspects and body.label(first) and self._may_summarise(first):
            suspects.append(first)
        if not suspects:
            return closing[:1] if self._is_bare_summary(closing[0]) else []
        covered = np.flatnonzero(body.kept)
        covered = covered[~np.isin(covered, suspects)]
        found = [at for at in suspects if self._is_summary(at, covered)]
        ratings = [at for at in suspects if at not in found and self._may_be_rating(at)]
        for at in (at for at in ratings if not self._is_category(at)):
            # A mean can be weighted, so its place may have to tell.
            is_apart = body.follows_gap(at) or any(abs(at - other) == 1 for other in found)
            (found if is_apart else self.doubtful).append(at)
        return found

    def _may_summarise(self, at: int) -> bool:
        if label := self.body.label(at):
            return bool(statistics_of(label))
        return not self.body.columns[0].text(at) or self.body.follows_gap(at)

    def _may_be_rating(self, at: int) -> bool:
        return self.body.label(at).lower() in _RATINGS

    def _is_category(self, at: int) -> bool:
        """Other rows have the same label, as with the rating "Average"."""
        column = self.body.label_column(at)
        if column is None or column.style.kind != "text":
            return False
        return bool(np.count_nonzero(column.values == column.text(at)) > 1)

    def _is_summary(self, at: int, covered: Indices) -> bool:
        label = self.body.label(at)
        if self._is_category(at):
            return False
        if self._may_be_rating(at):
            return self._agrees(at, covered, [np.mean], fewest=2, of_whole=0.501)
        return is_summary_label(label) or self._agrees(at, covered, statistics_of(label))

    def _is_bare_summary(self, at: int) -> bool:
        """With no label to go by, chance must be ruled out: 7 closes 0, 1, 2, 4 and is their sum.

        A total takes two columns, not in proportion, of four or more terms each. A mean may be
        the centre point of an experiment, unless it has more decimals than its terms.
        """
        columns = [column for column in self.body.numeric if not np.isnan(column.values[at])]
        covered = self.body.kept[:at]
        if len(columns) < 2 or np.count_nonzero(covered) < 3 or self.body.label(at):
            return False

        def figures() -> Iterator[tuple[Vector, int, float]]:
            """One column at a time, since the first nearly always settles it."""
            for column in columns:
                terms = column.values[:at]
                counted = covered & ~np.isnan(terms)
                terms = terms if counted.all() else np.where(counted, terms, 0)
                yield terms, int(np.count_nonzero(counted)), float(column.values[at])

        with np.errstate(all="ignore"):
            if all(_is_exactly(terms.sum(), last) for terms, _count, last in figures()):
                shares = [t / last for t, _count, last in figures() if np.count_nonzero(t) >= 4]
                is_sure = any(not np.allclose(other, shares[0]) for other in shares[1:])
            elif all(_is_exactly(terms.sum() / count, last) for terms, count, last in figures()):
                is_sure = any(_has_more_decimals(last, terms) for terms, _count, last in figures())
                if not is_sure and all(np.ptp(terms) == 0 for terms, _count, _last in figures()):
                    return False  # the rows are all alike
            else:
                return False
        if not is_sure:
            self.doubtful.append(at)
        return is_sure

    def _agrees(
        self,
        at: int,
        covered: Indices,
        statistics: Sequence[Statistic],
        fewest: int = 3,
        of_whole: float = 0,
    ) -> bool:
        """Whether most numbers in the row are one of these statistics of the rows covered."""
        columns = [column for column in self.body.numeric if not np.isnan(column.values[at])]
        votes: Counter[Statistic] = Counter()
        for column in columns:
            self.body.progress(1)
            value, values = float(column.values[at]), column.values[covered]
            values = values[~np.isnan(values)]
            with np.errstate(all="ignore"):
                for statistic in statistics if len(values) >= fewest else ():
                    votes[statistic] += abs(statistic(values) - value) < rounding(value, of_whole)
        return max(votes.values(), default=0) * 2 > len(columns)


def _is_exactly(worked_out: float, written: float) -> bool:
    return abs(worked_out - written) < abs(written) / 1e9


def _has_more_decimals(value: float, terms: Vector) -> bool:
    return decimals(value) > max(map(decimals, terms[-_ROWS_AT_EACH_END:].tolist()))


def _group_labels(column: ColumnReader) -> Iterator[tuple[int, str]]:
    """The cells worded like "East Total". A long column is searched only if an end has one."""
    if column.style.kind != "text":
        yield from column.odd_cells(group_word).items()
        return
    ends = {*column.values[:_ROWS_AT_EACH_END], *column.values[-_ROWS_AT_EACH_END:]} - {None}
    if any(map(group_word, ends)):
        words = set(filter(group_word, set(column.words)))
        yield from ((at, text) for at, text in enumerate(column.values) if text in words)
