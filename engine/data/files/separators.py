"""What stands between the cells of a text file, and the splitting of its lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from statistics import mode

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.data.cells.cell_kind import cell_kind

CHARACTERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "wide-comma": "，"}
_NAMES = {character: name for name, character in CHARACTERS.items()}
_LINES_EXAMINED = 60
_MISTAKEN = ",，\t"
_QUOTED = re.compile(r'"[^"]*"')
_PADDED = re.compile(r"[ \t]*+([,;|，])[ \t]*")
_WIDE_GAP = re.compile(r"\S(?:\s\s|[\t\u3000])\s*\S")
_WORD = re.compile(r'"([^"]*)"|([^ \t\u3000]+)')
_PHRASE = re.compile(r'"([^"]*)"|([^ \t\u3000]+(?: [^ \t\u3000]+)*)')
_COMMENT = re.compile(r"\s*(?:#+|%+|//)\s")
UNUSED = "\x1f"  # a separator that no file has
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
    """The name of what stands between the cells, judged from the start of a file."""
    if declared := re.match(r'"?sep=(.)"?[,;]*\n', head, re.I):
        return named(declared[1])
    # What is quoted says nothing of the separator, and neither do lines without a value.
    lines = [line[:2000] for line in _telling_lines(_QUOTED.sub('"q0"', head))]
    lines = _less_padding(lines) if "\t" in head else lines
    sample = ([line for line in lines if re.search(r"\d", line)] or lines)[-_LINES_EXAMINED:]
    candidates = [c for c in _NAMES if sum(c in line for line in sample) * 2 >= len(sample)]
    if set(candidates) <= {",", "\t"} and _are_spaced(sample, candidates):
        return "comma" if _is_comma_header(lines[0]) else "spaces"
    if not candidates or (candidates == [","] and _is_one_column(lines)):
        return "none"
    candidates = _less_decimal_comma(candidates, sample)
    return _NAMES[_most_regular(candidates, lines[-_LINES_EXAMINED:], sample)]


def _is_comma_header(line: str) -> bool:
    """Under "x,y", the line "1 200,5" is two cells with a comma between them after all."""
    return bool(re.fullmatch(r"[^\s,\d]+(,[^\s,]+)+", line))


def _less_decimal_comma(candidates: list[str], sample: Sequence[str]) -> list[str]:
    """The comma is no candidate if it only ever stands within the numbers that the others part."""
    others = "".join(c for c in candidates if c != ",")
    rows = [line for line in sample if "," in line]
    if others and all(_commas_are_in_values(line, others) for line in rows[:-3] or rows):
        return list(others)
    return candidates


def _most_regular(candidates: list[str], lines: Sequence[str], sample: Sequence[str]) -> str:
    """A character within the text of cells comes a varying number of times to a line."""
    alike = {c: _lines_alike(lines, c) for c in candidates}
    most = max(alike.values())
    # Of all the candidates, a tab is the least likely to be within a cell.
    if alike.get("\t") == most and sum(map(_has_separating_tab, sample)) * 2 > len(sample):
        return "\t"
    close = [c for c in candidates if alike[c] >= most - 2]
    return close[0] if len(close) == 1 else _most_consistent(close, lines)


def _most_consistent(candidates: list[str], lines: Sequence[str]) -> str:
    """The one that gives cells of the most recognisable types, as clevercsv judges it."""
    import clevercsv  # slow to import, and most files leave it no choice to make

    dialect = clevercsv.Detector().detect("\n".join(lines)[:20_000], candidates)
    return dialect.delimiter if dialect and dialect.delimiter in candidates else candidates[0]


def _telling_lines(text: str) -> list[str]:
    """Those that are not blank, and not comments, unless there are no others."""
    lines = [line for line in text.split("\n") if line.strip()]
    return [line for line in lines if not _COMMENT.match(line)] or lines


def _less_padding(lines: list[str]) -> list[str]:
    """Tabs that always touch another separator only align cells, or keep them text in Excel."""
    if any(map(_has_separating_tab, lines)):
        return lines
    return [_PADDED.sub(r"\1", line) for line in lines]


def _has_separating_tab(line: str) -> bool:
    return "\t" in _PADDED.sub(r"\1", line).strip()


def _lines_alike(lines: Sequence[str], character: str) -> int:
    counts = Counter(line.count(character) for line in lines if character in line)
    return max(counts.values(), default=0)


def _commas_are_in_values(line: str, separators: str) -> bool:
    cells = re.split(f"[{separators}]", line)
    return all(cell_kind(cell) != "word" for cell in cells if "," in cell)


def _are_spaced(sample: Sequence[str], candidates: Sequence[str]) -> bool:
    """Most lines hold values with only spaces between them, whatever tabs or commas they have."""
    has_tabs = "\t" in candidates
    if sum(cell_kind(line) == "quantity" for line in sample) >= max(0.9 * len(sample) - 1, 2):
        return False  # the space in "3 kg" is within a cell

    def holds_several(part: str) -> bool:
        words = part.split()
        values = sum(cell_kind(word) != "word" or word == '"q0"' for word in words)
        if has_tabs:  # between tabs, "10 High St" and "1 234" are one cell each
            return len(words) > 1 and values == len(words) and cell_kind(part) == "word"
        return len(words) > 1 and values > 0 and cell_kind(part) != "date"

    def is_spaced(line: str) -> bool:
        if "," in candidates and not _commas_are_in_values(line, " \t"):
            return False
        return any(map(holds_several, line.split("\t") if has_tabs else [line]))

    return sum(map(is_spaced, sample)) * 2 > len(sample)


def _is_one_column(lines: Sequence[str]) -> bool:
    """One name over numbers such as 1,5."""
    is_name = not re.search("[,，\t]", lines[0]) and cell_kind(lines[0]) == "word"
    return is_name and all(cell_kind(line) != "word" for line in lines[1:_LINES_EXAMINED])


class LineSplitter:
    """Splits lines of text into cells, minding quotation marks and mending mistyped commas."""

    def __init__(self, separator: str, head: str):
        self.separator = separator
        self.character = UNUSED if separator == "none" else CHARACTERS.get(separator, separator)
        self.width = 0  # the table's, once known
        self.by_phrase = False
        if separator == "spaces":
            lines = _telling_lines(head)[-100:]
            words, phrases = (
                Counter(len(cells.findall(line)) for line in lines).most_common(1)[0]
                for cells in (_WORD, _PHRASE)
            )
            # With "New York" among the cells, only wider gaps give every line the same length.
            has_gaps = sum(map(bool, map(_WIDE_GAP.search, lines))) * 2 > len(lines)
            self.by_phrase = has_gaps and phrases[0] > 1 and phrases[1] > words[1]
            self.width = (phrases if self.by_phrase else words)[0]

    def split(self, text: str) -> tuple[list[list[str]], str]:
        """The rows, and the text of a last one in which a quoted cell is still open."""
        lines = text.removesuffix("\n").split("\n")
        if self.separator == "spaces":
            return [self._spaced(line) for line in lines], ""
        rows, used = self._quoted(lines)
        if '"' in text and self._swallows_rows(lines, rows):
            return [self._alone(line) for line in lines], ""
        rows = rows[:-1]
        rest = "".join(f"{line}\n" for line in lines[used:])
        return (_mended(rows, self.width) if self.may_mend(text) else rows), rest

    def may_run_on(self, cell: str) -> bool:
        """Text between tabs is seldom quoted, so a mark that opens a cell may be only text."""
        return self.separator == "tab" and "\t" in cell and "\n" in cell

    def _swallows_rows(self, lines: list[str], rows: list[list[str]]) -> bool:
        are_whole = len({line.count("\t") for line in lines} - {0}) == 1
        return are_whole and any(self.may_run_on(cell) for row in rows for cell in row)

    def _quoted(self, lines: list[str]) -> tuple[list[list[str]], int]:
        """The whole rows and then what is left over, and how many lines the whole rows take."""
        ended = (f"{line}\n" for line in [*lines, _END])
        reader = csv.reader(ended, delimiter=self.character, skipinitialspace=True)
        rows, ends = [], [0]
        try:
            for row in reader:
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:  # a cell is too long
            return [*rows, []], ends[-1]
        return rows, ends[-2]

    def _alone(self, line: str) -> list[str]:
        rows, used = self._quoted([line])
        return rows[0] if used else line.split(self.character)

    def may_mend(self, text: str) -> bool:
        """Whether some separators in this text may have been typed as other characters."""
        others = _MISTAKEN.replace(self.character, "")
        return self.separator in ("comma", "wide-comma") and any(c in text for c in others)

    def _spaced(self, line: str) -> list[str]:
        if _COMMENT.match(line):
            return [line]
        line = re.sub(r"^Data:\s+", "", line) if line[:1] == "D" else line
        splits = []
        for cells in (_PHRASE, _WORD) if self.by_phrase else (_WORD, _PHRASE):
            splits.append([quoted or bare for quoted, bare in cells.findall(line)])
            if len(splits[-1]) == self.width:
                return splits[-1]
        return splits[0]


def _mended(rows: list[list[str]], width: int) -> list[list[str]]:
    """People switch between the two commas unawares, and some exports put tabs in the header."""
    width = width or mode([len(row) for row in rows if len(row) > 1] or [0])
    mended = []
    for row in rows:
        cells = re.split(f"[{_MISTAKEN}]", ",".join(row)) if len(row) < width else row
        mended.append(cells if len(cells) == width else row)
    return mended
