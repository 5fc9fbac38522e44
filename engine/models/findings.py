"""Reasons not to trust a model, however well descent found it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _, ngettext
from engine.core.numerals import exact
from engine.core.table import Column
from engine.core.wording import listed, shortened

# The codes that people use: 99, -999.9, 8888, 9998; and below zero any round number, such as -200.
_NINES = re.compile(r"-?(?:9{2,}[789]?|8{3,}|7{3,})(?:\.9+)?")
_ROUND_NEGATIVE = re.compile(r"-[1-9]0*")
_ENOUGH_VALUES = 4  # distinct ones besides the code; fewer show no usual range
_SAMPLE = 20_000


@dataclass(frozen=True)
class Finding:
    kind: str  # as the command line's JSON names it
    message: str
    remedy: str = ""  # the label of a button
    changes: Mapping[str, Any] = field(default_factory=dict)  # that it makes to the settings
    missing_code: str = ""  # or that it treats as missing


@dataclass(frozen=True)
class MissingCode:
    """A value such as -200 that stands for "not measured", and that wrecks a fit."""

    value: float
    counts: Mapping[str, int]  # in each column that has it

    def finding(self) -> Finding:
        code, cells = exact(self.value), sum(self.counts.values())
        message = ngettext(
            "{code} looks like a code for a missing value. It lies far from every other value, "
            "in {count:,} cell of {names}.",
            "{code} looks like a code for a missing value. It lies far from every other value, "
            "in {count:,} cells of {names}.",
            cells,
        )
        names = listed([f"“{shortened(name, 30)}”" for name in self.counts], 3)
        return Finding(
            "missing_code",
            message.format(code=code, names=names, count=cells),
            _("Treat {code} as missing").format(code=code),
            missing_code=code,
        )


def missing_codes(columns: Sequence[Column]) -> list[MissingCode]:
    places: dict[float, dict[str, int]] = {}
    for column in columns:
        if column.kind == "number" and not column.is_label:
            for end in (np.fmin.reduce(column.values), np.fmax.reduce(column.values)):
                if count := _times_as_a_code(column.values, float(end)):
                    places.setdefault(float(end), {})[column.name] = count
    return [MissingCode(*each) for each in places.items()]


def _times_as_a_code(values: Vector, end: float) -> int:
    """How often a column's least or greatest value occurs, if it looks like a code; else 0."""
    is_nines = bool(_NINES.fullmatch(exact(end)))
    if not is_nines and not _ROUND_NEGATIVE.fullmatch(exact(end)):
        return 0
    count = int(np.count_nonzero(values == end))
    others = values[(values != end) & ~np.isnan(values)]
    distinct = np.unique(others[:: len(others) // _SAMPLE + 1])
    if len(distinct) < _ENOUGH_VALUES or (count == 1 and not is_nines):
        return 0
    gap = np.abs(others - end).min()
    is_far = gap > (1 if is_nines else 3) * np.ptp(others)
    # The only negative value among amounts need not be far, only well apart.
    is_impossible = end < 0 <= others.min() and gap > 3 * np.median(np.diff(distinct))
    return count if is_far or is_impossible else 0
