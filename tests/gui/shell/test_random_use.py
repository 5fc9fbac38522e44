"""A few hundred things that a user might do, in any order and without waiting."""

import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.problems.registry import TITLES
from engine.project.lessons import EXERCISES, FAILURES
from gui.form.editors import ChoiceEditor, TextEditor, TickEditor
from gui.form.formula import FormulaEditor
from gui.state.worker import FLAT_OUT
from tests.driver import click, pause, settle, until

NUMBERS = ["", "0", "1", "2", "3", "0.1", "1e-3", "-1", "500", "1e308", "1, 2", "abc"]
NUMBERS += ["0.01, 0.1, all", "0.1/(1 + t)", "1 - t"]
FORMULAS = [
    "x^2",
    "x^3",
    "1/x",
    "ln(x) + y^2",
    "x^2+y^2+z^4",
    "tan(x)",
    "x y",
    "x+",
    "",
    "y = a*x^b",
    "y = a",
    "e^(x^2)",
]
TABLES = [
    "x,y\n1,3\n2,5\n3,8\n4,9\n6,14\n7,15\n9,20\n",
    "a,b,y\n1,u,2\n2,v,1\n4,u,7\n8,v,3\n9,v,\n",
    "x\n",
    "close\n" + "\n".join(map(str, range(9, 99, 2))),
]


class User:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.random = window, folder, random.Random(seed)
        self.pick = self.random.choice

    def act(self):
        often = [
            self.edit,
            self.edit,
            self.edit,
            self.run,
            self.run,
            self.view,
            self.scrub,
            self.poke,
            self.tick,
            self.slide,
            self.keep,
            self.edit_a_run,
        ]
        seldom = [
            self.switch,
            self.load,
            self.lesson,
            self.prefer,
            self.undo,
            self.stop,
            self.step,
            self.fix,
        ]
        self.pick(often + often + seldom)(self.window.tab)
        pause(self.pick([0, 0, 0.002, 0.02]))

    def edit(self, tab):
        editor = self.pick(list(tab.form.lines.values())).editor
        if isinstance(editor, TextEditor):
            editor.field.selectAll()
            QTest.keyClick(editor.field, Qt.Key.Key_Delete)
            QTest.keyClicks(editor.field, self.pick(NUMBERS + [""] * 6))
        elif isinstance(editor, FormulaEditor):
            editor.field.setPlainText(self.pick(FORMULAS))
        elif isinstance(editor, TickEditor):
            editor.field.click()
        elif isinstance(editor, ChoiceEditor):
            editor.box.activated.emit(self.random.randrange(editor.box.count()))

    def tick(self, tab):
        self.pick(list(tab.form.lines["methods"].editor.boxes.values())).click()

    def slide(self, tab):
        editor = tab.form.lines["rate"].editor
        slider = self.pick([editor.rate, editor.beta]).slider
        if slider.isVisible() and slider.isEnabled():
            slider.setSliderDown(True)
            for _ in range(3):
                slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))
            slider.setSliderDown(False)

    def keep(self, tab):
        click(tab.transport.keep)

    def edit_a_run(self, tab):
        if tab.runs.isVisible():
            item = tab.runs.item(place := self.random.randrange(tab.runs.count()))
            tab.runs.setCurrentRow(place)
            self.pick(
                [
                    lambda: item.setText(self.pick(["", "mine", "<b>"])),
                    lambda: item.setCheckState(self.pick(list(Qt.CheckState)[::2])),
                    lambda: QTest.keyClick(tab.runs, Qt.Key.Key_Delete),
                ]
            )()

    def run(self, tab):
        if tab.controller.error and self.random.random() < 0.7:
            tab.controller.undo()
        tab.transport.speed.setCurrentIndex(self.pick([0, 3, 8, 8]))
        click(tab.transport.run)

    def step(self, tab):
        click(tab.transport.step)

    def stop(self, tab):
        click(tab.transport.stop)

    def fix(self, tab):
        if tab.verdict_bar.fix.isVisible():
            click(tab.verdict_bar.fix)

    def view(self, tab):
        bar = self.pick([*tab.picture_tabs, tab.tables]).bar
        bar.setCurrentIndex(self.random.randrange(bar.count()))

    def scrub(self, tab):
        click(
            tab.transport.timeline, QPoint(self.random.randrange(tab.transport.timeline.width()), 6)
        )

    def poke(self, tab):
        if plots := [picture for picture in tab.pictures if hasattr(picture, "canvas")]:
            QTest.mouseClick(
                self.pick(plots).canvas.viewport(),
                Qt.MouseButton.LeftButton,
                self.pick([Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier]),
                QPoint(self.random.randrange(250), self.random.randrange(150)),
            )

    def switch(self, tab):
        self.window.turn_to(self.pick(list(TITLES)))

    def lesson(self, tab):
        self.window.teach(self.pick([*EXERCISES.values(), *FAILURES.values()]))

    def undo(self, tab):
        self.pick([tab.controller.undo, tab.controller.redo])()

    def prefer(self, tab):
        self.window.prefer(
            *self.pick([("language", "en"), ("language", "zh_CN"), ("theme", "dark")])
        )

    def load(self, tab):
        (path := self.folder / f"{self.random.random()}.csv").write_text(self.pick(TABLES))
        self.window.files.open(path)

    def check(self):
        """Whatever is shown as current is what the form would give afresh."""
        document = self.window.document
        for controller in document.controllers.values():
            until(lambda each=controller: not each.preparing.busy and not each.loading.busy)
            controller.playback.stop()
        settle()
        tab = self.window.tab
        controller, playback = tab.controller, tab.controller.playback
        if controller.is_stale or not playback.result:
            assert not tab.verdict_bar.fix.isVisible()
            return 0
        afresh = controller.problem_type(controller.settings, controller.page.table).race()
        afresh.advance(min(playback.race.step, 200))
        for shown, lane in zip(playback.race.lanes, afresh.lanes, strict=True):
            assert shown.label == lane.label
            count = min(len(shown.history.trace), len(lane.history.trace))
            expected = lane.history.trace.points[:count]
            np.testing.assert_array_equal(shown.history.trace.points[:count], expected)
        assert all(picture.frame.race is playback.race for picture in tab.pictures)
        return 1


@pytest.mark.parametrize("seed", [1, 2])
def test_random_use(window, tmp_path, seed):
    user, checked = User(window, tmp_path, seed), 0
    for _ in range(25):
        for _ in range(12):
            user.act()
        checked += user.check()
        window.tab.controller.playback.set_speed(FLAT_OUT)
        window.tab.controller.run()
        pause(0.03)
        checked += user.check()
    assert checked > 3
