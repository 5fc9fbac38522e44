"""Cells as the tab-separated text that spreadsheets paste."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine.core.progress import Progress, unwatched
from engine.core.sheet import Cell, Sheet
from engine.export.workbook import BLOCK_CELLS, spreadsheet_text


def tab_separated(
    sheet: Sheet, spans: Iterable[range], columns: Sequence[int], progress: Progress = unwatched
) -> Iterator[str]:
    """These spans of rows in full precision, a piece at a time. Whole columns have headers."""
    is_chosen = np.zeros(len(sheet), bool)
    for span in spans:
        is_chosen[span.start : span.stop] = True
    rows, step = np.flatnonzero(is_chosen), BLOCK_CELLS // max(len(columns), 1) + 1
    if sheet.headers and len(rows) == len(sheet) and len(rows) * len(columns) > 1:
        yield _lines([[sheet.headers[place] for place in columns]]) + "\n"
    for first in range(0, len(rows), step):
        progress(first / len(rows))
        some = rows[first : first + step].tolist()
        block = ([sheet.columns[place][row] for row in some] for place in columns)
        yield "\n" * bool(first) + _lines(zip(*block, strict=True))


def _lines(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    writer.writerows(map(spreadsheet_text, row) for row in rows)
    return text.getvalue().removesuffix("\n")
