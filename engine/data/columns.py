"""Reads one column, block by block, in the style chosen for it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Indices
from engine.data.dates import parse_iso_dates
from engine.data.grid import Cells, Raw, is_missing, is_missing_text, text_of
from engine.data.numbers import parse_tidy_numbers, scales_in, traits_of, unwrapped
from engine.data.receipt import ColumnFacts, Doubt, Trait
from engine.data.styles import Habits, Style, are_few, choose_style, date_text, marked
from engine.data.units import unit_of
from engine.sheet import cell_text
from engine.table import Kind

_DTYPES = {"number": "float64", "date": "datetime64[s]", "text": "object"}
_NOT_A_TIME = np.iinfo(np.int64).min
_UNIT_LETTERS = ({"K"}, {"M"}, {"B"}, {"T"})  # also kelvins, molars, bytes and teslas
_BARE_NUMBER = {mark: re.compile(rf" *[-+]?\d*[{mark}]?\d*([eE][-+]?\d+)? *") for mark in ".,"}


class ColumnReader:
    def __init__(self, name: str, style: Style, sample: list[Raw], capacity: int):
        self.name = name
        self.style = style
        self.sample = sample
        self.odd: dict[int, str] = {}  # cells that are neither a value nor missing, by position
        self.traits: set[Trait] = set()
        self._store = np.empty(capacity, _DTYPES[style.kind])
        self._count = 0
        self._is_complete = True  # surely without a blank
        self._awaits_marks = style.kind == "number" and not marked(sample)
        self._late_marks: list[str] = []  # the first points or commas, if the sample had none
        self._scales: set[str] = set()
        self._percents: list[Indices] = []  # the positions of cells with a percent sign
        self._has_fractions = False  # and whether they were divided by 100
        self._telling: dict[Doubt, str] = {}  # a cell to show for each of these doubts

    @property
    def values(self) -> NDArray[Any]:
        return self._store[: self._count]

    @property
    def plain_mark(self) -> str | None:
        """The decimal mark, if a parser of bare numbers can do this column's work."""
        bare = _BARE_NUMBER[self.style.mark]
        if self.style.kind != "number" or self.style.rivals:
            return None
        cells = [text_of(cell) for cell in self.sample[:30] if not is_missing(cell)]
        return self.style.mark if all(map(bare.fullmatch, cells)) else None

    def blank(self) -> NDArray[np.bool_]:
        if self._is_complete:
            return np.zeros(self._count, bool)
        if self.style.kind == "text":
            return np.equal(self.values, np.array(None))
        return np.isnan(self.values)

    def count_filled(self) -> int:
        """The cells that hold anything, odd or not."""
        blank = 0 if self._is_complete else int(np.count_nonzero(self.blank()))
        return self._count - blank + len(self.odd)

    def text(self, position: int) -> str:
        return self.odd.get(position) or cell_text(self.values[position])

    def add(self, cells: Cells) -> None:
        if isinstance(cells, np.ndarray) and self.style.kind == "number":
            values = self._finite(cells)
        else:
            self._is_complete = False
            raw = cells.tolist() if isinstance(cells, np.ndarray) else cells
            values = self._texts(raw) if self.style.kind == "text" else self._parsed(raw)
        end = self._count + len(values)
        if end > len(self._store):
            self._store = np.concatenate(
                [self.values, np.empty(end // 2 + len(values), self._store.dtype)]
            )
        self._store[self._count : end] = values
        self._count = end

    def keep(self, kept: NDArray[np.bool_]) -> None:
        moved_to = np.cumsum(kept if self.odd or self._percents else kept[:0], dtype=np.intp) - 1
        self._percents = [moved_to[places[kept[places]]] for places in self._percents]
        self.odd = {int(moved_to[at]): text for at, text in self.odd.items() if kept[at]}
        self._store = self.values[kept]
        self._count = len(self._store)

    def better_style(self, habits: Habits, kind: Kind | None) -> Style | None:
        """A style that suits the whole column better than the one that its sample suggested."""
        if self.style.kind == "text":
            return None if kind else self._numbers_after_stand_ins(habits)
        if not self.odd and not self._late_marks:
            return None
        odd = list(self.odd.values())
        if not kind and are_few(odd, self.count_filled() - len(odd)):
            kind = self.style.kind
        odd = odd[:: len(odd) // 300 + 1]
        # The next reading takes its example from the sample, which it shares with this one.
        self.sample += self._late_marks
        style = choose_style(self.name, [*self.sample, *odd], habits, kind)
        if style.kind != "text" and sum(style.parse(c) is not None for c in odd) * 2 < len(odd):
            return None if kind else Style("text")
        is_new = replace(style, rivals=()) != replace(self.style, rivals=())
        self.sample += odd if is_new else []
        return style if is_new or (style.rivals and self._late_marks) else None

    def _numbers_after_stand_ins(self, habits: Habits) -> Style | None:
        """Sorted by dose, a column of numbers can open with a long run of "ND"."""
        words = {cell for cell in self.sample if Style("number", habits.mark).parse(cell) is None}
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
        if self.style.rivals and self.style.form != "bare":
            if self.style.kind == "date":
                return self.style.form, example
            return "decimal" if self.style.mark in example else "thousands", example
        if self._scales in _UNIT_LETTERS and "currency" not in self.traits:
            return "scale", self._telling["scale"]
        return None, example

    def _finite(self, numbers: NDArray[Any]) -> NDArray[Any]:
        if np.isfinite(numbers).all():
            return numbers
        self._is_complete = False
        infinite = np.flatnonzero(np.isinf(numbers))
        self.odd.update({self._count + at: str(numbers[at]) for at in infinite.tolist()})
        return np.where(np.isinf(numbers), np.nan, numbers)

    def _texts(self, cells: Sequence[Raw]) -> NDArray[Any]:
        """Equal cells share one string, so a category costs a pointer a row."""
        tidy = unwrapped if self.style.is_code else lambda text: unicodedata.normalize("NFC", text)
        texts = {cell: tidy(text_of(cell)) for cell in set(cells)}
        kept = {cell: None if is_missing_text(text) else text for cell, text in texts.items()}
        return np.array([kept[cell] for cell in cells], object)

    def _parsed(self, cells: Sequence[Raw]) -> NDArray[Any]:
        if self._awaits_marks and not self._late_marks:
            self._late_marks = marked(cells)[:50]
        values = self._all_at_once(cells)
        if values is None:
            values = self._one_by_one(cells)
        if "percent" in self.traits:
            self._note_percents(cells, values)
        if self.style.rivals:
            read = {cell for cell, blank in zip(cells, np.isnan(values), strict=True) if not blank}
            rivals = [r for r in self.style.rivals if all(r.parse(c) is not None for c in read)]
            self.style = replace(self.style, rivals=tuple(rivals))
        return values

    def _note_percents(self, cells: Sequence[Raw], values: NDArray[Any]) -> None:
        has_sign = [isinstance(cell, str) and ("%" in cell or "％" in cell) for cell in cells]
        if len(places := np.flatnonzero(has_sign & (np.abs(values) > 0))):
            self._percents.append(places + self._count)
            self._telling.setdefault("percent", text_of(cells[places[0]]))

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
        parsed = {cell: self.style.parse(cell) for cell in dict.fromkeys(cells)}
        if odd := {
            cell for cell, value in parsed.items() if value is None and not is_missing(cell)
        }:
            places = enumerate(cells, self._count)
            self.odd.update({at: text_of(cell) for at, cell in places if cell in odd})
        values = [parsed[cell] for cell in cells]
        if self.style.kind == "date":
            return np.array([_NOT_A_TIME if v is None else v for v in values]).view("datetime64[s]")
        read = [c for c, value in parsed.items() if isinstance(c, str) and value is not None]
        read = [text_of(self.style.less_unit(cell)) for cell in read] if self.style.unit else read
        self.traits |= traits_of(read, self.style.mark)
        if "scale" in self.traits and (scales := scales_in(read)):
            self._scales |= scales
            self._telling.setdefault("scale", next(cell for cell in read if scales_in([cell])))
        return np.array(values, np.float64)


def _hundredth(value: float) -> float:
    """Moves the point in the written digits; dividing would round twice."""
    return float(Decimal(repr(value)).scaleb(-2))
