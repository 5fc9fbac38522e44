"""Reads one column, block by block, in the style chosen for it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Growing, Indices
from engine.core.sheet import cell_text
from engine.core.table import DTYPES, Kind
from engine.data.cells.column_format import (
    ColumnFormat,
    Habits,
    are_few,
    choose_style,
    date_text,
    marked,
)
from engine.data.cells.dates import parse_iso_dates
from engine.data.cells.labels import may_have_lost_zeros
from engine.data.cells.missing_codes import Codes
from engine.data.cells.numbers import (
    is_unwrapped,
    parse_number,
    parse_tidy_numbers,
    scales_in,
    traits_of,
    unwrapped,
)
from engine.data.cells.units import unit_of
from engine.data.grid import (
    Cells,
    Raw,
    Repeats,
    is_missing,
    missing_texts,
    text_of,
    texts_of,
)
from engine.data.receipt import ColumnFacts, Doubt, Trait

_CELLS_BETWEEN_REPORTS = 8_000
_NOT_A_TIME = np.iinfo(np.int64).min
_UNIT_LETTERS = ({"K"}, {"M"}, {"B"}, {"T"})  # also kelvins, molars, bytes and teslas
_BARE_NUMBER = {mark: re.compile(rf" *[-+]?\d*[{mark}]?\d*([eE][-+]?\d+)? *") for mark in ".,"}


class ColumnReader:
    """Parses the cells of one column in its ColumnFormat, and keeps the values.

    A cell that is neither a value nor a sign for a missing one is "odd": it counts as missing, and
    its text is kept for the receipt. The reader also notes what it meets, such as percent signs, so
    that it can say how the column was read and whether another format would suit it better.
    """

    def __init__(self, name: str, style: ColumnFormat, sample: list[Raw], capacity: int):
        self.name = name
        self.style = style
        self.sample = sample
        self.odd: dict[int, str] = {}  # cells that are neither a value nor missing, by position
        self.traits: set[Trait] = set()
        self.words: list[str] = []  # every text in the column, most of them only a few times
        self._store = Growing(DTYPES[style.kind], capacity)
        self._blanks = 0  # odd cells among them
        self._awaits_marks = style.kind == "number" and not marked(sample)
        self._late_marks: list[str] = []  # the first points or commas, if the sample had none
        self._scales: set[str] = set()
        self._percents: list[Indices] = []  # the positions of cells with a percent sign
        self._has_fractions = False  # and whether they were divided by 100
        self._telling: dict[Doubt, str] = {}  # a cell to show for each of these doubts

    @property
    def values(self) -> NDArray[Any]:
        return self._store.values

    @property
    def _count(self) -> int:
        return len(self.values)

    @property
    def plain_mark(self) -> str | None:
        """The decimal mark, if a parser of bare numbers can do this column's work."""
        bare = _BARE_NUMBER[self.style.mark]
        if self.style.kind != "number" or self.style.rivals:
            return None
        cells = [text_of(cell) for cell in self.sample[:30] if not is_missing(cell)]
        return self.style.mark if all(map(bare.fullmatch, cells)) else None

    def blank(self) -> NDArray[np.bool_]:
        return _blank(self.values) if self._blanks else np.zeros(self._count, bool)

    def count_filled(self) -> int:
        """The cells that hold anything, odd or not."""
        return self._count - self._blanks + len(self.odd)

    def text(self, position: int) -> str:
        return self.odd.get(position) or cell_text(self.values[position])

    def odd_cells(self, is_wanted: Callable[[str], object]) -> dict[int, str]:
        """Those whose text is wanted. There can be very many, so each spelling is judged once."""
        wanted = set(filter(is_wanted, set(self.odd.values())))
        return {at: text for at, text in self.odd.items() if text in wanted} if wanted else {}

    def add(self, cells: Cells, report: Callable[[], None]) -> None:
        """`report` is called often enough for a load to be cancelled."""
        if isinstance(cells, np.ndarray) and self.style.kind == "number":
            values = self._finite(cells)
        else:
            values = self._read(cells if isinstance(cells, Repeats) else Repeats.of(cells), report)
        self._store.extend(values)

    def keep(self, kept: NDArray[np.bool_]) -> None:
        moved_to = np.cumsum(kept if self.odd or self._percents else kept[:0], dtype=np.intp) - 1
        self._percents = [moved_to[places[kept[places]]] for places in self._percents]
        self.odd = {int(moved_to[at]): text for at, text in self.odd.items() if kept[at]}
        self._blanks -= int(np.count_nonzero(self.blank()[~kept])) if self._blanks else 0
        self._store.keep(kept)

    def blank_out(self, codes: Codes) -> Indices:
        """Makes the cells that hold one of the codes missing, and gives their positions."""
        if not codes.words:
            return np.empty(0, np.intp)
        found = np.flatnonzero(codes.found_in(self.values))
        self.values[found] = None
        self._blanks += len(found)
        coded = self.odd_cells(codes.is_code)
        self.odd = {at: text for at, text in self.odd.items() if at not in coded}
        return np.concatenate([found, np.fromiter(coded, np.intp)])

    def better_style(self, habits: Habits, kind: Kind | None) -> ColumnFormat | None:
        """A style that suits the whole column better than the one that its sample suggested."""
        if self.style.kind == "text":
            return None if kind else self._numbers_after_stand_ins(habits)
        is_written = self.style.kind == "number" and all(isinstance(c, str) for c in self.sample)
        if is_written and not kind and may_have_lost_zeros(self.name, self.values):
            return ColumnFormat("text", is_code=True)
        if not self.odd and not self._late_marks:
            return None
        odd = list(self.odd.values())
        if not kind and are_few(odd, self.count_filled() - len(odd)):
            kind = self.style.kind
        odd = odd[:: len(odd) // 300 + 1]
        # The next reading takes its example from the sample, which it shares with this one.
        self.sample += self._late_marks
        style = choose_style(self.name, [*self.sample, *odd], habits, kind)
        if len(self.odd) * 2 <= self.count_filled():  # a unit is that of most of the column
            style = replace(style, unit=self.style.unit)
        if style.kind != "text" and sum(style.parse(c) is not None for c in odd) * 2 < len(odd):
            return None if kind else ColumnFormat("text")
        is_new = replace(style, rivals=()) != replace(self.style, rivals=())
        self.sample += odd if is_new else []
        return style if is_new or (style.rivals and self._late_marks) else None

    def _numbers_after_stand_ins(self, habits: Habits) -> ColumnFormat | None:
        """Sorted by dose, a column of numbers can open with a long run of "ND"."""
        words = {cell for cell in self.sample if parse_number(cell, habits.mark) is None}
        if self.style.is_code or len(words) > 2 or self._count <= len(self.sample):
            return None
        spread = [cell for cell in self.values[:: self._count // 200 + 1] if cell]
        if words.issuperset(spread):
            return None
        style = choose_style(self.name, spread, habits, None)
        if style.kind != "number":
            return None
        self.sample += spread
        return style

    def match_stored_percents(self) -> None:
        """A workbook stores 10% as 0.1, so beside such cells the text "30%" is 0.3."""
        if mix := self._percents_and_plain():
            written, stored = (np.median(np.abs(self.values[places])) for places in mix)
            if written > 10 * stored:  # nearer to a hundred times their size than to their size
                percents = self.values[mix[0]].tolist()
                self.values[mix[0]] = list(map(_hundredth, percents))
                self._has_fractions = True

    def _percents_and_plain(self) -> tuple[Indices, Indices] | None:
        """The positions of each, if the column has both. Zero is the same either way."""
        if not self._percents:
            return None
        percents = np.concatenate(self._percents)
        is_plain = np.abs(self.values) > 0
        is_plain[percents] = False
        return (percents, np.flatnonzero(is_plain)) if len(percents) and is_plain.any() else None

    def facts(self, heading: str) -> ColumnFacts:
        style, text = self.style, self._example()
        is_number = style.kind == "number"
        if is_number and text:
            self.traits |= traits_of([text_of(style.less_unit(text))], style.mark)
        if self._has_fractions:
            self.traits.discard("percent")
        doubt, text = self._doubt(text)
        value = style.parse(text)
        if self._has_fractions and value:
            value = _hundredth(value)
        return ColumnFacts(
            name=self.name,
            kind=style.kind,
            heading="" if heading == self.name else heading,
            missing=self._count - self.count_filled(),
            traits=tuple(sorted(self.traits)),
            doubt=doubt,
            text=text,
            value=cell_text(value) if is_number else date_text(value) or text,
            unit=style.unit,
            mark=style.mark if is_number and (self._late_marks or marked(self.sample)) else None,
        )

    def _example(self) -> str:
        """A cell that shows how the column was read: one in doubt, if any is."""
        style = self.style
        for cell in self.sample if style.kind != "text" else ():
            value = style.parse(cell) if isinstance(cell, str) else None
            if value is not None and not (style.rivals and style.rivals[0].parse(cell) == value):
                return text_of(cell)
        return ""

    def _doubt(self, example: str) -> tuple[Doubt | None, str]:
        """What is least sure about the column, and a cell that shows it."""
        if self.style.kind == "text":
            cells = [text_of(cell) for cell in self.sample[:20] if not is_missing(cell)]
            measured = [cell for cell in cells if unit_of(cell)]
            differ = len(set(map(unit_of, measured))) > 1 and len(measured) * 2 > len(cells)
            return ("units", measured[0]) if differ else (None, "")
        if self._percents_and_plain():
            return "percent", self._telling["percent"]
        if self.style.rivals and self.style.form not in ("bare", "clock"):
            if self.style.kind == "date":
                return self.style.form, example
            return "decimal" if self.style.mark in example else "thousands", example
        if self._scales in _UNIT_LETTERS and "currency" not in self.traits:
            return "scale", self._telling["scale"]
        return None, example

    def _finite(self, numbers: NDArray[Any]) -> NDArray[Any]:
        blanks = len(numbers) - int(np.count_nonzero(np.isfinite(numbers)))
        self._blanks += blanks
        if not blanks or not len(infinite := np.flatnonzero(np.isinf(numbers))):
            return numbers
        self.odd.update({self._count + at: str(numbers[at]) for at in infinite.tolist()})
        return np.where(np.isinf(numbers), np.nan, numbers)

    def _read(self, cells: Repeats, report: Callable[[], None]) -> NDArray[Any]:
        is_text = self.style.kind == "text"
        parts = []
        for start in range(0, len(cells.distinct), _CELLS_BETWEEN_REPORTS):
            some = cells.distinct[start : start + _CELLS_BETWEEN_REPORTS]
            parts.append(self._texts(some) if is_text else self._parsed(some))
            report()
        values = np.concatenate(parts)
        if (blank := _blank(values)).any():
            self._blanks += int(np.count_nonzero(blank[cells.places]))
            if not is_text:
                self._note_odd(cells, blank)
        if "percent" in self.traits:
            self._note_percents(cells, values)
        return values[cells.places]

    def _texts(self, cells: Sequence[Raw]) -> NDArray[Any]:
        """Equal cells share one string, so a category costs a pointer a row."""
        texts = texts_of(cells)
        joined = "\n".join(texts)
        if self.style.is_code and not is_unwrapped(joined):
            texts = list(map(unwrapped, texts))
        elif not unicodedata.is_normalized("NFC", joined):
            texts = [unicodedata.normalize("NFC", text) for text in texts]
        values = np.array(texts, object)
        values[missing_texts(texts)] = None
        self.words += texts
        return values

    def _parsed(self, cells: Sequence[Raw]) -> NDArray[Any]:
        if self._awaits_marks and not self._late_marks:
            self._late_marks = marked(cells)[:50]
        values = self._all_at_once(cells)
        if values is None:
            values = self._one_by_one(cells)
        if self.style.rivals:
            read = list(compress(cells, ~np.isnan(values)))
            rivals = [r for r in self.style.rivals if all(r.parse(c) is not None for c in read)]
            self.style = replace(self.style, rivals=tuple(rivals))
        return values

    def _note_odd(self, cells: Repeats, blank: NDArray[np.bool_]) -> None:
        is_odd = blank.copy()
        is_odd[blank] = [not is_missing(cell) for cell in compress(cells.distinct, blank)]
        rows = np.flatnonzero(is_odd[cells.places])
        texts = np.array(texts_of(cells.distinct) if len(rows) else [], object)[cells.places[rows]]
        self.odd.update(zip((rows + self._count).tolist(), texts.tolist(), strict=True))

    def _note_percents(self, cells: Repeats, values: NDArray[Any]) -> None:
        has_sign = [
            isinstance(cell, str) and ("%" in cell or "％" in cell) for cell in cells.distinct
        ]
        if len(rows := np.flatnonzero((has_sign & (np.abs(values) > 0))[cells.places])):
            self._percents.append(rows + self._count)
            self._telling.setdefault("percent", text_of(cells.distinct[cells.places[rows[0]]]))

    def _all_at_once(self, cells: Sequence[Any]) -> NDArray[Any] | None:
        try:
            lines = "\n".join(cells)
        except TypeError:  # a workbook's numbers among text
            return None
        if lines.count("\n") != len(cells) - 1:
            return None
        if self.style.kind == "date":
            return parse_iso_dates(lines)
        values = parse_tidy_numbers(lines, self.style.mark)
        if values is not None:
            self.traits |= traits_of([lines], self.style.mark)
        return values

    def _one_by_one(self, cells: Sequence[Raw]) -> NDArray[Any]:
        values = list(map(self.style.parse, cells))
        if self.style.kind == "date":
            return np.array([_NOT_A_TIME if v is None else v for v in values]).view(DTYPES["date"])
        parsed = zip(cells, values, strict=True)
        read = [c for c, value in parsed if isinstance(c, str) and value is not None]
        read = [text_of(self.style.less_unit(cell)) for cell in read] if self.style.unit else read
        self.traits |= traits_of(read, self.style.mark)
        if "scale" in self.traits and (scales := scales_in(read)):
            self._scales |= scales
            self._telling.setdefault("scale", next(cell for cell in read if scales_in([cell])))
        return np.array(values, np.float64)


def _blank(values: NDArray[Any]) -> NDArray[np.bool_]:
    return ~values.astype(bool) if values.dtype == object else np.isnan(values)


def _hundredth(value: float) -> float:
    """Moves the point in the written digits; dividing would round twice."""
    return float(Decimal(repr(value)).scaleb(-2))
