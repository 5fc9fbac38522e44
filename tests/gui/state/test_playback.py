"""Run, Pause, Step, Stop and the timeline, at any moment."""

import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.optimize.race import Race
from engine.problems.registry import TITLES
from gui.state.jobs import Thread
from gui.state.worker import WATCH, Worker
from tests.driver import (
    cell,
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
from tests.solving import minimising

ENDLESS = {"rate": 1e-9, "steps": 10**9, "stop": "never"}


def start_endless(window):
    tab = turn_to(window, "regression")
    tab.controller.change(ENDLESS)
    click(tab.transport.run)
    until(lambda: tab.controller.playback.step > 0)
    return tab, tab.controller.playback


@pytest.mark.parametrize("key", TITLES)
def test_one_press_of_run_gives_a_result_and_every_view_draws(window, key):
    tab = turn_to(window, key)
    assert tab.verdict_bar.headline.text() == "Ready. Press Run."
    assert run(tab).outcome == "converged"
    for view_tabs in (*tab.picture_tabs, tab.tables):
        for title in view_tabs.titles:
            view = show(tab, title)
            assert not view.notice or title == "Predict"
            for picture in tab.pictures:
                image = picture.image(1)
                colours = {
                    image.pixel(x, y)
                    for x in range(70, image.width(), 2)
                    for y in range(image.height() - 40)
                }
                assert len(colours) > 8, title
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700


def test_the_race_runs_off_the_windows_thread(window, monkeypatch):
    threads, advance = set(), Race.advance
    monkeypatch.setattr(
        Race, "advance", lambda *given: (threads.add(threading.get_ident()), advance(*given))
    )
    run(window.tab)
    assert threads
    assert threading.get_ident() not in threads


def test_step_takes_one_step_and_shows_its_sum(window):
    tab = window.tab
    for name, text in {"formula": "x^2+x-1", "start": "1", "rate": "0.01"}.items():
        type_into(tab, name, text)
    steps, playback = show(tab, "Steps"), tab.controller.playback
    click(tab.transport.step)
    until(lambda: playback.step == 1)
    assert steps.sums.lines == ["g = 3", "x₁ = 1 − 0.01 × 3 = 0.97"]
    QTest.keyClick(window, Qt.Key.Key_F6)
    until(lambda: playback.step == 2)
    pause(0.05)
    assert (playback.race.step, tab.transport.run.text()) == (2, "Resume")
    assert run(tab).outcome == "converged"
    assert playback.race.lanes[0].history.trace.points[1] == 0.97


def test_pause_holds_and_stop_ends(window):
    tab, playback = start_endless(window)
    click(tab.transport.run)
    pause(0.15)
    held = playback.race.step
    pause(0.05)
    assert (playback.race.step, tab.verdict_bar.headline.text()) == (held, "Paused.")
    QTest.keyClick(window, Qt.Key.Key_F5)
    until(lambda: playback.race.step > held)
    QTest.keyClick(window, Qt.Key.Key_Escape)
    settle()
    assert tab.verdict_bar.verdict.outcome == "stopped"
    assert cell(tab.tables.view, "Steps", "Gradient descent") == playback.race.step


def test_the_timeline_and_the_step_table_move_every_view(window):
    tab = turn_to(window, "regression")
    run(tab)
    QTest.keyClick(tab.transport.timeline, Qt.Key.Key_Home)
    assert cell(tab.tables.view, "area", "Gradient descent") == 0
    assert {picture.frame.step for picture in tab.pictures} == {0}
    table = show(tab, "Steps").table
    click(table.viewport(), table.visualRect(table.model().index(3, 1)).center())
    assert (
        {picture.frame.step for picture in tab.pictures} == {3} == {tab.transport.timeline.value()}
    )
    click(tab.transport.step)
    assert table.currentIndex().row() == 4


@pytest.mark.parametrize("delay", [0, 0.002, 0.03])
def test_a_rerun_never_shows_the_old_run(window, delay):
    tab, playback = start_endless(window)
    pause(delay)
    click(tab.transport.stop)
    tab.controller.change({"rate": None, "steps": None, "stop": "gradient"})
    assert run(tab).outcome == "converged"
    assert playback.step == playback.race.step < 100


@pytest.mark.parametrize("moment", ["preparing", "running", "paused", "stopping"])
def test_closing_at_any_moment(tmp_path, moment):
    window = open_window(tmp_path)
    tab, playback = start_endless(window)
    {
        "preparing": lambda: tab.controller.change({"degree": 2}),
        "running": lambda: None,
        "paused": playback.pause,
        "stopping": playback.stop,
    }[moment]()
    close_window(window)
    assert not Thread.running


def test_results_that_no_longer_match_the_form_say_so(window):
    tab = turn_to(window, "regression")
    run(tab)
    type_into(tab, "rate", "1e-5")
    assert tab.verdict_bar.headline.text().startswith("Out of date")
    assert tab.controller.settings.rate == (1e-5,)
    assert tab.tables.veil.isVisible()
    type_into(tab, "rate", "")
    assert tab.verdict_bar.headline.text().startswith("Converged")
    assert not tab.tables.veil.isVisible()


def test_an_error_in_a_run_still_ends_it(window, qtbot, monkeypatch):
    settle()
    monkeypatch.setattr(
        Race,
        "sprint",
        lambda *given: (
            1 / 0 if isinstance(Thread.currentThread(), Worker) else Race.advance(given[0])
        ),
    )
    with qtbot.captureExceptions() as caught:
        run(window.tab)
    assert [kind for kind, *_ in caught] == [ZeroDivisionError]
    assert window.tab.controller.playback.race.lanes[0].ending.outcome == "stopped"


@pytest.mark.parametrize("steps", [10, 60, 1000])
def test_the_automatic_pace_spreads_a_short_run_over_the_time_to_watch(steps, monkeypatch):
    monkeypatch.setattr("gui.state.worker.REHEARSAL", sys.maxsize)
    problem = minimising("x^2", rate=1e-3, steps=steps)
    worker, seconds = Worker(problem, race := problem.race(), 0.0, False), 0
    while not race.finished:
        seconds += 1 / worker._steps_a_second()
        race.advance(1)
    assert 2 <= WATCH <= seconds <= 3


def test_the_automatic_pace_does_not_slow_a_long_run():
    problem = minimising("x^2", **ENDLESS)
    assert Worker(problem, problem.race(), 0.0, False)._steps_a_second() == float("inf")
