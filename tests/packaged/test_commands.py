import json
import runpy
import sys

import numpy as np
import openpyxl
import pytest

from resources import FOLDER

HEADERS = ["店铺面积", "距离车站的距离", "月营业额"]


@pytest.fixture
def shops(folder):
    return np.loadtxt(folder / "shops.csv", delimiter=",", skiprows=1)


def check_fit(printed, shops, names):
    answer = json.loads(printed)
    exact = np.linalg.lstsq(np.column_stack([np.ones(10), shops[:, :2]]), shops[:, 2])[0]
    assert answer["least_squares"]["terms"][1:] == names
    assert answer["least_squares"]["coefficients"] == pytest.approx(exact)
    assert answer["runs"][0]["point"] == pytest.approx(exact)


def test_a_square_root(command):
    assert json.loads(command("sqrt", "2", "--json"))["root"] == pytest.approx(2**0.5)


def test_a_corner_which_is_judged_with_scipy(command):
    printed = command("minimize", "|x + y - 3| + |x - y - 1| + erf(x - 2)^2", "--json")
    assert json.loads(printed)["runs"][0]["value"] < 1


def test_a_workbook_which_is_read_in_a_process_of_its_own(command, folder, shops):
    book = openpyxl.Workbook()
    for row in [HEADERS, *shops.tolist()]:
        book.active.append(row)
    book.save(folder / "店铺.xlsx")
    check_fit(command("regress", "店铺.xlsx", "--json"), shops, HEADERS[:2])


def test_a_gbk_file_whose_separator_must_be_guessed(command, folder, shops):
    rows = [HEADERS, *([f"{cell:.1f}".replace(".", ",") for cell in row] for row in shops)]
    (folder / "gbk.csv").write_text("\n".join(map(";".join, rows)), encoding="gbk")
    check_fit(command("regress", "gbk.csv", "--json"), shops, HEADERS[:2])


def test_a_forecast_with_dates_and_its_workbook(command, folder):
    oil = FOLDER / "samples" / "oil.csv"
    answer = json.loads(command("forecast", oil, "--export", "oil.xlsx", "--json"))
    assert answer["forecast"]["first_date"] < answer["forecast"]["last_date"]
    cells = [
        cell for row in openpyxl.load_workbook(folder / "oil.xlsx").active.values for cell in row
    ]
    assert pytest.approx(answer["least_squares"]["coefficients"][1]) in cells


def test_a_curve_and_its_script(command, folder, shops):
    model = "sales = a + b*area + c*distance"
    answer = json.loads(command("fit", "shops.csv", model, "--export", "fit.py", "--json"))
    script = runpy.run_path(str(folder / "fit.py"))
    found = script["in_own_units"](script["point"])
    assert found == pytest.approx(answer["least_squares"]["coefficients"])


def test_chinese(command):
    printed = command("regress", "shops.csv", "--language", "zh_CN", "--json")
    assert "收敛" in json.loads(printed)["runs"][0]["message"]


def test_bad_input_gets_a_message(command):
    message = command("regress", "absent.csv", status=2)
    assert b"absent.csv" in message
    assert b"Traceback" not in message


@pytest.mark.skipif(sys.platform != "linux", reason="it asks Linux's loader")
def test_commands_load_no_qt(command, environment, folder):
    environment |= {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(folder / "loaded")}
    command("sqrt", "2")
    loaded = "".join(path.read_text() for path in folder.glob("loaded.*"))
    assert "numpy" in loaded
    assert "libQt6" not in loaded
