"""Sets a header over its columns, where its length is not that of the rows under it."""

import re
from collections.abc import Sequence
from statistics import mode

from engine.data.grid import Row, text_of


def lined_up(
    header: list[Row], sample: Sequence[Row], separator: str | None
) -> tuple[list[Row], int, bool]:
    """The header over its columns, their number, and whether the match is in doubt."""
    width = mode(len(row.cells) for row in sample)
    if len(header) == 2 and separator == "tab":
        header = _unbroken(header[0], header[1], width)
    length = max((len(row.cells) for row in header), default=width)
    if separator == "spaces" and length > width:
        return header, width, True
    used = mode(row.filled[-1] + 1 for row in sample)
    if length >= used:
        return header, max(width, length), False
    first = [text_of(row.cells[0]) for row in sample]
    has_decimals = any(re.fullmatch(r"-?\d*[.,]\d+", text) for text in first)
    names_rows = len(set(first)) == len(first) and not has_decimals
    if length == width - 1 and names_rows:  # R writes no name over its row names
        shifted = [Row(row.number, ["", *row.cells]) for row in header]
        counted = first == [str(n + 1) for n in range(len(first))] or not first[0][:1].isdigit()
        return shifted, width, not counted
    return header, width, True


def _unbroken(first: Row, second: Row, width: int) -> list[Row]:
    """Copied from a web page, a heading with a line break in it cuts its row in two."""
    *before, start = first.cells
    end, *after = second.cells
    if not before or not after or len(before) + 1 + len(after) != width:
        return [first, second]
    return [Row(first.number, [*before, f"{start} {end}", *after])]
