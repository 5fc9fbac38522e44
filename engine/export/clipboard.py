"""Cells as the tab-separated text that spreadsheets paste."""

import csv
import io
from collections.abc import Sequence

from engine.arrays import Indices
from engine.export.workbook import spreadsheet_text
from engine.progress import Progress, unwatched
from engine.sheet import Sheet


def tab_separated(
    sheet: Sheet, rows: Indices, columns: Sequence[int], progress: Progress = unwatched
) -> str:
    """In full precision. Whole columns come with their headers."""
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    if sheet.headers and len(rows) == len(sheet) and len(rows) * len(columns) > 1:
        writer.writerow(spreadsheet_text(sheet.headers[place]) for place in columns)
    for done, row in enumerate(rows.tolist()):
        progress(done / len(rows))
        writer.writerow(spreadsheet_text(sheet.columns[place][row]) for place in columns)
    return text.getvalue().removesuffix("\n")
