import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.core.errors import InputError
from engine.data.series.find import find_series
from engine.data.series.tickers import tickers
from tests.engine.models.linear.tables import table_of

PRICES = (50 * np.cumprod(1 + np.random.default_rng(0).normal(0, 0.02, 31))).round(2)
CLOSE, BEFORE = PRICES[1:], PRICES[:-1]
PERCENT = 100 * (CLOSE / BEFORE - 1)
DAYS = np.busday_offset("2021-01-04", np.arange(30))


def series_of(columns, rows=slice(None), **choices):
    return find_series(table_of(**{k: v[rows] for k, v in columns.items()}), **choices)


def said(series):
    return " ".join(series.notes())


@pytest.mark.parametrize(
    ("names", "chosen", "meaning"),
    [
        (["close", "price_change", "p_change"], "p_change", "change"),
        (["pre_close", "close", "change", "pct_chg"], "pct_chg", "change"),
        (["Price", "Change %"], "Change %", "change"),
        (["收盘价", "涨跌额", "涨跌幅（%）"], "涨跌幅（%）", "change"),
        (["Close", "Adj Close"], "Adj Close", "price"),
        (["收盘", "前复权收盘价"], "前复权收盘价", "price"),
        (["Prev Close", "PREV_CLOSE", "Last", "Close", "change"], "Close", "price"),
        (["前收盘", "昨收", "5日涨幅", "振幅", "收盘价(元)"], "收盘价(元)", "price"),
        (["Open", "Close/Last"], "Close/Last", "price"),
        (["1. open", "4. close"], "4. close", "price"),
        (["AAPL.Open", "AAPL.Close"], "AAPL.Close", "price"),
        (["DCOILWTICO", "volume"], "DCOILWTICO", "price"),
    ],
)
def test_the_column_is_found_by_its_name(names, chosen, meaning):
    series = series_of(dict.fromkeys(names, CLOSE))
    assert (series.column, series.meaning) == (chosen, meaning)


def test_an_empty_change_column_gives_way_to_the_close():
    assert series_of({"pct_chg": CLOSE * np.nan, "close": CLOSE}).column == "close"


@pytest.mark.parametrize(
    "rows", [slice(None), slice(None, None, -1), np.random.default_rng(0).permutation(30)]
)
def test_prices_become_changes_in_date_order(rows):
    series = series_of({"date": DAYS, "close": CLOSE}, rows, newest_first=True)
    assert_allclose(series.values, PERCENT[1:])
    assert_array_equal(series.dates, DAYS[1:])
    assert (series.first_date, series.last_date) == ("2021-01-04", "2021-02-12")
    assert len(series.notes()) == 2


def test_unix_time_is_a_date_but_a_day_of_the_month_is_not():
    stamps = DAYS.astype("datetime64[ms]").astype(float)
    series = series_of({"timestamp": stamps, "close": CLOSE}, slice(None, None, -1))
    assert_array_equal(series.dates, DAYS[1:])
    series = series_of({"day": np.arange(30) % 7, "close": CLOSE})
    assert_allclose(series.values, PERCENT[1:])


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "witness",
    [
        {"pre_close": BEFORE},
        {"change": (CLOSE - BEFORE).round(2)},
        {"p_change": PERCENT.round(2)},
        {"return": PERCENT / 100},
    ],
)
def test_columns_prove_the_order_without_dates(witness, step):
    series = series_of({"close": CLOSE} | witness, slice(None, None, step), column="close")
    assert (series.order.basis, series.order.newest_first) == ("proved", step < 0)
    assert_allclose(series.values, PERCENT[1:])
    assert series.dates is series.first_date is None


@pytest.mark.parametrize("others", [{}, {"p_change": np.random.default_rng(1).normal(size=30)}])
def test_an_unproved_order_is_assumed_and_can_be_switched(others):
    columns, backwards = {"close": CLOSE} | others, slice(None, None, -1)
    assert "assumed" in said(series_of(columns, backwards))
    switched = series_of(columns, backwards, column="close", newest_first=True)
    assert_allclose(switched.values, PERCENT[1:])


def test_blanks_duplicates_and_gaps_are_reported():
    days = np.array(["2021-01-04", "2021-01-05", "2021-01-05", "2021-01-06", "NaT"], "M8[D]")
    days = np.append(days, np.array(["2021-01-07", "2021-01-07", "2021-03-01"], "M8[D]"))
    series = series_of({"date": days, "close": np.array([10, 20, 20, np.nan, 1, 30, 15, 30])})
    assert_allclose(series.values, [100, 50, -50, 100])
    assert series.notes()[2:] == [
        "2 rows without a value or a date were left out, from row 5 on.",
        "1 duplicate row and date was left out: row 4.",
        "1 duplicate date has rows that differ, and all were kept: 2021-01-07.",
        "There is 1 long gap, from 2021-01-07 to 2021-03-01. Lags count rows, and reach across it.",
    ]


def test_a_monthly_series_has_no_gaps():
    months = np.datetime64("2020-01") + np.arange(30)
    assert "gap" not in said(series_of({"date": months, "close": CLOSE}))


@pytest.mark.parametrize(
    ("header", "codes", "known", "wanted"),
    [
        ("ts_code", ["000001.SZ", "600848.SH"], ["000001.SZ", "600848.SH"], "600848"),
        ("股票代码", [1, 858], ["1", "858"], "000858"),
        ("Name", ["AAL", "MSFT"], ["AAL", "MSFT"], "msft"),
    ],
)
def test_several_tickers_in_rows(header, codes, known, wanted):
    closes = np.column_stack([BEFORE, CLOSE]).ravel()
    table = table_of(date=DAYS.repeat(2), close=closes, **{header: codes * 30})
    assert tickers(table) == known
    with pytest.raises(InputError, match="2 tickers") as caught:
        find_series(table)
    assert caught.value.field == "ticker"
    with pytest.raises(InputError, match="not one of"):
        find_series(table, ticker="600848.SZ")
    assert_allclose(find_series(table, ticker=wanted).values, PERCENT[1:])


def test_several_tickers_in_columns():
    table = table_of(**{"Close AAPL": BEFORE, "Close MSFT": CLOSE, "Open AAPL": BEFORE})
    assert tickers(table) == ["AAPL", "MSFT"]
    assert find_series(table, ticker="MSFT").column == "Close MSFT"
    assert find_series(table, column="Open AAPL").column == "Open AAPL"


def test_a_renamed_company_is_one_security():
    assert tickers(table_of(date=DAYS, close=CLOSE, name=["A"] * 15 + ["ST A"] * 15)) == []


@pytest.mark.parametrize(
    ("columns", "field", "cause"),
    [
        ({"close": [20, 18, -37.63, 10]}, "meaning", "-37.63 in row 4.*negative"),
        ({"close": [20, 0, 18, 10]}, "meaning", "zero"),
        ({"close": [5] * 9}, "column", "constant"),
        ({"close": 1.01 ** np.arange(9)}, "column", "constant"),
        ({"close": [5, np.nan, 6]}, "column", "too few rows"),
        ({"note": list("abc")}, "column", "no column of numbers"),
        ({"pre_close": CLOSE}, "column", "No column is named"),
        ({"a": CLOSE, "b": CLOSE}, "column", "a, b"),
    ],
)
def test_bad_input_is_named(columns, field, cause):
    with pytest.raises(InputError, match=cause) as caught:
        find_series(table_of(**columns))
    assert caught.value.field == field


def test_negative_prices_can_be_modelled_as_they_stand():
    prices = [20, 18, -37.63, 10]
    assert_array_equal(find_series(table_of(close=prices), meaning="level").values, prices)


@pytest.mark.parametrize("names", [("Year", "Month", "Day"), ("年", "月", "日")])
def test_a_date_can_be_spread_over_columns(names):
    parts = np.array([(day.year, day.month, day.day) for day in DAYS.tolist()]).T
    series = series_of(dict(zip(names, parts, strict=True)) | {"v": CLOSE}, slice(None, None, -1))
    assert_array_equal(series.all_dates, DAYS)
    assert_allclose(series.values, PERCENT[1:])
    assert f"sorted by “{', '.join(names)}”" in said(series)


@pytest.mark.parametrize(
    ("parts", "first", "last"),
    [
        ({"Year": [2024, 2023, 2022, 2021]}, "2021-01-01", "2024-01-01"),
        ({"year": [2024] * 4, "month": ["May", "Apr", "Mar", "Feb"]}, "2024-02-01", "2024-05-01"),
        ({"年份": [2024] * 4, "季度": ["Q4", "Q3", "Q2", "Q1"]}, "2024-01-01", "2024-10-01"),
        ({"Yr": [2023] * 4, "Mo": [2] * 4, "Day": [30, 9, 8, 7]}, "2023-02-07", "2023-02-09"),
        ({"Year": [2024, 2024, 2023, 2023]}, None, None),
    ],
)
def test_the_parts_of_a_date_go_as_far_as_the_columns_do(parts, first, last):
    series = series_of(parts | {"close": CLOSE[:4]})
    assert (series.first_date, series.last_date) == (first, last)
