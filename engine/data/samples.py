"""The tables that the tabs open on. Their sources are in resources/samples/README.md."""

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.i18n import _, language
from engine.core.table import Column, Table
from resources import FOLDER

SIMULATED = (0.05, 0.35, -0.2)  # the constant, then the weights of one and two days before
SIMULATED_DAYS = 1500

_CHINESE = {
    "area": "店铺的面积",
    "distance": "距离最近的车站",
    "sales": "月营业额",
    "date": "日期",
    "price": "价格",
    "close": "收盘价",
    "change %": "涨跌幅",
}


def shops() -> Table:
    """Ten bakeries: floor area, distance to the station, and monthly sales."""
    area, distance, sales = _read("shops.csv").astype(float)
    return _table(_("Ten shops"), {"area": area, "distance": distance, "sales": sales})


def oil() -> Table:
    """The daily spot price of West Texas Intermediate, in dollars a barrel."""
    dates, prices = _read("oil.csv")
    columns = {"date": dates.astype("datetime64[s]"), "price": prices.astype(float)}
    return _table(_("WTI oil price"), columns)


def simulated_stock() -> Table:
    """Percent changes that follow SIMULATED, plus normal noise with a spread of 1."""
    constant, first, second = SIMULATED
    changes = [0.0, 0.0]
    # RandomState's stream is fixed for good, so saved projects reopen on the same series.
    for noise in np.random.RandomState(0).standard_normal(SIMULATED_DAYS).tolist():
        changes.append(constant + first * changes[-1] + second * changes[-2] + noise)
    days = np.busday_offset([date(2018, 1, 1)], np.arange(SIMULATED_DAYS))
    change = np.round(changes[2:], 4)
    columns = {
        "date": days.astype("datetime64[s]"),
        "close": np.round(100 * np.cumprod(1 + change / 100), 2),
        "change %": change,
    }
    return _table(_("Simulated stock"), columns)


def _read(name: str) -> NDArray[Any]:
    lines = (FOLDER / "samples" / name).read_text("utf-8").splitlines()
    return np.array([line.split(",") for line in lines[1:]]).T


def _table(title: str, columns: dict[str, NDArray[Any]]) -> Table:
    names = _CHINESE if language().startswith("zh") else {}
    typed = tuple(
        Column(names.get(name, name), "date" if name == "date" else "number", values)
        for name, values in columns.items()
    )
    return Table(title, typed, np.arange(len(typed[0].values)) + 2)
