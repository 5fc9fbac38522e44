import math
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from engine.cli.commands import run
from engine.cli.failures import in_one_line
from engine.core.numerals import rounded
from engine.data.load import load
from engine.project.file import save_project
from engine.project.lessons import EXERCISES
from engine.project.model import Page, Project
from resources import FOLDER

SHOPS = FOLDER / "samples" / "shops.csv"


def test_minimize(command):
    result = command("minimize", "(x10-1)^2 + (x2+2)^2", "--start=-1.2,1", "--method", "gd,adam")
    assert result["variables"] == ["x2", "x10"]
    assert [each["method"] for each in result["runs"]] == ["gd", "adam"]
    for each in result["runs"]:
        assert (each["outcome"], each["point"]) == ("converged", pytest.approx([-2, 1]))
        assert each["message"].startswith("Converged")


@pytest.mark.parametrize("formula", ["-x^2", "-h^2", "- x"])
def test_a_formula_may_begin_with_a_minus(command, formula):
    assert command("minimize", formula, "--start", "-1")["runs"][0]["outcome"] == "diverged"


def test_settings_of_one_method(command):
    options = ["--method", "momentum", "--set", "momentum.beta=0.5", "--set", "momentum.rate=0.25"]
    result = command("minimize", "x^2", "--start", "1", "--steps", "2", "--rate", "auto", *options)
    assert result["runs"][0]["point"] == [0]


def test_numbers_as_people_type_them(command):
    options = ["--method", "GD", "--rate", "1%", "--stop", "never"]
    for steps in ("1e3", "1,000", "１０００"):
        assert command("minimize", "x^2", *options, "--steps", steps)["runs"][0]["steps"] == 1000


def test_what_is_not_finite_is_null(command):
    assert command("minimize", "ln(x)", "--start=-1")["runs"][0]["value"] is None


def test_sqrt(command):
    assert command("sqrt", "2")["root"] == pytest.approx(math.sqrt(2), rel=1e-15)


def test_regress(command, tmp_path):
    (new := tmp_path / "new.csv").write_text("distance,area\n100,8\n900,8\n")
    result = command(
        "regress", SHOPS, "--feature", "distance", "--feature", "area", "--predict", new
    )
    fit = result["least_squares"]
    assert (fit["terms"], fit["rows_used"], fit["dropped"]) == (
        ["Intercept", "distance", "area"],
        10,
        [],
    )
    assert fit["standard_errors"] == pytest.approx([55.7383441540, 0.0781407434, 6.2561170871])
    assert fit["r_squared"] == pytest.approx(0.9452358527)
    assert result["runs"][0]["point"] == pytest.approx(fit["coefficients"], rel=1e-9)
    near, far = result["predictions"]
    assert near["Predicted sales"] == pytest.approx(65.323916389 + 8 * 41.5134782564 - 34.08826857)
    assert "outside the training range" in far["Note"]


def test_import_options_and_the_receipt(command, tmp_path):
    (path := tmp_path / "t.csv").write_text("x;g;y\n1;1;1,000\n2;2;3,000\n3;1;4,000\n5;2;9,000\n")
    result = command("regress", path, "--decimal", ".", "--type", "g=text", "--no-intercept")
    assert result["least_squares"]["coefficients"] == pytest.approx(
        [(1000 + 6000 + 12000 + 45000) / 39]
    )
    assert result["receipt"][0].startswith("4 rows, 3 columns")


def test_forecast_and_fit(command, tmp_path):
    values = [1.0, 2.0]
    for day in range(40):
        values.append(0.5 + 0.3 * values[-1] - 0.9 * values[-2] + math.sin(day**2) * 1e-9)
    (path := tmp_path / "t.csv").write_text("p_change\n" + "\n".join(map(repr, values[::-1])))
    result = command("forecast", path, "--newest-first", "--holdout", "0")
    assert result["least_squares"]["coefficients"] == pytest.approx([0.5, 0.3, -0.9])
    assert result["forecast"]["next"] == pytest.approx(0.5 + 0.3 * values[-1] - 0.9 * values[-2])
    path.write_text("x,y\n" + "".join(f"{x},{3 * (1 - math.exp(-x / 2))}\n" for x in range(1, 9)))
    for options in ([], ["--start=2,1"], ["--start", "auto,1"]):
        fit = command("fit", path, "y = b1*(1-exp(-b2*x))", *options)["least_squares"]
        assert (fit["terms"], fit["coefficients"]) == (["b1", "b2"], pytest.approx([3, 0.5]))


def test_run(command, tmp_path):
    path = tmp_path / "lesson.dlab"
    pages = {
        "many_variables": Page.teaching(EXERCISES["tilted"]),
        "square_root": Page.teaching(EXERCISES["root"]),
    }
    save_project(path, Project(pages, "many_variables"))
    assert command("run", path)["runs"][0]["steps"] == 142
    assert command("run", path, "--tab", "square-root")["root"] == 2.2360679774997845


def test_the_workbook(command, tmp_path):
    (table := tmp_path / "t.csv").write_text("=1+1,y\n1,3\n2,5\n3,8\n4,9\n")
    command("regress", table, "--predict", table, "--export", path := tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(path)
    assert book.sheetnames[:2] == ["Report", "Results"]
    assert {"Residuals", "Predictions", "Settings"} < set(book.sheetnames)
    name, slope = book["Report"]["A18"], book["Report"]["B18"]
    assert (name.value, name.data_type, slope.value) == ("=1+1", "s", pytest.approx(2.1))
    assert any("4 rows, 2 columns" in str(cell.value) for cell in book["Settings"]["B"])


@pytest.mark.parametrize(
    "arguments",
    [
        ["regress", SHOPS],
        ["forecast", FOLDER / "samples" / "oil.csv"],
        ["sqrt", 9],
        ["minimize", "x^2+x"],
        ["fit", SHOPS, "sales = a*area^b"],
    ],
)
def test_readable_output(capsys, arguments):
    assert run(list(map(str, arguments))) == 0
    printed = capsys.readouterr().out
    assert "Gradient descent: Converged" in printed
    assert "nan" not in printed.split()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["minimize", "x^2+"], "^"),
        (["minimize", "__import__('os')"], "descent-lab"),
        (["minimize", "x^2", "--rate", "nan"], "finite"),
        (["minimize", "x^2", "--rate", "-1"], "above 0"),
        (["minimize", "x^2", "--steps", "1.5"], "whole number"),
        (["minimize", "x^2", "--method", "sgd"], "no method “sgd”"),
        (["minimize", "x^2 + y^2", "--start", "1,2,3"], "one number for each"),
        (["minimize", "x^2", "--start", "inf"], "finite"),
        (["minimize", "x^2", "--set", "beta=1"], "--set"),
        (["minimize", "x^2", "--set", "adam.beta=1"], "below 1"),
        (["minimize", "x^2", "--export", "out.doc"], ".xlsx"),
        (["sqrt", "-4"], "no real square root"),
        (["sqrt", "five"], "not a number"),
        (["regress", "missing.csv"], "no file"),
        (["regress", SHOPS, "--target", "price"], "no column “price”"),
        (["regress", SHOPS, "--degree", "9"], "more terms"),
        (["regress", SHOPS, "--export", SHOPS], "overwrite"),
        (["regress", SHOPS, "--predict", "new.csv", "--export", "new.csv"], "overwrite"),
        (["forecast"], "--ticker"),
        (["run", SHOPS], "not a Descent Lab project"),
        (["nonsense", "x"], "usage"),
    ],
)
def test_bad_input_exits_with_two_and_names_the_cause(capsys, arguments, words):
    assert run(list(map(str, arguments))) == 2
    printed = capsys.readouterr()
    assert words in printed.err
    assert not printed.out


def test_the_commands_load_no_qt():
    main = Path(__file__).parents[3] / "main.py"
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", main, "regress", SHOPS],
        capture_output=True,
        check=True,
    )
    assert b"engine.problems.fitting" in ran.stderr
    assert b"PySide6" not in ran.stderr


def test_the_workbook_has_the_error_that_the_terminal_shows(capsys, tmp_path):
    arguments = ["minimize", "x^4-3x^2+x", "--start", "2", "--rate", "0.1"]
    assert run([*arguments, "--export", str(tmp_path / "a.xlsx")]) == 0
    headers, figures, minimum = openpyxl.load_workbook(tmp_path / "a.xlsx")["Results"].values
    error = figures[headers.index("Error")]
    assert (error < 1e-9, minimum[2]) == (True, pytest.approx(-1.300839565941577))
    assert f" {rounded(error)} " in capsys.readouterr().out


def test_robust_and_classical_errors_are_labelled(command, tmp_path):
    command("regress", SHOPS, "--robust", "--export", path := tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(path)
    assert book["Report"]["C16"].value == "Standard Error (classical)"
    assert book["Report"]["C17"].value == pytest.approx(55.7383441540)
    assert "Coefficients (HC3 errors)" in book.sheetnames


def test_a_p_that_underflows_is_a_bound(capsys, tmp_path):
    rows = "".join(f"{x},{2 * x + math.sin(x * x)}\n" for x in range(400))
    (table := tmp_path / "t.csv").write_text("x,y\n" + rows)
    assert run(["regress", str(table), "--export", str(tmp_path / "a.xlsx")]) == 0
    assert capsys.readouterr().out.count("< 1e-300") == 2
    report = openpyxl.load_workbook(tmp_path / "a.xlsx")["Report"]
    assert [report["F12"].value, report["E18"].value] == ["< 1e-300"] * 2


def test_both_predictions_are_labelled(command, tmp_path):
    (table := tmp_path / "t.csv").write_text("x,y\n1,3\n2,5\n3,8\n4,9\n")
    one_step = ["--no-scaling", "--rate", 0.01, "--steps", 1, "--predict", table]
    first = command("regress", table, *one_step)["predictions"][0]
    # From zero, one step is 0.02 times the mean of y, and of xy.
    assert first["Predicted y (Gradient descent)"] == pytest.approx(0.02 * (6.25 + 18.25))
    assert first["Predicted y (Least squares)"] == first["Predicted y"] == pytest.approx(3.1)


@pytest.mark.parametrize("target", ["a.pdf", "nowhere/a.xlsx"])
def test_a_bad_export_is_refused_before_the_table_is_read(capsys, tmp_path, target):
    assert run(["regress", "missing.csv", "--export", str(tmp_path / target)]) == 2
    assert Path(target).name in capsys.readouterr().err


MAIN = [sys.executable, Path(__file__).parents[3] / "main.py"]


def process(*arguments, **how):
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | how
    return subprocess.Popen([*MAIN, *map(str, arguments)], **how)


def ending(started):
    lines = started.communicate(timeout=60)[1].splitlines()
    assert len(lines) <= 1, lines
    return started.returncode, "".join(lines)


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's devices or X11")


@on_linux
@pytest.mark.parametrize("arguments", [["--help"], ["sqrt", "--help"], ["sqrt", "2"]])
def test_a_closed_pipe_and_a_full_disk_show_no_traceback(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    assert ending(process(*arguments, stdout=writer)) == (0, "")
    os.close(writer)
    with Path("/dev/full").open("w") as full:
        status, line = ending(process(*arguments, stdout=full))
    assert (status, "No space left" in line) == (2, True)


@on_linux
def test_an_interrupt_is_one_line(tmp_path):
    os.mkfifo(table := tmp_path / "t.csv")
    started = process("regress", table, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    with table.open("w"):  # this returns once the command is reading
        started.send_signal(signal.SIGINT)
        assert ending(started) == (130, "descent-lab: Interrupted.")


def test_a_lack_of_memory_is_one_line(capsys):
    assert in_one_line(lambda: len(bytearray(2**60))) == 2
    assert capsys.readouterr().err.startswith("descent-lab: There is not enough memory")


def test_a_slip_for_a_command_opens_no_window():
    status, line = ending(process("regres"))
    assert (status, "Did you mean “regress”" in line) == (2, True)


@on_linux
def test_no_display_is_a_message():
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    status, line = ending(process(env=bare))
    assert (status, "The window cannot open" in line) == (2, True)


@on_linux
def test_a_file_whose_name_is_not_utf_8(command, tmp_path):
    table = tmp_path / os.fsdecode("门店.csv".encode("gbk"))
    table.write_bytes(SHOPS.read_bytes())
    for name in ("a.xlsx", "a.csv", "a.py", os.fsdecode("结果.xlsx".encode("gbk"))):
        command("regress", table, "--export", tmp_path / name)
        assert (tmp_path / name).stat().st_size
    page = replace(Page.opening("regression"), source=load(table))
    save_project(project := tmp_path / "p.dlab", Project({"regression": page}, "regression"))
    assert command("run", project)["least_squares"]["rows_used"] == 10


def test_a_project_is_not_taken_for_a_damaged_workbook(capsys, tmp_path):
    save_project(path := tmp_path / "a.dlab", Project({}, "regression"))
    assert run(["regress", str(path)]) == 2
    assert "is a project, not a table" in capsys.readouterr().err


def test_a_missing_code_is_pointed_out_and_can_be_left_out(command, tmp_path):
    rows = [f"{x},{50 - 2 * x}" for x in range(10, 20)] + ["-200,-200"] * 2 + ["3,no data"]
    (table := tmp_path / "t.csv").write_text("\n".join(["x,y", *rows]))
    assert [each["kind"] for each in command("regress", table)["findings"]] == ["missing_code"]
    found = command("regress", table, "--missing", "-200", "--missing", "no data")
    assert found["least_squares"]["coefficients"] == pytest.approx([50, -2])
    assert (found["findings"], "5 cells of -200, no data" in found["receipt"][0]) == ([], True)
