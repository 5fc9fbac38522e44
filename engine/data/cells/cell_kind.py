"""What a cell or a row looks like by itself, before the table has been found."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from typing import Literal

from engine.data.cells.dates import is_month, parse_date
from engine.data.cells.numbers import parse_number
from engine.data.cells.units import unit_of
from engine.data.grid import Raw, Row, is_missing, is_stand_in, text_of

CellKind = Literal["blank", "number", "quantity", "date", "word"]  # a quantity has a unit

VALUES: tuple[CellKind, ...] = ("number", "quantity", "date")
FIRST_YEAR, LAST_YEAR = 1700, 2100

_YEAR = re.compile(r"(\d{4})(?:年| \[YR\1\])?")  # the World Bank writes "2019 [YR2019]"
_CAPTION = re.compile(r":$|: |：|^#.|^(?:表|Table) ?\d")
_ATTRIBUTE = re.compile(
    r"频[率度]|单位|指标(?:ID|代码)|(?:数据)?来源|时间区间|更新时间|frequency|units?|source", re.I
)


@lru_cache(maxsize=4096)
def cell_kind(cell: Raw) -> CellKind:
    if parse_number(cell, ".") is not None or parse_number(cell, ",") is not None:
        return "number"
    if is_missing(cell):
        return "blank"
    text = text_of(cell)
    is_date = re.search(r"\d", text) and any(
        parse_date(text, f) is not None for f in ("dmy", "mdy", "ymd", "clock")
    )
    return "date" if is_date else "quantity" if unit_of(text) else "word"


def is_detail(row: Row) -> bool:
    """As in "Exported:, 2024-01-31"."""
    return row.opening.endswith((":", "：", "="))


def is_caption(row: Row) -> bool:
    """As in "Source: the lab", "# exported today" or "Table 3"."""
    return bool(_CAPTION.search(row.opening))


def value_places(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row.cells) if cell_kind(cell) in VALUES]


def year_in(cell: Raw) -> int | None:
    match = _YEAR.fullmatch(text_of(cell))
    return int(match[1]) if match and FIRST_YEAR <= int(match[1]) <= LAST_YEAR else None


def is_period(cell: Raw) -> bool:
    """A year, a month such as 202401, or any date."""
    return year_in(cell) is not None or cell_kind(cell) == "date" or is_month(text_of(cell))


def heads(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row names the columns of the rows below it, the first of which has values."""
    if not below or is_caption(row):
        return False
    if any(cell_kind(cell) in VALUES for cell in row.cells):
        return names_periods(row, below)
    cells = [text_of(row.cell(index)) for index in value_places(below[0])]
    names = [cell for cell in cells if cell_kind(cell) == "word" and not is_stand_in(cell)]
    is_title = row.filled == below[0].filled[:1] and len(below[0].filled) > 1
    are_alike = len(set(names)) == 1 < len(names)  # as in "Ann, ill, ill"
    return len(names) * 2 >= len(cells) > 0 and not is_title and not are_alike


def names_periods(row: Row, below: Sequence[Row]) -> bool:
    """As in "Region, 2019, 2020", over values that are not years."""
    if not all(is_period(cell) for cell in row.cells if cell_kind(cell) in VALUES):
        return False
    places = [index for index in row.filled if is_period(row.cells[index])]
    if len({row.cells[at] for at in places}) < 2 or len(places) * 3 < len(row.cells) - places[0]:
        return False
    years = filter(None, (year_in(row.cells[index]) for index in places))
    steps = [later - earlier for earlier, later in pairwise(years)]
    runs_one_way = len(steps) > 1 and min(steps) * max(steps) > 0
    under = (other.cell(index) for other in below for index in places)
    cells = list(islice((cell for cell in under if not is_missing(cell)), 60))
    is_run = runs_one_way or all(abs(step) <= 10 for step in steps)
    periods = sum(map(is_period, cells))
    if runs_one_way and set(steps) <= {1, -1}:  # no chance, even over figures near 2000
        return periods < len(cells)
    return is_run and bool(cells) and periods * 4 <= len(cells)


def attribute_rows(head: list[Row], header_row: int | None) -> list[Row]:
    """Data services put rows such as "Frequency" and "Source" between the names and the dates."""
    first = next((at for at, row in enumerate(head[:20]) if _opens_with_date(row)), 0)
    rows = list(takewhile(lambda row: _ATTRIBUTE.fullmatch(row.opening), reversed(head[1:first])))
    return [row for row in reversed(rows) if row.number != header_row] if len(rows) > 1 else []


def _opens_with_date(row: Row) -> bool:
    return cell_kind(row.opening) == "date" or year_in(row.opening) is not None
