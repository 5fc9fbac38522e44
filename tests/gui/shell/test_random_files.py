"""New, Open, Save, Export, notes and Quit, at random, in the middle of slow jobs.

The user marks each project with numbers that are never used twice, and keeps a record of their
own. No file and no edit may be lost, unless they said so.
"""

import pytest
from PySide6.QtTest import QTest

from engine.project.file import open_project
from gui.shell import file_menu
from gui.shell.export_menu import EXPORTS, Exporter
from gui.state.tasks import State
from tests.driver import close_window, open_window, pause, press, questions, settle, until
from tests.gui.shell.test_random_use import TABLES, User

TABS = ["one_variable", "regression"]


def marks_of(project):
    """Each tab's seed and note, where they are not the defaults."""
    marks = {(key, "seed"): page.settings.seed[0] for key, page in project.pages.items()}
    marks |= {(key, "note"): page.note for key, page in project.pages.items()}
    return {place: mark for place, mark in marks.items() if mark}


class Clerk(User):
    def __init__(self, folder, seed, gate, monkeypatch):
        super().__init__(None, folder, seed)
        self.gate, self.count = gate, 0
        self.on_disk = {}  # the marks that each project file must hold
        self.tables = {}  # and the text of each table
        self.exports = []
        self.endings = set()  # the ways in which a project was left, to show what was covered
        monkeypatch.setattr(file_menu, "ask_where_to_save", lambda *asked: self.choose_a_file())
        self.start()

    def start(self):
        self.gate.is_open = True
        self.window = open_window(self.folder / "home")
        self.window.files.replaced.connect(self.replaced)
        self.window.tasks.began.connect(self.watch)
        self.take_up()

    def take_up(self):
        self.document = self.window.document
        self.marks = marks_of(self.document.project())
        assert self.marks == self.on_disk.get(self.document.path, {})
        self.own_files = {self.document.path}
        self.may_lose = None  # the marks as they were when the user last said Discard

    def choose_a_file(self):
        self.own_files.add(path := self.folder / f"{self.random.randrange(4)}.dlab")
        return path

    def watch(self, task):
        if task.label.startswith("Saving"):
            path, asked = self.folder / task.label.split("“")[1][:6], dict(self.marks)
            assert path in self.own_files
            task.ended.connect(lambda: self.saved(task, path, asked))

    def saved(self, task, path, asked):
        assert task.state is not State.FAILED
        if task.state is State.DONE:
            self.on_disk[path] = found = marks_of(open_project(path))
            for place, mark in asked.items():  # marks only rise
                assert int(mark) <= int(found[place]) <= int(self.marks[place])

    def left(self):
        is_saved = self.marks == self.on_disk.get(self.document.path, {})
        assert is_saved or self.marks == self.may_lose
        self.endings.add("saved" if is_saved else "discarded")

    def replaced(self):
        self.left()
        self.take_up()

    def act(self):
        actions = [self.mark, self.mark, self.note, self.save, self.save, self.new, self.open]
        actions += [self.export, self.export, self.load, self.switch, self.theme, self.cancel]
        actions += [self.quit, self.run_flat_out, self.stall, self.stall]
        if boxes := questions(self.window):  # they are modal
            self.reply(boxes[-1])
        else:
            self.pick(actions)(self.window.tab)
        pause(self.pick([0, 0, 0.002, 0.02]))
        if not self.window.isVisible():
            self.left()
            self.window.deleteLater()
            self.endings.add("quit")
            self.start()
        assert marks_of(self.window.document.project()) == self.marks

    def reply(self, box):
        label = self.pick([button.text().replace("&", "") for button in box.buttons()])
        label = {"Close without Saving": "Discard", "Don't Save": "Discard", "OK": "Ok"}.get(
            label, label
        )
        if label == "Discard":
            self.may_lose = dict(self.marks)
        if label == "Quit now":
            self.exports = [(task, path) for task, path in self.exports if path.exists()]
        press(box, label)

    def next_mark(self, what, kind):
        self.count += 1
        self.marks[self.window.document.current, what] = kind(self.count)
        return str(self.count)

    def mark(self, tab):
        field = tab.form.lines["seed"].editor.field
        field.selectAll()
        QTest.keyClicks(field, self.next_mark("seed", int))

    def note(self, tab):
        tab.controller.write_note(self.next_mark("note", str))

    def save(self, tab):
        self.pick([self.window.files.save, self.window.files.save, self.window.files.save_as])()

    def new(self, tab):
        self.window.files.new()

    def open(self, tab):
        if self.on_disk:
            self.window.files.open(self.pick(sorted(self.on_disk)))

    def quit(self, tab):
        self.window.close()

    def load(self, tab):
        path = self.folder / f"table {len(self.tables)}.csv"
        path.write_text(self.tables.setdefault(path, self.pick(TABLES[:2])))
        self.window.files.open(path)

    def export(self, tab):
        export, source = (
            EXPORTS[self.pick(["steps", "workbook", "csv"])],
            tab.controller.page.source,
        )
        is_foolish = source and source.path and self.random.random() < 0.3
        path = source.path if is_foolish else self.folder / f"{self.random.random()}{export.suffix}"
        task = Exporter(tab, self.window.document).start(export, path)
        if task and not is_foolish:
            self.exports.append((task, path))

    def cancel(self, tab):
        if running := self.window.tasks.running:
            task = self.pick(running)
            self.exports = [each for each in self.exports if each[0] is not task]
            task.cancel()

    def run_flat_out(self, tab):
        tab.transport.speed.setCurrentIndex(tab.transport.speed.count() - 1)
        tab.controller.run()

    def switch(self, tab):
        self.window.turn_to(self.pick(TABS))

    def theme(self, tab):
        self.window.prefer("theme", self.pick(["light", "dark"]))

    def stall(self, tab):
        self.gate.is_open = not self.gate.is_open

    def audit(self):
        self.gate.is_open = True
        until(lambda: not self.window.tasks.running or not self.window.isVisible())
        settle()
        assert {path: marks_of(open_project(path)) for path in self.folder.glob("*.dlab")} == (
            self.on_disk
        )
        assert {path: path.read_text() for path in self.tables} == self.tables
        assert all(path.exists() for _task, path in self.exports)
        assert not list(self.folder.glob(".*"))


@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_is_lost_unless_the_user_said_so(bare_gate, tmp_path, monkeypatch, seed):
    clerk = Clerk(tmp_path, seed, bare_gate, monkeypatch)
    for _ in range(8):
        for _ in range(30):
            clerk.act()
        clerk.audit()
        if not clerk.window.isVisible():
            clerk.left()
            clerk.start()
    assert clerk.endings == {"saved", "discarded", "quit"}
    close_window(clerk.window)
