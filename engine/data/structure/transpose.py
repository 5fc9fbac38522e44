"""Turns a table whose variables run down the side, and whose observations run across."""

from collections.abc import Sequence
from itertools import takewhile

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.data.cells.cell_kind import VALUES, cell_kind, is_period, year_in
from engine.data.grid import MAX_COLUMNS, Block, HeldGrid, Raw, Row, text_of


def check_turnable(rows: int) -> None:
    if rows >= MAX_COLUMNS:
        message = _("A table of {count:,} rows is too long to transpose; the most is {limit:,}.")
        raise InputError(message.format(count=rows, limit=MAX_COLUMNS - 1), "transpose")


class TurnedGrid(HeldGrid):
    """Each column of a table as a row, numbered by its place among the file's columns."""

    def __init__(self, names: Sequence[str] | None, columns: Sequence[Row]):
        """`names` are those in the header, if there is one."""
        labels = list(takewhile(_holds_labels, columns[:-1]))
        if not any(map(_holds_values, columns)):
            labels = labels[:1]
        naming = next((c for c in labels if len(set(c.cells)) == len(c.cells)), None)
        used = [naming] if naming else [c for c in labels if len(set(c.cells)) > 1] or labels[:1]
        self.unused = [place for place, column in enumerate(labels) if column not in used]
        rows = list(columns[len(labels) :])
        cells = zip(*(column.cells for column in used), strict=True)
        header = [" ".join(filter(None, map(text_of, parts))) for parts in cells]
        if names is not None:
            keys = names[len(labels) :]
            header = header and [_name_for(keys) or names[0], *header]
            pairs = zip(keys, rows, strict=True)
            rows = [Row(row.number, [_as_cell(key), *row.cells]) for key, row in pairs]
        self.header_row = labels[-1].number if any(header) else 0
        rows = [Row(self.header_row, header), *rows] if self.header_row else rows
        super().__init__([Block.of_rows(rows, len(rows[-1].cells))], self.header_row)


def _holds_values(column: Row) -> bool:
    return any(cell_kind(cell) in VALUES for cell in column.cells)


def _holds_labels(column: Row) -> bool:
    kinds = [cell_kind(cell) for cell in column.cells]
    return kinds.count("word") * 2 > len(kinds) and not _holds_values(column)


def _as_cell(name: str) -> Raw:
    return float(year_in(name) or 0) or name


def _name_for(keys: Sequence[str]) -> str:
    """The corner of a table of years names its rows. Not translated: projects refer to names."""
    periods = [key for key in keys if is_period(key)]
    if len(periods) * 2 <= len(keys):
        return ""
    names = ("Year", "年份") if all(map(year_in, periods)) else ("Date", "日期")
    return names["年" in periods[0]]
