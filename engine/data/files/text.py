"""A text file as a Grid. Python splits small files and untidy stretches; pandas the rest."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import repeat
from typing import BinaryIO

import numpy as np

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress
from engine.data.files.encoding import (
    Decoder,
    binary_error,
    count_of,
    is_binary,
    pieces,
    too_long_error,
    with_plain_line_ends,
)
from engine.data.files.separators import LineSplitter, find_separator, named
from engine.data.files.typed_lists import rewriting
from engine.data.grid import HEAD_ROWS, MAX_CELLS, Block, Cells, Row, check_size
from engine.data.options import ImportOptions

SMALL_PIECE = 1 << 15
LARGE_PIECE = 3 << 20
_COLUMNS_TO_A_PIECE = 1500  # each costs some Python in every piece, so more need larger pieces
LARGE_FILE = 1 << 21  # below this, Python is done before pandas has been imported
_LARGE_HEAD = 1 << 20
_WHOLE_ROWS = 100
_RULE_OR_FENCE = re.compile(r"^(?:```\w*|(?=[-=+|: ]*?[-=]{3})[-=+|: ]++|\"?sep=.\"?[,;]*)$", re.M)


class TextGrid:
    """A Grid over a text file, which is decoded and split a piece at a time.

    The encoding and the separator are found from the start of the file, unless the options give
    them. A row that does not fit the table's columns goes to `misfits`, not into a block.
    """

    first_column = 0

    def __init__(self, file: BinaryIO, options: ImportOptions, progress: Progress):
        self._file = file
        self._progress = progress
        self._size = file.seek(0, io.SEEK_END)
        self._encoding = options.encoding
        self._header_row = options.header_row or 0
        self._rewrite: Callable[[str], str] | None = None
        text, rest = self._open()
        if not text.strip():
            raise InputError(_("The file is empty."))
        if options.separator not in ("none", ":") and (rewrite := rewriting(text)):
            self._rewrite, text = rewrite, rewrite(text)
        self.separator = named(options.separator) if options.separator else find_separator(text)
        self._splitter = LineSplitter(self.separator, text)
        self.misfits: list[Row] = []
        self.cut_off = False
        self.height = 0
        self.head = self._rows(_RULE_OR_FENCE.sub("", text))[: self._header_row + HEAD_ROWS]
        if self._unclosed and not next(rest, b""):
            raise self._unclosed_error()
        check_size(1, max((len(row.cells) for row in self.head), default=0))
        self.height = int(self.height * self._size / file.tell())

    @property
    def encoding(self) -> str:
        return self._decoder.name or "utf-8"

    def _open(self) -> tuple[str, Iterator[bytes]]:
        """The text of the head, and the pieces after it."""
        self._file.seek(0)
        self._decoder = Decoder(self._encoding)
        self._piece_size = SMALL_PIECE
        self._unclosed = ""  # a row that goes on in the next piece, in the middle of a quoted cell
        rest = pieces(self._file, self._decoder, iter(lambda: self._piece_size, 0))
        head, lines = bytearray(), 0
        for piece in rest:
            head += piece
            if is_binary(bytes(head[:4096])):
                raise binary_error()
            self._progress(0)
            lines += max(piece.count(b"\n"), piece.count(b"\r"))
            wanted = HEAD_ROWS if len(head) < _LARGE_HEAD else 3  # a few very wide rows will do
            if lines > self._header_row + wanted and head.strip():
                break
        return self._text(bytes(head).removeprefix(codecs.BOM_UTF8)), rest

    def blocks(self, first_row: int, width: int, plain: Sequence[str | None]) -> Generator[Block]:
        if self.height * width > MAX_CELLS:
            self._count_lines(width)
        self._splitter.width = width
        self.misfits, self.height = [], 0
        text, rest = self._open()
        yield self._block(_RULE_OR_FENCE.sub("", text), width, first_row)
        if self._size <= LARGE_FILE or self._splitter.by_phrase or self._rewrite:
            yield from (self._block(self._text(piece), width, first_row) for piece in rest)
        else:
            yield from self._in_bulk(rest, first_row, plain)
        if self._unclosed:
            raise self._unclosed_error()

    def _in_bulk(
        self, rest: Iterator[bytes], first_row: int, plain: Sequence[str | None]
    ) -> Generator[Block]:
        from engine.data.files.bulk import BulkParser

        width = len(plain)
        sample = [row for row in self.head if row.number >= first_row][:_WHOLE_ROWS]
        whole = {
            at
            for at, mark in enumerate(plain)
            if mark and not any(mark in str(row.cell(at)) for row in sample)
        }
        self._piece_size = LARGE_PIECE * (width // _COLUMNS_TO_A_PIECE + 1)
        with closing(BulkParser(self._splitter, plain).parse(rest)) as parsed:
            for piece, columns in parsed:
                # Is 1.230 a thousand and more? Only its spelling can tell, and pandas drops that.
                turned = {at for at in whole if columns and _shows_marks(columns[at])}
                whole -= turned
                if columns and not self._unclosed and not turned:
                    start, self.height = self.height, self.height + len(columns[0])
                    yield Block(np.arange(start + 1, self.height + 1), columns)
                    continue
                for part in pieces(io.BytesIO(piece), Decoder("utf-8"), repeat(SMALL_PIECE)):
                    yield self._block(self._text(part), width, first_row)

    def _count_lines(self, width: int) -> None:
        """Refuses a table past the limit without parsing it."""
        self._file.seek(0)
        lines = 0
        while data := self._file.read(LARGE_PIECE):
            lines += count_of(b"\n", data) or count_of(b"\r", data)
            check_size(lines - self._header_row - HEAD_ROWS, width)
            self._progress(0)

    def _unclosed_error(self) -> InputError:
        if '"' not in self._unclosed:
            return too_long_error()
        message = _(
            "A quotation mark opens a cell on or after row {row:,} and nothing closes it. "
            "The file may be cut off."
        )
        return InputError(message.format(row=self.height + 1))

    def _rows(self, text: str) -> list[Row]:
        rows, self._unclosed = self._splitter.split(self._unclosed + text)
        start, self.height = self.height, self.height + len(rows)
        if len(self._unclosed) > csv.field_size_limit():
            raise self._unclosed_error()
        return [Row(n, cells) for n, cells in enumerate(rows, start + 1) if "".join(cells).strip()]

    def _block(self, text: str, width: int, first_row: int) -> Block:
        rows = [row for row in self._rows(text) if row.number >= first_row]
        misfits = [row for row in rows if len(row.cells) != width and self._is_misfit(row, width)]
        if rows and not text.endswith("\n") and self._is_cut_off(rows):
            self.cut_off = True
            misfits = [*(row for row in misfits if row is not rows[-1]), rows[-1]]
        self.misfits += misfits
        numbers = {row.number for row in misfits}
        return Block.of_rows([row for row in rows if row.number not in numbers], width)

    def _is_misfit(self, row: Row, width: int) -> bool:
        """After an extra cell, or a gap between spaces, no cell is surely under its own name."""
        return row.filled[-1] >= width or (self.separator == "spaces" and len(row.cells) < width)

    def _is_cut_off(self, rows: Sequence[Row]) -> bool:
        """The file stops in a row that is shorter than all those before it, and is no footnote."""
        last = rows[-1]
        before = [row for row in (*self.head[-5:], *rows[-6:]) if row.number < last.number][-5:]
        if not before or any(len(row.cells) <= len(last.cells) for row in before):
            return False
        starts = (str(row.cells[0]) for row in (before[-1], last))
        return len(last.cells) > 1 or all(re.match(r"\W*\d", start) for start in starts)

    def _text(self, piece: bytes) -> str:
        text = with_plain_line_ends(self._decoder.text(piece))
        text = text.replace("\0", "").removesuffix("\x1a")
        return self._rewrite(text) if self._rewrite else text


def _shows_marks(cells: Cells) -> bool:
    """Whether pandas met decimals: it also reads whole numbers as floats if some are missing."""
    if not isinstance(cells, np.ndarray) or cells.dtype.kind != "f":
        return False
    return bool(not np.isnan(cells).any() or (cells > np.floor(cells)).any())
