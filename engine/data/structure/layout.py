"""Finds the table among the first rows of a file: its titles, its header and its first row."""

from dataclasses import dataclass

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.data.cells.cell_kind import attribute_rows, names_periods
from engine.data.cells.missing_codes import Codes
from engine.data.grid import Row
from engine.data.options import ImportOptions
from engine.data.structure.comments import without_comments
from engine.data.structure.header import find_header, may_be_observation
from engine.data.structure.names import is_unit_row
from engine.data.structure.survey import Survey

_REPORT_TITLE = "SUMMARY OUTPUT"  # Excel's regression report, in English and in Chinese


@dataclass(frozen=True)
class TableLayout:
    """Where a table stands among the first rows of its file."""

    above: list[Row]  # titles, comments and earlier tables
    header: list[Row]
    body: list[Row]  # as far as the head goes
    sample: list[Row]  # the rows of the body that are surely observations
    is_table: bool  # rather than a cover page or a report
    is_header_in_doubt: bool  # its numbers may as well be the first observation

    @property
    def dates_across(self) -> bool:
        return any(names_periods(row, self.sample) for row in self.header)


def find_layout(head: list[Row], options: ImportOptions, stacks: bool = True) -> TableLayout:
    """`stacks` is off where any line of words splits into cells, and so may look like a header."""
    header_row, codes = options.header_row, Codes(options.missing)
    attributes = attribute_rows(head, header_row)
    rows = [row for row in head if row not in attributes and row.number >= (header_row or 0)]
    if header_row:
        survey = largest = Survey(_from_header(rows, header_row), stacks, codes, is_headed=True)
        top, start = 0, 1 + (len(survey.rows) > 2 and is_unit_row(survey.rows[1]))
    else:
        survey = largest = Survey(without_comments(rows), stacks, codes)
        while earlier := _earlier_table(survey):
            survey = earlier
        top, start = find_header(survey)
        start = top if header_row == 0 else start
    header, body = survey.rows[top:start], survey.rows[start:]
    first = body[0].number if body else 0
    headed = {row.number for row in header}
    return TableLayout(
        [row for row in head if row.number < first and row.number not in headed],
        header,
        body,
        survey.observations(start) or body,
        largest.is_table() and head[0].opening != _REPORT_TITLE,
        not header_row and start == top + 1 and may_be_observation(survey, top),
    )


def _from_header(rows: list[Row], header_row: int) -> list[Row]:
    if not rows or rows[0].number != header_row:
        message = _("Row {row} is empty, so it cannot be the header.")
        raise InputError(message.format(row=header_row), "header_row")
    under = without_comments(rows[1:])
    header = without_comments([rows[0], *under])[0]
    return [header if header.number == header_row else rows[0], *under]


def _earlier_table(survey: Survey) -> Survey | None:
    """A smaller table above comes first, unless it is only a list of settings or results."""
    top, _start = find_header(survey)
    if top < 3:
        return None
    earlier = Survey(survey.rows[:top], survey.stacks, survey.codes)
    first, start = find_header(earlier)
    rows = earlier.observations(start)
    is_headed = start > first and not earlier.fits[start - 1]
    is_headed = is_headed and (survey.stacks or earlier.touches(start))
    if earlier.value_columns == survey.value_columns and earlier.width == survey.width:
        is_ample = len(rows) >= 3 and len(survey.value_columns) > 1
        is_plain = len(rows) >= 2 if is_headed else is_ample
    else:
        lengths = {len(row.cells) for row in (*earlier.rows[first:start][-1:], *rows)}
        is_full = len(rows) >= 3 and len(earlier.value_columns) > 1 and len(lengths) == 1
        is_plain = is_full and (is_headed or not start)
    return earlier if is_plain else None
