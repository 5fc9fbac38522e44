"""The labels that people give to rows of totals and the like, and the arithmetic behind each."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from engine.core.arrays import Vector
from engine.data.grid import Row

Statistic = Callable[[Vector], Any]

_CLOSING_ROWS = 15

_SUM = r"(?:grand|sub)?-?totals?|sum|summe|gesamt|[合总總小共累][计計]|[总總]和|汇总|求和"
_MEAN = r"means?|averages?|avg|mittelwert|[总總]?平均[值数數分]?|均[值分]"
_SUMMARY = re.compile(rf"(?:{_SUM}|{_MEAN})[.:：]?(?:[(（].*[)）])?", re.I)
# Excel's Subtotal command writes "East Total", "East Max" or 东区 汇总; people, "Total East".
_OF_GROUP = re.compile(
    rf".+?(?P<last>(?<![a-z])(?:{_SUM}|{_MEAN}|max|min|count)|[汇彙][总總]|[小合][计計]|平均值?"
    rf"|计数|最[大小]值)[:：]?|(?P<first>{_SUM}|{_MEAN})(?![a-z]).+",
    re.I,
)
_deviation = partial(np.std, ddof=1)


def _variation(values: Vector) -> Any:
    return _deviation(values) / np.mean(values)


# "Max" can be a person and 全国 a shop, so these count only where the arithmetic agrees.
_STATISTICS: dict[str, Sequence[Statistic]] = {
    r"sem?|st(?:d\.?|andard)err(?:or)?(?:of(?:the)?mean)?|标准误差?": (
        lambda values: _deviation(values) / np.sqrt(len(values)),
    ),
    _SUM: (np.sum,),
    _MEAN: (np.mean,),
    rf"|all|overall|world|全[国省市部]|彙總|[总總][分额額量数數]|.*(?:{_SUM}|{_MEAN}).*": (
        np.sum,
        np.mean,
    ),
    r"max|maximum|最大值?|最高[值分]?": (np.max,),
    r"min|minimum|最小值?|最低[值分]?": (np.min,),
    r"median|中位数": (np.median,),
    r"range|极差": (np.ptp,),
    r"n|count|计数": (len,),
    r"sd|st(?:d|d?\.?dev|andarddeviation)|标准偏?差": (np.std, _deviation),
    r"var|variance|方差": (np.var, partial(np.var, ddof=1)),
    r"%?(?:cv|rsd)\(?%?\)?|变异系数": (_variation, lambda values: 100 * _variation(values)),
}


def is_summary_label(text: str) -> bool:
    """Says "total" or "mean", and nothing else."""
    return bool(_SUMMARY.fullmatch("".join(text.split())))


def group_word(text: str) -> str:
    """The "total" of "East Total"; empty if the text is not worded like a group's summary."""
    match = len(text) < 80 and not is_summary_label(text) and _OF_GROUP.fullmatch(text)
    return (match["last"] or match["first"]).lower() if match else ""


def less_summaries(rows: list[Row]) -> list[Row]:
    """Labels such as "Total", and the "SEM" under it, must not make a column look like text."""
    labels = [row.opening for row in rows]
    closing = range(max(len(rows) - _CLOSING_ROWS, 3), len(rows))
    end = next((at for at in closing if is_summary_label(labels[at])), len(rows))
    pairs = zip(rows[:end], labels, strict=False)
    kept = [row for row, text in pairs if not is_summary_label(text) and not group_word(text)]
    return kept or rows


def statistics_of(label: str) -> Sequence[Statistic]:
    """What a row with this label, less its spaces, may hold."""
    fitting = (
        f for words, f in _STATISTICS.items() if re.fullmatch(f"(?:{words})[.:：]?", label, re.I)
    )
    return next(fitting, ())


def names_total_or_mean(label: str) -> bool:
    return bool(label and {np.sum, np.mean}.intersection(statistics_of(label)))


def decimals(value: float) -> int:
    return 0 if value.is_integer() else -int(Decimal(repr(value)).as_tuple().exponent)


def rounding(value: float, of_whole: float) -> float:
    """How far a written figure may be from the exact one; `of_whole` if it has no decimals."""
    if value.is_integer():
        return max(of_whole, 5e-3 * abs(value))
    return max(0.501 * 10.0 ** -decimals(value), 5e-3 * abs(value))
