"""Data typed as one would on paper or in a program, rewritten as rows of cells."""

import re
from collections.abc import Callable

from engine.data.cells.cell_kind import VALUES, cell_kind

_TUPLE = r"[(\[（]([^()\[\]（）\n,，;]++[,，;][^()\[\]（）\n]++)[)\]）]"
_LINE_OF_TUPLES = re.compile(rf"^ *(?:\w+ *= *)?[\[{{]? *(?:{_TUPLE}[,，;、 ]*)+[\]}}]?;? *$", re.M)
_NAMED = re.compile(r"^([^:：\t,;\n]+?) *(?:: |：|(?<=\D):) *([^:：\t\n]*)$", re.M)
_ENDED = re.compile(r"^([^;\n]++); *$", re.M)


def rewriting(head: str) -> Callable[[str], str] | None:
    """How to rewrite the lines of a file that starts so, if it is written in one of these ways."""
    lines = [line for line in head.split("\n") if line.strip()]
    last = [line for line in lines[-60:] if re.search(r"\d", line) and len(line) < 100_000]

    def most(matches: Callable[[str], object]) -> bool:
        return sum(map(bool, map(matches, last))) * 3 > len(last) * 2

    if most(_LINE_OF_TUPLES.match):
        return lambda text: _LINE_OF_TUPLES.sub(_tuples_as_rows, text)
    if most(_names_values) and _names_values(last[-1]):
        return lambda text: _NAMED.sub(lambda line: "\t".join([line[1], *_items(line[2])]), text)
    # Under one name, "1,5;" is a number with a decimal comma and a trailing separator.
    has_names = cell_kind(lines[0].rstrip("; ")) == "word" and re.search("[,，]", lines[0])
    if most(_ENDED.match) and (
        has_names or most(lambda line: cell_kind(line.rstrip("; ")) == "word")
    ):
        return lambda text: _ENDED.sub(r"\1", text)
    return None


def _tuples_as_rows(line: re.Match[str]) -> str:
    """As in "(1, 2), (3, 4)"."""
    return "\n".join(re.findall(_TUPLE, line[0]))


def _names_values(line: str) -> bool:
    """As in "Ann: 80"."""
    match = _NAMED.match(line)
    return bool(match and all(cell_kind(item) in VALUES for item in _items(match[2])))


def _items(text: str) -> list[str]:
    text = text.strip(" ,，;；")
    if cell_kind(text) in VALUES and " " not in text:
        return [text]
    listed = re.split(r" *[,，;；、] *", text)
    spaced = text.split()
    are_values = len(listed) == 1 and all(cell_kind(word) != "word" for word in spaced)
    return spaced if are_values else listed
