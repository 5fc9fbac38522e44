import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from tests.drawing import Drawing
from tests.driver import (
    cell,
    choose,
    click,
    pause,
    pixel_of,
    run,
    settle,
    show,
    turn_to,
    type_into,
    until,
)

LEFT = Qt.MouseButton.LeftButton


def tick(tab, *keys):
    for key in keys:
        click(tab.form.lines["methods"].editor.boxes[key], QPoint(6, 8))
    settle()


def test_typing_redraws_and_solves(window):
    tab = window.tab
    type_into(tab, "formula", "x^2+x-1")
    assert "2x + 1" in tab.form.lines["formula"].editor.echo.accessibleDescription()
    until(lambda: tab.controller.finding)
    results = tab.tables.view
    assert results.title.text() == "f′(x) = 0, solved exactly"
    assert [cells[0] for cells in results.solution.sheet.columns[:3]] == ["minimum", -0.5, -1.25]
    type_into(tab, "formula", "e^x-2x")
    until(lambda: tab.controller.finding)
    assert "numerically" in results.title.text()
    QTest.keyClick(tab.form.lines["formula"].editor.field, Qt.Key.Key_Return)
    until(lambda: tab.controller.playback.has_run)
    tab.controller.playback.set_speed(math.inf)
    settle()
    assert cell(results, "Gradient descent", "x") == pytest.approx(math.log(2))


def test_an_error_is_marked_at_its_place_and_loses_nothing(window):
    tab = window.tab
    type_into(tab, "formula", "x^2 + sinn(x)")
    line = tab.form.lines["formula"]
    (mark,) = line.editor.field.extraSelections()
    assert mark.cursor.selectedText() == "sinn"
    assert line.complaint.isVisible()
    assert run(tab) is None
    assert tab.pictures[0].frame is not None
    type_into(tab, "formula", "x^2")
    type_into(tab, "rate", "inf")
    assert "finite" in tab.form.lines["rate"].complaint.text()
    assert not line.complaint.isVisible()


def test_a_pole_is_drawn_as_a_gap(window):
    type_into(window.tab, "formula", "x^2 + 1/(x - 0.123)")
    plot = window.tab.pictures[0]
    plot.is_held = True
    plot.box.setRange(xRange=(-2, 2), yRange=(-20, 20))
    pause(0.02)
    curve = Drawing(plot).one("line", "f")
    assert curve.x[np.isnan(curve.y)] == pytest.approx([0.123], abs=0.01)


def test_dragging_the_start_runs_from_there(window):
    tab = window.tab
    plot, _ = tab.pictures[0], run(tab)
    viewport, target = plot.canvas.viewport(), pixel_of(plot, -2, 2)
    QTest.mousePress(viewport, LEFT, pos=pixel_of(plot, 2, 6))
    QTest.mouseMove(viewport, target)
    QTest.mouseRelease(viewport, LEFT, pos=target)
    settle()
    assert float(tab.form.lines["start"].editor.field.text()) == pytest.approx(-2, abs=0.02)
    assert cell(tab.tables.view, "Gradient descent", "x") == pytest.approx(-1.3008396)


def test_the_fix_button_applies_and_reruns(window):
    tab = window.tab
    type_into(tab, "formula", "x^2")
    type_into(tab, "rate", "1.1")
    assert run(tab).outcome == "diverged"
    click(tab.verdict_bar.fix)
    settle()
    assert tab.form.lines["rate"].editor.field.text() == "0.5"
    assert tab.verdict_bar.verdict.outcome == "converged"


def test_a_click_in_the_rate_explorer_sets_the_rate(window):
    tab = window.tab
    type_into(tab, "formula", "x^2")
    run(tab)
    plot = show(tab, "Rate explorer")
    click(plot.canvas.viewport(), pixel_of(plot, 0.2, 100))
    settle()
    assert tab.controller.settings.rate == pytest.approx([0.2], rel=0.1)
    assert tab.verdict_bar.verdict.outcome == "converged"


def test_methods_race_with_their_own_settings(window):
    tab = turn_to(window, "many_variables")
    tick(tab, "momentum", "bfgs")
    click(tab.form.fold)
    QTest.keyClicks(tab.form.lines["tuning"].editor.lines["momentum", "rate"].field, "5")
    run(tab)
    outcomes = [
        cell(tab.tables.view, name, "Outcome") for name in ("Gradient descent", "Momentum", "BFGS")
    ]
    assert outcomes == ["converged", "diverged", "converged"]
    choose(tab.verdict_bar.lanes, "Momentum")
    assert tab.verdict_bar.headline.text().startswith("Diverged")
    tick(tab, "gd", "momentum", "bfgs")
    assert "at least one" in tab.form.lines["methods"].complaint.text()


def test_a_click_on_the_map_starts_there_and_hover_reads_values(window):
    tab = turn_to(window, "many_variables")
    run(tab)
    plot = tab.pictures[0]
    click(plot.canvas.viewport(), pixel_of(plot, 5, 0))
    settle()
    assert tab.controller.settings.start == pytest.approx((5, 0), abs=0.06)
    assert tab.verdict_bar.verdict.outcome == "converged"
    QTest.mouseMove(plot.canvas.viewport(), pixel_of(plot, 4.5, 4))
    QTest.mouseMove(plot.canvas.viewport(), pixel_of(plot, *tab.controller.settings.start))
    until(lambda: "x1" in QToolTip.text())
    QToolTip.hideText()
    until(lambda: not QToolTip.isVisible())


def test_the_surface_turns_and_three_variables_are_sliced(window):
    tab = turn_to(window, "many_variables")
    contour, surface = show(tab, "Contour map"), show(tab, "3-D surface")
    before = surface.image(1)
    QTest.mousePress(surface, LEFT, pos=QPoint(100, 100))
    QTest.mouseMove(surface, QPoint(160, 110))
    QTest.mouseRelease(surface, LEFT, pos=QPoint(160, 110))
    assert surface.image(1) != before
    assert not contour.plane.isVisible()
    type_into(tab, "formula", "x^2 + 2y^2 + (z-3)^2")
    choose(contour.plane.choices[1], "z")
    run(tab)
    assert contour.axes[1].labelText == "z"
    assert surface.plane.pair(surface.frame) == (0, 2)


def test_a_function_that_is_nowhere_defined_draws_an_empty_map(window):
    tab = turn_to(window, "many_variables")
    type_into(tab, "formula", "sqrt(-1 - x^2 - y^2)")
    assert run(tab).outcome == "undefined"
    assert [picture.image(1).isNull() for picture in tab.pictures] == [False] * 3


def test_the_gallery_and_undo(window):
    tab = turn_to(window, "many_variables")
    editor, first = tab.form.lines["formula"].editor, tab.controller.settings
    next(action for action in editor.examples.actions() if action.text() == "Rosenbrock").trigger()
    run(tab)
    assert cell(tab.tables.view, "Adaptive descent", "y") == pytest.approx(1)
    editor.field.setFocus()
    QTest.keyClick(editor.field, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (tab.controller.settings, editor.field.toPlainText()) == (first, first.formula)
    tab.controller.redo()
    assert tab.controller.settings.start == (-1.2, 1)


def test_the_square_root(window):
    tab = turn_to(window, "square_root")
    type_into(tab, "number", "1e300")
    run(tab)
    for name in ("Gradient descent", "Heron's iteration", "math.sqrt"):
        assert cell(tab.tables.view, name, "Correct digits") == 15
    type_into(tab, "number", "-4")
    assert "no real square root" in tab.form.lines["number"].complaint.text()
