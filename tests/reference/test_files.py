"""Real users' files load with the right rows and types, with no option set."""

import json

import numpy as np
import pytest

from engine.data.load import load
from engine.data.options import ImportOptions

# Rows, and each column's type: number, date, text, or a label in capitals.
STOCK = {
    "tushare_hist_600848.csv": (533, "d" + "n" * 13),
    "tushare_hist_600848_nodate.csv": (528, "n" * 14),
    "tushare_pro_daily_000001SZ.csv": (269, "Ntd" + "n" * 9),
    "akshare_hist_000858.csv": (1523, "dT" + "n" * 10),
    "netease_600007_gbk.csv": (22, "dNt" + "n" * 9),
    "tdx_999999_gbk.txt": (4030, "d" + "n" * 6),
    "ths_Table_gbk_text.xls": (1556, "d" + "n" * 10),
    "yahoo_old_600016.csv": (4309, "d" + "n" * 6),
    "yfinance_multiheader_AAPL.csv": (1006, "d" + "n" * 5),
    "investing_bitcoin.csv": (1507, "d" + "n" * 6),
}


def entries(folder, command):
    everything = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    found = [entry for entry in everything if entry["command"][0] == command]
    assert found
    return found


def flag(entry, name):
    words = entry["command"]
    return [words[at + 1] for at, word in enumerate(words) if word == name]


@pytest.mark.parametrize("name", STOCK)
def test_stock_files(reference_data, name):
    source = load(reference_data / "stock" / name)
    columns = source.table.columns
    kinds = "".join(c.kind[0].upper() if c.is_label else c.kind[0] for c in columns)
    assert (len(source.table), kinds) == STOCK[name]
    assert not source.receipt.doubts()
    assert not {"not_number", "not_date"} & set(source.receipt.counts)


def test_stock_dates(reference_data):
    for entry in entries(reference_data, "forecast"):
        table = load(reference_data / entry["command"][1]).table
        dates = next(column.values for column in table.columns if column.kind == "date")
        days = dates[~np.isnan(table.column(entry["column"]).values)].astype("datetime64[D]")
        assert [str(days.min()), str(days.max())] == [entry["first_date"], entry["last_date"]]


def test_regressions(reference_data):
    for entry in entries(reference_data, "regress"):
        options = ImportOptions(sheet=next(iter(flag(entry, "--sheet")), None))
        table = load(reference_data / entry["command"][1], options).table
        names = flag(entry, "--feature") + flag(entry, "--target")
        names = names or [c.name for c in table.columns if c.kind == "number" and not c.is_label]
        data = np.column_stack([np.ones(len(table)), *(table.column(n).values for n in names)])
        data = data[~np.isnan(data).any(axis=1)]
        assert len(data) == entry["rows_used"], entry["command"]
        coefficients = np.linalg.lstsq(data[:, :-1], data[:, -1])[0]
        assert coefficients == pytest.approx(entry["coefficients"], rel=1e-9), entry["command"]


def test_points_that_may_group_thousands_are_pointed_out(reference_data):
    source = load(reference_data / "tables" / "beer_quoted_decimal_comma.csv")
    assert source.table.columns[-1].values[0] == 25461
    [doubt] = source.receipt.doubts()
    assert "25.461" in doubt


def test_nist_files_load_as_published_and_exactly(reference_data):
    paths = sorted(reference_data.glob("nist/*/*.dat"))
    assert len(paths) == 38
    for path in paths:
        written = np.loadtxt(path, skiprows=60)
        columns = [column.values for column in load(path).table.columns]
        assert np.array_equal(np.column_stack(columns), written), path.name


@pytest.mark.parametrize(
    ("name", "rows", "names"),
    [
        ("years_plain.csv", 11, ["Region", "2019", "2020", "2021"]),
        ("no_header_gap.csv", 10, ["A", "B"]),
        ("monthly_then_annual.csv", 24, ["A", "Market", "Size", "Cash"]),
        ("comment_header.dat", 8, ["x", "y"]),
        ("degrees_and_micro.csv", 20, ["Temp (°C)", "Conc (µM)"]),
        ("directory_order.xls", 4, ["x", "y"]),
        ("merged_both_ways.xlsx", 12, ["g", "x", "y"]),
        ("starts_at_c5.xlsx", 12, ["C", "D"]),
    ],
)
def test_files_in_awkward_shapes(reference_data, name, rows, names):
    table = load(reference_data / "faults" / name).table
    assert (len(table), table.names) == (rows, names)
