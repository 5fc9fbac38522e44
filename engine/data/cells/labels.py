"""Tells the numeric columns that name a row from those that measure it."""

import re

import numpy as np

from engine.core.arrays import Vector
from engine.data.receipt import Trait

_ROW_NAME = re.compile(
    r"|#|№|i|no\.?|nr\.?|s\.? ?no\.?|s/n|sr\.? ?no\.?|serial(?: no\.?| number)?|index|idx|obs\.?"
    r"|observation|row[ _]?(?:names?|number|no\.?)?|unnamed: ?\d+|\.\.\.1|序号|序號|行号|番号",
    re.I,
)
_CODE_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|code|zip|zipcode|postcode|phone|sku)|id[ _.].*)|.*[a-z](?:Id|ID|Code)"
    r"|.*(?:代码|代碼|编号|編號|编码|学号|工号|证号|单号|邮编|电话|手机号|[^\x00-\x7f]ID)"
)
_VARIABLE_NAME = re.compile(
    r"[^\W\d]_?\d*|.*(?:time|trend|period|step|sec|min|hour|day|week|month|quarter|year|age|dose"
    r"|level|rank|size|count|number of|no\. of|experience|[时時期天日周月年次数量龄(（]).*",
    re.I,
)
_MEMBER_NAME = re.compile(
    r"student|pupil|subject|participant|respondent|patient|person|employee|customer|member|player"
    r"|household|animal|mouse|rat|sample|specimen|case|item|product|store|shop|firm|company|school"
    r"|site|plot|batch|学生|患者|病人|员工|客户|被试|受试者|样本|样品|门店|店铺",
    re.I,
)
_YEAR_NAME = re.compile(r"year|yr|年份?|年度", re.I)


def label_trait(name: str, values: Vector, is_first: bool, numeric_columns: int) -> Trait | None:
    """`name` is empty when the header leaves it blank."""
    if not np.array_equal(values[:100], np.trunc(values[:100]), equal_nan=True):
        return None
    if _CODE_NAME.fullmatch(name):
        return "code"
    if name and _ROW_NAME.fullmatch(name) and name != "I" and _are_distinct(values):
        return "row_numbers"
    return _unnamed_trait(name, values, is_first) if numeric_columns > 2 else None


def names_members(name: str) -> bool:
    """Whether numbers under this name would say who or which, as under "ID" or "Student"."""
    return any(kind.fullmatch(name) for kind in (_CODE_NAME, _MEMBER_NAME, _ROW_NAME) if name)


def may_have_lost_zeros(name: str, values: Vector) -> bool:
    """Codes of one length, such as 600007, and after them a shorter one: was it 000001?"""
    if not _CODE_NAME.fullmatch(name) or not len(values) or not np.isfinite(values[0]):
        return False
    least = 10.0 ** (len(f"{values[0]:.0f}") - 1)
    first = values[:50]
    are_even = least >= 1000 and ((least <= first) & (first < 10 * least)).all()
    return bool(are_even and (values < least).any())


def is_index(values: Vector) -> bool:
    """What pandas and R write under a blank name: row numbers, perhaps filtered or shuffled."""
    return bool(np.array_equal(values, np.trunc(values))) and _are_distinct(values)


def _unnamed_trait(name: str, values: Vector, is_first: bool) -> Trait | None:
    """A count that may be a predictor. It gives way only where another predictor remains."""
    if _YEAR_NAME.fullmatch(name):
        return "years" if 1000 < values[0] < 2200 and abs(_step(values)) == 1 else None
    # "Student" over 101 to 105 names students; over 120, 340 and 95 it counts them.
    is_member = _MEMBER_NAME.fullmatch(name) and len(values) > 2
    if is_member and np.ptp(values) < 2 * len(values) and is_index(values):
        return "code"
    counts_rows = is_first and len(values) >= 8 and values[0] in (0, 1) and _step(values) == 1
    return "row_numbers" if counts_rows and not _VARIABLE_NAME.fullmatch(name) else None


def _step(values: Vector) -> float:
    steps = np.diff(values)
    return float(steps[0]) if len(steps) and (steps == steps[0]).all() else 0


def _are_distinct(values: Vector) -> bool:
    return bool(np.diff(np.sort(values)).all())
