import csv
from xml.etree import ElementTree

import openpyxl
import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from engine.problems.registry import TITLES
from gui.shell.export_menu import EXPORTS, Exporter
from tests.driver import answer, open_table, run, settle, show, turn_to, type_into, until


def export(window, name, folder):
    path = folder / f"{name}{EXPORTS[name].suffix}"
    Exporter(window.tab, window.document).start(EXPORTS[name], path)
    until(path.exists)
    settle()
    return path


@pytest.mark.parametrize("key", TITLES)
def test_every_tab_exports(window, tmp_path, key):
    tab = turn_to(window, key)
    run(tab)
    last = tab.controller.playback.race.step
    book = openpyxl.load_workbook(export(window, "workbook", tmp_path))
    assert {"Results", "Settings"} <= set(book.sheetnames)
    rows = list(csv.reader(export(window, "steps", tmp_path).read_text("utf-8-sig").splitlines()))
    assert (rows[0][0], rows[-1][0], len(rows)) == ("Step", str(last), last + 2)
    pdf = export(window, "pdf", tmp_path).read_bytes()
    assert pdf.startswith(b"%PDF")
    assert pdf.count(b"/Subtype /Image") >= len(tab.pictures)
    assert "import numpy" in export(window, "script", tmp_path).read_text("utf-8")
    for picture in tab.pictures:
        picture.save(tmp_path / "p.png")
        assert QImage(str(tmp_path / "p.png")).width() == 3 * picture.page_size.width()
        picture.save(tmp_path / "p.svg")
        tags = {
            element.tag.rpartition("}")[2]
            for element in ElementTree.parse(tmp_path / "p.svg").iter()
        }
        assert {"polyline", "text"} <= tags
        assert "image" not in tags


def test_the_animation_moves(window, tmp_path):
    type_into(window.tab, "steps", "12")
    run(window.tab)
    with Image.open(export(window, "gif", tmp_path)) as gif:
        first = gif.convert("RGB").tobytes()
        gif.seek(gif.n_frames - 1)
        assert gif.n_frames == window.tab.controller.playback.race.step + 1
        assert gif.convert("RGB").tobytes() != first


def test_a_picture_goes_to_the_clipboard(window):
    picture = window.tab.pictures[0]
    picture.copy()
    assert QGuiApplication.clipboard().image().size() == 3 * picture.page_size


def test_users_text_stays_text_in_exports(window, tmp_path):
    (path := tmp_path / "t.csv").write_text("=1+1,<b>面积\n1,3\n2,5\n3,8\n5,9\n", encoding="utf-8")
    tab = open_table(window, path)
    run(tab)
    show(tab, "Data")
    assert (
        export(window, "csv", tmp_path).read_bytes().startswith("\ufeffRow,'=1+1,<b>面积".encode())
    )
    header = openpyxl.load_workbook(export(window, "xlsx", tmp_path)).active["B1"]
    assert (header.value, header.data_type) == ("=1+1", "s")
    tab.pictures[0].save(tmp_path / "p.svg")
    assert "<b>" in "".join(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())


def test_a_stale_run_is_not_offered_and_a_bad_target_is_named(window, tmp_path):
    def offered():
        Exporter(window.tab, window.document).fill(menu := QMenu(window))
        return next(a for a in menu.actions() if a.text() == EXPORTS["pdf"].label).isEnabled()

    run(window.tab)
    assert offered()
    Exporter(window.tab, window.document).start(EXPORTS["workbook"], tmp_path / "no" / "a.xlsx")
    settle()
    assert "folder does not exist" in answer(window, "Ok")
    type_into(window.tab, "rate", "0.01")
    assert not offered()
