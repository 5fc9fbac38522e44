"""Comparing runs in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from engine.problems.registry import TITLES
from engine.project.file import open_project, save_project
from tests.drawing import Drawing, assert_at, assert_in_view, axis_names
from tests.driver import (
    cell,
    click,
    pixel_of,
    run,
    settle,
    show,
    trigger,
    turn_to,
    type_into,
    until,
)
from tests.scenes import BETA, BOWL, GD, MOMENTUM, STEPS, STOCK, fill_in

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def parabola(window):
    fill_in(window.tab, formula="x^2", start=(1,), steps=20)
    return window.tab


def listed(tab):
    items = map(tab.runs.item, range(tab.runs.count()))
    return [item.text() for item in items] if tab.runs.isVisible() else []


def ticked(tab):
    return [key for key, box in tab.form.lines["methods"].editor.boxes.items() if box.isChecked()]


def pick(menu, text):
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == text).trigger()
    settle()


def assert_curves(tab, **rates):
    """The values of x² under each named rate, in the colours of the legend."""
    drawing, steps = Drawing(show(tab, "Value")), np.arange(21)
    for name, rate in rates.items():
        assert_at(drawing.one("line", name), steps, (1 - 2 * rate) ** (2 * steps))
    assert drawing.legend == (drawing.colours("line", *rates) if len(rates) > 1 else {})
    assert len(set(drawing.colours("line", *rates).values())) == len(rates)


def test_three_rates_on_one_plot(parabola):
    assert listed(parabola) == []
    type_into(parabola, "rate", "0.01, 0.1, 1")
    run(parabola)
    rates = {f"rate {rate}": rate for rate in (0.01, 0.1, 1)}
    assert listed(parabola) == list(rates)
    assert_curves(parabola, **rates)
    results = show(parabola, "Results")
    assert [cell(results, name, "Rate") for name in rates] == list(rates.values())
    assert results.above.text().startswith("No run converged. “rate 0.1” got lowest")


def test_the_form_shows_the_method_and_the_rate_that_were_chosen(window):
    tab = turn_to(window, "many_variables")
    rate, methods = (tab.form.lines[name].editor for name in ("rate", "methods"))
    assert (ticked(tab), rate.field.placeholderText()) == (["gd"], "auto: 0.333")
    type_into(tab, "formula", "(1-x)^2 + 100(y-x^2)^2")
    assert (ticked(tab), rate.field.placeholderText()) == (["adaptive"], "auto")
    type_into(tab, "rate", "0.001")
    assert ticked(tab) == ["gd"]
    type_into(tab, "rate", "")
    for key in ("gd", "adaptive"):
        methods.boxes[key].click()
    settle()
    assert (ticked(tab), rate.field.placeholderText()[:11]) == (["gd"], "auto: 0.001")
    click(methods.automatic)
    settle()
    assert ticked(tab) == ["adaptive"]


def test_a_kept_run_stands_whole_while_the_next_is_drawn_over_it(parabola):
    assert not parabola.transport.keep.isEnabled()
    type_into(parabola, "rate", "0.1")
    run(parabola)
    click(parabola.transport.keep)
    settle()
    assert (listed(parabola), parabola.controller.is_stale) == ([GD], False)
    assert parabola.verdict_bar.verdict
    type_into(parabola, "rate", "0.3")
    click(parabola.transport.step)
    plot = show_when(parabola, lambda: parabola.controller.playback.step == 1)
    assert [len(Drawing(plot).one("line", f"rate {rate}").x) for rate in (0.1, 0.3)] == [21, 2]
    run(parabola)
    assert_curves(parabola, **{"rate 0.1": 0.1, "rate 0.3": 0.3})
    assert parabola.controller.playback.frame.lane.label == "rate 0.3"


def show_when(tab, condition):
    """As `show`, while a paused run keeps its thread."""
    until(condition)
    views = tab.picture_tabs[1]
    views.bar.setCurrentIndex(views.titles.index("Value"))
    until(lambda: views.view.frame)
    return views.view


def test_a_run_can_still_be_kept_after_the_form_has_moved_on(parabola, window):
    type_into(parabola, "rate", "0.1")
    run(parabola)
    type_into(parabola, "rate", "0.3")
    trigger(window, "Keep this run")
    run(parabola)
    assert_curves(parabola, **{"rate 0.1": 0.1, "rate 0.3": 0.3})


def test_hiding_renaming_and_removing_need_no_new_run_and_can_be_undone(parabola, window, tmp_path):
    type_into(parabola, "rate", "0.01, 0.1, 0.3")
    run(parabola)
    strip = parabola.runs
    strip.item(1).setText("<b>best</b>")
    settle()
    click(strip.viewport(), strip.visualItemRect(strip.item(0)).topLeft() + QPoint(12, 10))
    settle()
    assert_curves(parabola, **{"<b>best</b>": 0.1, "rate 0.3": 0.3})
    assert not Drawing(show(parabola, "Value")).all("line", "rate 0.01")
    save_project(tmp_path / "p.dlab", window.document.project())
    assert (
        open_project(tmp_path / "p.dlab").pages["one_variable"].settings
        == parabola.controller.settings
    )

    strip.setCurrentRow(2)
    QTest.keyClick(strip, Qt.Key.Key_Delete)
    settle()
    assert parabola.form.lines["rate"].editor.field.text() == "0.01, 0.1"
    assert_curves(parabola, **{"<b>best</b>": 0.1})
    for _ in range(3):
        trigger(window, "Undo")
        settle()
    assert not parabola.controller.is_stale
    assert_curves(parabola, **{f"rate {rate}": rate for rate in (0.01, 0.1, 0.3)})


def test_shift_click_adds_a_start(window):
    tab = BOWL.open(window, methods=("gd",))
    plot = show(tab, "Contour map")
    QTest.mouseClick(plot.canvas.viewport(), LEFT, SHIFT, pixel_of(plot, 1, 0))
    settle()
    first, second = listed(tab)
    drawing = Drawing(plot)
    assert first == "from (5, 1)"
    assert_at(drawing.one("line", first), *BOWL.path().T)
    added = drawing.one("line", second)
    assert (added.x[0], added.y[0]) == pytest.approx((1, 0), abs=0.06)
    assert (len(added.x), len(drawing.all("marker", "Start"))) == (STEPS + 1, 2)


def test_kept_runs_follow_the_form_to_a_function_of_more_variables(window):
    tab = BOWL.open(window, methods=("gd",))
    tab.controller.keep()
    type_into(tab, "rate", "0.1")
    tab.form.lines["formula"].editor.field.setPlainText("x^2 + y^2 + z^2")
    run(tab)
    assert cell(show(tab, "Results"), "rate 0.05", "z") == pytest.approx(0.9**STEPS)


def test_the_sliders_redraw_the_whole_path_as_they_are_dragged(window):
    tab = BOWL.open(window)
    editor, plot = tab.form.lines["rate"].editor, show(tab, "Contour map")
    slider, before = editor.rate.slider, tab.controller.settings
    slider.setSliderDown(True)
    for _ in range(3):
        slider.setValue(slider.value() + 7)
        rate = float(editor.field.text())
        for method in (GD, MOMENTUM):
            assert_at(Drawing(plot).one("line", method), *BOWL.path(method, rate=rate).T)
    slider.setSliderDown(False)
    settle()
    assert (rate, tab.verdict_bar.verdict.outcome) == (0.13, "step_limit")
    assert editor.beta.slider.value() == 100 * BETA
    editor.beta.slider.setValue(0)
    settle()
    assert_at(Drawing(plot).one("line", MOMENTUM), *BOWL.path(GD, rate=rate).T)
    tab.controller.undo()
    assert tab.controller.settings == before


def test_a_preset_fills_in_a_schedule_whose_plot_shows_before_the_run(parabola):
    type_into(parabola, "rate", "0.2")
    pick(parabola.form.lines["rate"].editor.menu, "Cosine")
    assert parabola.form.lines["rate"].editor.field.text() == "0.2*(1 + cos(pi*t/T))/2"
    ahead = Drawing(plot := show(parabola, "Rate")).one("line", dashed=True)
    assert_at(ahead, ahead.x, 0.1 * (1 + np.cos(np.pi * (ahead.x - 1) / 20)))
    assert_in_view(plot, [0, 20], [0, 0.2])
    run(parabola)
    line, made = Drawing(plot).one("line", GD), np.arange(20)
    np.testing.assert_allclose(
        [line.x[1:], line.y[1:]], [made + 1, 0.1 * (1 + np.cos(np.pi * made / 20))]
    )


@pytest.mark.parametrize(
    ("typed", "words"),
    [("0.1 - t/100", "is 0 at t = 10"), (",".join(map(str, range(1, 26))), "25 runs")],
)
def test_a_bad_formula_or_too_long_a_list_is_marked_in_its_field(parabola, typed, words):
    type_into(parabola, "rate", typed)
    line = parabola.form.lines["rate"]
    assert (words in line.complaint.text(), line.editor.field.property("wrong")) == (True, True)


def test_batch_sizes_against_steps_epochs_gradients_and_time(window, tmp_path):
    tab = STOCK.open(window, tmp_path, methods=("gd",))
    pick(tab.form.lines["batch"].editor.menu, "Compare 1, 10, 100 and all rows")
    run(tab)
    plot, steps, rows = show(tab, "Progress"), np.arange(STEPS + 1), len(STOCK.y)
    sizes = {"SGD, 1 row": 1, "mini-batch 10": 10, "mini-batch 100": 100, "full batch": rows}
    by_step = Drawing(plot)
    assert_at(by_step.one("line", "full batch"), steps, STOCK.values() - STOCK.floor)
    for axis in ("Epoch", "Gradient evaluations", "Time (ms)"):
        pick(plot.across.menu(), axis)
        assert axis_names(plot)[0] == axis
        for (name, size), each in zip(
            sizes.items(), tab.controller.playback.result.runs, strict=True
        ):
            x = {"Epoch": steps / np.ceil(rows / size), "Time (ms)": 1000 * each.trace.seconds}
            line = Drawing(plot).one("line", name)
            assert_at(line, x.get(axis, steps), by_step.one("line", name).y)
            assert_in_view(plot, line.x, line.y)
            assert (np.diff(line.x) > 0).all()


@pytest.mark.parametrize("key", TITLES)
def test_every_view_of_every_tab_draws_a_crowd_of_unlike_runs(window, key):
    tab = turn_to(window, key)
    odd = {"method": "adam", "rate": "0.1/(1 + t)", "batch": 3, "scaling": False, "start": [1.5]}
    fill_in(
        tab,
        rate=np.geomspace(0.001, 3, 22).round(4).tolist(),
        runs=[odd, {"method": "bfgs"}],
        steps=30,
    )
    run(tab)
    assert len(set(listed(tab))) == 24
    for view_tabs in (*tab.picture_tabs, tab.tables):
        for title in view_tabs.titles:
            assert not show(tab, title).notice or title == "Predict"
    for picture in tab.pictures:
        assert not picture.shows_every_run or "and 23 more" in Drawing(picture).texts
    assert window.minimumSizeHint().height() <= 738


def test_removing_a_run_leaves_the_others_their_colours_and_a_diverged_one_sets_no_frame(window):
    tab = window.tab
    type_into(tab, "rate", "1, 0.01, 0.1")
    run(tab)
    assert np.abs(show(tab, "Function").box.viewRange()).max() < 12
    before = Drawing(show(tab, "Progress")).legend
    tab.runs.setCurrentRow(0)
    QTest.keyClick(tab.runs, Qt.Key.Key_Delete)
    settle()
    assert Drawing(show(tab, "Progress")).legend | {"rate 1": before["rate 1"]} == before


def test_too_many_runs_never_trap_the_user(window):
    tab = BOWL.open(window, methods=("gd",), rate=[0.001 * n for n in range(1, 14)])
    before, plot = tab.controller.settings, show(tab, "Contour map")
    QTest.mouseClick(plot.canvas.viewport(), LEFT, SHIFT, pixel_of(plot, 1, 0))
    assert tab.controller.settings == before
    QToolTip.hideText()
    until(lambda: not QToolTip.isVisible())
    tab.controller.change({"runs": [{"rate": 0.5 + n} for n in range(12)]})
    settle()
    assert ("25 runs" in str(tab.controller.error), len(listed(tab))) == (True, 12)
    tab.runs.setCurrentRow(0)
    QTest.keyClick(tab.runs, Qt.Key.Key_Delete)
    settle()
    assert (tab.controller.error, len(listed(tab))) == (None, 24)
