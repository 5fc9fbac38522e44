"""A Grid to a Table: find the header, type the columns, sift the rows, and account for the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np

from engine.arrays import Indices
from engine.data.columns import ColumnReader
from engine.data.grid import MAX_CELLS, Grid, Row, check_size, text_of
from engine.data.labels import is_index, label_trait
from engine.data.layout import find_layout, most_common_length
from engine.data.names import headings, is_unit_row, unique
from engine.data.options import ImportOptions
from engine.data.receipt import MOST_LISTED, LeftOut, Reason, Receipt, Trait
from engine.data.rows import Body, is_summary_label
from engine.data.styles import Habits, Style, are_few, choose_style
from engine.errors import InputError
from engine.i18n import _
from engine.progress import Progress
from engine.table import Column, Table

_SAMPLE_CELLS = 20_000
_CELLS_BETWEEN_REPORTS = 8_000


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


class Reading:
    def __init__(
        self, grid: Grid, options: ImportOptions, separator: str | None, progress: Progress
    ):
        self.grid = grid
        self.options = options
        self.progress = progress
        if not grid.head:
            raise InputError(_("There is no table here: every cell is empty."))
        self.layout = layout = find_layout(grid.head, options.header_row, separator != "spaces")
        if not layout.body:
            raise InputError(_("The table has a header but no rows under it."))
        sample = [row for row in layout.sample if not _is_summary(row)] or layout.sample
        self.header, self.width, self.header_misfit = _lined_up(layout.header, sample, separator)
        sample = [row for row in sample if row.filled[-1] < self.width] or sample
        sample = sample[: max(_SAMPLE_CELLS // self.width, 10)]
        self.given_names, self.headings = headings(self.header, self.width)
        self.names = unique(self.given_names)
        self.samples = [[row.cell(index) for row in sample] for index in range(self.width)]
        self.habits = Habits.of(self.samples, options, separator)

    def result(self, name: str) -> tuple[Table, Receipt]:
        styles = []
        for column, sample in zip(self.names, self.samples, strict=True):
            self.progress(0)
            styles.append(
                choose_style(column, sample, self.habits, self.options.column_types.get(column))
            )
        self._read(styles)
        # The first rows can mislead: all on days up to the 12th, say, or all blank.
        revised = {column.name: self._revised(column) for column in self.columns}
        if any(revised.values()):
            self._read(
                [revised.get(n) or style for n, style in zip(self.names, styles, strict=True)]
            )
        if not len(self.numbers) or not self.columns:
            raise InputError(_("The table has a header but no rows under it."))
        for column in self.columns:
            self._list_cells(
                "not_date" if column.style.kind == "date" else "not_number",
                column,
                list(column.odd),
            )
        labels = self._labels()
        columns = (Column(c.name, c.style.kind, c.values, c.name in labels) for c in self.columns)
        return Table(name, tuple(columns), self.numbers), self._receipt(labels)

    def _read(self, styles: Sequence[Style]) -> None:
        self.columns: list[ColumnReader] = []  # frees an earlier reading first
        self.ledger = Ledger()
        self.ledger.add_rows("title", self.layout.titles)
        self._read_cells(styles)
        self.ledger.add_rows("misfit", self.grid.misfits)
        self._list_gaps()
        self._drop_columns()
        body = Body(self.columns, self.numbers, self.header)
        for positions, reason in body.sift():
            rows = (body.row(int(at)) for at in positions)
            self.ledger.add(reason, len(positions), ((row.number, "", row.text) for row in rows))
            self.progress(1)
        if not body.kept.all():
            self.numbers = self.numbers[body.kept]
            for column in self.columns:
                column.keep(body.kept)
                self.progress(1)

    def _read_cells(self, styles: Sequence[Style]) -> None:
        expected = self.grid.height
        capacity = min(expected + expected // 16, MAX_CELLS // self.width)
        self.columns = [
            ColumnReader(*c, capacity) for c in zip(self.names, styles, self.samples, strict=True)
        ]
        plain = [column.plain_mark for column in self.columns]
        numbers = [np.empty(0, np.int64)]
        blocks: Any = self.grid.blocks(self.layout.body[0].number, self.width, plain)
        with closing(blocks):
            for block in blocks:
                if not len(block.numbers):
                    continue
                numbers.append(block.numbers)
                check_size(len(self.columns[0].values) + len(block.numbers), self.width)
                done = min(block.numbers[-1] / expected, 1)
                for column, cells in zip(self.columns, block.columns, strict=True):
                    is_ready = isinstance(cells, np.ndarray) and column.style.kind == "number"
                    step = len(cells) if is_ready else _CELLS_BETWEEN_REPORTS
                    for start in range(0, len(cells), step):
                        column.add(cells[start : start + step])
                        self.progress(float(done))
        self.numbers: Indices = np.concatenate(numbers)

    def _list_gaps(self) -> None:
        """A Grid passes over empty rows; they are the numbers that nothing else accounts for."""
        others = [row.number for row in (*self.layout.titles, *self.header, *self.grid.misfits)]
        if len(others) + len(self.numbers) < self.grid.height:
            empty = np.ones(self.grid.height + 1, bool)
            empty[[0, *others]] = empty[self.numbers] = False
            rows = np.flatnonzero(empty)
            above = rows < self.layout.body[0].number
            for reason, found in (("title", rows[above]), ("empty", rows[~above])):
                self.ledger.add(reason, len(found), ((int(row), "", "") for row in found))

    def _drop_columns(self) -> None:
        """Empty columns, and jottings beside the table: sparse, and unnamed or past a gap."""
        kept: list[ColumnReader] = []
        past_gap = False
        for column, given in zip(self.columns, self.given_names, strict=True):
            blank = column.blank()
            filled = len(blank) - np.count_nonzero(blank) + len(column.odd)
            is_apart = past_gap or (not given and (self.header or filled * 10 < len(blank)))
            if not filled:
                past_gap = past_gap or (bool(kept) and not given)
                self.ledger.add(
                    "empty_column", bool(given), [(None, column.name, "")] if given else []
                )
            elif (
                kept
                and is_apart
                and filled * 2 <= len(blank)
                and column.name not in self.options.column_types
            ):
                self._list_cells("beside", column, [*np.flatnonzero(~blank).tolist(), *column.odd])
            else:
                kept.append(column)
        self.columns = kept

    def _list_cells(self, reason: Reason, column: ColumnReader, positions: Sequence[int]) -> None:
        cells = ((int(self.numbers[at]), column.name, column.text(at)) for at in positions)
        self.ledger.add(reason, len(positions), cells)

    def _revised(self, column: ColumnReader) -> Style | None:
        """A style that suits the whole column better than the one that its first rows suggested."""
        if not column.odd:
            return None
        odd = list(column.odd.values())
        read = len(self.numbers) - int(np.count_nonzero(column.blank()))
        kind = self.options.column_types.get(column.name)
        kind = kind or (column.style.kind if are_few(odd, read) else None)
        cells = [*column.sample, *odd[:: len(odd) // 300 + 1]]
        style = choose_style(column.name, cells, self.habits, kind)
        if style.kind != "text" and sum(
            style.parse(cell) is not None for cell in odd[:300]
        ) * 2 < len(odd[:300]):
            return None if kind else Style("text")
        if style.kind != column.style.kind:
            return style
        return style if (style.mark, style.form) != (column.style.mark, column.style.form) else None

    def _labels(self) -> dict[str, Trait]:
        given = dict(zip(self.names, self.given_names, strict=True))
        numeric = [column for column in self.columns if column.style.kind == "number"]
        labels: dict[str, Trait] = {c.name: "code" for c in self.columns if c.style.is_code}
        for column in numeric:
            name, is_first = given[column.name], column is self.columns[0]
            if column.name in self.options.column_types:
                continue
            if self.header and is_first and not name and is_index(column.values):
                labels[column.name] = "row_numbers"
            elif trait := label_trait(
                name, column.values, is_first, sum(c.name not in labels for c in numeric)
            ):
                labels[column.name] = trait
        return labels

    def _receipt(self, labels: dict[str, Trait]) -> Receipt:
        facts = []
        heading = dict(zip(self.names, self.headings, strict=True))
        for column in self.columns:
            self.progress(1)
            if column.name in labels:
                column.traits.add(labels[column.name])
            facts.append(column.facts(heading[column.name]))
        styles = [column.style for column in self.columns]
        orders = [s.form for s in styles if s.kind == "date" and s.form != "bare"]
        named = [
            row for row in self.header if len(row.filled) > 1 and not is_unit_row(row)
        ] or self.header
        taken = ImportOptions(
            decimal=self.options.decimal
            or ("," if any(s.kind == "number" and s.mark == "," for s in styles) else "."),
            header_row=named[-1].number if named else 0,
            date_order=next(iter(orders), None),
            column_types={column.name: column.style.kind for column in self.columns},
        )
        return Receipt(
            rows=len(self.numbers),
            columns=tuple(facts),
            taken=taken,
            header_misfit=self.header_misfit,
            unknown_columns=tuple(n for n in self.options.column_types if n not in self.names),
            counts=dict(self.ledger.counts),
            left_out=tuple(sorted(self.ledger.items, key=lambda item: item.row or 0)),
        )


def _is_summary(row: Row) -> bool:
    return is_summary_label(text_of(row.cell(row.filled[0])))


def _lined_up(
    header: list[Row], sample: Sequence[Row], separator: str | None
) -> tuple[list[Row], int, bool]:
    """The header over its columns, their number, and whether the match is in doubt."""
    width = most_common_length(sample)
    length = max((len(row.cells) for row in header), default=width)
    if separator == "spaces" and length > width:
        return header, width, True
    used = Counter(row.filled[-1] + 1 for row in sample).most_common(1)[0][0]
    if length >= used:
        return header, max(width, length), False
    first = [text_of(row.cells[0]) for row in sample]
    names_rows = len(set(first)) == len(first) and not any(
        re.fullmatch(r"-?\d*[.,]\d+", text) for text in first
    )
    if length == width - 1 and names_rows:  # R writes no name over its row names
        shifted = [Row(row.number, ["", *row.cells]) for row in header]
        counted = first == [str(n + 1) for n in range(len(first))] or not first[0][:1].isdigit()
        return shifted, width, not counted
    return header, width, True
