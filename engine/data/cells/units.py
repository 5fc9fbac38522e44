"""Numbers written with their unit, such as "3 kg"."""

import re

from engine.data.cells.numbers import parse_number
from engine.data.grid import Raw, narrow

_SIMPLE = (
    r"(?:[kcdmµμunp]?(?:m|g|s|l|L|mol)|[kMGmµμu]?(?:W|Wh|V|Hz|Pa|J|N|Ω|eV|bar|cal)|[mµμun][AM]|mAh"
    r"|K[gGm]|hPa|mmHg|atm|psi|ppm|ppb|rpm|dB|[kKMGT]B|IU|ha|cc|hp|mpg|mph|kph|oz|lbs?|ft|in|mi|t|h"
    r"|sq ?ft|pcs|° ?[CF]?|[℃℉‰㎡]|(?:sec|second|min|minute|hr|hour|day|week|month|yr|year|mile"
    r"|gram|ton|tonne|met(?:er|re)|lit(?:er|re)|degree)s?"
    r"|(?:平方|立方)?(?:[千厘毫]?米|公里)|[千毫]?克|公?斤|[吨噸亩岁歲天年周秒度人个件次台分]|毫?升"
    r"|公顷|平米|小时|分钟|个月|摄氏度|千瓦时?)(?:\^?[23]|[²³])?"
)
# A capital that touches its digits makes a code, as in 1A, or a scale, as in 3K.
_QUANTITY = re.compile(
    r"(?![-+\d.,]*$)"  # most cells are bare numbers, and this passes over them quickly
    rf"(?P<number>.*?\d(?:[万亿])?)"
    rf"(?: ?(?P<unit>(?:{_SIMPLE}|元(?=/))(?:[/·]{_SIMPLE})*)| (?P<capital>[AKCF]))"
)


def split_unit(cell: Raw) -> tuple[Raw, str]:
    """The cell less its unit, and the unit if it has one that we know."""
    match = isinstance(cell, str) and len(cell) < 60 and _QUANTITY.fullmatch(narrow(cell))
    if not match:
        return cell, ""
    return match["number"], (match["unit"] or match["capital"]).replace("℃", "°C")


def unit_of(cell: Raw) -> str:
    """Empty unless the cell is a number and a unit."""
    number, unit = split_unit(cell)
    is_quantity = unit and any(parse_number(number, mark) is not None for mark in (".", ","))
    return unit if is_quantity else ""


def is_same_unit(one: str, other: str) -> bool:
    """As "day" and "days" are, but not "m" and "ms"."""
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) > 1 and long == short + "s")
