"""Dates as people write them, as microseconds since 1970. A time zone is ignored."""

import re
from datetime import date
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.core.sheet import NO_DAY
from engine.data.cells.numbers import unwrapped
from engine.data.grid import Raw, text_of
from engine.data.options import DateOrder

# "bare" is for columns known to be dates: 45322 is an Excel day, 202401 a month and 2024 a year.
# "clock" is for times with no day.
DateForm = DateOrder | Literal["bare", "clock"]

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_NO_DAY = int(NO_DAY.astype(np.int64))
_EPOCH = date(1970, 1, 1).toordinal()
_EXCEL_EPOCH = date(1899, 12, 30).toordinal()
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTHS = {
    name[:length]: month for month, name in enumerate(_MONTH_NAMES, 1) for length in (3, 4, 9)
}
_WEEKDAY = re.compile(
    r"[ ,(]*(?:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?"
    r"|(?:星期|周|週)[一二三四五六日天]|(?<=[ ,(])[一二三四五六日月火水木金土](?=\)?$))[,)]*"
)
_TIME = re.compile(
    r"(?:[ ,t]+|(?<=日))(?P<before>[上下]午)? ?(?P<hour>\d\d?)[:时](?P<minute>\d\d?)"
    r"(?:[:分](?P<second>\d\d?)?(?:[.,](?P<fraction>\d+))?秒?)? ?(?P<after>[ap]m)?"
    r" ?(?:z|utc|[a-z]{2,3}t)?(?:[-+]\d\d?(?::?\d\d)?)?$"
)
_CLOCK = re.compile(
    r"(?P<before>[上下]午)? ?(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?"
    r"(?:[.,](?P<fraction>\d+))? ?(?P<after>[ap]m)?"
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号.]?")
_YEAR_MONTH = re.compile(r"((?:1[89]|2[01])\d\d) ?[-/年m] ?(\d\d?) ?月?")
_DOTTED_MONTH = re.compile(r"((?:19|20)\d\d)\.(0?[1-9]|1[0-2])")
_COMPACT_MONTH = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])")
_QUARTER = re.compile(r"(\d{4})[- ]?q([1-4])")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/]((?:19|20)\d\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:([01]\d|2[0-3])([0-5]\d)([0-5]\d))?")
_ANY_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_WORDS = re.compile(r"(\d+|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]*")
_ZONE = r"(?:Z|[-+]\d\d:\d\d)"
_STAMP = re.compile(
    rf"(\d++[-/.]\d++[-/.]\d++)[ T](\d\d?:\d\d)(?::([0-5]\d)(?:\.(\d++))?{_ZONE}?)?", re.ASCII
)
_ISO_LINES = re.compile(
    rf"(?:(?:[12]\d{{3}}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{{1,9}}+)?{_ZONE}?)?)?)?\n)*+",
    re.ASCII,
)
_ISO_LENGTH = len("2024-01-31 12:00:00")


def parse_date(cell: Raw, form: DateForm) -> int | None:
    stamp = _STAMP.fullmatch(cell) if isinstance(cell, str) else None
    if not stamp:
        return _parse(cell, form)
    # A log's times all differ, but its days and its minutes recur.
    day, minute = _parse(stamp[1], form), _parse(f"1970-01-01 {stamp[2]}", form)
    return None if day is None or minute is None else day + minute + _span(0, 0, *stamp.group(3, 4))


@lru_cache(maxsize=1 << 15)
def _parse(cell: Raw, form: DateForm) -> int | None:
    text = unwrapped(text_of(cell)).lower()
    if not 4 <= len(text) <= 60:
        return None
    if form == "clock":
        return _clock_time(text)
    try:
        if compact := _COMPACT.fullmatch(text):
            year, month, day, hour, minute, second = map(int, compact.groups("0"))
            return _midnight(year, month, day) + _span(hour, minute, second)
        if form == "bare" and (dotted := dotted_month(cell)):
            return _midnight(int(dotted[1]), int(dotted[2]), 1)
        if form == "bare" and re.fullmatch(r"\d+(\.\d+)?", text):
            return _bare(float(text))
        text = _WEEKDAY.sub("", text).strip()
        time = _TIME.search(text)
        day_parts = _day(text[: time.start()] if time else text, form)
        return _midnight(*day_parts) + (_time_of_day(time) if time else 0) if day_parts else None
    except (ValueError, OverflowError):  # no such day
        return None


def parse_iso_dates(lines: str) -> NDArray[Any] | None:
    """A whole column at once, a cell to a line, if all are like 2024-01-31 or 2024/01/31."""
    lines = lines.replace("/", "-")
    if not _ISO_LINES.fullmatch(lines + "\n"):
        return None
    if "." in lines:
        cells = re.sub(f"{_ZONE}$", "", lines, flags=re.M).split("\n")
    else:  # the quicker way to drop a zone
        cells = [line[:_ISO_LENGTH] for line in lines.split("\n")]
    try:
        return np.array(cells, "datetime64[us]")
    except ValueError:
        return None


def dotted_month(cell: Raw) -> re.Match[str] | None:
    """The year and the month of 2023.01. A workbook keeps 2023.10 as the number 2023.1."""
    if isinstance(cell, str):
        return _DOTTED_MONTH.fullmatch(cell.strip())
    return _DOTTED_MONTH.fullmatch(f"{cell:.2f}") if round(cell, 2) == cell else None


def is_month(text: str) -> bool:
    """A year and a month run together, as in 202401."""
    return bool(_COMPACT_MONTH.fullmatch(text))


def month_number(name: str) -> int | None:
    return _MONTHS.get(name.lower().removesuffix("."))


def _midnight(year: int, month: int, day: int) -> int:
    return (date(year, month, day).toordinal() - _EPOCH) * _DAY


def _bare(number: float) -> int | None:
    if 10_000 <= number < 80_000:
        return round((number + _EXCEL_EPOCH - _EPOCH) * 86_400) * _SECOND
    if number.is_integer() and 190_000 < number < 210_000:
        return _midnight(*divmod(int(number), 100), 1)
    return _midnight(int(number), 1, 1) if number.is_integer() and 1000 <= number < 2200 else None


def _day(text: str, form: DateForm) -> tuple[int, int, int] | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _ANY_ORDER.fullmatch(text):
        if form == "bare" or (form == "ymd" and len(match[4]) == 4):
            return None
        parts = dict(zip(form, match.group(1, 3, 4), strict=True))
        return _year(parts["y"]), int(parts["m"]), int(parts["d"])
    if match := _YEAR_MONTH.fullmatch(text):
        return int(match[1]), int(match[2]), 1
    if match := _QUARTER.fullmatch(text):
        return int(match[1]), int(match[2]) * 3 - 2, 1
    if match := _MONTH_YEAR.fullmatch(text):
        return int(match[2]), int(match[1]), 1
    return _day_with_month_name(text)


def _day_with_month_name(text: str) -> tuple[int, int, int] | None:
    words = _WORDS.findall(text)
    months = [_MONTHS.get(word) for word in words if word.isalpha()]
    if len(months) != 1 or not months[0] or _WORDS.sub("", text):
        return None
    match [word for word in words if word.isdigit()]:
        case [year] if len(year) == 4 or re.fullmatch(r"\w{3}-\d\d", text):  # Excel's Jan-24
            return _year(year), months[0], 1
        case [year, day] if len(year) == 4:
            return int(year), months[0], int(day)
        case [day, year] if len(year) in (2, 4):
            return _year(year), months[0], int(day)
    return None


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 50 else 1900)


def _time_of_day(time: re.Match[str], most_hours: int = 24) -> int:
    hour, minute, second = (int(time[part] or 0) for part in ("hour", "minute", "second"))
    if hour > most_hours or minute > 59 or second > 60:
        raise ValueError(time[0])
    if half := time["before"] or time["after"]:
        hour = hour % 12 + (12 if half in ("pm", "下午") else 0)
    return _span(hour, minute, second, time["fraction"])


def _clock_time(text: str) -> int | None:
    """10:04 is hours and minutes, but a stopwatch's 10:04.5 is minutes and seconds."""
    if not (time := _CLOCK.fullmatch(text)):
        return None
    if time["fraction"] and not time["second"]:
        return _NO_DAY + _span(0, int(time["hour"]), time["minute"], time["fraction"])
    return _NO_DAY + _time_of_day(time, most_hours=999)


def _span(hours: int, minutes: int, seconds: int | str | None, fraction: str | None = None) -> int:
    whole = hours * 3600 + minutes * 60 + int(seconds or 0)
    return whole * _SECOND + (int(fraction[:6].ljust(6, "0")) if fraction else 0)
