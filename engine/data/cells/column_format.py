"""Decides, from a sample of its cells, how each column is written."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np

from engine.core.sheet import cell_text
from engine.core.table import Kind
from engine.data.cells.dates import DateForm, dotted_month, is_month, parse_date
from engine.data.cells.labels import names_members
from engine.data.cells.numbers import OTHER_MARK, parse_number, unwrapped
from engine.data.cells.units import is_same_unit, split_unit, unit_of
from engine.data.grid import Raw, is_missing, is_stand_in, narrow, text_of
from engine.data.options import ImportOptions, Mark

_MARK = re.compile(r"[.,．，]\d")
_WHOLE_RUN = 50  # after so many whole numbers, 1.234 may be one too
_MONTH_AND_DAY = re.compile(r"[0-3]?\d\.[0-3]?\d")
_DAY_NAME = re.compile(r"date|日期", re.I)
_DATE_NAME = re.compile(
    r"(?:.*[ _])?(?:date|datetime|datum|fecha)|.*日期|时间|年月|月份|month", re.I
)


@dataclass(frozen=True)
class ColumnFormat:
    """How a column is written: its type, and its decimal mark, date order or unit."""

    kind: Kind
    mark: Mark = "."
    form: DateForm = "ymd"
    is_code: bool = False
    unit: str = ""
    rivals: tuple["ColumnFormat", ...] = ()  # read every cell so far too, but as other values

    def parse(self, cell: Raw) -> float | None:
        if self.kind == "date":
            return parse_date(cell, self.form)
        return parse_number(self.less_unit(cell), self.mark)

    def less_unit(self, cell: Raw) -> Raw:
        if not self.unit:
            return cell
        number, unit = split_unit(cell)
        return number if is_same_unit(unit, self.unit) else cell


@dataclass(frozen=True)
class Habits:
    """What the user, or else the rest of the file, says about a column that could go either way."""

    options: ImportOptions
    marks: frozenset[Mark]  # the decimal marks that some column leaves no doubt of
    semicolons: bool
    # Known only from an earlier file with the same column:
    unit: str = ""
    has_codes: bool = False

    @classmethod
    def of(
        cls, samples: Sequence[Sequence[Raw]], options: ImportOptions, sep: str | None
    ) -> "Habits":
        marks: set[Mark] = set()
        readers = [ColumnFormat("number", mark) for mark in OTHER_MARK]
        for sample in samples:
            cells = [split_unit(cell)[0] for cell in marked(sample)[:50]]
            best, values = _best_readers(readers, cells)
            if len(best) == 1 and values[0].count(None) * 2 < len(cells):
                marks.add(best[0].mark)
        return cls(options, frozenset(marks), sep == "semicolon")

    @property
    def mark(self) -> Mark:
        return self.options.decimal or ("," if self.marks == {","} else ".")

    @property
    def continental(self) -> bool:
        return "," in self.marks or (self.semicolons and not self.marks)


def choose_style(
    name: str, sample: Sequence[Raw], habits: Habits, kind: Kind | None
) -> ColumnFormat:
    """`kind` is given when it is already settled."""
    cells = [cell for cell in sample if not is_missing(cell)]
    if kind == "text":
        return ColumnFormat("text", is_code=habits.has_codes)
    if kind == "date":
        return _date_style(cells, habits, bare=True)
    number = _number_style(cells, habits, habits.unit or _usual_unit(cells))
    if kind == "number" or not cells:
        return number
    if _reads_enough(number, cells):
        if dates := _date_in_digits(name, cells):
            return dates
        return ColumnFormat("text", is_code=True) if _are_codes(cells) else number
    date = _date_style(cells, habits, bare=False)
    return date if _reads_enough(date, cells) else ColumnFormat("text")


def date_text(parsed: float | None) -> str:
    return "" if parsed is None else cell_text(np.datetime64(int(parsed), "us"))


def marked(cells: Sequence[Raw]) -> list[str]:
    """The cells that have something to say about the decimal mark."""
    return [cell for cell in cells if isinstance(cell, str) and _MARK.search(cell)]


def are_few(odd: Sequence[Raw], read: int) -> bool:
    """Odd cells are a few slips, or one or two stand-ins such as "<0.01", among real values."""
    if len(odd) * 9 <= read:
        return True
    return len(odd) < read and sum(not is_stand_in(cell) for cell in set(odd)) <= 2


def _reads_enough(style: ColumnFormat, cells: Sequence[Raw]) -> bool:
    odd = [cell for cell in cells if style.parse(cell) is None]
    return are_few(odd, len(cells) - len(odd))


def _best_readers(
    styles: Sequence[ColumnFormat], cells: Sequence[Raw]
) -> tuple[list[ColumnFormat], list[list[float | None]]]:
    """The styles that read the most cells, less any that only repeats an earlier one's values."""
    readings = [[styles[0].parse(cell) for cell in cells]]
    for style in styles[1:]:
        readings.append(_reading(style, cells, most_failures=readings[0].count(None)))
    fewest = min(values.count(None) for values in readings)
    best = [
        index
        for index, values in enumerate(readings)
        if values.count(None) == fewest and values not in readings[:index]
    ]
    return [styles[index] for index in best], [readings[index] for index in best]


def _reading(style: ColumnFormat, cells: Sequence[Raw], most_failures: int) -> list[float | None]:
    """Gives up, having read nothing, once it cannot win."""
    values = []
    for cell in cells:
        values.append(style.parse(cell))
        most_failures -= values[-1] is None
        if most_failures < 0:
            return [None] * len(cells)
    return values


def _usual_unit(cells: Sequence[Raw]) -> str:
    """The unit that most of the cells carry, if there is one."""
    units = Counter(map(unit_of, cells))
    unit = max(units, key=units.__getitem__, default="")
    count = sum(count for other, count in units.items() if is_same_unit(unit, other))
    return unit if count * 2 > len(cells) else ""


def _number_style(cells: Sequence[Raw], habits: Habits, unit: str) -> ColumnFormat:
    telling = marked(cells)
    commas = any("," in narrow(cell) for cell in telling)
    mark = habits.mark
    if commas and habits.continental and not habits.options.decimal:
        mark = ","
    styles = [ColumnFormat("number", each, unit=unit) for each in (mark, OTHER_MARK[mark])]
    best, _values = _best_readers(styles, telling)
    # 1.234 is just that, unless something in the file says that points may group thousands.
    follows_whole = not marked(cells[:_WHOLE_RUN]) and len(cells) > _WHOLE_RUN
    if habits.options.decimal or not (commas or habits.continental or follows_whole):
        return best[0]
    return replace(best[0], rivals=tuple(best[1:]))


def _date_style(cells: Sequence[Raw], habits: Habits, bare: bool) -> ColumnFormat:
    slashes = any("/" in text_of(cell) for cell in cells)
    forms: list[DateForm] = ["mdy", "dmy"] if slashes and not habits.continental else ["dmy", "mdy"]
    forms += ["ymd", "clock", "bare"] if bare else ["ymd", "clock"]
    if order := habits.options.date_order:
        forms.insert(0, order)
    best, values = _best_readers([ColumnFormat("date", form=form) for form in forms], cells)
    if best[0].form == order or len(best) == 1:
        return best[0]
    ranked = sorted(best, key=lambda style: _unevenness(values[best.index(style)]))
    return replace(ranked[0], rivals=tuple(ranked[1:]))


def _unevenness(times: Sequence[float | None]) -> float:
    """Dates in a table mostly run one way in even steps; a wrong order makes them jump."""
    steps = [b - a for a, b in pairwise(time for time in times if time is not None) if a != b]
    if not steps or min(steps) < 0 < max(steps):
        return float("inf")
    return round(max(map(abs, steps)) / abs(median(steps)))


def _date_in_digits(name: str, cells: Sequence[Raw]) -> ColumnFormat | None:
    """20210208 and 202401 are dates anywhere; Excel's 45322 only under a date's name."""
    if _are_months(name, cells) or (_DATE_NAME.fullmatch(name) and _are_dotted_months(cells)):
        return ColumnFormat("date", form="bare")
    if _DAY_NAME.fullmatch(name) and all(_MONTH_AND_DAY.fullmatch(text_of(c)) for c in cells):
        return ColumnFormat("text")  # 3.1 and 3.10 are different days, of an unknown year
    first = unwrapped(text_of(cells[0]))
    if not re.fullmatch(r"\d{5,14}(\.\d+)?", first):
        return None
    named = bool(_DATE_NAME.fullmatch(name)) and float(first) > 20_000
    style = ColumnFormat("date", form="bare" if named else "ymd")
    if named:
        return style if _reads_enough(style, cells) else None
    return style if all(style.parse(cell) is not None for cell in cells) else None


def _are_months(name: str, cells: Sequence[Raw]) -> bool:
    """A class's pupils can be numbered 202401, 202402 and so on too."""
    are_months = all(is_month(unwrapped(text_of(cell))) for cell in cells)
    return are_months and len(set(cells)) > 2 and not names_members(name)


def _are_dotted_months(cells: Sequence[Raw]) -> bool:
    """2023.01 or 2023.10, as against the decimal years 2023.0 and 2023.25."""
    months = list(map(dotted_month, cells))
    return all(months) and any(month and len(month[2]) == 2 for month in months)


def _are_codes(cells: Sequence[Raw]) -> bool:
    """Digits that a number would damage, by losing leading zeros or the end of a long ID."""
    texts = [unwrapped(cell) for cell in cells if isinstance(cell, str)]
    if len(texts) < len(cells) or not all(text.isdigit() for text in texts):
        return False
    return min(map(len, texts)) >= 16 or any(len(text) >= 3 and text[0] == "0" for text in texts)
