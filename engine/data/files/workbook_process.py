"""Reads sheets in a process of its own, since a damaged workbook can abort its reader.

Nothing heavy is imported here, so that the process starts quickly.
"""

import re
import zipfile
from html import unescape
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Protocol

from engine.data.files import ods, xlsx
from engine.data.files.stored_sheet import XLS_START, StoredSheet

# The reader allocates the whole rectangle around a sheet's cells, at 32 bytes a cell.
MOST_SPARSE_CELLS = 20_000_000
_SMALL_XML = 1 << 23


class TooSparseError(Exception):
    pass


class Book(Protocol):
    names: list[str]
    visible: list[str]
    active: str | None

    def sheet(self, name: str) -> StoredSheet: ...


def serve(path: Path, pipe: Connection) -> None:
    """Sends the sheets' names, and then the sheet for each name received.

    A sheet is its first column with its uncalculated cells, then its blocks, then a None.
    A failure is sent as the name of its exception.
    """
    try:
        book = _open(path)
        pipe.send((book.names, sorted(book.visible, key=lambda name: name != book.active)))
        while name := pipe.recv():
            sheet = book.sheet(name)
            pipe.send((sheet.left, sheet.uncalculated))
            for block in sheet.blocks():
                pipe.send(block)
            pipe.send(None)
    except EOFError:
        pass
    except BaseException as error:  # a panic in the reader is no Exception
        too_large = "Cell limit" in str(error) or isinstance(error, MemoryError)
        pipe.send("TooSparseError" if too_large else type(error).__name__)


def _open(path: Path) -> Book:
    with path.open("rb") as file:
        if file.read(len(XLS_START)) != XLS_START:
            return _ZippedBook(path)
    from engine.data.files.xls import XlsBook

    return XlsBook(path)


class _ZippedBook:
    """An xlsx or ods file, read by calamine."""

    def __init__(self, path: Path):
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._path = path
        self._parts = parts = _small_parts(path)
        if ods.extent(parts.get("content.xml", b"")) > MOST_SPARSE_CELLS / 2:
            raise TooSparseError
        with path.open("rb") as file:  # by content: a path would be judged by its extension
            self._book = CalamineWorkbook.from_filelike(file)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = [s.name for s in sheets]
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        self.active = _active_sheet(parts, self._book.sheet_names)
        is_ods = "content.xml" in parts or b"opendocument" in parts.get("mimetype", b"")
        self._ods_merges = ods.merges(path) if is_ods else None

    def sheet(self, name: str) -> StoredSheet:
        part = xlsx.sheet_part(self._parts, self._book.sheet_names.index(name))
        if xlsx.extent(self._parts.get(part, b"")) > MOST_SPARSE_CELLS:
            raise TooSparseError
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._ods_merges is None)
        if sheet.start is None:
            return StoredSheet([], 0, 0, [])
        return StoredSheet(
            sheet.iter_rows(),
            sheet.start[1],
            sheet.width,
            sheet.merged_cell_ranges if self._ods_merges is None else self._ods_merges[name],
            xlsx.uncalculated(self._path, part, self._parts["xl/workbook.xml"]) if part else (),
        )


def _small_parts(path: Path) -> dict[str, bytes]:
    """The XML of an xlsx or ods file, less what is too large to be looked through quickly."""
    wanted = re.compile(
        r"mimetype|(content|settings)\.xml|xl/(_rels/)?workbook\..*|xl/worksheets/[^/]+"
    )
    with zipfile.ZipFile(path) as archive:
        small = (i for i in archive.infolist() if i.file_size < _SMALL_XML)
        return {i.filename: archive.read(i) for i in small if wanted.fullmatch(i.filename)}


def _active_sheet(parts: dict[str, bytes], names: list[str]) -> str | None:
    if match := re.search(rb'"ActiveTable"[^>]*>([^<]*)', parts.get("settings.xml", b"")):
        return unescape(match[1].decode())
    match = re.search(rb'activeTab="(\d+)"', parts.get("xl/workbook.xml", b""))
    index = int(match[1]) if match else 0
    return names[index] if index < len(names) else None
