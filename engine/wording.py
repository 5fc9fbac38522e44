"""Small turns of phrase that need no numpy."""

from collections.abc import Sequence
from itertools import takewhile
from unicodedata import east_asian_width


def text_width(text: str) -> int:
    """In a terminal or a spreadsheet, where a Chinese character takes two places."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text)


def shortened(name: str, most: int) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Shortened, and where the long ones all begin alike, it is that beginning which is cut."""
    long = [name for name in names if len(name) > most]
    columns = zip(*long, strict=False) if len(long) > 1 else ()
    shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, columns))
    if shared <= 12:
        return [shortened(name, most) for name in names]
    return [f"{n[:5]}…{n[shared - 5 :][: most - 6]}" if len(n) > most else n for n in names]
