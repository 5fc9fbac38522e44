"""Lines that open with a comment mark, and the names of columns that programs put there."""

import re
from collections.abc import Sequence
from itertools import groupby

from engine.data.cells.cell_kind import cell_kind, heads, is_caption, value_places
from engine.data.grid import Row, is_missing, text_of
from engine.data.structure.names import is_unit_row

_MARK = re.compile(r"(?:#++|%++|//)(?!-?\d)\s*")  # "#1" is a label
_LABEL = re.compile(
    r"(?:col(?:umn)?s?(?: names)?|fields|variables|names|data|format|列名?)(?: ?[:：=]| are)\s*",
    re.I,
)
# Between names: a separator, a wide gap, or any space that does not come before a unit.
_GAPS = (r"\s*[,;|，\t]\s*", r"\s{2,}", r"\s+(?![(\[])", r"\s+")
_NAME_WITH_MARK = re.compile(r"[#%]|# ?of .*")
_PERCENTAGE = re.compile(r"% ?\w{3}.*")  # as in "% fat"


def is_comment(text: str) -> bool:
    return bool(_MARK.match(text)) and not is_missing(text)


def without_comments(head: list[Row]) -> list[Row]:
    """A comment that names the columns stays, as a plain header."""
    plain = (row for row in reversed(head) if not is_comment(row.opening))
    observation = next(filter(value_places, plain), None)
    if not observation:
        return head
    groups = groupby(head, lambda row: _is_comment_among(row, observation))
    runs = [(marked, list(run)) for marked, run in groups]
    rows: list[Row] = []
    for place, (marked, run) in enumerate(runs):
        below = runs[place + 1][1] if place + 1 < len(runs) else []
        if not marked:
            rows += run
        elif below and _is_plain_header(run, below[0]):
            rows.append(run[-1])
        elif below and _may_name(run[0], rows[-1] if rows else None, below):
            rows += _header_in(run, below[0])
    return rows


def names_in(comment: Row, below: Row) -> Row | None:
    """The comment as a header, if it has a name for each column of the row below it."""
    text = _LABEL.sub("", _bare(comment), count=1) if _is_labelled(comment) else _bare(comment)
    widths = range(below.filled[-1] + 1, len(below.cells) + 1)
    splits = (names for gap in _GAPS if len(names := re.split(gap, text)) in widths)
    names = [name.strip("\"'") for name in next(splits, [])]
    is_counted = text_of(below.cells[0]) in ("0", "1") and comment.opening.split()[0] == "#"
    if not names and is_counted and len(text.split()) + 1 in widths and not _is_labelled(comment):
        names = ["#", *text.split()]  # the mark names the row numbers
    row = Row(comment.number, names)
    are_names = all(
        cell_kind(name) == "word" and re.search(r"[\w#%°]", name) for name in names if name
    )
    return row if row.filled and are_names and not is_caption(row) else None


def _is_comment_among(row: Row, observation: Row) -> bool:
    """Where the rows have names, "% growth" with its figures is one of them."""
    if not is_comment(row.opening):
        return False
    is_alike = len(row.cells) == len(observation.cells) and bool(value_places(row))
    return not (is_alike and cell_kind(observation.cells[0]) == "word")


def _bare(comment: Row) -> str:
    cells = "\t".join(map(text_of, comment.cells)).strip()
    return _MARK.sub("", cells, count=1)


def _is_labelled(comment: Row) -> bool:
    return bool(_LABEL.match(_bare(comment)))


def _is_plain_header(comments: Sequence[Row], below: Row) -> bool:
    """The mark is part of the first name, as in "#", "# of rooms" and "% fat"."""
    last = comments[-1]
    is_percentage = len(comments) == 1 and _PERCENTAGE.fullmatch(last.opening)
    is_name = is_percentage or _NAME_WITH_MARK.fullmatch(last.opening)
    return bool(is_name) and 1 < len(last.filled) <= len(below.cells)


def _may_name(comment: Row, above: Row | None, below: Sequence[Row]) -> bool:
    """The comment is not within a table, and the rows below it have no header of their own."""
    if above and above.number == comment.number - 1 and len(above.cells) == len(below[0].cells):
        return False
    first = next((at for at, row in enumerate(below) if value_places(row)), None)
    if first is None:
        return False
    worded = (row for row in below[:first] if not is_unit_row(row))
    has_header = any(heads(row, below[first:]) for row in worded)
    return not has_header and not heads(below[first], below[first + 1 :])


def _header_in(comments: Sequence[Row], below: Row) -> list[Row]:
    """The comment labelled "Columns:", or else the last that fits, with any units under it."""
    labelled = [comment for comment in comments if _is_labelled(comment)]
    for choice in (labelled, comments):
        if found := [row for comment in choice if (row := names_in(comment, below))]:
            return found[-2:] if is_unit_row(found[-1]) else found[-1:]
    return []
