"""One name for each column, from a header of any number of rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from engine.data.grid import Row, is_missing, text_of

_UNIT = re.compile(
    r"[(\[（【].*[)\]）】]|[$€£¥%‰℃]|°[CF]?|[kcmµμn]?(?:m[23²³]?|g|s|l|mol)(?:/\w+)?|mL|L|h|min|k?Pa|k?Hz"
    r"|k?Wh?|kN|ppm|USD|EUR|CNY|RMB|pcs|units?|years|days|[万亿千]?(?:美?元|人|吨|公顷|平方米)|千克|公斤|[厘千]?米"
)


def is_unit_row(row: Row) -> bool:
    cells = [text_of(cell) for cell in row.cells if not is_missing(cell)]
    units = [cell for cell in cells if _UNIT.fullmatch(cell)]
    # "m, s" could as well be names.
    return len(units) * 3 >= len(cells) * 2 and any(len(u) > 1 or not u.isalpha() for u in units)


def headings(header: Sequence[Row], width: int) -> tuple[list[str], list[str]]:
    """Each column's name, blank if it has none, and all that the header says over it.

    Units and group names stay out of a name, unless it would be blank or repeated without them.
    """
    rows = [[_tidy(text_of(row.cell(index))) for index in range(width)] for row in header]
    if not rows:
        return [""] * width, [""] * width
    corner = (
        rows.pop()[0]
        if len(rows) > 1 and header[-1].filled == [0] and not is_unit_row(header[-1])
        else ""
    )
    units = [at > 0 and is_unit_row(header[at]) for at in range(len(rows))]
    named = [any(column) for column in zip(*rows, strict=True)]
    variety = [len(set(row[1:]) - {""}) if width > 2 else sum(map(bool, row)) for row in rows]
    most = max(count for count, is_units in zip(variety, units, strict=True) if not is_units)
    main = [at for at, count in enumerate(variety) if count >= most and not units[at]]
    spread = [
        _spread(row, named) if at < main[-1] and at not in main else row
        for at, row in enumerate(rows)
    ]
    short = [_joined([rows[at][index] for at in main]) for index in range(width)]
    full = [_joined(column) for column in zip(*spread, strict=True)]
    if corner:
        short[0] = corner
    count = Counter(short)
    return [s if s and count[s] == 1 else f for s, f in zip(short, full, strict=True)], full


def unique(names: Sequence[str]) -> list[str]:
    """A blank name becomes its spreadsheet letter. Not translated: projects refer to names."""
    taken = set(names)
    seen: Counter[str] = Counter()
    result = []
    for index, given in enumerate(names):
        name = stem = given or _letter(index)
        seen[stem] += 1
        while name in taken and (name != given or seen[stem] > 1):
            seen[stem] = max(seen[stem], 2) + (name != stem)
            name = f"{stem} ({seen[stem]})"
        taken.add(name)
        result.append(name)
    return result


def _letter(index: int) -> str:
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def _joined(parts: Sequence[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, parts)))


def _spread(groups: Sequence[str], named: Sequence[bool]) -> list[str]:
    """A group's name is stored once, in the first of the cells merged under it."""
    result: list[str] = []
    for group, is_named in zip(groups, named, strict=True):
        result.append(group or (result[-1] if result and is_named else ""))
    return result
