"""The numbers in exported files are those of the run, wherever the timeline stands."""

import numpy as np
import openpyxl
from PySide6.QtGui import QTextDocument
from pytest import approx

from tests.driver import choose
from tests.gui.export.test_exports import export
from tests.scenes import METHODS, MOMENTUM, PLANE, STEPS, rewind


def test_the_csv_the_workbook_and_the_pdf(window, tmp_path, monkeypatch):
    def course(method):
        points = [PLANE.to_user(point) for point in PLANE.path(method)]
        return np.column_stack([range(STEPS + 1), points, PLANE.values(method)])

    def rows_of(title):
        return list(book[title].iter_rows(values_only=True))

    def print_and_keep(document, writer, real=QTextDocument.print_):
        printed.extend(document.toPlainText().splitlines())
        real(document, writer)

    tab, verdicts, printed = PLANE.open(window, tmp_path), {}, []
    for method in METHODS:
        choose(tab.verdict_bar.lanes, method)
        verdicts[method] = tab.verdict_bar.verdict.message
    assert len(set(verdicts.values())) == 2
    rewind(tab, 3)
    answers = {method: PLANE.answer(method) for method in METHODS} | {"Least squares": PLANE.exact}

    path = export(window, "steps", tmp_path)
    steps = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(5), encoding="utf-8-sig")
    assert steps == approx(course(MOMENTUM))

    book = openpyxl.load_workbook(export(window, "workbook", tmp_path))
    headers, *rows = rows_of("Results")
    results = {row[0]: dict(zip(headers, row, strict=True)) for row in rows}
    for header, answer in answers.items():
        assert [results[name][header] for name in PLANE.names] == approx(answer)
    for method in METHODS:
        steps = [row[:5] for row in rows_of(f"Steps  {method}")[1:]]
        assert np.array(steps) == approx(course(method))
    settings = dict(rows_of("Settings"))
    assert settings.items() >= (verdicts | {"Learning rate": 0.1, "Step limit": STEPS}).items()

    monkeypatch.setattr(QTextDocument, "print_", print_and_keep)
    export(window, "pdf", tmp_path)
    for name, *values in zip(PLANE.names, *answers.values(), strict=True):
        cells = printed[printed.index(name) + 1 :][:3]
        assert list(map(float, cells)) == approx(values)
    assert {f"{method}: {message}" for method, message in verdicts.items()} <= set(printed)
