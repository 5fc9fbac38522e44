"""Small turns of phrase that need no numpy."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width


def text_width(text: str) -> int:
    """In a terminal or a spreadsheet, where a Chinese character takes two places."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text)


def shortened(name: str, most: int) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def cut_short(text: str, most: int) -> str:
    """Cut at the end, but never within a number, of which a part is another number."""
    return text if len(text) <= most else re.sub(r"[-+\d.,e]*$", "…", text[:most], count=1)


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Shortened, and where the long ones all begin alike, it is that beginning which is cut."""
    long = [name for name in names if len(name) > most]
    columns = zip(*long, strict=False) if len(long) > 1 else ()
    shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, columns))
    if shared <= 12:
        return [shortened(name, most) for name in names]
    return [f"{n[:5]}…{n[shared - 5 :][: most - 6]}" if len(n) > most else n for n in names]


def listed(items: Sequence[object] | Any, most: int = 8) -> str:
    """The first few, from a list or an array."""
    return ", ".join(map(str, items[:most])) + (", …" if len(items) > most else "")


def name_of(path: Path) -> str:
    """A file's name as text that can be written anywhere, even if its bytes are not UTF-8."""
    return path.name.encode(errors="surrogateescape").decode(errors="replace")
