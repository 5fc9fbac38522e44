"""The preview offers other ways to read a table, and hands over the one chosen."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from engine.data.load import load_pasted
from gui.dialogs.preview import PreviewDialog
from tests.driver import click, settle

YEARS = "Indicator,2021,2022,2023\nIncome,88,93,101\nSpending,61,-200,70\n"


@pytest.fixture
def preview(qtbot):
    """Opens the dialog on a Source. What it hands over goes to its `handed`."""
    qtbot.addWidget(parent := QWidget())

    def preview(source):
        dialog = PreviewDialog(parent, source)
        dialog.handed = []
        dialog.chosen.connect(dialog.handed.append)
        dialog.open()
        return dialog

    return preview


def accept(dialog):
    settle()
    handed = dialog.handed
    click(dialog.ok)
    return handed[0]


def test_a_click_chooses_another_table_and_a_second_goes_back(preview):
    dialog = preview(load_pasted("x,y\n1,3\n2,5\n\nu,v\n7,1\n8,4\n9,2\n"))
    assert dialog.turning.isHidden()
    for text, names in (("row 5", ["u", "v"]), ("row 1", ["x", "y"])):
        [link] = dialog.other_tables.links
        assert link.text() == text
        click(link)
        settle()
        assert dialog.source.table.names == names
    assert dialog.form.lines["header_row"].editor.field.text() == "1"
    assert accept(dialog).options.header_row == 1


@pytest.mark.parametrize("has_original", [True, False])
def test_dates_across_the_top_offer_to_transpose_and_codes_can_be_typed(preview, has_original):
    source = load_pasted(YEARS)
    dialog = preview(source if has_original else replace(source, pasted=None))
    assert dialog.other_tables.isHidden()
    assert dialog.form.lines["decimal"].isEnabled() == has_original
    click(dialog.turning.links[0])
    settle()
    assert dialog.turning.isHidden()
    assert dialog.form.lines["transpose"].editor.field.isChecked()
    QTest.keyClicks(dialog.form.lines["missing"].editor.field, "no data, -200")
    chosen = accept(dialog)
    assert chosen.options.missing == ("no data", "-200")
    np.testing.assert_array_equal(chosen.table.column("Spending").values, [61, np.nan, 70])
