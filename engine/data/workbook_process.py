"""Reads sheets in a process of its own, since a damaged workbook can abort its reader.

Nothing heavy is imported here, so that the process starts quickly.
"""

import re
import zipfile
from array import array
from collections.abc import Iterator
from datetime import date
from html import unescape
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from engine.data import ods

# The reader allocates the whole rectangle around a sheet's cells, at 32 bytes a cell.
MOST_SPARSE_CELLS = 20_000_000
_SMALL_XML = 1 << 23
_BLOCK_CELLS = 50_000


class TooSparseError(Exception):
    pass


def serve(path: Path, pipe: Connection) -> None:
    """Sends the sheets' names; then, for each name received, its blocks and a None.

    A failure is sent as the name of its exception.
    """
    try:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        parts = _small_parts(path)
        if ods.extent(parts.get("content.xml", b"")) > MOST_SPARSE_CELLS / 2:
            raise TooSparseError
        with path.open("rb") as file:  # by content: a path would be judged by its extension
            book = CalamineWorkbook.from_filelike(file)
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        active = _active_sheet(path, parts, book.sheet_names)
        pipe.send(([s.name for s in sheets], sorted(visible, key=lambda name: name != active)))
        is_ods = "content.xml" in parts or b"opendocument" in parts.get("mimetype", b"")
        ods_merges = ods.merges(path) if is_ods else {}
        while name := pipe.recv():
            if _xlsx_extent(parts, book.sheet_names.index(name)) > MOST_SPARSE_CELLS:
                raise TooSparseError
            sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            for block in _blocks(sheet, ods_merges[name] if is_ods else sheet.merged_cell_ranges):
                pipe.send(block)
            pipe.send(None)
    except EOFError:
        pass
    except BaseException as error:  # a panic in the reader is no Exception
        too_large = "Cell limit" in str(error) or isinstance(error, MemoryError)
        pipe.send("TooSparseError" if too_large else type(error).__name__)


def _blocks(sheet: Any, merges: list[ods.Merge]) -> Iterator[tuple[list[int], list[Any]]]:
    if sheet.start is None:
        return
    left, width = sheet.start[1], sheet.width
    # A cell merged down the rows belongs to each of them.
    merged_down: dict[int, list[int]] = {}
    for (top, column), (bottom, right) in merges:
        if column == right and 0 <= column - left < width:
            for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
                merged_down.setdefault(row, []).append(column - left)

    def filled_rows() -> Iterator[tuple[int, list[Any]]]:
        empty = above = [""] * width
        for index, cells in enumerate(sheet.iter_rows()):
            if cells != empty:
                for column in merged_down.get(index, ()):
                    cells[column] = above[column]
                above = cells
                yield index + 1, cells

    rows = filled_rows()
    while block := list(islice(rows, _BLOCK_CELLS // width + 1)):
        numbers, cells = zip(*block, strict=True)
        yield list(numbers), [_column(column) for column in zip(*cells, strict=True)]


def _column(cells: tuple[Any, ...]) -> Any:
    if set(map(type, cells)) <= {float, int}:
        return array("d", cells)
    return [cell if type(cell) in (str, float) else _plain(cell) for cell in cells]


def _plain(cell: Any) -> str | float:
    if isinstance(cell, date):
        return cell.isoformat()[:19].replace("T", " ")
    return (
        str(cell).upper()
        if isinstance(cell, bool)
        else float(cell)
        if isinstance(cell, int)
        else str(cell)
    )


def _small_parts(path: Path) -> dict[str, bytes]:
    """The XML of an xlsx or ods file, less what is too large to be looked through quickly."""
    if not zipfile.is_zipfile(path):
        return {}
    wanted = re.compile(
        r"mimetype|(content|settings)\.xml|xl/(_rels/)?workbook\..*|xl/worksheets/[^/]+"
    )
    with zipfile.ZipFile(path) as archive:
        small = (i for i in archive.infolist() if i.file_size < _SMALL_XML)
        return {i.filename: archive.read(i) for i in small if wanted.fullmatch(i.filename)}


def _active_sheet(path: Path, parts: dict[str, bytes], names: list[str]) -> str | None:
    if match := re.search(rb'"ActiveTable"[^>]*>([^<]*)', parts.get("settings.xml", b"")):
        return unescape(match[1].decode())
    index = 0
    if match := re.search(rb'activeTab="(\d+)"', parts.get("xl/workbook.xml", b"")):
        index = int(match[1])
    elif not parts and (match := re.search(rb"\x3d\0\x12\0.{10}(.)\0", path.read_bytes(), re.S)):
        index = match[1][0]  # the WINDOW1 record of an xls file
    return names[index] if index < len(names) else None


def _xlsx_extent(parts: dict[str, bytes], index: int) -> int:
    """The cells in the rectangle that a small sheet's values span."""
    ids = re.findall(rb'<(?:\w+:)?sheet [^>]*?:id="([^"]*)"', parts.get("xl/workbook.xml", b""))
    links = re.findall(rb"<Relationship [^>]*>", parts.get("xl/_rels/workbook.xml.rels", b""))
    link = next((link for link in links if index < len(ids) and b'"%s"' % ids[index] in link), b"")
    target = re.search(rb'worksheets/[^"/]+(?=")', link.replace(b"relationships/worksheet", b""))
    xml = parts.get(f"xl/{target[0].decode()}", b"") if target else b""
    cells = re.findall(rb'[<:]c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>', xml)
    if not cells:
        return 0
    letters = max({letters for letters, _row in cells}, key=lambda name: (len(name), name))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return width * max(int(row) for _letters, row in cells)
