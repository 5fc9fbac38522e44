"""No table, in the window or on paper, shows a part of a number."""

import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QPainter, QTextDocument
from PySide6.QtTest import QTest

from engine.core.sheet import Sheet
from gui.tables.sheet_table import SheetModel, SheetTable
from tests.driver import open_table, pause, run, settle, show, type_into
from tests.gui.export.test_exports import export


def painted(table, monkeypatch):
    """Each text that a repaint draws, with the pixels from its first letter to its last."""
    found, draw = [], QPainter.drawText

    def record(painter, rect, flags, text):
        ink = painter.fontMetrics().boundingRect(rect, int(flags), text)
        found.append((text, ink.left(), ink.right()))
        draw(painter, rect, flags, text)

    with monkeypatch.context() as patch:
        patch.setattr(QPainter, "drawText", record)
        table.viewport().repaint()
    return found


def test_a_column_at_the_edge_shows_a_number_whole_or_not_at_all(qtbot, monkeypatch):
    qtbot.addWidget(table := SheetTable(7))
    table.show_sheet(Sheet("", ["a", "b", "c"], [[1000], [7.783217e-89], [123456.7]]))
    table.show()
    pause(0.02)
    seen = set()
    for width in range(40, 330, 3):
        table.resize(width, 90)
        for place in (0, 25):
            table.horizontalScrollBar().setValue(place)
            for text, left, right in painted(table, monkeypatch):
                assert not text or -2 <= left <= right <= table.viewport().width() + 2
                seen.add(text)
    values = {float(text) for text in seen - {"", "…"}}
    assert {1000, 7.783217e-89, 123456.7, 7.78e-89} <= values
    for value in values:
        assert np.isclose(value, [1000, 7.783217e-89, 123456.7], rtol=5e-3, atol=0).any()
    table.close()


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_a_thousand_steps_show_as_a_thousand(window, monkeypatch, language):
    window.prefer("language", language)
    for name, text in (("formula", "x^2+x-1"), ("rate", "0.001"), ("steps", "1000")):
        type_into(window.tab, name, text)
    run(window.tab)
    table = show(window.tab, "Results").table
    ends = [right for text, _left, right in painted(table, monkeypatch) if text == "1000"]
    assert ends and max(ends) < table.viewport().width()


def test_the_pdf_wraps_no_number(window, tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 3)) * [1e-5, 1, 1e7]
    y = x @ [-1e5, -0.7, -3e-8] + random.normal(size=900)
    header = "a rather long name for a column,another one that is long too,c,y"
    np.savetxt(path := tmp_path / "t.csv", np.c_[x, y], delimiter=",", header=header, comments="")
    run(open_table(window, path))
    lines, write = [], QTextDocument.print_

    def read(document, writer):
        write(document, writer)
        block = document.begin()
        while block.isValid():
            if re.fullmatch(r"-?\d[-\d.e]*", block.text()):
                layout = block.layout()
                left = document.documentLayout().blockBoundingRect(block).left()
                ends = left + layout.lineAt(0).naturalTextRect().right()
                lines.append((block.text(), layout.lineCount(), ends <= writer.width()))
            block = block.next()

    monkeypatch.setattr(QTextDocument, "print_", read)
    export(window, "pdf", tmp_path)
    assert any(re.search(r"e-\d\d", text) for text, *_ in lines)
    assert {tuple(rest) for _text, *rest in lines} == {(1, True)}


def test_selecting_and_copying_a_long_table_asks_for_few_cells(qtbot, monkeypatch):
    asked = []
    flags = SheetModel.flags
    monkeypatch.setattr(SheetModel, "flags", lambda *a: asked.append(1) or flags(*a), raising=False)
    qtbot.addWidget(table := SheetTable())
    rows = np.arange(20_000)
    table.show_sheet(Sheet("", ["n", "half"], [rows, rows / 2]))
    table.show()
    for key in (Qt.Key.Key_A, Qt.Key.Key_End, Qt.Key.Key_A, Qt.Key.Key_C):
        QTest.keyClick(table, key, Qt.KeyboardModifier.ControlModifier)
        pause(0.01)
    settle()
    assert 0 < len(asked) < 2000
    expected = ["n\thalf", *(f"{n}\t{n / 2:g}" for n in range(20_000))]
    assert QGuiApplication.clipboard().text().split("\n") == expected
    table.close()
