"""Projects, lessons, languages, themes, and what happens when things go wrong."""

import gc
import re
import weakref

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialogButtonBox,
    QLineEdit,
    QScrollArea,
    QTextBrowser,
)

from engine.problems.registry import TITLES
from engine.project.file import open_project
from gui.dialogs.crash import CrashReporter
from gui.look.theme import THEMES
from gui.shell import file_menu
from gui.state.jobs import Thread
from tests import driver
from tests.driver import (
    answer,
    click,
    close_window,
    open_window,
    pause,
    run,
    settle,
    show,
    turn_to,
    type_into,
    until,
)


def trigger(window, text):
    driver.trigger(window, text)
    settle()


def test_save_new_and_open(window, tmp_path, monkeypatch):
    monkeypatch.setattr(file_menu, "ask_where_to_save", lambda *asked: tmp_path / "作业.dlab")
    type_into(window.tab, "formula", "(x-7)^2")
    turn_to(window, "regression")
    assert window.isWindowModified()
    QTest.keyClick(window, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    settle()
    assert (window.isWindowModified(), window.files.recent) == (False, [tmp_path / "作业.dlab"])
    trigger(window, "New project")
    assert turn_to(window, "one_variable").controller.settings.formula != "(x-7)^2"
    window.files.open(window.files.recent[0])
    settle()
    assert (window.document.current, window.windowTitle()[:2]) == ("regression", "作业")
    assert "is at 7," in run(turn_to(window, "one_variable")).message


def test_closing_asks_about_unsaved_changes(window, tmp_path, monkeypatch):
    monkeypatch.setattr(file_menu, "ask_where_to_save", lambda *asked: tmp_path / "p.dlab")
    type_into(window.tab, "rate", "0.03")
    window.close()
    assert "Save the changes" in answer(window, "Cancel")
    assert window.isVisible()
    window.close()
    answer(window, "Save")
    until(lambda: not window.isVisible())
    assert open_project(tmp_path / "p.dlab").pages["one_variable"].settings.rate == (0.03,)


def test_a_damaged_project_changes_nothing(window, tmp_path):
    (path := tmp_path / "bad.dlab").write_bytes(b"PK\x03\x04 and no more")
    verdict = run(window.tab)
    window.files.open(path)
    settle()
    assert "damaged" in answer(window, "Ok")
    assert window.tab.verdict_bar.verdict is verdict


def test_work_is_recovered_after_a_crash(tmp_path, monkeypatch):
    monkeypatch.setattr("gui.state.recovery.DELAY", 0)
    first = open_window(tmp_path)
    type_into(first.tab, "formula", "(x-7)^2")
    until(lambda: list(tmp_path.glob("recovery/[!.]*.dlab")) and not Thread.running)
    (copy,) = tmp_path.glob("recovery/*.dlab")
    content = copy.read_bytes()
    assert first.files.recovery.left_by_a_crash() is None
    close_window(first)
    assert not list(tmp_path.glob("recovery/*"))
    copy.write_bytes(content)  # as a crash would have left it

    second = open_window(tmp_path)
    second.files.offer_recovery()
    answer(second, "Open")
    assert (second.tab.controller.settings.formula, second.isWindowModified()) == ("(x-7)^2", True)
    close_window(second)
    assert not list(tmp_path.glob("recovery/*"))


def test_the_layout_is_remembered(tmp_path):
    first = open_window(tmp_path)
    tab = turn_to(first, "regression")
    show(tab, "Report")
    tab.stage.setSizes([200, 450])
    arrangement = tab.arrangement()
    close_window(first)
    second = open_window(tmp_path)
    assert (second.document.current, second.tab.arrangement()) == ("regression", arrangement)
    close_window(second)


def test_a_lesson_from_the_menu(window):
    trigger(window, "A saddle")
    assert "highest along y" in window.tab.note.words.text()
    assert run(window.tab).outcome == "not_a_minimum"


def test_language_and_theme_change_without_losing_work(window):
    tab = turn_to(window, "regression")
    type_into(tab, "rate", "0.3")
    run(tab)
    race, old_tab = tab.controller.playback.race, weakref.ref(tab.pictures[0])
    del tab
    trigger(window, "简体中文")
    trigger(window, "深色")
    tab = window.tab
    assert (tab.controller.playback.race, tab.form.lines["rate"].editor.field.text()) == (
        race,
        "0.3",
    )
    assert "收敛" in tab.verdict_bar.headline.text()
    assert "最小二乘法" in tab.tables.view.sheet.headers
    assert tab.pictures[0].image(1).pixelColor(1, 1).name() == THEMES["dark"].panel
    assert (
        "取消"
        in QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, window).buttons()[0].text()
    )
    gc.collect()
    assert old_tab() is None


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_every_form_fits_and_every_input_is_explained(window, language):
    window.prefer("language", language)
    for key in TITLES:
        tab = turn_to(window, key)
        tab.form.unfold(True)
        pause(0.01)
        assert (
            tab.form.minimumSizeHint().width() <= tab.findChild(QScrollArea).viewport().width()
        ), key
        for line in tab.form.lines.values():
            assert line.toolTip() and line.editor.field.accessibleName()
            assert bool(re.search("[一-鿿]", line.toolTip())) == (language == "zh_CN")
        for widget in (*tab.findChildren(QLineEdit), *tab.findChildren(QComboBox)):
            assert widget.accessibleName(), (key, widget)
        for button in tab.findChildren(QAbstractButton):
            assert not button.isVisible() or button.width() >= button.minimumSizeHint().width()


def test_tab_moves_down_the_form_and_on_to_run(window):
    tab = window.tab
    tab.form.lines["formula"].editor.field.setFocus()
    visited = []
    while window.focusWidget() is not tab.transport.run and len(visited) < 30:
        visited.append(window.focusWidget().accessibleName())
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
    assert [name for name in visited if name] == [
        "Function",
        "Methods",
        "Learning rate",
        "Presets",
        "Learning rate",
        "Start",
        "Step limit",
    ]


def test_an_unexpected_error_is_logged_and_shown(window, tmp_path):
    reporter, page = CrashReporter(window, tmp_path / "errors.log"), window.tab.controller.page
    reporter(ValueError, ValueError("<b>odd"), None)
    pause(0.01)
    click(
        next(button for button in reporter.dialog.buttons() if button.text() == "Copy the details")
    )
    assert "ValueError: <b>odd" in QGuiApplication.clipboard().text()
    assert "ValueError: <b>odd" in (tmp_path / "errors.log").read_text()
    assert window.tab.controller.page is page


def test_help(window):
    trigger(window, "About Descent Lab")
    assert "MIT" in answer(window, "Ok")
    trigger(window, "Guide")
    assert "F5" in window.findChild(QTextBrowser).toPlainText()
