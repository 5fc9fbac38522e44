"""What stands between the cells of a text file, and the splitting of its lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

from engine.data.layout import sort_of
from engine.errors import InputError
from engine.i18n import _

CHARACTERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "wide-comma": "，"}
_NAMES = {character: name for name, character in CHARACTERS.items()}
_QUOTED = re.compile(r'"[^"]*"')
_WORD = re.compile(r'"([^"]*)"|([^ \t\u3000]+)')
_PHRASE = re.compile(r'"([^"]*)"|([^ \t\u3000]+(?: [^ \t\u3000]+)*)')
_END = "\x1e"


def named(separator: str) -> str:
    """The user may give a separator's name or the character itself."""
    name = {" ": "spaces", "space": "spaces", "\\t": "tab", **_NAMES}.get(separator, separator)
    if name not in (*CHARACTERS, "spaces", "none") and (len(name) != 1 or name in '"\r\n'):
        message = _("“{typed}” is not a separator. Give one character, or one of: {names}.")
        names = ", ".join([*CHARACTERS, "spaces", "none"])
        raise InputError(message.format(typed=separator, names=names), "separator")
    return name


def find_separator(head: str) -> str:
    if declared := re.match(r'"?sep=(.)"?[,;]*\n', head, re.I):
        return named(declared[1])
    # Quoted text says nothing of the separator, and neither do titles, which hold no digits.
    lines = [line for line in _QUOTED.sub('"q"', head).split("\n") if line.strip()]
    sample = [line[:2000] for line in [x for x in lines if re.search(r"\d", x)] or lines][-60:]
    candidates = [c for c in _NAMES if sum(c in line for line in sample) * 2 >= len(sample)]
    if candidates in ([], [","], ["\t"], [",", "\t"]) and _are_spaced(sample, lines, candidates):
        return "spaces"
    if candidates == [","] and _is_one_column(lines):
        return "none"
    if len(candidates) > 1 and all(
        _only_in_numbers(line, candidates) for line in sample if line.count(candidates[1])
    ):
        candidates = [c for c in candidates if c != ","]
    if len(candidates) > 1:
        import clevercsv  # slow to import, and most files leave it no choice to make

        dialect = clevercsv.Detector().detect(
            "\n".join(lines[-60:])[:20_000], delimiters=candidates
        )
        if dialect and dialect.delimiter in candidates:
            return _NAMES[dialect.delimiter]
    return _NAMES[candidates[0]] if candidates else "none"


def _only_in_numbers(line: str, candidates: Sequence[str]) -> bool:
    """Whether every comma is part of a value, once the other separators have split the line."""
    others = "".join(c for c in candidates if c != ",")
    return all(sort_of(cell) != "word" for cell in re.split(f"[{others}]", line) if "," in cell)


def _are_spaced(sample: Sequence[str], lines: Sequence[str], candidates: Sequence[str]) -> bool:
    """Most lines hold values with only spaces between them."""

    def is_spaced(line: str) -> bool:
        if "," in candidates and not _only_in_numbers(line, [" ", "\t"]):
            return False
        return any(
            len(words := part.split()) > 1
            and sum(sort_of(word) != "word" for word in words) * 2
            > len(words) * ("\t" in candidates)
            and (sort_of(part) == "word" or (sort_of(part) == "number" and "\t" not in candidates))
            for part in line.split("\t")
        )

    commas_in_header = (
        "," in candidates and not _only_in_numbers(lines[0], [" ", "\t"]) and " " not in lines[0]
    )
    return sum(map(is_spaced, sample)) * 2 > len(sample) and not commas_in_header


def _is_one_column(lines: Sequence[str]) -> bool:
    """One name over numbers such as 1,5."""
    return (
        "," not in lines[0]
        and sort_of(lines[0]) == "word"
        and all(sort_of(line) != "word" for line in lines[1:60])
    )


class Splitter:
    def __init__(self, separator: str, head: str):
        self.separator = separator
        self.character = CHARACTERS.get(separator, separator)
        self.width = 0  # the table's, once known
        self.by_phrase = False
        if separator == "spaces":
            lines = [line for line in head.split("\n") if line.strip()][-100:]
            words, phrases = (
                Counter(len(cells.findall(line)) for line in lines).most_common(1)[0]
                for cells in (_WORD, _PHRASE)
            )
            # With "New York" among the cells, only wider gaps give every line the same length.
            self.by_phrase = phrases[0] > 1 and phrases[1] > words[1]
            self.width = (phrases if self.by_phrase else words)[0]

    def split(self, text: str) -> list[list[str]] | None:
        """None if a quotation mark opens a cell and nothing closes it."""
        text = text.removesuffix("\n")
        if self.separator == "spaces":
            return [self._spaced(line) for line in text.split("\n")]
        delimiter = "\x1f" if self.separator == "none" else self.character
        lines = io.StringIO(f"{text}\n{_END}")
        try:
            *rows, end = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        except csv.Error:
            return None
        if self.separator in ("comma", "wide-comma") and "，" in text:
            rows = _with_either_comma(rows, self.width)
        return rows if end == [_END] else None

    def _spaced(self, line: str) -> list[str]:
        line = re.sub(r"^\s*(?:[#%]|Data:)\s+", "", line) if line[:1] in "#%D" else line
        splits = []
        for cells in (_PHRASE, _WORD) if self.by_phrase else (_WORD, _PHRASE):
            splits.append([quoted or bare for quoted, bare in cells.findall(line)])
            if len(splits[-1]) == self.width:
                return splits[-1]
        return splits[0]


def _with_either_comma(rows: list[list[str]], width: int) -> list[list[str]]:
    """Typing Chinese, people switch between the two commas without noticing."""
    width = width or Counter(len(row) for row in rows if row).most_common(1)[0][0]
    mended = []
    for row in rows:
        cells = re.split("[,，]", ",".join(row)) if len(row) < width else row
        mended.append(cells if len(cells) == width else row)
    return mended
