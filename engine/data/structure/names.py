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
    corner = ""  # pandas gives the name of the first column a row of its own
    if len(rows) > 1 and header[-1].filled == [0] and not is_unit_row(header[-1]):
        corner = rows.pop()[0]
    # The rows that name the columns are those that say the most different things.
    variety = [
        (-1, 0) if at and is_unit_row(header[at]) else _variety(row[width > 2 :])
        for at, row in enumerate(rows)
    ]
    main = [at for at, count in enumerate(variety) if count == max(variety)]
    names = [_joined([rows[at][index] for at in main]) for index in range(width)]
    names[0] = corner or names[0]
    count = Counter(names)
    repeated = [index for index, name in enumerate(names) if name and count[name] > 1]
    for at in set(range(main[-1])) - set(main):
        rows[at] = _spread(rows[at], names, repeated)
    full = [_joined(column) for column in zip(*rows, strict=True)]
    suffices = [name and count[name] == 1 and name[0] not in "(（" for name in names]
    return [names[at] if suffices[at] else full[at] for at in range(width)], full


def unique(names: Sequence[str], first_column: int) -> list[str]:
    """A blank name becomes its spreadsheet letter. Not translated: projects refer to names."""
    taken = set(names)
    seen: Counter[str] = Counter()
    result = []
    for index, given in enumerate(names, first_column):
        name = stem = given or letter(index)
        seen[stem] += 1
        while name in taken and (name != given or seen[stem] > 1):
            seen[stem] = max(seen[stem], 2) + (name != stem)
            name = f"{stem} ({seen[stem]})"
        taken.add(name)
        result.append(name)
    return result


def _variety(cells: Sequence[str]) -> tuple[int, int]:
    """Between "A, , B, " and "x, y, x, y", the fuller row has the names."""
    return len(set(cells) - {""}), sum(map(bool, cells))


def letter(index: int) -> str:
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def _joined(parts: Sequence[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, parts)))


def _spread(groups: list[str], names: Sequence[str], repeated: Sequence[int]) -> list[str]:
    """A group's name is stored once, in the first of the cells merged under it."""
    spread: list[str] = []
    for group, name in zip(groups, names, strict=True):
        spread.append(group or (spread[-1] if spread and name else ""))
    # Names centred by eye start late, and spreading them would put columns in the wrong group.
    return spread if all(spread[index] for index in repeated) else groups
