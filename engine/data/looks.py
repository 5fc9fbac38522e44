"""What a cell or a row looks like by itself, before the table has been found."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from engine.data.dates import parse_date
from engine.data.grid import Raw, Row, is_missing, text_of
from engine.data.numbers import parse_number
from engine.data.units import unit_of

Sort = Literal["blank", "number", "quantity", "date", "word"]  # a quantity has a unit

_CAPTION = re.compile(r":$|: |：|^#.|^(?:表|Table) ?\d")
_ATTRIBUTE = re.compile(
    r"频[率度]|单位|指标(?:ID|代码)|(?:数据)?来源|时间区间|更新时间|frequency|units?|source", re.I
)


@lru_cache(maxsize=4096)
def sort_of(cell: Raw) -> Sort:
    if parse_number(cell, ".") is not None or parse_number(cell, ",") is not None:
        return "number"
    if is_missing(cell):
        return "blank"
    text = text_of(cell)
    is_date = re.search(r"\d", text) and any(
        parse_date(text, f) is not None for f in ("dmy", "mdy", "ymd")
    )
    return "date" if is_date else "quantity" if unit_of(text) else "word"


def is_detail(row: Row) -> bool:
    """As in "Exported:, 2024-01-31"."""
    return row.opening.endswith((":", "：", "="))


def is_caption(row: Row) -> bool:
    """As in "Source: the lab", "# exported today" or "Table 3"."""
    return bool(_CAPTION.search(row.opening))


def is_year(text: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d年?", text))


def attribute_rows(head: list[Row], header_row: int | None) -> list[Row]:
    """Data services put rows such as "Frequency" and "Source" between the names and the dates."""
    first = next((at for at, row in enumerate(head[:20]) if _opens_with_date(row)), 0)
    rows = list(takewhile(lambda row: _ATTRIBUTE.fullmatch(row.opening), reversed(head[1:first])))
    return [row for row in reversed(rows) if row.number != header_row] if len(rows) > 1 else []


def _opens_with_date(row: Row) -> bool:
    return sort_of(row.opening) == "date" or is_year(row.opening)
