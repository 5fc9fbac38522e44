"""What the columns of a vendor's daily file are, going by their names."""

import re
import unicodedata
from typing import Literal

import numpy as np

from engine.core.sheet import is_clock_time
from engine.core.table import Column, Table
from engine.data.series.calendar import calendar_dates

Role = Literal[
    "percent",
    "adjusted",
    "close",
    "price",
    "difference",
    "previous",
    "volume",
    "date",
    "code",
    "name",
]

_CLOSE = r"(clos(e|ing)(price|last)?|收[盘盤市][价價]?|今收盘?价?)"
_ADJUSTED = r"(adj|adjusted|[qh]fq|[前后]?复权)"
_PERCENT = r"(%|p|pct|perc|percent|percentage)"
_CHANGE = r"(change|chg)"
# A pattern must match a whole name, so "pre_close" is no close and "5日涨幅" no daily change.
_ROLES: dict[Role, str] = {
    "percent": rf"(daily)?({_PERCENT}{_CHANGE}|{_CHANGE}({_PERCENT}|rate|ratio))%?"
    rf"|(daily|simple|log)?(ret|returns?){_PERCENT}?|pctreturn|dretwd"
    r"|日?([涨漲]跌?幅|涨跌率|收益率|回报率|增长率)%?",
    "adjusted": rf"{_ADJUSTED}({_CLOSE}|price|价)|{_CLOSE}{_ADJUSTED}",
    "close": rf"日?{_CLOSE}|clsprc|pxlast",
    "price": r"price|prc|last|lastprice|settle|nav|最新价|现价|价格|股价|结算价|单位净值",
    "difference": rf"(price|net)?{_CHANGE}|[涨漲]跌[额額]?",
    "previous": r"(pre|prev|previous|prior|last|l|yest|yesterdays?)(day)?clos(e|ing)(price)?"
    r"|closeprev(ious)?|(前|昨|前一|上一?)(交易)?日?收盘?价?",
    "volume": r"vol|volume|amount|turnover|成交[量额]|成交金额",
    "date": r"(trade|trading)?(date|day|dt)|datetime|time|timestamp|trddt"
    r"|(交易)?(日期|时间)|交易日",
    "code": r"(ts|stock|sec)?code|symbol|ticker|tic|stock|stkcd|permno|(股票|证券)?代码|股票",
    "name": r"(stock)?name|company|(股票|证券)?(名称|简称)",
}
_UNIT = re.compile(r"\((元|点|美元|港元|[$¥€£]|usd|cny|rmb|hkd|eur|gbp)\)|^\d+\. ")
_TICKER = (
    r"(?P<ticker>(?!(PRE|PREV|PRIOR|LAST|NEXT|LAG\d*|[SE]?MA\d+)\b)(\^?[A-Z]|\d{4})[A-Z\d.=-]*)"
)
_WITH_TICKER = [rf"(?P<name>.+?)[ _./]+{_TICKER}", rf"{_TICKER}[ _./]+(?P<name>.+)"]


def role_of(name: str) -> Role | None:
    text = _UNIT.sub("", unicodedata.normalize("NFKC", name).lower())
    text = re.sub(r"[^\w%]|_", "", text)
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, text)), None)


def describe(name: str) -> tuple[Role | None, str]:
    """A column's role, and the ticker in a name such as "Close AAPL" or "AAPL.Close"."""
    if role := role_of(name):
        return role, ""
    for pattern in _WITH_TICKER:
        match = re.fullmatch(pattern, name[:80])
        if match and (role := role_of(match["name"])):
            return role, match["ticker"]
    return None, ""


def with_role(table: Table, *roles: Role, ticker: str = "") -> Column | None:
    """The column of numbers that has the earliest of these roles, and is not empty."""
    described = [(describe(c.name), c) for c in table.columns if c.kind == "number"]
    for owner in dict.fromkeys([ticker, ""]):
        for role in roles:
            for description, column in described:
                if description == (role, owner) and np.isfinite(column.values).any():
                    return column
    return None


def column_tickers(table: Table) -> list[str]:
    """The tickers of a wide file, which has a column of closes for each."""
    if with_role(table, "percent", "adjusted", "close"):
        return []
    described = [describe(column.name) for column in table.columns if column.kind == "number"]
    return list(dict.fromkeys(t for role, t in described if t and role in ("adjusted", "close")))


def time_column(table: Table) -> Column | None:
    """The column of dates; or Year, Month and Day together; or numbers named "timestamp", say."""
    dates = [c for c in table.columns if c.kind == "date" and np.isfinite(c.values).any()]
    # A date that never changes, such as the day of listing, orders nothing; nor does a clock alone.
    dates = [c for c in dates if np.nanmin(c.values) < np.nanmax(c.values)]
    dates = [c for c in dates if not is_clock_time(np.nanmax(c.values))]
    named = [column for column in dates if role_of(column.name) == "date"]
    if dates:
        return (named or dates)[0]
    if spread := calendar_dates(table):
        return spread
    numbers = with_role(table, "date")
    if numbers is None:
        return None
    # A day of the month rises and falls, and sorting by it would shuffle the rows.
    values = numbers.values[np.isfinite(numbers.values)]
    steps = np.diff(values)
    return numbers if values.min() >= 1e7 or (steps > 0).all() or (steps < 0).all() else None
