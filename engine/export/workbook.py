"""Sheets as an Excel workbook or a CSV file."""

import csv
import io
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.atomic import atomic
from engine.core.progress import Progress, part, unwatched
from engine.core.scratch import scratch_folder
from engine.core.sheet import NO_DAY, Cell, Sheet, cell_text, is_clock_time
from engine.core.wording import text_width

MAX_ROWS, MAX_COLUMNS, MAX_TEXT, MAX_NAME = 1_048_576, 16_384, 32_767, 31  # Excel's limits
# Excel has no earlier dates, or miscounts them; those are written as text.
DAY_ZERO, FIRST_DAY, LAST_DAY = np.array(["1899-12-30", "1900-03-01", "10000"], "datetime64[s]")
MAX_WIDTH = 80
BLOCK_CELLS = 4000
WRITING = 0.9  # of the work; the rest is compressing


def write_csv(path: str | Path, sheet: Sheet, progress: Progress = unwatched) -> None:
    """The byte-order mark tells Excel, in any locale, that the file is UTF-8."""
    with atomic(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        if sheet.headers:
            writer.writerow(map(spreadsheet_text, sheet.headers))
        rows = _rows(sheet, range(len(sheet)), progress)
        writer.writerows(map(spreadsheet_text, row) for row in rows)


def spreadsheet_text(cell: Cell) -> str:
    """An apostrophe keeps Excel from running text as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")):
        return f"'{cell}"
    return cell_text(cell)


def _rows(sheet: Sheet, rows: range, progress: Progress) -> Iterator[tuple[Cell, ...]]:
    step = BLOCK_CELLS // max(len(sheet.columns), 1) + 1
    for start in rows[::step]:
        progress((start - rows.start) / len(rows))
        block = [column[start : min(start + step, rows.stop)] for column in sheet.columns]
        yield from zip(*block, strict=True)


def write_workbook(
    path: str | Path, sheets: Iterable[Sheet], progress: Progress = unwatched
) -> None:
    """What does not fit on one worksheet continues on the next, under the same headers."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    pages = [page for sheet in sheets for page in _pages(sheet)]
    archive = _Archive(lambda: progress(WRITING))
    with atomic(path) as draft, scratch_folder() as scratch:
        options = {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True}
        book = Workbook(archive, options)
        try:
            _Writer(book, sum(page.cells for page in pages), progress).write(pages)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for worksheet in book.worksheets():  # XlsxWriter leaves these open after a failure
                worksheet.row_data_fh.close()
        draft.write_bytes(archive.getbuffer())


@dataclass(frozen=True)
class _Page:
    """As much of a sheet as one worksheet holds."""

    sheet: Sheet
    rows: range

    @property
    def cells(self) -> int:
        return len(self.rows) * len(self.sheet.columns)


def _pages(sheet: Sheet) -> Iterator[_Page]:
    height = MAX_ROWS - bool(sheet.headers)
    for left in range(0, len(sheet.columns) or 1, MAX_COLUMNS):
        span = slice(left, left + MAX_COLUMNS)
        strip = Sheet(sheet.title, sheet.headers[span], sheet.columns[span])
        for top in range(0, len(sheet) or 1, height):
            yield _Page(strip, range(top, min(top + height, len(sheet))))


class _Archive(io.BytesIO):
    """Compressing is one long library call. Its writes are the only chances to cancel it."""

    def __init__(self, on_write: Callable[[], None]):
        super().__init__()
        self._on_write = on_write

    def write(self, data: Any) -> int:
        # Once cancelled it stays quiet, and open, for the abandoned ZipFile to finish with.
        on_write, self._on_write = self._on_write, lambda: None
        on_write()
        self._on_write = on_write
        return super().write(data)

    def close(self) -> None:
        pass


class _Exact(float):
    """XlsxWriter formats numbers with 16 digits, and some doubles need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self).removesuffix(".0")


class _Writer:
    def __init__(self, book: Any, cells: int, progress: Progress):
        self._book, self._cells, self._progress = book, cells or 1, progress
        self._header = book.add_format({"bold": True, "bottom": 1})
        self._shown_as = cache(lambda pattern: book.add_format({"num_format": pattern}))
        self._names = {"history"}  # Excel keeps this one for itself

    def write(self, pages: list[_Page]) -> None:
        done = 0
        for page in pages:
            sheet = page.sheet
            worksheet = self._book.add_worksheet(self._name(sheet.title))
            for place, column in enumerate(sheet.columns):
                sample = [*sheet.headers[place : place + 1], *column[:50], *column[-5:]]
                worksheet.set_column(place, place, _width(sample))
            if sheet.headers:
                worksheet.freeze_panes(1, 0)
                for place, header in enumerate(sheet.headers):
                    worksheet.write_string(0, place, _fitted(header), self._header)
            start, end = (WRITING * n / self._cells for n in (done, done + page.cells))
            rows = _rows(sheet, page.rows, part(self._progress, start, end))
            for row, cells in enumerate(rows, 1 if sheet.headers else 0):
                for place, cell in enumerate(cells):
                    self._put(worksheet, row, place, cell)
            done += page.cells

    def _put(self, worksheet: Any, row: int, place: int, cell: Cell) -> None:
        if cell is None or cell != cell or (isinstance(cell, str) and not cell):
            return
        if isinstance(cell, np.datetime64) and (serial := _serial(cell)):
            worksheet.write_number(row, place, _Exact(serial[0]), self._shown_as(serial[1]))
        elif isinstance(cell, str | np.datetime64) or math.isinf(cell):
            worksheet.write_string(row, place, _fitted(cell_text(cell)))
        else:
            worksheet.write_number(row, place, _Exact(cell + 0.0))

    def _name(self, title: str) -> str:
        """Valid and unique, whatever the case. Excel counts length in UTF-16 units."""
        title = re.sub(r"[][:*?/\\\x00-\x1f]", " ", title)
        for number in itertools.count(1):
            suffix = f" ({number})" if number > 1 else ""
            units = title.encode("utf-16-le")[: 2 * (MAX_NAME - len(suffix))]
            name = (units.decode("utf-16-le", "ignore").strip("' ") or "Sheet") + suffix
            if name.lower() not in self._names:
                break
        self._names.add(name.lower())
        return name


def _serial(moment: np.datetime64) -> tuple[float, str] | None:
    """As Excel's count of days, with the format that shows it; None if Excel has no such date."""
    seconds = "ss" if moment == moment.astype("datetime64[s]") else "ss.000"
    if is_clock_time(moment):
        zero, pattern = NO_DAY, f"[hh]:mm:{seconds}"
    elif FIRST_DAY <= moment < LAST_DAY:
        is_day = moment == moment.astype("datetime64[D]")
        zero, pattern = DAY_ZERO, "yyyy-mm-dd" if is_day else f"yyyy-mm-dd hh:mm:{seconds}"
    else:
        return None
    return float((moment - zero) / np.timedelta64(1, "D")), pattern


def _fitted(text: str) -> str:
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def _width(cells: Sequence[Cell]) -> int:
    """In Excel's units, where a Chinese character counts twice."""
    texts = (cell_text(cell, 9)[:MAX_WIDTH] for cell in cells)
    return min(max([8, *map(text_width, texts)]) + 2, MAX_WIDTH)
