"""The old binary workbook, read by xlrd: calamine refuses files that many exporters write."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xlrd

from engine.data.files.stored_sheet import StoredSheet

# An xlsx file with a password is wrapped in the same container as an xls file.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


class PasswordError(Exception):
    pass


class XlsBook:
    def __init__(self, path: Path):
        data = path.read_bytes()
        try:
            # Only with its formatting does a sheet tell of its merged cells.
            self._book = xlrd.open_workbook(
                file_contents=data, logfile=io.StringIO(), formatting_info=True
            )
        except xlrd.XLRDError as error:
            if "encrypted" in str(error) or _ENCRYPTED in data:
                raise PasswordError from None
            raise
        sheets = self._book.sheets()
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if not sheet.visibility]
        self.active = next((sheet.name for sheet in sheets if sheet.sheet_visible), None)

    def sheet(self, name: str) -> StoredSheet:
        sheet = self._book.sheet_by_name(name)
        merges = [((r0, c0), (r1 - 1, c1 - 1)) for r0, r1, c0, c1 in sheet.merged_cells]
        left = next((at for at in range(sheet.ncols) if set(sheet.col_values(at)) != {""}), 0)
        return StoredSheet(self._rows(sheet, left), left, sheet.ncols - left, merges)

    def _rows(self, sheet: Any, left: int) -> Iterator[list[Any]]:
        for index in range(sheet.nrows):
            yield list(
                map(self._value, sheet.row_types(index, left), sheet.row_values(index, left))
            )

    def _value(self, kind: int, value: Any) -> Any:
        if kind == xlrd.XL_CELL_DATE and 0 <= value < 2_958_466:  # the year 10000
            moment = xlrd.xldate_as_datetime(value, self._book.datemode)
            return moment.time() if value < 1 else moment
        if kind == xlrd.XL_CELL_BOOLEAN:
            return bool(value)
        return "" if kind == xlrd.XL_CELL_ERROR else value
