"""Which of the surveyed rows are the header, as against titles, settings and odd observations."""

import re
from itertools import pairwise

from engine.data.cells.cell_kind import is_caption, is_detail, is_period
from engine.data.grid import text_of
from engine.data.structure.names import is_unit_row
from engine.data.structure.survey import Survey

_MOST_HEADER_ROWS = 4
_LONGEST_GROUP_NAMES = 24


def find_header(survey: Survey) -> tuple[int, int]:
    """Where the header starts and where the body starts: the same row if there is none."""
    if not survey.value_columns:
        places = range(len(survey.rows))
        wide = (at for at in places if len(survey.rows[at].cells) >= survey.width)
        top = next((at for at in wide if not survey.is_lone(at)), 0)
        return top, top + 1
    data = [at for at in survey.run if survey.is_data(at)] or [survey.run[-1]]
    # Export details such as "Rows, 31" can touch the table, but fill little of it.
    full = (at for at in data[:10] if survey.fits[at] * 2 > len(survey.value_columns))
    first = next(full, data[0])
    last = first if _counts_columns(survey, first) else _header_above(survey, first)
    if last is None:
        for at in reversed(range(first)):
            if _is_shaped_like_data(survey, at):
                first = at
            elif not (survey.is_lone(at) or _is_outage(survey, at)) or survey.fits[at]:
                break
        return first, first + _names_columns(survey, first)
    top = last
    while last - top + 1 < _MOST_HEADER_ROWS and _stacks_on(survey, top):
        top -= 1
    return top, last + 1 + _continues_header(survey, last + 1)


def _is_shaped_like_data(survey: Survey, at: int) -> bool:
    """It has the table's cells, and no names where values belong, though it may lack them."""
    row = survey.rows[at]
    if is_detail(row) or is_caption(row) or survey.is_header(at):
        return False
    if survey.fits[at] and survey.touches(at + 1) and survey.is_data(at + 1):
        return True
    is_named = any(survey.is_name(at, index) for index in survey.value_columns)
    is_title = survey.is_lone(at) and not survey.fits[at] and not _is_like_next_names(survey, at)
    return len(row.cells) == survey.width and not is_named and not is_title


def _is_like_next_names(survey: Survey, at: int) -> bool:
    """A name without values, as against a title, touches the others and is of their size."""
    corner = survey.columns[0]
    longest = max(len(survey.text(other, corner)) for other in survey.run)
    is_alike = corner not in survey.value_columns and len(survey.text(at, corner)) <= longest * 1.5
    return is_alike and survey.touches(at + 1)


def _header_above(survey: Survey, first: int) -> int | None:
    headers = [at for at in range(first) if survey.is_header(at) and not _is_outage(survey, at)]
    if not headers:
        return None
    last = headers.pop()
    if is_detail(survey.rows[last]) and not survey.touches(last + 1):
        return None
    if _ends_settings(survey, last):
        return None
    for place, header in enumerate(headers):
        if all(_is_slip(survey, at, header) for at in (last, *headers[place + 1 :])):
            last, headers = header, headers[:place]
            break
    while headers and (
        _interrupts(survey, last, headers[-1]) or _is_slip(survey, last, headers[-1])
    ):
        last = headers.pop()
    return last


def _is_outage(survey: Survey, at: int) -> bool:
    """As in "error, error": one word for all the values, straight after an observation."""
    words = {survey.text(at, index) for index in survey.value_columns}
    is_uniform = len(words) == 1 < len(survey.value_columns)
    return is_uniform and survey.touches(at) and survey.fits[at - 1] == len(survey.value_columns)


def _ends_settings(survey: Survey, at: int) -> bool:
    """An instrument lists settings such as "NPOINTS, 12", and then gives no header."""
    corner = survey.columns[0]
    if corner not in survey.value_columns or at < 2:
        return False
    return all(
        survey.kinds[row][corner] == "word"
        and not survey.recurs(row, corner)
        and survey.fits[row]
        and len(survey.rows[row].filled) == 2
        for row in range(at - 2, at + 1)
    )


def _interrupts(survey: Survey, at: int, header: int) -> bool:
    """A repeated header, or a row of words, can come after the table's first few rows."""
    whole = len(survey.value_columns)
    values = sum(whole for n in range(header, at) if survey.fits[n] == whole and survey.is_data(n))
    repeats = survey.rows[header].text == survey.rows[at].text
    return values > 0 if repeats else values > 1 and survey.touches(at)


def _is_slip(survey: Survey, at: int, header: int) -> bool:
    """An observation with an odd cell, under a header that names every column of values."""
    if survey.fits[header] or any(survey.kinds[header][i] == "blank" for i in survey.value_columns):
        return False
    has_value = any(_starts_as_value(survey, at, index) for index in survey.value_columns)
    below = [row for row in survey.rows[at + 1 : at + 50] if row.cells != survey.rows[at].cells]
    has_category = any(
        survey.kinds[at][index] == "word"
        and any(row.cell(index) == survey.rows[at].cell(index) for row in below)
        for index in set(survey.columns) - set(survey.value_columns)
    )
    has_stand_in = all(
        survey.recurs(at, index) and survey.text(at, index) != survey.text(header, index)
        for index in survey.value_columns
    )
    is_observation = has_value or has_category or has_stand_in or _is_absent(survey, at, header)
    is_near = survey.touches(at) and not any(_parts_rows(survey, n) for n in range(header + 1, at))
    return is_observation and is_near and not is_caption(survey.rows[header])


def _starts_as_value(survey: Survey, at: int, index: int) -> bool:
    """A year is a value only over more years: over other figures it is a name."""
    cell, under = survey.text(at, index), survey.text(at + 1, index)
    is_name = is_period(cell) and not is_period(under)
    return bool(re.match(r"[<>~≈]? ?-?[\d.]+(?![\d./])", cell)) and not is_name


def _is_absent(survey: Survey, at: int, header: int) -> bool:
    """As in "Ann, absent, absent": a name of its own, and one word for all of its values."""
    words = {survey.text(at, index) for index in survey.value_columns}
    corner = survey.columns[0]
    name = "" if corner in survey.value_columns else survey.text(at, corner)
    is_uniform = len(words) == 1 < len(survey.value_columns) and not is_unit_row(survey.rows[at])
    is_named = name not in ("", survey.text(header, corner))
    return is_named and is_uniform


def _parts_rows(survey: Survey, at: int) -> bool:
    return not survey.fits[at] and not (survey.touches(at) and survey.is_header(at))


def _counts_columns(survey: Survey, at: int) -> bool:
    """The 0, 1, 2 that pandas writes for names."""
    names, cells = _numbers_over_cells(survey, at)
    places = [index for index in survey.value_columns if survey.kinds[at][index] == "number"]
    if at or not cells or names != [str(index - places[0]) for index in places]:
        return False
    over_decimals = len(names) > 2 and not any(map(str.isdigit, cells))
    return over_decimals or (survey.columns[0] == 0 and not survey.text(at, 0))


def _numbers_over_cells(survey: Survey, at: int) -> tuple[list[str], list[str]]:
    columns = [i for i in survey.value_columns if survey.kinds[at][i] == "number"]
    cells = [text_of(row.cell(i)) for row in survey.rows[at + 1 : at + 20] for i in columns]
    return [survey.text(at, index) for index in columns], cells


def may_be_observation(survey: Survey, at: int) -> bool:
    """A header whose names are mostly numbers like those under it."""
    return survey.fits[at] * 2 > len(survey.value_columns) and not _counts_columns(survey, at)


def _names_columns(survey: Survey, at: int) -> bool:
    signs = _has_corner_name, _counts_columns, _is_series
    return survey.is_header(at) or any(sign(survey, at) for sign in signs)


def _is_series(survey: Survey, at: int) -> bool:
    """As in "sample, 400, 450, 500" over decimals, or "name, 1, 2, 3, total"."""
    names, cells = _numbers_over_cells(survey, at)
    if at or survey.kinds[0][survey.columns[0]] != "word" or not all(map(str.isdecimal, names)):
        return False
    numbers = filter(str.isdecimal, map(text_of, survey.rows[0].cells))
    steps = {int(b) - int(a) for a, b in pairwise(numbers)}
    is_series = len(steps) == 1 and min(steps) > 0 and (len(names) > 2 or names == ["1", "2"])
    is_series = is_series or (len(names) == 1 and is_period(names[0]))
    over_decimals = len(cells) >= 3 * len(names) and not any(map(str.isdigit, cells))
    has_word = any(survey.kinds[0][i] == "word" for i in survey.value_columns)
    names_another = len(names) > 2 and has_word
    return is_series and (over_decimals or names_another)


def _has_corner_name(survey: Survey, at: int) -> bool:
    """As in "dose, 0.5, 1, 2": only the first column's name is a word."""
    corner = survey.columns[0]
    is_word = survey.kinds[at][corner] == "word" and survey.text(at, corner)[0].isalpha()
    return corner in survey.value_columns and is_word and not survey.is_odd_value(at, corner)


def _stacks_on(survey: Survey, top: int) -> bool:
    """Whether the row above belongs to the header too."""
    if not survey.touches(top) or survey.is_lone(top - 1):
        return False
    if is_unit_row(survey.rows[top]):
        return True
    row = survey.rows[top - 1]
    is_wide = len(row.cells) >= min(survey.width, len(survey.rows[top].cells)) > 1
    if len(row.filled) < max(len(survey.rows[top].filled), len(survey.value_columns)):
        # The names of groups, unless they are few and long.
        is_title = len(row.filled) <= 2 and len(row.text) > _LONGEST_GROUP_NAMES
    else:
        is_title = survey.fits[top - 1] > 0
    is_title = is_title or is_caption(row)
    return survey.stacks and is_wide and not is_title and not survey.is_data(top - 1)


def _continues_header(survey: Survey, at: int) -> bool:
    """A sparse row of units, or a row of its own for the name of the dates."""
    if at >= len(survey.rows) - 1 or survey.fits[at]:
        return False
    over_dates = survey.value_columns.get(survey.columns[0]) == "date"
    is_padded = len(survey.rows[at].cells) == survey.width
    return is_unit_row(survey.rows[at]) or (over_dates and is_padded and survey.is_lone(at))
