import math
import threading

import numpy as np
import pytest
import xlsxwriter
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel

from engine.project.lessons import FAILURES
from gui.look.theme import theme
from gui.state.jobs import Thread
from tests.driver import (
    cell,
    choose,
    click,
    open_table,
    pause,
    pixel_of,
    run,
    settle,
    show,
    turn_to,
    type_into,
    until,
)
from tests.engine.data.series.test_tushare import TOKEN, server  # noqa: F401

BASE = "x,y\n1,3\n2,5\n3,8\n4,9\n"
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def file(tmp_path):
    def write(content, name="表 1.csv"):
        (path := tmp_path / name).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return path

    return write


def fitted(tab, *terms):
    run(tab)
    results = show(tab, "Results")
    for term in terms:
        assert cell(results, term, results.sheet.headers[1]) == pytest.approx(
            cell(results, term, "Least squares")
        )
    return pytest.approx([cell(results, term, "Least squares") for term in terms])


def test_a_dropped_csv_goes_to_regression(window, file):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(file(BASE)))])
    window.dropEvent(
        QDropEvent(
            QPointF(9, 9), Qt.DropAction.CopyAction, mime, Qt.MouseButton.LeftButton, CONTROL
        )
    )
    settle()
    assert fitted(window.tab, "Intercept", "x") == [1, 2.1]
    assert list(show(window.tab, "Data").sheet.columns[2]) == [3, 5, 8, 9]


def test_a_workbook_and_the_choice_of_columns(window, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(
            [["u", "v", "w"], [2, 7, 1], [4, 1, 2], [7, 8, 3.5], [9, 2, 4.5]]
        ):
            sheet.write_row(place, 0, row)
    tab = open_table(window, path)
    choose(tab.form.lines["target"].editor.box, "u")
    features = tab.form.lines["features"].editor.field
    features.setCurrentRow(0)
    QTest.keyClick(features, Qt.Key.Key_Space)
    assert tab.controller.settings.features == ("w",)
    assert fitted(tab, "w") == [2]
    choose(tab.form.lines["target"].editor.box, "w")
    assert tab.controller.error is None


def test_pasted_cells_and_copied_results(window):
    QGuiApplication.clipboard().setText(BASE.replace(",", "\t"))
    window.bar.setFocus()
    QTest.keyClick(window.bar, Qt.Key.Key_V, CONTROL)
    settle()
    assert fitted(window.tab, "x") == [2.1]
    results = window.tab.tables.view
    click(results.conclusions[1].copy)
    assert QGuiApplication.clipboard().text() == "y = 1 + 2.1*x"
    click(
        results.table.viewport(),
        results.table.visualRect(results.table.model().index(1, 1)).center(),
    )
    QTest.keyClick(results.table, Qt.Key.Key_C, CONTROL)
    settle()
    assert float(QGuiApplication.clipboard().text()) == cell(results, "x", "Gradient descent")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "no file"),
        (b"", "empty"),
        (bytes(range(256)) * 9, "text"),
        (b"PK\x03\x04cut", "damaged"),
        (b"x,y\n1,2\n", "rows"),
        (b"a,b\nu,v\nw,z\nu,z\n", "numeric"),
    ],
)
def test_a_bad_file_is_named_and_the_tab_keeps_what_it_had(window, file, tmp_path, content, words):
    tab = turn_to(window, "regression")
    verdict, page = run(tab), tab.controller.page
    open_table(window, tmp_path / "gone.csv" if content is None else file(content))
    assert words in tab.verdict_bar.details.text()
    assert (tab.controller.page, tab.verdict_bar.verdict) == (page, verdict)
    run(tab)
    assert tab.verdict_bar.headline.text().startswith("Converged")


def test_run_during_a_load_runs_the_new_table(window, file):
    tab = turn_to(window, "regression")
    window.files.open(file(BASE))
    assert run(tab).outcome == "converged"
    assert cell(tab.tables.view, "x", "Gradient descent") == pytest.approx(2.1)


def test_loading_shows_progress_and_can_be_cancelled(window):
    tab, never = turn_to(window, "regression"), threading.Event()
    page = tab.controller.page

    def endless(progress):
        while not never.wait(0.005):
            progress(0.5)

    tab.controller.load(endless)
    until(tab.verdict_bar.busy.isVisible)
    click(tab.verdict_bar.busy.cancel)
    until(lambda: not Thread.running)
    assert tab.controller.page is page


def test_the_receipt_opens_a_preview_that_overrides(window, file):
    tab = open_table(window, file("销售表\nx;y\n1;1,000\n2;3,000\n4;7,000\n5;\n".encode("gbk")))
    assert "GBK; " in tab.data.receipt.text()
    assert "3 of 4 rows used" in tab.form.remarks.text()
    assert "1,000" in tab.data.doubts.text()
    for mark, slope in (("point (1,234.5)", 2000), ("comma (1.234,5)", 2)):
        tab.data.receipt.linkActivated.emit("#")
        dialog = tab.data.findChild(QDialog)
        assert dialog.left_out.sheet.columns[2][0] == "销售表"
        choose(dialog.form.lines["decimal"].editor.box, mark)
        click(dialog.ok)
        settle()
        assert fitted(tab, "x") == [slope]


def test_a_header_can_be_denied_and_a_type_changed(window, file):
    tab = open_table(window, file("g,y\n7,1\n7,3\n3,5\n3,7\n9,10\n9,12\n"))
    tab.data.preview()
    dialog = tab.data.findChild(QDialog)
    choose(dialog.form.lines["column_types"].editor.kind, "text")
    assert dialog.source.table.column("g").kind == "text"
    QTest.keyClicks(dialog.form.lines["header_row"].editor.field, "0")
    settle()
    assert dialog.source.table.names == ["A", "B"]
    dialog.reject()
    assert len(tab.controller.page.table) == 6


def test_reload_keeps_the_choice_of_columns(window, file):
    tab = open_table(window, file(BASE))
    choose(tab.form.lines["target"].editor.box, "x")
    file("x,y\n2,1\n6,3\n8,4\n")
    QTest.keyClick(window, Qt.Key.Key_R, CONTROL)
    settle()
    assert fitted(tab, "y") == [2]


def test_the_report_diagnostics_and_predictions(window, file):
    tab = open_table(window, file(BASE))
    report = show(tab, "Report").sheet
    assert report.columns[2][2] == pytest.approx(math.sqrt(0.35 / 5))
    diagnostics = show(tab, "Diagnostics")
    plot = diagnostics.plots[0]
    click(plot.canvas.viewport(), pixel_of(plot, 7.3, 0.7))
    assert diagnostics.caption.text().startswith("Row 4: y = 8, x = 3")
    predict = show(tab, "Predict")
    QTest.keyClicks(predict.fields["x"], "10")
    settle()
    assert predict.table.sheet.columns[1][0] == pytest.approx(22)
    assert "outside" in predict._warning.text()
    QTest.keyClicks(predict.fields["x"], "z")
    assert "not a number" in predict.notice
    predict.open_file(file("x\n1\n2\n", "new.csv"))
    settle()
    assert list(predict.sheet.columns[2]) == pytest.approx([3.1, 5.2])


def test_a_start_beyond_floating_point_still_draws(window):
    tab = turn_to(window, "regression")
    plot = show(tab, "Contour map")
    type_into(tab, "start", "1e308")
    assert run(tab).outcome == "undefined"
    click(plot.canvas.viewport(), QPoint(150, 80))
    settle()
    assert np.isfinite(plot.box.viewRange()).all()


def test_users_text_stays_text(window, file):
    tab = open_table(window, file("<b>x,a&b,=1+1\n1,7,3\n2,1,5\n3,2,8\n5,9,9\n", "&ltt.csv"))
    choose(tab.form.lines["target"].editor.box, "<b>x")
    run(tab)
    assert tab.pictures[0].axes[1].label.toPlainText().strip() == "<b>x"
    assert "&amp;ltt.csv" in tab.data.receipt.text()
    for label in window.findChildren(QLabel):
        assert "<b>x" not in label.text() or label.textFormat() is Qt.TextFormat.PlainText
    show(tab, "Data").table.copy()
    settle()
    assert QGuiApplication.clipboard().text().startswith("Row\t<b>x\ta&b\t'=1+1\n")


def test_a_forecast_asks_which_ticker_and_offers_the_order(window, file):
    tab = turn_to(window, "forecast")
    changes = np.random.default_rng(0).normal(size=(60, 2)).round(2)
    rows = [
        f"{code},{change}"
        for pair in changes
        for code, change in zip(("AAA", "BBB"), pair, strict=True)
    ]
    open_table(window, file("ticker,pct_chg\n" + "\n".join(rows)))
    lines = tab.form.lines
    assert "AAA, BBB" in lines["ticker"].complaint.text()
    choose(lines["ticker"].editor.box, "BBB")
    assert "assumed" in tab.form.remarks.text()
    choose(lines["newest_first"].editor.box, "yes")
    type_into(tab, "lags", "3")
    assert run(tab).outcome == "converged"
    assert tab.controller.problem.series.values.tolist() == changes[::-1, 1].tolist()
    scores = show(tab, "Scores")
    assert cell(scores, "No change", "RMSE") == pytest.approx(
        np.sqrt(np.mean(changes[:12, 1] ** 2))
    )


def test_a_download_keeps_the_token_out_of_the_project(window, server, tmp_path):  # noqa: F811
    tab = turn_to(window, "forecast")
    tab.data.download()
    dialog = tab.data.findChild(QDialog)
    QTest.keyClicks(dialog.ticker, "600848")
    dialog.first.setDate(dialog.first.date().fromString("2020-01-01", "yyyy-MM-dd"))
    click(dialog.go)
    settle()
    assert "token" in dialog.complaint.text()
    QTest.keyClicks(dialog.token, TOKEN)
    click(dialog.go)
    settle()
    assert (len(tab.controller.page.table), server.requests[0]["token"]) == (366, TOKEN)
    window.document.save(path := tmp_path / "p.dlab")
    settle()
    assert TOKEN.encode() not in path.read_bytes()


def test_a_curve_on_chinese_columns(window, file):
    tab = turn_to(window, "curve_fit")
    open_table(
        window,
        file(
            "时间 (s),浓度\n"
            + "".join(f"{t},{5 * math.exp(-t / 4) + 1}\n" for t in range(0, 24, 2))
        ),
    )
    assert fitted(tab, "a", "b", "c") == [5, 0.25, 1]
    editor = tab.form.lines["model"].editor
    editor.field.setPlainText("浓度 = k + A/e^(r")
    editor.field.moveCursor(editor.field.textCursor().MoveOperation.End)
    editor.columns.aboutToShow.emit()
    editor.columns.actions()[0].trigger()
    QTest.keyClicks(editor.field, ")")
    assert fitted(tab, "A", "k", "r") == [5, 1, 0.25]


def test_a_gallery_model_follows_each_new_table(window, file):
    tab = turn_to(window, "curve_fit")
    for header in ("t,heat", "day,mass"):
        open_table(window, file(header + "".join(f"\n{t},{2**-t + 1}" for t in range(6))))
    assert (tab.controller.settings.model, tab.controller.error) == (
        "mass = a*exp(-b*day) + c",
        None,
    )


def test_a_lesson_does_not_carry_over_to_ones_own_table(window, file):
    window.teach(FAILURES["unscaled"])
    tab = open_table(window, file(BASE))
    assert not tab.note.isVisible()
    assert tab.controller.settings == type(tab.controller.settings)()


def test_a_start_redraws_at_once_and_a_parameter_can_be_held(window):
    tab = turn_to(window, "curve_fit")
    before = tab.pictures[0].image(1)
    line, hold = tab.form.lines["start"].editor.rows["c"]
    QTest.keyClicks(line, "18")
    settle()
    assert tab.pictures[0].image(1) != before
    assert cell(tab.tables.view, "c", "Gradient descent") == pytest.approx(18)
    click(hold, QPoint(6, 8))
    assert run(tab).outcome == "converged"
    assert (tab.controller.problem.names, tab.controller.settings.fixed) == (("a", "b"), {"c": 18})
    type_into(tab, "model", "y = p*q*x")
    assert "told apart" in tab.form.lines["model"].complaint.text()
    type_into(tab, "model", "y = p*x + q")
    pause(0)
    assert tab.controller.error is None


def test_one_click_treats_a_code_as_missing(window, file):
    rows = [f"{x},{50 - 2 * x}" for x in range(10, 20)] + ["-200,-200"] * 2
    tab = open_table(window, file("\n".join(["x,y", *rows])))
    bar = tab.verdict_bar
    assert run(tab).outcome == "converged"
    assert ("-200" in bar.model.finding.text(), theme().good in bar.headline.styleSheet()) == (
        True,
        False,
    )
    click(bar.model.remedy)
    settle()
    assert cell(tab.tables.view, "x", "Gradient descent") == pytest.approx(-2)
    assert "nothing wrong" in bar.model.finding.text()
    assert theme().good in bar.headline.styleSheet()
    QTest.keyClick(window, Qt.Key.Key_R, CONTROL)
    settle()
    assert fitted(tab, "x") == [-2]


def test_years_across_the_top_offer_to_transpose(window, file):
    tab = open_table(window, file("指标,2020年,2021年,2022年,2023年\n收入,1,2,3,4\n消费,3,5,8,9\n"))
    assert tab.data.transpose.isVisible()
    click(tab.data.transpose)
    settle()
    assert fitted(tab, "Intercept", "收入") == [1, 2.1]
    assert not tab.data.transpose.isVisible()


def test_a_curve_on_clock_times_states_its_unit(window, file):
    tab = turn_to(window, "curve_fit")
    assert not tab.form.lines["time_unit"].isVisible()
    rows = (f"10:{m:02}:00,{20 + 60 * math.exp(-m / 16)}\n" for m in range(0, 40, 4))
    open_table(window, file("Time,Temp\n" + "".join(rows)))
    unit = tab.form.lines["time_unit"].editor.box
    assert (unit.isVisible(), unit.currentText()) == (True, "auto: minutes")
    choose(unit, "hours")
    assert fitted(tab, "a", "b", "c") == [60, 60 / 16, 20]
    assert tab.pictures[0].axes[0].label.toPlainText().strip() == "Time (hours)"
    predict = show(tab, "Predict")
    QTest.keyClicks(predict.fields["Time"], "10:16")
    settle()
    assert predict.table.sheet.columns[1][0] == pytest.approx(20 + 60 / math.e)


def test_every_example_of_curve_fit_works_from_the_opening_sample(window):
    tab = turn_to(window, "curve_fit")
    for action in tab.form.lines["model"].editor.examples.actions():
        action.trigger()
        settle()
        assert run(tab).outcome == "converged", action.text()
