"""Opens a file, or pasted cells, as a Table with its Receipt."""

import io
import re
from pathlib import Path
from typing import Any, BinaryIO

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress, part, unwatched
from engine.core.table import Table
from engine.core.wording import name_of
from engine.data.files.encoding import binary_error
from engine.data.files.stored_sheet import XLS_START
from engine.data.files.text import TextGrid
from engine.data.options import ImportOptions
from engine.data.reading import Reading
from engine.data.receipt import Receipt
from engine.data.source import Source

_WORKBOOK = (b"PK\x03\x04", XLS_START)
_MARKUP = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<(\?xml|!doctype|html|table|meta|head)|\[?\s*\{\s*\")", re.I
)


def load(
    path: Path,
    options: ImportOptions | None = None,
    progress: Progress = unwatched,
    like: Receipt | None = None,
) -> Source:
    options = options or ImportOptions()
    try:
        return Source(*_read_file(path, options, progress, like), options, path=path)
    except FileNotFoundError:
        raise InputError(_("There is no file “{path}”.").format(path=path)) from None
    except OSError as error:
        if path.is_dir():
            raise InputError(_("“{path}” is a folder, not a file.").format(path=path)) from None
        message = _("“{path}” cannot be opened: {reason}.")
        raise InputError(message.format(path=path, reason=error.strerror or error)) from None
    except MemoryError:
        raise InputError(_("There is not enough memory to open this table.")) from None


def load_like(path: Path, source: Source, progress: Progress = unwatched) -> Source:
    """A second file with columns of `source`, read as that was wherever it could go either way."""
    like = source.receipt

    def read(**overrides: Any) -> Source:
        return load(path, ImportOptions(missing=like.taken.missing, **overrides), progress, like)

    def shared(found: Source) -> int:
        return len(set(found.table.names) & set(source.table.names))

    found = read()
    # A few short words can pass for text in several encodings.
    encodings = {found.receipt.taken.encoding or "utf", like.taken.encoding or "utf"}
    if len(encodings) == 2 and not any(name.lower().startswith("utf") for name in encodings):
        found = max(read(encoding=like.taken.encoding), found, key=shared)
    if not shared(found) and like.taken.transpose:
        found = max(found, read(encoding=found.options.encoding, transpose=True), key=shared)
    if not shared(found) and not like.header_rows:
        found = max(found, read(encoding=found.options.encoding, header_row=0), key=shared)
    return found


def load_pasted(
    text: str, options: ImportOptions | None = None, progress: Progress = unwatched
) -> Source:
    options = options or ImportOptions()
    if not text.strip():
        raise InputError(_("There is nothing to paste. Copy some cells first."))
    # With its line end, a short last row is not taken for a file that was cut off.
    file = io.BytesIO((text.rstrip("\r\n") + "\n").encode(errors="replace"))
    as_utf8 = options.changed(encoding="utf-8")
    table, receipt = _read_text(_("Pasted cells"), file, as_utf8, progress)
    return Source(table, receipt.taking(encoding=None), options, pasted=text)


def _read_file(
    path: Path, options: ImportOptions, progress: Progress, like: Receipt | None
) -> tuple[Table, Receipt]:
    with path.open("rb") as opened:
        file = opened if opened.seekable() else io.BytesIO(opened.read())
        start = file.read(200)
        if start.startswith(b"%PDF"):
            raise binary_error()
        if _MARKUP.match(start):
            message = _("The file is a web page, XML or JSON. Save its table as xlsx or CSV first.")
            raise InputError(message)
        if start.startswith(_WORKBOOK) and path.suffix.lower() == ".dlab":
            message = _(
                "“{name}” is a project, not a table. Open it from the File menu, or run it with "
                "“descent-lab run”."
            )
            raise InputError(message.format(name=path.name))
        if not start.startswith(_WORKBOOK):
            return _read_text(name_of(path), file, options, progress, like)
    return _read_workbook(path, options, progress, like)


def _read_workbook(
    path: Path, options: ImportOptions, progress: Progress, like: Receipt | None
) -> tuple[Table, Receipt]:
    from engine.data.files.workbook import open_sheet

    grid, sheets = open_sheet(path, options, part(progress, 0, 0.9))
    try:
        reading = Reading(grid, options, None, part(progress, 0.9, 1), like)
        table, receipt = reading.result(name_of(path))
    except InputError as error:
        if not error.field:
            grid.refuse_formulas()  # they may be why the sheet seems to have no rows
        raise
    cells = grid.uncalculated_cells(reading.numbers)
    return table, receipt.taking(sheet=grid.name).changed(sheets=tuple(sheets), uncalculated=cells)


def _read_text(
    name: str,
    file: BinaryIO,
    options: ImportOptions,
    progress: Progress,
    like: Receipt | None = None,
) -> tuple[Table, Receipt]:
    progress = part(progress, 0, 1)
    grid = TextGrid(file, options, progress)
    table, receipt = Reading(grid, options, grid.separator, progress, like).result(name)
    receipt = receipt.taking(encoding=grid.encoding, separator=grid.separator)
    # A name over 1,5 and 2,5 may as well be a title over two columns.
    may_split = len(table.columns) == 1 and not options.separator and receipt.taken.decimal == ","
    if like and table.names[0] in like.taken.column_types:
        may_split = False
    misfit = receipt.header_misfit or may_split
    return table, receipt.changed(cut_off=grid.cut_off, header_misfit=misfit)
