"""Our workbook against one that Excel's Analysis ToolPak wrote."""

import openpyxl
import pytest

from engine.data.load import load
from engine.export.workbook import write_workbook
from engine.models.linear.build_design import build_design
from engine.models.linear.inference import Inference
from engine.models.linear.least_squares import least_squares
from engine.reports.linear import toolpak


def test_the_same_values_stand_in_the_same_cells(reference_data, tmp_path):
    excels, ours = (
        reference_data / "tables" / "excel_toolpak_output_first.xlsx",
        tmp_path / "a.xlsx",
    )
    fit = least_squares(build_design(load(excels).table, "y(t)=ln(y)", ["t"]))
    write_workbook(ours, [toolpak(Inference(fit))])
    found, expected = (
        [cell.value for row in openpyxl.load_workbook(path).worksheets[0]["A1:I18"] for cell in row]
        for path in (ours, excels)
    )
    for cell, right in zip(found, expected, strict=True):
        assert cell == (pytest.approx(right, rel=1e-11, abs=0) if type(right) is float else right)
