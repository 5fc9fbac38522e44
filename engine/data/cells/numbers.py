"""Numbers as people write them. Each is rounded once, by `float`, from its written digits."""

import math
import re
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Vector
from engine.data.grid import Raw, narrow
from engine.data.options import Mark
from engine.data.receipt import Trait

OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}

_SCALES = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9, "T": 12}
_SCALES |= {"千": 3, "万": 4, "萬": 4, "百万": 6, "千万": 7, "亿": 8, "億": 8, "万亿": 12}
# "300 K" is a temperature, so a K must touch its number.
_SCALE = "|".join(name if name in "kKT" else f" ?{name}" for name in _SCALES)
_CURRENCY = r"(?:(?:US|HK|NT|[ACRS])?\$|[€£¥₩₹₽]|USD|EUR|GBP|CNY|RMB|JPY|CHF|[美港]?元|円)"
_BRACKETS = re.compile(rf"({_CURRENCY}?) *\(([^-+]+)\) *(%|{_CURRENCY}|)")
# Eurostat marks a break, an estimate, a provisional value and so on with letters after it.
_FLAGS = r" [bdefpru]{1,3}"
_AS_TEXT = re.compile(r"""'(.*?)'?|="(.*)\"""")  # how exports stop a spreadsheet from converting


def _digits(mark: Mark) -> str:
    point, group = re.escape(mark), re.escape(OTHER_MARK[mark])
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    decimals = r"\.\d*" if mark == "." else r",\d+"  # "7." is a number, but "7," is a list
    return rf"(?:{grouped}|\d+)(?:{decimals})?|{point}\d+"


_NUMBER = {
    mark: re.compile(
        rf"(?P<sign>[-+]?) *(?:{_CURRENCY} *(?P<inner_sign>[-+]?))?(?P<digits>{_digits(mark)})"
        rf"(?:[eE](?P<power>[-+]?\d{{1,4}})|(?P<scale>{_SCALE}))? *(?:%|{_CURRENCY})?(?P<minus>-?)"
        rf"(?:{_FLAGS})?",
        re.ASCII,
    )
    for mark in OTHER_MARK
}
_ORDINARY = {mark: re.compile(rf"-?[0-9]{{1,99}}(?:[{mark}][0-9]+)?") for mark in OTHER_MARK}
_TIDY_LINES = {
    mark: re.compile(
        rf"(?:{_ORDINARY[mark].pattern}\n"
        rf"| *+(?:[-+]?\$?(?:{_digits(mark)})(?:[eE][-+]?\d\d?)?%? *+)?\n)*+",
        re.ASCII,
    )
    for mark in OTHER_MARK
}
_TO_PLAIN = {mark: str.maketrans(mark, ".", OTHER_MARK[mark] + " '$%") for mark in OTHER_MARK}


def parse_number(cell: Raw, mark: Mark) -> float | None:
    if not isinstance(cell, str):
        return cell if math.isfinite(cell) else None
    if _ORDINARY[mark].fullmatch(cell):
        return float(cell.replace(",", "."))
    text = unwrapped(cell)
    if len(text) == 5 and text.endswith("年"):
        text = text[:4]
    if bracketed := text.count("(") == 1 and _BRACKETS.fullmatch(text):
        text = "-" + "".join(bracketed.groups()).strip()
    match = _NUMBER[mark].fullmatch(text)
    if not match:
        return None
    sign = match["sign"] + (match["inner_sign"] or "") + match["minus"]
    if len(sign) > 1:
        return None
    power = match["power"] or _SCALES.get((match["scale"] or "").strip(), 0)
    value = float(f"{sign}{match['digits'].translate(_TO_PLAIN[mark])}e{power}")
    return value if math.isfinite(value) else None


def parse_tidy_numbers(lines: str, mark: Mark) -> Vector | None:
    """A whole column at once, a cell to a line, if none needs `parse_number`'s closer look."""
    if not _TIDY_LINES[mark].fullmatch(lines + "\n"):
        return None
    cells = lines.translate(_TO_PLAIN[mark]).split("\n")
    values = np.array([cell or "nan" for cell in cells] if "" in cells else cells, np.float64)
    return None if np.isinf(values).any() else values


def unwrapped(cell: str) -> str:
    text = narrow(cell)
    wrapped = _AS_TEXT.fullmatch(text)
    return (wrapped[1] or wrapped[2] or "") if wrapped else text


def is_unwrapped(lines: str) -> bool:
    """Whether `unwrapped` would leave every line as it is."""
    return lines.isascii() and "'" not in lines and "=" not in lines


def scales_in(cells: Sequence[str]) -> set[str]:
    """The K, M or 万 that follow these numbers."""
    found = re.findall(rf"\d({_SCALE})(?![A-Z])", narrow("\n".join(cells)))
    return {scale.strip() for scale in found}


def traits_of(cells: Sequence[str], mark: Mark) -> set[Trait]:
    """What was done to these numbers that the user should know of."""
    text = narrow("\n".join(cells))
    found: dict[Trait, object] = {
        "decimal_comma": mark == "," and "," in text,
        "thousands": OTHER_MARK[mark] in text or re.search(r"[ '](?<=\d.)\d", text),
        "percent": "%" in text,
        "brackets": "(" in text,
    }
    if not text.isascii() or text.encode().translate(None, b"0123456789.,+-eE%() \n"):
        found["currency"] = re.search(_CURRENCY, text)
        found["flags"] = re.search(rf"(?m)\d{_FLAGS}$", text)
        found["scale"] = re.search(rf"\d(?:{_SCALE})", text)
    return {trait for trait, present in found.items() if present}
