"""A Grid to a Table: find the header, type the columns, sift the rows, and account for the rest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import partial

import numpy as np

from engine.core.arrays import Growing, Indices
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress
from engine.core.table import Column, Table
from engine.data.cells.column_format import ColumnFormat, Habits, choose_style
from engine.data.cells.column_reader import ColumnReader
from engine.data.cells.earlier_file import habits_like, with_percent_doubt
from engine.data.cells.labels import is_index, label_trait
from engine.data.cells.missing_codes import Codes
from engine.data.grid import MAX_CELLS, Grid, Row, check_size, text_of
from engine.data.options import ImportOptions
from engine.data.receipt import MOST_LISTED, Reason, Receipt, Trait
from engine.data.structure.alignment import lined_up
from engine.data.structure.comments import is_comment
from engine.data.structure.later_headers import LaterHeaders
from engine.data.structure.layout import find_layout
from engine.data.structure.ledger import Ledger
from engine.data.structure.names import headings, is_unit_row, letter, unique
from engine.data.structure.other_tables import tables_above
from engine.data.structure.rows import Body, RowRule
from engine.data.structure.side_notes import find_side_notes
from engine.data.structure.summaries import Summaries
from engine.data.structure.summary_labels import less_summaries
from engine.data.structure.transpose import TurnedGrid, check_turnable

_SAMPLE_ROWS = 100
_SAMPLE_CELLS = 20_000


class Reading:
    """Turns the raw cells of one Grid into a Table and its Receipt.

    It finds the table among the first rows, and chooses a format for each column from a sample of
    them. It then reads the whole Grid, ends the table where another begins, and leaves out notes
    and totals. If a whole column proves its sample wrong, the Grid is read again. All that is left
    out goes into a Ledger, from which the Receipt is written.
    """

    def __init__(
        self,
        grid: Grid,
        options: ImportOptions,
        separator: str | None,
        progress: Progress,
        like: Receipt | None = None,
    ):
        """A sheet has no `separator`. `like` is of an earlier file, whose conventions hold here."""
        self.is_sheet = separator is None
        self.is_spaced = separator == "spaces"
        self.separator = separator
        self.like = like
        self.codes = Codes(options.missing)
        self.grid = grid
        self.options = options
        self.progress = progress
        if not grid.head:
            raise InputError(_("There is no table here: every cell is empty."))
        self.layout = layout = find_layout(grid.head, options, not self.is_spaced)
        if not layout.body:
            raise _no_rows_error()
        sample = less_summaries(layout.sample[:_SAMPLE_ROWS])
        self.header, self.width, self.header_misfit = lined_up(layout.header, sample, separator)
        sample = [row for row in sample if row.filled[-1] < self.width] or sample
        sample = sample[: max(_SAMPLE_CELLS // self.width, 10)]
        self.given_names, self.headings = headings(self.header, self.width)
        self.first_column = like.first_column if like else grid.first_column
        self.names = unique(self.given_names, self.first_column)
        self.samples = [
            self.codes.without([row.cell(index) for row in sample]) for index in range(self.width)
        ]
        habits = Habits.of(self.samples, options, separator)
        self.habits = {n: habits_like(like, n, habits) if like else habits for n in self.names}
        self.kinds = {c.name: c.kind for c in like.columns} if like else options.column_types
        self.columns: list[ColumnReader] = []
        self.numbers: Indices = np.empty(0, np.int64)

    def result(self, name: str) -> tuple[Table, Receipt]:
        styles = {}
        for title, sample in zip(self.names, self.samples, strict=True):
            self.progress(0)
            styles[title] = choose_style(title, sample, self.habits[title], self.kinds.get(title))
        self._read(styles)
        if self.options.transpose:
            return self._transposed(name)
        self._revise(styles)
        for column in self.columns:
            reason: Reason = "not_date" if column.style.kind == "date" else "not_number"
            self._list_cells(reason, column, list(column.odd))
        labels = self._labels()
        columns = (Column(c.name, c.style.kind, c.values, c.name in labels) for c in self.columns)
        return Table(name, tuple(columns), self.numbers), self._receipt(labels)

    def _read(self, styles: dict[str, ColumnFormat]) -> None:
        self.columns = []  # frees an earlier reading first
        self.ledger = Ledger()
        self._read_cells(list(styles.values()))
        if not len(self.numbers):
            raise _no_rows_error()
        coded = [column.blank_out(self.codes) for column in self.columns]
        self._list_rows_above()
        end = self._end_at_next_table()
        self.coded_cells = sum(int(np.count_nonzero(rows < end)) for rows in coded)
        self._drop_columns()
        if not len(self.numbers) or not self.columns:
            raise _no_rows_error()
        for column in self.columns if self.is_sheet else ():
            column.match_stored_percents()
        body = Body(self.columns, self.numbers, self.header, self.progress)
        summaries = Summaries(body)
        notes = body.note_rules(keeps_words=self.options.transpose)
        self._sift(body, [(body.empty_rows, "empty"), *notes, *summaries.rules()])
        self.doubtful = [body.row(at) for at in summaries.doubtful]
        self._keep(body)
        if not len(self.numbers):
            raise _no_rows_error()

    def _transposed(self, name: str) -> tuple[Table, Receipt]:
        """The rows that were kept become columns, and are typed afresh from what the file holds."""
        check_turnable(len(self.numbers))
        kept, rows = set(self.numbers.tolist()), []
        with closing(self.grid.blocks(min(kept), self.width, [None] * self.width)) as blocks:
            for block in blocks:
                rows += [row for row in block.rows() if row.number in kept]
                self.progress(1)
        given = self.given_names
        corners = {text_of(row.cell(0)) for row in self.header} - {""}
        if len(corners) == len(self.header) > 1:  # as in "name, Ann, Bo" over "sex, F, M"
            given, rows = headings(self.header[:1], self.width)[0], self.header[1:] + rows
        places = [self.names.index(column.name) for column in self.columns]
        columns = [Row(self.first_column + at + 1, [row.cell(at) for row in rows]) for at in places]
        names = [given[at] for at in places] if self.header else None
        separator = None if self.is_spaced else self.separator
        table, receipt = read_turned(name, names, columns, self.options, separator, self.progress)
        upright = self._receipt({})
        header_row = self.header[0].number if self.header else 0
        return table, receipt.taking(header_row=header_row).changed(
            other_tables=upright.other_tables,
            counts=dict(Counter(upright.counts) + Counter(receipt.counts)),
            left_out=upright.left_out + receipt.left_out,
        )

    def _list_rows_above(self) -> None:
        """A Grid passes over empty rows; they are the numbers that nothing else accounts for."""
        above = self.layout.above
        earlier, self.other_tables = tables_above(above, self.layout.sample[0])
        numbers = {row.number for row in earlier}
        self.ledger.add_rows("title", [row for row in above if row.number not in numbers])
        self.ledger.add_rows("above", earlier)
        others = [row.number for row in (*above, *self.header, *self.grid.misfits)]
        if len(others) + len(self.numbers) < self.grid.height:
            empty = np.ones(self.grid.height + 1, bool)
            empty[[0, *others]] = empty[self.numbers] = False
            rows = np.flatnonzero(empty)
            top = (self.header or self.layout.body)[0].number if above and not earlier else 0
            self.ledger.add_numbers("title", rows[rows < top])
            self.ledger.add_numbers("empty", rows[rows >= top])

    def _end_at_next_table(self) -> int:
        """Leaves out later headers and tables, and gives the position at which this one ends."""
        body = Body(self.columns, self.numbers, self.header, self.progress)
        self._sift(body, [(body.empty_rows, "empty")])
        later = LaterHeaders(body, self.grid.misfits, self.layout, self.is_spaced)
        self.other_tables += later.tables
        end_row = later.end or self.grid.height + 1
        misfits: dict[Reason, list[Row]] = defaultdict(list)
        for row in self.grid.misfits:
            reason = later.reasons.pop(row.number, "note" if is_comment(row.opening) else "misfit")
            misfits["below" if row.number >= end_row else reason].append(row)
        for reason, rows in misfits.items():
            self.ledger.add_rows(reason, rows)
        end = int(np.searchsorted(self.numbers, end_row))
        rules: list[RowRule] = [(partial(np.arange, end, len(self.numbers)), "below")]
        for reason in ("header", "note"):
            numbers = sorted(number for number, own in later.reasons.items() if own == reason)
            rules.append((partial(np.searchsorted, self.numbers, numbers), reason))
        self._sift(body, rules)
        self._keep(body)
        return end

    def _sift(self, body: Body, rules: Sequence[RowRule]) -> None:
        for positions, reason in body.sift(rules):
            rows = (body.row(int(at)) for at in positions)
            self.ledger.add(reason, len(positions), ((row.number, "", row.text) for row in rows))
            self.progress(1)

    def _keep(self, body: Body) -> None:
        if not body.kept.all():
            self.numbers = self.numbers[body.kept]
            for column in self.columns:
                column.keep(body.kept)
                self.progress(1)

    def _read_cells(self, styles: Sequence[ColumnFormat]) -> None:
        expected = self.grid.height
        capacity = min(expected + expected // 3, MAX_CELLS // self.width)  # unused room is free
        self.columns = [
            ColumnReader(*c, capacity) for c in zip(self.names, styles, self.samples, strict=True)
        ]
        plain = [column.plain_mark for column in self.columns]
        numbers = Growing(np.int64, capacity)
        with closing(self.grid.blocks(self.layout.body[0].number, self.width, plain)) as blocks:
            for block in blocks:
                if not len(block.numbers):
                    self.progress(0)
                    continue
                numbers.extend(block.numbers)
                check_size(len(numbers.values), self.width)
                report = partial(self.progress, min(int(block.numbers[-1]) / expected, 1))
                for column, cells in zip(self.columns, block.columns, strict=True):
                    column.add(cells, report)
                report()
        self.numbers = numbers.values

    def _drop_columns(self) -> None:
        """Empty columns, and notes beside the table."""
        kept: list[ColumnReader] = []
        side_notes = find_side_notes(self.columns, self.given_names) - set(self.kinds)
        for column, given in zip(self.columns, self.given_names, strict=True):
            if not column.count_filled():
                if given:
                    self.ledger.add("empty_column", 1, [(None, column.name, "")])
            elif column.name in side_notes:
                filled = np.flatnonzero(~column.blank()).tolist()
                self._list_cells("beside", column, [*filled, *column.odd])
            else:
                kept.append(column)
        self.columns = kept

    def _list_cells(self, reason: Reason, column: ColumnReader, positions: Sequence[int]) -> None:
        cells = ((int(self.numbers[at]), column.name, column.text(at)) for at in positions)
        self.ledger.add(reason, len(positions), cells)

    def _revise(self, styles: dict[str, ColumnFormat]) -> None:
        """The first rows can mislead: all on days up to the 12th, say, or all blank."""
        odd_before = {column.name: len(column.odd) for column in self.columns}
        revised = {
            c.name: style
            for c in self.columns
            if (style := c.better_style(self.habits[c.name], self.kinds.get(c.name)))
        }
        if revised:
            self._read(styles | revised)
            typed = (c for c in self.columns if styles[c.name].kind != "text")
            worse = [c.name for c in typed if len(c.odd) > odd_before.get(c.name, 0)]
            if worse:
                self._read(styles | revised | {name: styles[name] for name in worse})

    def _labels(self) -> dict[str, Trait]:
        given = dict(zip(self.names, self.given_names, strict=True))
        numeric = [column for column in self.columns if column.style.kind == "number"]
        labels: dict[str, Trait] = {c.name: "code" for c in self.columns if c.style.is_code}
        unlabelled = len(numeric)
        for column in numeric:
            name, is_first = given[column.name], column is self.columns[0]
            trait = label_trait(name, column.values, is_first, unlabelled)
            if self.header and is_first and not name and is_index(column.values):
                trait = "row_numbers"
            if trait and column.name not in self.options.column_types:
                labels[column.name] = trait
                unlabelled -= 1
        return labels

    def _receipt(self, labels: dict[str, Trait]) -> Receipt:
        facts = []
        heading = dict(zip(self.names, self.headings, strict=True))
        for column in self.columns:
            self.progress(1)
            if column.name in labels:
                column.traits.add(labels[column.name])
            facts.append(column.facts(heading[column.name]))
        if self.like:
            facts = [with_percent_doubt(each, self.like) for each in facts]
        styles = [column.style for column in self.columns]
        orders = [s.form for s in styles if s.kind == "date" and s.form not in ("bare", "clock")]
        has_commas = any(s.kind == "number" and s.mark == "," for s in styles)
        naming = [row for row in self.header[1:] if len(row.filled) > 1 and not is_unit_row(row)]
        taken = ImportOptions(
            decimal=self.options.decimal or ("," if has_commas else "."),
            header_row=(self.header[:1] + naming)[-1].number if self.header else 0,
            missing=self.options.missing,
            date_order=next(iter(orders), None),
            column_types={column.name: column.style.kind for column in self.columns},
        )
        return Receipt(
            rows=len(self.numbers),
            columns=tuple(facts),
            taken=taken,
            header_rows=len(self.header),
            other_tables=tuple(self.other_tables[:MOST_LISTED]),
            dates_across=self.layout.dates_across,
            coded_cells=self.coded_cells,
            first_column=self.first_column,
            header_misfit=self.header_misfit,
            header_in_doubt=self.layout.is_header_in_doubt,
            unknown_columns=tuple(n for n in self.options.column_types if n not in self.names),
            doubtful_rows=tuple((row.number, row.text[:120]) for row in self.doubtful),
            counts=dict(self.ledger.counts),
            left_out=tuple(sorted(self.ledger.items, key=lambda item: item.row or 0)),
        )


def read_turned(
    name: str,
    names: Sequence[str] | None,
    columns: Sequence[Row],
    options: ImportOptions,
    separator: str | None,
    progress: Progress,
) -> tuple[Table, Receipt]:
    """A table with these columns as its rows. `names` are theirs, if they have any."""
    grid = TurnedGrid(names, columns)
    turned = options.changed(transpose=False, header_row=grid.header_row)
    table, receipt = Reading(grid, turned, separator, progress).result(name)
    # The file's other columns would be empty rows here, and are accounted for already.
    ledger = Ledger()
    for reason in receipt.counts.keys() - {"title", "empty"}:
        ledger.counts[reason] = receipt.counts[reason]
    ledger.items = [item for item in receipt.left_out if item.reason in ledger.counts]
    unused = [(None, names[at] if names else letter(at), "") for at in grid.unused]
    ledger.add("row_labels", len(unused), unused)
    return table, receipt.taking(transpose=True).changed(
        dates_across=False, counts=dict(ledger.counts), left_out=tuple(ledger.items)
    )


def _no_rows_error() -> InputError:
    return InputError(_("The table has a header but no rows under it."))
