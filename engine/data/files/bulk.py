"""The regular stretches of a large text file, parsed by pandas on several cores."""

import io
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, repeat
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from engine.data.files.encoding import Decoder, pieces, with_plain_line_ends
from engine.data.files.separators import UNUSED, LineSplitter
from engine.data.files.threads import map_in_threads
from engine.data.grid import Cells, Repeats
from engine.data.structure.comments import is_comment

Parsed = tuple[bytes, list[Cells] | None]

_PARTS = 12
_USUAL_MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "?", "-", "--", "#N/A"]


class BulkParser:
    """Splits pieces of a file into columns, and gives up on any piece that is irregular.

    The splitter, which is slower and more careful, then takes that piece, so that a large file
    reads exactly as a small one does.
    """

    def __init__(self, splitter: LineSplitter, plain: Sequence[str | None]):
        """`plain` has the decimal mark of each column of bare numbers, and None for the rest."""
        self._splitter = splitter
        # pandas takes only a separator of one byte.
        self._separator = splitter.character if splitter.character.isascii() else UNUSED
        self._plain = plain
        self._reading = self._options()
        # pandas would take extra cells in a first row for an index, so it gets a regular one first.
        gap = " " if self._separator == "spaces" else self._separator
        self._first_row = (gap.join("0" * len(plain)) + "\n").encode()

    def parse(self, file_pieces: Iterator[bytes]) -> Generator[Parsed]:
        """Each stretch of the pieces with its columns, if it is regular."""
        with closing(map_in_threads(self._stretches, file_pieces)) as parsed:
            yield from chain.from_iterable(parsed)

    def _stretches(self, piece: bytes) -> list[Parsed]:
        """Pieces are large, as each call of pandas has a cost; one odd row spoils only a part."""
        if columns := self._columns(piece):
            return [(piece, columns)]
        parts = pieces(io.BytesIO(piece), Decoder("utf-8"), repeat(len(piece) // _PARTS + 1))
        return [(part, self._columns(part)) for part in parts]

    def _columns(self, piece: bytes) -> list[Cells] | None:
        if not piece.endswith((b"\n", b"\r")):
            return None
        columns = self._tokenized(piece, skips_spaces=False)  # skipping them slows every cell
        if not columns or any(map(_texts, columns)):  # bare numbers need neither search
            if b"\0" in piece:
                return None
            if _has_space_before_quote(piece):
                columns = self._tokenized(piece, skips_spaces=True)
        if not columns or self._hides_short_rows(piece, columns):
            return None
        if self._separator == "spaces" and any(map(is_comment, _texts(columns[0]))):
            return None  # the splitter keeps such a line whole
        texts = (text for cells in columns for text in _texts(cells))
        has_quotes = self._separator == "\t" and b'"' in piece
        return None if has_quotes and any(map(self._splitter.may_run_on, texts)) else columns

    def _hides_short_rows(self, piece: bytes, columns: list[Cells]) -> bool:
        """pandas pads a short row with blanks, where the splitter may mend it or leave it out."""
        splitter, last = self._splitter, columns[-1]
        if not (np.isnan(last).any() if isinstance(last, np.ndarray) else "" in _texts(last)):
            return False
        if splitter.separator == "spaces":
            return True
        has_strays = any(splitter.may_mend("".join(_texts(cells))) for cells in columns)
        whole = len(last) * (len(columns) - 1)
        return has_strays and piece.count(splitter.character.encode()) != whole

    def _tokenized(self, piece: bytes, skips_spaces: bool) -> list[Cells] | None:
        if piece.endswith(b"\r\r\n"):  # pandas would see an empty row after each
            piece = piece.replace(b"\r\r\n", b"\n")
        if self._separator != self._splitter.character:
            piece = piece.replace(self._splitter.character.encode(), UNUSED.encode())
        try:
            file = io.BytesIO(self._first_row + piece)
            frame = pd.read_csv(file, skipinitialspace=skips_spaces, **self._reading)
            arrays = (np.asarray(column)[1:] for _name, column in frame.items())
            return [_cells(a, not mark) for a, mark in zip(arrays, self._plain, strict=True)]
        except (ValueError, OverflowError, TypeError):
            return None

    def _options(self) -> dict[str, Any]:
        separator = self._separator
        mark = mode([mark for mark in self._plain if mark and mark != separator] or ["."])
        bare = [index for index, own in enumerate(self._plain) if own == mark]
        others = [index for index, own in enumerate(self._plain) if own != mark]
        return {
            "sep": r"\s+" if separator == "spaces" else separator,
            "header": None,
            "decimal": mark,
            "dtype": dict.fromkeys(others, object) or None,
            "na_values": dict.fromkeys(bare, _USUAL_MISSING) if others else _USUAL_MISSING,
            "keep_default_na": False,
            "skip_blank_lines": False,
            "low_memory": False,
        }


def _cells(array: Any, is_text: bool) -> Cells:
    """Raises TypeError where True, or a very long number, has lost its spelling."""
    if array.dtype.kind in "iuf":
        return array
    cells = np.asarray(array, object)
    if is_text and _seem_distinct(cells):
        distinct, places = cells.tolist(), np.arange(len(cells))
    else:
        places, found = pd.factorize(cells)
        distinct = found.tolist() + [""] * bool(places.min() < 0)  # -1 stands for a missing cell
    if "\r" in "".join(distinct):
        distinct = list(map(with_plain_line_ends, distinct))
    return Repeats(distinct, places)


def _seem_distinct(cells: Any) -> bool:
    """Names and times do not repeat, so that looking for repeats would be wasted."""
    first = cells[:500].tolist()
    return len(set(first)) == len(first)


def _texts(cells: Any) -> Sequence[Any]:
    return cells.distinct if isinstance(cells, Repeats) else ()


def _has_space_before_quote(piece: bytes) -> bool:
    if b'"' not in piece or b" " not in piece:
        return False
    codes = np.frombuffer(piece, np.uint8)  # many times quicker than searching for the pair
    return bool(((codes[:-1] == ord(" ")) & (codes[1:] == ord('"'))).any())
