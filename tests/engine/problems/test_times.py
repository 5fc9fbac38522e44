"""Dates and clock times, from a file into a model and out again."""

import math
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pytest

from engine.core.sheet import cell_text
from engine.data.load import load, load_pasted
from engine.export.workbook import write_workbook
from engine.project.file import open_project, save_project
from engine.project.model import Page, Project
from tests.solving import build


def column_of(*cells):
    return load_pasted("t;y\n" + "".join(f"{c};{n}\n" for n, c in enumerate(cells))).table.columns[
        0
    ]


@pytest.mark.parametrize(
    ("cells", "texts"),
    [
        (["10:04:00", "9:30:15.25"], ["10:04:00", "09:30:15.25"]),
        (["0:00", "26:30"], ["00:00:00", "26:30:00"]),
        (["11:50 AM", "12:10 PM", "下午1:05"], ["11:50:00", "12:10:00", "13:05:00"]),
        (["0:59.5", "1:02.75"], ["00:00:59.5", "00:01:02.75"]),
        (
            ["2024-01-31T10:00:00.125Z", "2024-01-31T10:00:00.000250Z"],
            ["2024-01-31 10:00:00.125", "2024-01-31 10:00:00.00025"],
        ),
        (
            ["31/01/2024 10:00:00.5", "31/01/2024 10:00:10"],
            ["2024-01-31 10:00:00.5", "2024-01-31 10:00:10"],
        ),
        (["Jan 31, 2024 1:00:00.5 pm", "Jan 31, 2024"], ["2024-01-31 13:00:00.5", "2024-01-31"]),
    ],
)
def test_times_are_read_with_their_fractions(cells, texts):
    column = column_of(*cells)
    assert (column.kind, list(map(cell_text, column.values))) == ("date", texts)


def test_a_large_file_keeps_them_too(tmp_path):
    stamps = np.datetime64("2024-01-31T10:00") + np.arange(90_000) * np.timedelta64(125, "ms")
    (path := tmp_path / "t.csv").write_text("t,y\n" + "".join(f"{t},1\n" for t in stamps))
    np.testing.assert_array_equal(load(path).table.columns[0].values, stamps)


def test_a_workbook_keeps_fractions_and_durations_both_ways(tmp_path):
    book, first = openpyxl.Workbook(), datetime(2024, 1, 31, 10)
    book.active.append(["at", "clock", "taken", "y"])
    for n in range(4):
        tick = timedelta(milliseconds=20 * n)
        book.active.append([first + tick, time(9, n, 0, 500_000), timedelta(hours=23 + n), n * n])
    book.save(path := tmp_path / "t.xlsx")
    write_workbook(again := tmp_path / "again.xlsx", [load(path).table.sheet(numbered=False)])
    for each in (path, again):
        last = [cell_text(column.values[-1]) for column in load(each).table.columns]
        assert last == ["2024-01-31 10:00:00.06", "09:03:00.5", "26:00:00", "9"]


def cooling(stamps, minutes):
    rows = (f"{t},{20 + 60 * math.exp(-m / 16)!r}\n" for t, m in zip(stamps, minutes, strict=True))
    return "Time,Temp\n" + "".join(rows)


MINUTES = range(0, 40, 4)
MODEL = "Temp = a*exp(-Time/tau) + c"


@pytest.mark.parametrize("first", ["10:00", "23:50"])
@pytest.mark.parametrize("pattern", ["%H:%M:%S", "%Y-%m-%d %H:%M"])
def test_a_curve_takes_the_time_since_the_first(command, tmp_path, first, pattern):
    start = datetime.fromisoformat(f"2024-01-31 {first}")
    stamps = [(start + timedelta(minutes=m)).strftime(pattern) for m in (*MINUTES, 18)]
    (path := tmp_path / "t.csv").write_text(cooling(stamps[:-1], MINUTES))
    (new := tmp_path / "new.csv").write_text(f"Time\n{stamps[-1]}\n")
    found = command("fit", path, MODEL, "--predict", new)
    assert found["least_squares"]["coefficients"] == pytest.approx([60, 20, 16])
    assert found["least_squares"]["times"]["Time"]["unit"] == "min"
    assert any("counted in minutes since" in note and first in note for note in found["notes"])
    (predicted,) = found["predictions"]
    assert (predicted["Predicted Temp"], predicted["Note"]) == (
        pytest.approx(20 + 60 * math.exp(-18 / 16)),
        "",
    )
    in_seconds = command("fit", path, MODEL, "--time-unit", "s")["least_squares"]
    assert in_seconds["coefficients"] == pytest.approx([60, 20, 960])


def test_days_that_each_begin_afresh_pass_no_midnight():
    hours = [*range(8, 23)] * 2
    table = load_pasted(cooling([f"{h}:00" for h in hours], [h - 8 for h in hours])).table
    assert build("curve_fit", table, model=MODEL).reference == pytest.approx([60, 20, 16])


def test_a_project_keeps_fractions_and_the_unit(tmp_path, monkeypatch):
    source = load_pasted(cooling([f"10:00:{m / 4:05.2f}" for m in MINUTES], MINUTES))
    page = Page(build("curve_fit", source.table, model=MODEL).settings, source)
    save_project(path := tmp_path / "p.dlab", Project({"curve_fit": page}, "curve_fit"))
    monkeypatch.setattr("engine.models.clock._FEWEST_UNITS", 0)
    opened = open_project(path).pages["curve_fit"]
    assert build("curve_fit", opened.table, **dict(opened.settings)).reference[2] == pytest.approx(
        4
    )


def test_a_forecast_is_ordered_by_its_dates_and_not_by_its_clock():
    rows = [f"2024-01-{day:02},{23 - day}:00,{math.sin(day * day)}\n" for day in range(1, 20)]
    problem = build("forecast", load_pasted("Day,Time,change\n" + "".join(rows)).table)
    assert (problem.series.order.witness, problem.series.first_date) == ("Day", "2024-01-01")
