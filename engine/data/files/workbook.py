"""An xlsx, xls or ods workbook's sheets as Grids."""

import multiprocessing
import time
from array import array
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.arrays import Indices
from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.progress import Progress
from engine.data.files.stored_sheet import Place
from engine.data.files.workbook_process import serve
from engine.data.grid import Block, HeldGrid, check_size
from engine.data.options import ImportOptions
from engine.data.receipt import MOST_LISTED
from engine.data.structure.layout import find_layout
from engine.data.structure.names import letter

_BYTES_A_SECOND = 10e6  # only for the progress bar: the reader does not report
_DAMAGED = N_("The workbook is damaged or cut off, or it is not an xlsx, xls or ods file.")
_FAILURES = {
    "PasswordError": N_("The workbook has a password. Save a copy without one and open that."),
    "TooSparseError": N_(
        "The cells of a sheet span too large an area. Look for a stray cell far below or "
        "beside the table, or save the table as CSV."
    ),
}


class SheetGrid(HeldGrid):
    """A Grid over one sheet, which also knows which of its formulas lack their values."""

    def __init__(
        self,
        name: str,
        blocks: list[Block],
        options: ImportOptions,
        first_column: int,
        uncalculated: Sequence[Place],
    ):
        super().__init__(blocks, options.header_row, first_column)
        self.name = name
        self._uncalculated = [(row + 1, letter(column)) for row, column in uncalculated]

    def uncalculated_cells(self, rows: Indices) -> tuple[str, ...]:
        """The first few formulas without values that stand among these rows, named like "C2"."""
        cells = [(row, column) for row, column in self._uncalculated if rows[0] <= row <= rows[-1]]
        for column, count in Counter(column for _row, column in cells).items():
            if count * 2 > len(rows):  # a model would go on without that column
                raise self._uncalculated_error(column)
        return tuple(f"{column}{row}" for row, column in cells[:MOST_LISTED])

    def refuse_formulas(self) -> None:
        """Raises if any formula lacks its value."""
        if self._uncalculated:
            raise self._uncalculated_error(self._uncalculated[0][1])

    def _uncalculated_error(self, column: str) -> InputError:
        message = _(
            "The formulas in column {column} of sheet “{sheet}” were never calculated, so the "
            "file does not hold their values. Open it in Excel or LibreOffice, recalculate, "
            "and save it."
        )
        return InputError(message.format(column=column, sheet=self.name))


def open_sheet(
    path: Path, options: ImportOptions, progress: Progress
) -> tuple[SheetGrid, list[str]]:
    """The sheet asked for; else the active one, or failing that the first, that holds a table."""
    with _Reader(path, progress) as reader:
        names, visible = reader.receive()
        if options.sheet is not None:
            return reader.sheet(_spelt_as_in(names, options.sheet), options), names
        fallback = None
        for name in visible or names:
            grid = reader.sheet(name, options)
            if grid.head and find_layout(grid.head, ImportOptions()).is_table:
                return grid, names
            fallback = fallback or (grid if grid.head else None)
    if not fallback:
        raise InputError(_("The workbook is empty."))
    return fallback, names


def _spelt_as_in(names: list[str], typed: str) -> str:
    alike = [name for name in names if name.strip().casefold() == typed.strip().casefold()]
    if not alike:
        message = _("There is no sheet “{name}”. The sheets are: {names}.")
        raise InputError(message.format(name=typed, names=", ".join(names)), "sheet")
    return typed if typed in alike else alike[0]


class _Reader:
    """Starts the process that reads a workbook, asks it for sheets, and ends it on leaving."""

    def __init__(self, path: Path, progress: Progress):
        self._progress = progress
        self._expected_seconds = 0.2 + path.stat().st_size / _BYTES_A_SECOND
        self._started = time.monotonic()
        # Forking a process that has threads can deadlock, and Windows cannot fork at all.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=serve, args=(path, far_end), daemon=True)
        with far_end:
            self._process.start()

    def __enter__(self) -> "_Reader":
        return self

    def __exit__(self, *_error: object) -> None:
        self._process.kill()
        self._process.join()
        self._process.close()
        self._pipe.close()

    def receive(self) -> Any:
        try:
            while True:
                elapsed = time.monotonic() - self._started
                self._progress(1 - 0.2 ** (elapsed / self._expected_seconds))
                if self._pipe.poll(0.02):
                    break
            message = self._pipe.recv()
        except (EOFError, OSError):
            message = "aborted"
        if isinstance(message, str):
            raise InputError(_(_FAILURES.get(message, _DAMAGED)))
        return message

    def sheet(self, name: str, options: ImportOptions) -> SheetGrid:
        self._pipe.send(name)
        first_column, uncalculated = self.receive()
        blocks = []
        for numbers, columns in iter(self.receive, None):
            check_size(1, len(columns))
            cells = [np.frombuffer(c) if isinstance(c, array) else c for c in columns]
            blocks.append(Block(np.array(numbers, np.int64), cells))
        return SheetGrid(name, blocks, options, first_column, uncalculated)
