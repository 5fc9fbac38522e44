"""What the workbook reader does not tell of an ods file: its merged cells, and its extent."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import unescape
from pathlib import Path
from typing import NamedTuple

from engine.data.files.stored_sheet import Merge

_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^>]*)")
_NAME = re.compile(rb'table:name="([^"]*)"')
_REPEATED = re.compile(rb'-repeated="(\d+)"')
_ROWS_SPANNED = re.compile(rb'-rows-spanned="(?!1")(\d+)"')
_COLUMNS_SPANNED = re.compile(rb'-columns-spanned="(\d+)"')


class _Cell(NamedTuple):
    """One element, which can stand for many equal cells: this is the last of them."""

    sheet: str
    row: int
    column: int
    attributes: bytes


def extent(xml: bytes) -> int:
    """The cells in the rectangles that the sheets' values span."""
    heights: dict[str, int] = {}
    widths: dict[str, int] = {}
    for cell in _filled_cells([xml]):
        heights[cell.sheet] = cell.row + 1
        widths[cell.sheet] = max(widths.get(cell.sheet, 0), cell.column + 1)
    return sum(heights[sheet] * widths[sheet] for sheet in heights)


def merges(path: Path) -> dict[str, list[Merge]]:
    """For each sheet, the cells that are merged over several rows."""
    found: dict[str, list[Merge]] = defaultdict(list)
    if any(map(_ROWS_SPANNED.search, _content(path))):  # far quicker than visiting every cell
        for sheet, row, column, attributes in _filled_cells(_content(path)):
            if (rows := _count(_ROWS_SPANNED, attributes)) > 1:
                columns = _count(_COLUMNS_SPANNED, attributes)
                found[sheet].append(((row, column), (row + rows - 1, column + columns - 1)))
    return found


def _content(path: Path) -> Iterator[bytes]:
    """In pieces that end between tags."""
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as file:
        rest = b""
        while data := file.read(1 << 22):
            piece, _end, rest = (rest + data).rpartition(b">")
            yield piece


def _filled_cells(pieces: Iterable[bytes]) -> Iterator[_Cell]:
    sheet, row, column = "", -1, -1
    for piece in pieces:
        for tag, attributes in _TAG.findall(piece):
            if tag == b"table":
                name = _NAME.search(attributes)
                sheet, row = unescape(name[1].decode()) if name else "", -1
            elif tag == b"table-row":
                row, column = row + _count(_REPEATED, attributes), -1
            else:
                column += _count(_REPEATED, attributes)
                if b"value-type" in attributes:
                    yield _Cell(sheet, row, column, attributes)


def _count(attribute: re.Pattern[bytes], attributes: bytes) -> int:
    match = attribute.search(attributes)
    return int(match[1]) if match else 1
