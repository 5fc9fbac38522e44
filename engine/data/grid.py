"""Cells as a file holds them, before anything is known of their meaning."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.sheet import cell_text

MAX_CELLS = 250_000_000
MAX_COLUMNS = 5_000
HEAD_ROWS = 300  # the table must start within these


Raw = str | float  # a float is a cell that its workbook stores as a number


@dataclass(frozen=True, eq=False)
class Repeats:
    """Cells as the distinct ones and where each stands, so that a repeat is not read again."""

    distinct: Sequence[Raw]  # a repeat among these costs only time
    places: Indices  # for each row, an index into `distinct`

    @classmethod
    def of(cls, cells: Sequence[Raw] | NDArray[Any]) -> "Repeats":
        cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
        distinct = list(dict.fromkeys(cells))
        if len(distinct) == len(cells):
            return cls(cells, np.arange(len(cells)))
        place_of = {cell: place for place, cell in enumerate(distinct)}
        return cls(distinct, np.fromiter(map(place_of.get, cells), np.intp, len(cells)))

    def __len__(self) -> int:
        return len(self.places)


Cells = Sequence[Raw] | Repeats | NDArray[Any]  # an array of numbers needs no parsing

_MISSING = {
    *("", "na", "n/a", "n.a.", "n.a", "n.d."),
    *("nan", "-nan", "nat", "<na>", "null", "(null)", "\\n"),  # as programs write it
    *("?", "-", "--", "---", "–", "—", "——", "－", ".", "..", "...", "…", "……", "？"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
}
_LONGEST_MISSING = max(map(len, _MISSING))
# These can be a real category ("Discount: none"), so only numbers and dates lose them.
_NO_VALUE = _MISSING | {
    *("none", "nil", "missing", "unknown", "/", "*"),
    *(":", ": b", ": c", ": d", ": n", ": u", ": z", ": m", ": @c"),  # Eurostat's, with its flags
    *("无", "空", "缺", "缺失", "暂无"),
}
# These say why a value is lacking, so the receipt lists them.
_STAND_IN = re.compile(
    r"n/?d|bdl|<? ?lo[dq]|< ?\d*[.,]\d+|absent|dn[fs]|tbd|no data|not (?:detected|measured|tested)"
    r"|[缺缓免]考|免修|请假|未检出|未测",
    re.I,
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u00a0\u202f\u2009\u3000−–￥￡’", "    --¥£'", "\u200b\u200e\u200f\ufeff"
)


class Row(NamedTuple):
    """One row of a file, with its cells as they were written."""

    number: int  # counted from 1, as a spreadsheet shows it
    cells: Sequence[Raw]

    def cell(self, index: int) -> Raw:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if text_of(cell)]

    @property
    def opening(self) -> str:
        """The first cell that is filled."""
        return next(filter(None, map(text_of, self.cells)), "")

    @property
    def text(self) -> str:
        return " | ".join(filter(None, map(text_of, self.cells)))


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows of a file, held column by column, since that is how they are parsed."""

    numbers: Indices
    columns: Sequence[Cells]

    @classmethod
    def of_rows(cls, rows: Sequence[Row], width: int) -> "Block":
        padded = zip_longest(range(width), *(row.cells for row in rows), fillvalue="")
        columns: list[Any] = [column[1:] for column in padded]
        return cls(np.array([row.number for row in rows], np.int64), columns[:width])

    def part(self, start: int, stop: int | None = None) -> "Block":
        columns: Sequence[Any] = self.columns  # only a sheet's are cut, and it has no Repeats
        return Block(self.numbers[start:stop], [cells[start:stop] for cells in columns])

    def rows(self) -> list[Row]:
        lists = map(_listed, self.columns)
        return list(map(Row, self.numbers.tolist(), zip(*lists, strict=True)))


def _listed(cells: Cells) -> Sequence[Raw]:
    if isinstance(cells, Repeats):
        return [cells.distinct[place] for place in cells.places.tolist()]
    return cells.tolist() if isinstance(cells, np.ndarray) else cells


class Grid(Protocol):
    """A text file or a sheet, as rows of cells whose meaning is not yet known.

    The first rows are at hand, so that the table can be found in them. The rest come in blocks, as
    often as they are asked for. Empty rows are passed over, but keep their numbers.
    """

    head: list[Row]  # its first rows that are not empty
    height: int  # its number of rows: a guess, until all the blocks have been read
    first_column: int  # the empty columns to the left of all its rows
    misfits: list[Row]  # rows of the last reading whose cells do not line up with the table

    def blocks(self, first_row: int, width: int, plain: Sequence[str | None]) -> Generator[Block]:
        """`plain` has the decimal mark of each column of bare numbers, and None for the rest."""


class HeldGrid:
    """A Grid whose cells are all in memory."""

    def __init__(self, blocks: list[Block], header_row: int | None, first_column: int = 0):
        self._blocks = blocks
        self.first_column = first_column
        self.misfits: list[Row] = []
        self.height = int(blocks[-1].numbers[-1]) if blocks else 0
        self.head: list[Row] = []
        for block in blocks:
            if (wanted := HEAD_ROWS + (header_row or 0) - len(self.head)) > 0:
                self.head += [row for row in block.part(0, wanted).rows() if row.filled]

    def blocks(self, first_row: int, width: int, plain: Sequence[str | None]) -> Generator[Block]:
        for block in self._blocks:
            yield block.part(int(np.searchsorted(block.numbers, first_row)))


def text_of(cell: Raw) -> str:
    return cell.strip() if isinstance(cell, str) else cell_text(cell)


def texts_of(cells: Sequence[Any]) -> list[str]:
    try:
        return list(map(str.strip, cells))
    except TypeError:  # a workbook's numbers among text
        return list(map(text_of, cells))


def narrow(text: str) -> str:
    """Full-width and typographic characters as their plain twins. NFKC would make 10² into 102."""
    return (text if text.isascii() else text.translate(_NARROW)).strip()


def missing_texts(texts: Sequence[str]) -> list[int]:
    """The places of those that stand for no value, even in a column of text."""
    if min(map(len, texts)) > _LONGEST_MISSING:
        return []
    return [place for place, text in enumerate(texts) if text.lower() in _MISSING]


def is_missing(cell: Raw) -> bool:
    return text_of(cell).lower() in _NO_VALUE


def is_stand_in(cell: Raw) -> bool:
    return bool(_STAND_IN.fullmatch(text_of(cell)))


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        message = _("The table has {count:,} columns; the most that can be read is {limit:,}.")
        raise InputError(message.format(count=columns, limit=MAX_COLUMNS))
    if rows * columns > MAX_CELLS:
        message = _("The table has more than {limit:,} cells. Save a part of it and open that.")
        raise InputError(message.format(limit=MAX_CELLS))
