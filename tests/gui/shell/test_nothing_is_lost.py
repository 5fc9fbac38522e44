"""Saves, loads, exports and notes, with other things happening in the middle of them."""

import csv

import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from engine.project.file import open_project
from engine.project.lessons import FAILURES
from gui.shell import data_panel, file_menu
from gui.shell.export_menu import EXPORTS, Exporter
from gui.shell.task_tray import TaskCard
from tests.driver import (
    answer,
    click,
    close_window,
    notices,
    open_table,
    open_window,
    pause,
    press,
    questions,
    run,
    settle,
    show,
    trigger,
    turn_to,
    type_into,
    until,
)

BASE = "x,y\n1,3\n2,5\n3,8\n4,9\n"


@pytest.fixture
def save_as(monkeypatch):
    def choose(window, path):
        monkeypatch.setattr(file_menu, "ask_where_to_save", lambda *asked: path)
        trigger(window, "Save as…")
        return path

    return choose


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "t.csv").write_text(BASE)
    return path


def keys(tab, name, text):
    """Types without waiting for anything."""
    field = tab.form.lines[name].editor.field
    field.selectAll()
    QTest.keyClicks(field, text)
    return field


def seed_in(path, key="one_variable"):
    return open_project(path).pages[key].settings.seed[0]


def export(window, name, path):
    return Exporter(window.tab, window.document).start(EXPORTS[name], path)


def write_note(window, text):
    trigger(window, "Write a note on this tab…")
    dialog = window.findChild(QInputDialog)
    dialog.setTextValue(text)
    dialog.accept()
    pause(0)


def paste(window, text):
    QGuiApplication.clipboard().setText(text)
    trigger(window, "Paste cells as a table")
    settle()


def test_new_during_a_save_does_not_take_its_file(window, gate, save_as, tmp_path):
    type_into(window.tab, "seed", "1")
    path = save_as(window, tmp_path / "p.dlab")
    settle()
    type_into(window.tab, "seed", "2")
    gate.is_open = False
    trigger(window, "Save")
    trigger(window, "New project")
    gate.is_open = True
    settle()
    assert (window.document.path, window.tab.controller.settings.seed[0]) == (None, 0)
    assert (seed_in(path), notices(window)[-1]) == (2, "Saved “p.dlab”.")


def test_open_during_save_as_lets_it_finish(window, gate, save_as, tmp_path):
    other = save_as(window, tmp_path / "other.dlab")
    settle()
    type_into(window.tab, "seed", "5")
    gate.is_open = False
    path = save_as(window, tmp_path / "p.dlab")
    window.files.open(other)
    gate.is_open = True
    settle()
    assert (seed_in(path), seed_in(other), window.document.path) == (5, 0, other)


def test_a_save_that_fails_or_is_cancelled_keeps_the_project_open(window, gate, save_as, tmp_path):
    type_into(window.tab, "seed", "5")
    save_as(window, tmp_path / "nowhere" / "p.dlab")
    trigger(window, "New project")
    settle()
    assert "folder does not exist" in answer(window, "Ok")
    gate.is_open = False
    path = save_as(window, tmp_path / "p.dlab")
    window.close()
    until(lambda: notices(window) == ["Saving “p.dlab”…"])
    click(window.findChildren(TaskCard)[-1].cancel)
    settle()
    assert notices(window) == ["Cancelled: Saving “p.dlab”…"]
    assert (window.isVisible(), window.isWindowModified(), path.exists()) == (True, True, False)
    assert window.tab.controller.settings.seed[0] == 5


def test_an_edit_during_a_save_or_an_opening_is_asked_about(window, gate, save_as, tmp_path):
    gate.is_open = False
    path = save_as(window, tmp_path / "p.dlab")
    trigger(window, "New project")
    keys(window.tab, "seed", "3")
    gate.is_open = True
    settle()
    assert "Save the changes" in answer(window, "Save")
    gate.is_open = False
    window.files.open(path)
    keys(window.tab, "seed", "4")
    gate.is_open = True
    settle()
    assert "Save the changes" in answer(window, "Cancel")
    assert (window.tab.controller.settings.seed[0], seed_in(path)) == (4, 3)


def test_the_second_of_two_windows_asks_before_it_overwrites(window, save_as, tmp_path):
    path = save_as(window, tmp_path / "p.dlab")
    settle()
    second = open_window(tmp_path / "home")
    second.files.open(path)
    settle()
    for each, seed in ((window, "11"), (second, "222")):
        type_into(each.tab, "seed", seed)
        trigger(each, "Save")
        settle()
    assert "changed by another window" in answer(second, "Cancel")
    assert (seed_in(path), second.isWindowModified()) == (11, True)
    trigger(second, "Save")
    settle()
    answer(second, "Overwrite")
    assert (seed_in(path), second.isWindowModified()) == (222, False)
    close_window(second)


def test_valid_edits_are_saved_beside_a_bad_field_which_is_named(window, save_as, tmp_path):
    tab = window.tab
    type_into(tab, "rate", "abc")
    type_into(tab, "steps", "77")
    type_into(tab, "formula", "(x-7)^2")
    path = save_as(window, tmp_path / "p.dlab")
    settle()
    saved = open_project(path).pages["one_variable"].settings
    assert (saved.rate, saved.steps, saved.formula) == ((), 77, "(x-7)^2")
    assert any("Learning rate: “abc” is not a number" in text for text in notices(window))
    assert tab.form.lines["rate"].editor.field.text() == "abc"


def test_edits_during_a_load_stay(window, gate, table):
    tab = turn_to(window, "regression")
    gate.is_open = False
    window.files.open(table)
    keys(tab, "degree", "2")
    keys(tab, "steps", "500")
    half_typed = keys(tab, "rate", "0.")
    write_note(window, "mine")
    gate.is_open = True
    settle()
    page = tab.controller.page
    assert (page.table.name, page.note, half_typed.text()) == ("t.csv", "mine", "0.")
    assert (page.settings.degree, page.settings.steps) == (2, 500)
    assert tab.controller.problem.names == ("Intercept", "x", "x^2")


def test_a_note_folds_and_outlives_undo_samples_and_lessons(window):
    tab = turn_to(window, "regression")
    type_into(tab, "seed", "9")
    write_note(window, "First line\nSecond line")
    click(tab.note.fold)
    assert (tab.note.words.text(), tab.note.isVisible()) == ("First line", True)
    click(tab.note.fold)
    trigger(window, "Undo")
    assert tab.controller.settings.seed[0] == 0
    tab.data.samples.actions()[0].trigger()
    window.teach(FAILURES["unscaled"])
    assert tab.note.words.text().endswith("\n\nFirst line\nSecond line")
    trigger(window, "Delete the note")
    assert "First line" not in tab.note.words.text()
    trigger(window, "Undo")
    assert tab.controller.page.note == "First line\nSecond line"
    settle()


def test_a_pasted_table_is_kept_until_the_user_gives_it_up(window, table, save_as, tmp_path):
    paste(window, "u\tv\n1\t2\n2\t5\n3\t7\n")
    tab = window.tab
    for _ in range(3):
        open_table(window, table)
    save_as(window, tmp_path / "p.dlab")
    settle()
    window.close()
    assert "Pasted cells" in answer(window, "Cancel")
    for _ in range(2):
        trigger(window, "Undo")
    assert tab.controller.page.table.names == ["u", "v"]
    open_table(window, table)
    tab.data.samples.aboutToShow.emit()
    tab.data.samples.actions()[-1].trigger()
    settle()
    assert list(tab.controller.page.table.column("v").values) == [2, 5, 7]


def test_reload_asks_where_a_file_outside_the_projects_folder_is(
    window, table, save_as, tmp_path, monkeypatch
):
    open_table(window, table)
    (tmp_path / "class").mkdir()
    path = save_as(window, tmp_path / "class" / "p.dlab")
    window.files.open(path)
    settle()
    table.write_text(BASE + "5,12\n")
    asked = []
    monkeypatch.setattr(data_panel, "ask_what_to_open", lambda *a: asked.append(a[-1]) or table)
    trigger(window, "Reload the table")
    settle()
    assert (asked, len(window.tab.controller.page.table)) == (["Where is “t.csv”?"], 5)


@pytest.mark.parametrize("name", ["steps", "data", "workbook"])
def test_no_export_replaces_a_table_that_was_read(window, table, tmp_path, name):
    (new := tmp_path / "new.csv").write_text("x\n9\n")
    (link := tmp_path / "link.csv").hardlink_to(table)
    run(open_table(window, table))
    show(window.tab, "Predict").open_file(new)
    settle()
    run(turn_to(window, "forecast"))
    for path in (table, link, new):
        export(window, name, path)
        assert "would overwrite" in answer(window, "Ok")
    assert (table.read_text(), new.read_text()) == (BASE, "x\n9\n")


def test_exports_finish_whatever_else_happens(window, gate, table, tmp_path):
    tab = turn_to(window, "regression")
    run(tab)
    last = tab.controller.playback.race.step
    gate.is_open = False
    for name in ("steps", "gif", "pdf", "workbook", "script"):
        export(window, name, tmp_path / f"out{EXPORTS[name].suffix}")
    window.files.open(table)
    until(tab.verdict_bar.busy.isVisible)
    click(tab.verdict_bar.busy.cancel)
    click(tab.transport.run)
    pause(0.1)
    window.prefer("theme", "dark")
    trigger(window, "New project")
    until(lambda: len(notices(window)) == 5)
    click(window.findChildren(TaskCard)[-1].cancel)
    gate.is_open = True
    until(lambda: not window.tasks.running)
    settle()
    assert {path.suffix for path in tmp_path.glob("out*")} == {".csv", ".gif", ".pdf", ".xlsx"}
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[-1][0] == str(last)
    with Image.open(tmp_path / "out.gif") as gif:
        first = gif.convert("L").getpixel((1, 1))
        gif.seek(gif.n_frames - 1)
        assert (gif.n_frames > 20, first < 60, gif.convert("L").getpixel((1, 1)) < 60) == (
            True,
        ) * 3


def test_an_export_that_fails_says_so_after_a_change_of_theme(window, gate, tmp_path):
    run(window.tab)
    (folder := tmp_path / "soon gone").mkdir()
    gate.is_open = False
    export(window, "steps", folder / "a.csv")
    window.prefer("theme", "dark")
    folder.rmdir()
    gate.is_open = True
    settle()
    assert "folder does not exist" in answer(window, "Ok")


@pytest.mark.parametrize(("choice", "is_written"), [("Wait, then quit", True), ("Quit now", False)])
def test_quitting_during_an_export_asks(window, gate, tmp_path, choice, is_written):
    run(window.tab)
    gate.is_open = False
    export(window, "steps", path := tmp_path / "a.csv")
    window.close()
    (box,) = questions(window)
    assert "a.csv" in box.text()
    press(box, choice)
    assert window.isVisible() == is_written
    gate.is_open = True
    until(lambda: not window.isVisible())
    assert path.exists() == is_written
    window.tasks.running.clear()


def test_a_home_that_cannot_be_written_is_mentioned_once(tmp_path, monkeypatch):
    monkeypatch.setattr("gui.state.recovery.DELAY", 0)
    (tmp_path / "home").write_text("")  # no folder can be made in it, even by an administrator
    window = open_window(tmp_path / "home")
    type_into(window.tab, "seed", "1")
    until(lambda: notices(window))
    assert "No recovery copy" in notices(window)[0]
    click(window.tray.children()[-1].dismiss)
    type_into(window.tab, "seed", "2")
    assert not notices(window)
    close_window(window)


@pytest.mark.parametrize("width", [1100, 1366])
def test_a_growing_formula_never_sets_its_scroll_bars_flipping(window, width):
    window.resize(width, 738)
    field = turn_to(window, "many_variables").form.lines["formula"].editor.field
    resizes = []
    field.document().documentLayout().documentSizeChanged.connect(resizes.append)
    factor = "(1+(x+y+1)^2*(19-14x+3x^2-14y+6x*y+3y^2))"
    field.clear()
    for letter in "*".join([factor] * 7):
        resizes.clear()
        field.insertPlainText(letter)
        for _ in range(4):
            QGuiApplication.processEvents()
        assert len(resizes) < 6, field.toPlainText()
    type_into(window.tab, "formula", factor)
    assert run(window.tab) is not None
