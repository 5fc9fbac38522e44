"""Finds the rows under the header that are not observations: gaps, comments and notes."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices
from engine.core.progress import Progress
from engine.data.cells.column_reader import ColumnReader
from engine.data.grid import Row, is_stand_in
from engine.data.receipt import Reason
from engine.data.structure.comments import is_comment
from engine.data.structure.summary_labels import is_summary_label

RowRule = tuple[Callable[[], Any], Reason]

_MOST_CLOSING_ROWS = 60
_NOTE = re.compile(r".{25}|.*[:：]|[*(（注]|(?:notes?|source|data)\b", re.I)


class Body:
    """The rows under the header, once their cells have been typed.

    A row is known by its position among them. Rules name the rows that are no observations, and
    `sift` takes these out of `kept`. A row is "void" if it holds no number and no date.
    """

    def __init__(
        self,
        columns: Sequence[ColumnReader],
        numbers: Indices,
        header: Sequence[Row],
        progress: Progress,
    ):
        self.progress = progress
        self.columns = columns
        self.numbers = numbers
        self.header = header
        self.valued = [column for column in columns if column.style.kind != "text"]
        self.numeric = [column for column in columns if column.style.kind == "number"]
        self.kept = np.ones(len(numbers), bool)
        self.void = _all_blank(self.valued, len(numbers)) if self.valued else ~self.kept

    def row(self, at: int) -> Row:
        return Row(int(self.numbers[at]), [column.text(at) for column in self.columns])

    def sift(self, rules: Sequence[RowRule]) -> Iterator[tuple[Sequence[int] | Indices, Reason]]:
        """Applies each rule to the rows that the ones before it kept."""
        for rule, reason in rules:
            found = np.asarray(rule(), np.intp)
            found = found[self.kept[found]]
            self.kept[found] = False
            yield found, reason

    def note_rules(self, keeps_words: bool) -> list[RowRule]:
        """In a table that is to be transposed, a row of words is a variable like any other."""
        rules = [self.comments, *([] if keeps_words else [self._notes]), self._closing_notes]
        return [(rule, "note") for rule in rules]

    def wordy(self) -> list[int]:
        """Rows without one value, and with words where values belong."""
        void = np.flatnonzero(self.void & self.kept).tolist()
        return sorted({at for column in self.valued for at in column.odd.keys() & void})

    def _is_captioned(self, at: int) -> bool:
        """A word, other than a stand-in, comes before any value of the row."""
        self.progress(1)
        first = next((column for column in self.valued if column.text(at)), None)
        return first is not None and at in first.odd and not is_stand_in(first.odd[at])

    def follows_gap(self, at: int) -> bool:
        if at <= 0:
            return False
        return self.numbers[at] > self.numbers[at - 1] + 1 or not self.row(at - 1).filled

    def label_column(self, at: int) -> ColumnReader | None:
        """The first column in which the row has a word."""
        wordy = (c for c in self.columns if c.style.kind == "text" or at in c.odd)
        return next((column for column in wordy if column.text(at)), None)

    def label(self, at: int) -> str:
        """That word, without its spaces."""
        column = self.label_column(at)
        return "".join(column.text(at).split()) if column else ""

    def closing(self) -> list[int]:
        """The last rows kept, last first."""
        if not self.kept.any():
            return []
        end = len(self.kept) - int(np.argmax(self.kept[::-1]))
        return [at for at in range(end - 1, max(end - _MOST_CLOSING_ROWS, 0), -1) if self.kept[at]]

    def empty_rows(self) -> Indices:
        empty = _all_blank(self.columns, len(self.numbers))
        empty[self.wordy()] = False
        return np.flatnonzero(empty)

    def comments(self) -> list[int]:
        first = self.columns[0]
        if first.style.kind == "text":
            # A row that is full has a name such as "# employees".
            unfilled = np.flatnonzero(self.valued[-1].blank()) if self.valued else np.arange(0)
            names = first.values[unfilled]
            marked = {name for name in set(names) - {None} if name.startswith("# ")}
            return [at for at in unfilled.tolist() if first.values[at] in marked] if marked else []
        return list(first.odd_cells(is_comment))

    def _notes(self) -> list[int]:
        """In a table of one column, a word is just an odd cell."""
        if len(self.columns) == 1:
            return []
        return [at for at in self.wordy() if not self._lacks_values(at)]

    def _lacks_values(self, at: int) -> bool:
        """An observation says why it has none: by stand-ins, or by one word beside its name."""
        self.progress(1)
        words = {column.odd[at] for column in self.valued if at in column.odd}
        is_named = any(column.values[at] for column in self.columns if column.style.kind == "text")
        return (is_named and len(words) == 1) or all(map(is_stand_in, words))

    def _closing_notes(self) -> list[int]:
        """Footnotes, and worked-out figures such as "Slope, 2.1" that a gap sets apart."""
        found: list[int] = []
        unsure: list[int] = []
        for at in self.closing():
            is_lone = self.void[at] and len(self.row(at).filled) == 1
            if not is_lone and (not self._is_captioned(at) or is_summary_label(self.label(at))):
                break
            unsure.append(at)
            if self.follows_gap(at) or (self.void[at] and _NOTE.match(self.row(at).text)):
                found += unsure
                unsure = []
        return found


def _all_blank(columns: Sequence[ColumnReader], length: int) -> NDArray[np.bool_]:
    blank = np.ones(length, bool)
    for column in columns:
        blank &= column.blank()
        if not blank.any():
            break
    return blank
