"""The real window: frames a second, stalls, and how long the user waits."""

import gc
import os
import time

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.optimize.methods.registry import METHODS
from engine.problems.many_variables import GALLERY
from engine.problems.registry import TITLES
from engine.project.model import source_of
from gui.shell.app import configure, preload
from gui.shell.export_menu import EXPORTS, Exporter
from gui.state.jobs import Thread
from gui.state.worker import FLAT_OUT
from tests.benchmarks.measure import Figure, seconds
from tests.driver import close_window, open_window, pause, run, settle, show, until
from tests.tables import random_table, table_of

ENDLESS = {"steps": 10**9, "stop": "never"}
CRAWL = ENDLESS | {"rate": 1e-6}
RACING = GALLERY["Rosenbrock"] | ENDLESS | {"methods": tuple(METHODS)[:12], "rate": 1e-5}


class Watch(QObject):
    """Counts the paintings of a picture, and times the longest silence of the event loop."""

    def __init__(self, picture=None):
        super().__init__()
        self.frames, self.stall = 0, 0.0
        self._surface = picture and (
            picture.canvas.viewport() if hasattr(picture, "canvas") else picture
        )
        self._timer = QTimer(self, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    def __enter__(self):
        if self._surface:
            self._surface.installEventFilter(self)
        self._began = self._last = time.perf_counter()
        self._timer.start()
        return self

    def __exit__(self, *_):
        self._tick()
        self._timer.stop()
        self.seconds = time.perf_counter() - self._began
        if self._surface:
            self._surface.removeEventFilter(self)

    def eventFilter(self, watched, event):
        self.frames += event.type() == QEvent.Type.Paint
        return False

    def _tick(self):
        now = time.perf_counter()
        self.stall, self._last = max(self.stall, now - self._last), now

    def rate(self, work, at_least):
        measured = f"longest stall {seconds(self.stall)}"
        return Figure(work, measured, self.frames / self.seconds, "frames/s", at_least=at_least)

    def waited(self, work, at_most=None):
        return Figure(
            work, f"done in {seconds(self.seconds)}", self.stall * 1e3, "ms stall", at_most=at_most
        )


def figures(folder):
    if os.name == "posix" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    configure(QApplication.instance() or QApplication([]))
    window = open_window(folder)
    for part in (first_openings, endurance, flat_out, sliding, handling, waiting, long_table):
        yield from part(window, folder)
    close_window(window)


def use(window, key, table=None, **changes):
    tab = window.turn_to(key)
    if table:
        tab.controller.load(lambda progress: source_of(table, "sample"))
        settle()
    tab.controller.change(changes)
    settle()
    return tab


def first_openings(window, folder):
    preload(lambda fraction: None)  # as the app does a moment after it starts
    stalls = []
    for key in list(TITLES)[1:]:
        with Watch() as watch:
            window.turn_to(key)
            settle()
        stalls.append(watch.stall)
    measured = ", ".join(f"{stall * 1e3:.0f}" for stall in stalls) + " ms"
    yield Figure("A tab's first opening", measured, max(stalls) * 1e3, "ms stall", at_most=200)


def flat_out(window, folder):
    cases = [(key, TITLES[key], None, CRAWL, 50) for key in TITLES if key != "regression"]
    cases.append(("regression", "Regression, 1,000,000 x 20", random_table(10**6, 20), CRAWL, 50))
    cases.append(("many_variables", "Twelve runs", None, RACING, 30))
    stalls, shares, stops, scrubs = [], [], [], []
    for key, name, table, changes, frames in cases:
        tab = use(window, key, table, **changes)
        playback, headless = tab.controller.playback, tab.controller.problem.race()
        deadline = time.perf_counter() + 3
        while time.perf_counter() < deadline:
            headless.sprint()
        playback.set_speed(FLAT_OUT)
        with Watch(tab.pictures[0]) as watch:
            tab.controller.run()
            pause(3)
        yield watch.rate(f"Flat out: {name}", frames)
        stalls.append(watch.stall)
        shares.append(playback.race.step / headless.step)
        began = time.perf_counter()
        tab.controller.stop()
        until(lambda playback=playback: playback.result)
        stops.append(time.perf_counter() - began)
        settle()
        with Watch(tab.pictures[0]) as watch:
            for step in np.linspace(0, playback.race.step, 100).astype(int).tolist():
                tab.transport.timeline.setValue(step)
                pause(0)
        scrubs.append(watch.frames / watch.seconds)

    def each(values, digits=0):
        return ", ".join(f"{value:.{digits}f}" for value in values)

    in_ms = [[1e3 * value for value in values] for values in (stalls, stops)]
    yield Figure("Their longest stall", each(in_ms[0]), max(in_ms[0]), "ms", at_most=50)
    work = "The worker's share of its headless speed"
    yield Figure(f"{work}, the six tabs", each(shares[:6], 2), min(shares[:6]), "", at_least=0.5)
    yield Figure(f"{work}, twelve runs", "", shares[6], "")
    yield Figure("Stop", each(in_ms[1]), max(in_ms[1]), "ms", at_most=100)
    yield Figure("Scrubbing, the six tabs", each(scrubs[:6]), min(scrubs[:6]), "frames/s", 50)
    yield Figure("Scrubbing, twelve runs", "", scrubs[6], "frames/s", at_least=30)


def sliding(window, folder):
    """Real drags of the mouse, each of which makes a whole new run."""
    thousand = GALLERY["Rosenbrock"] | {"steps": 1000, "stop": "never", "rate": 0.001}
    for name, method in (("rate", "gd"), ("beta", "momentum"), ("rate", "adam")):
        tab = use(window, "many_variables", **thousand, methods=(method,))
        slider = getattr(tab.form.lines["rate"].editor, name).slider
        share = (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())
        grip = QPoint(round(7 + share * (slider.width() - 14)), slider.height() // 2)
        QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=grip)
        with Watch(tab.pictures[0]) as watch:
            for move in range(1, 81):
                QTest.mouseMove(slider, grip - QPoint(move, 0))
                pause(0)
                assert tab.controller.playback.step == 1000
        QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=grip)
        settle()
        watch.frames = min(watch.frames, 80)
        yield watch.rate(f"Dragging {name}, 1,000 steps of {METHODS[method].name}", 30)
    use(window, "many_variables", **RACING)
    window.tab.controller.run()
    pause(1)
    window.tab.controller.stop()
    settle()


def handling(window, folder):
    surface = show(window.turn_to("many_variables"), "3-D surface")
    with Watch(surface) as watch:
        for _ in range(100):
            QTest.keyClick(surface, Qt.Key.Key_Left)
            pause(0)
    yield watch.rate("Turning the surface, with twelve paths", 30)

    changes = np.random.default_rng(0).normal(size=10**6)
    series = show(use(window, "forecast", table_of(p_change=changes)), "Forecast")
    with Watch(series) as watch:
        for turn in range(100):
            series.is_held = True
            series.box.scaleBy(x=0.97 if turn < 50 else 1.03)
            series.box.translateBy(x=500)
            pause(0)
    yield watch.rate("Panning and zooming 1,000,000 days", 30)

    for key, formula in (
        ("one_variable", "sin({0}x) + x^2/{0}"),
        ("many_variables", "x^4 + {0}y^2 - xy"),
    ):
        tab, waits = use(window, key, methods=("gd",), start=()), []
        for number in range(2, 12):
            began = time.perf_counter()
            tab.form.lines["formula"].editor.field.setPlainText(formula.format(number))
            until(lambda tab=tab: not tab.controller.preparing.busy)
            pause(0)
            until(lambda tab=tab: not any(picture.jobs.busy for picture in tab.pictures))
            pause(0)
            waits.append(time.perf_counter() - began)
            settle()
        measured = f"median {seconds(np.median(waits))}"
        yield Figure(
            f"A formula edit: {TITLES[key]}", measured, max(waits) * 1e3, "ms", at_most=150
        )


def waiting(window, folder):
    def timed(work, action):
        with Watch() as watch:
            action()
            settle(timeout=600)
        return watch.waited(work)

    fresh = {"rate": None, "steps": None, "stop": "gradient"}
    tab = use(window, "regression", random_table(10**6, 10), **fresh)
    yield timed(
        "1,000,000 x 11: change the target", lambda: tab.controller.change({"target": "x1"})
    )
    for view in ("Report", "Diagnostics", "Data", "Results"):
        yield timed(f"1,000,000 x 11: show {view}", lambda view=view: show(tab, view))
    project = folder / "large.dlab"
    yield timed("1,000,000 x 11: save the project", lambda: window.document.save(project))
    yield timed("1,000,000 x 11: open the project", lambda: window.files.open(project))
    tab = use(window, "regression", random_table(20_000, 10))
    run(tab)
    for suffix in ("png", "svg"):
        path = folder / f"fit.{suffix}"
        yield timed(
            f"20,000 x 11: a plot as {suffix.upper()}", lambda p=path: tab.pictures[0].save(p)
        )
    for name in ("workbook", "pdf", "gif", "script", "steps", "data"):
        export, exporter = EXPORTS[name], Exporter(tab, window.document)
        path = folder / f"{name}{export.suffix}"

        def write(export=export, exporter=exporter, path=path):
            exporter.start(export, path)
            until(path.exists, timeout=600)

        yield timed(f"20,000 x 11: {export.label.rstrip('…')}", write)


def long_table(window, folder):
    tab = use(window, "regression", random_table(3_000_000, 5))
    table, control = show(tab, "Data").table, Qt.KeyboardModifier.ControlModifier

    def scroll():
        bar = table.verticalScrollBar()
        for place in range(0, bar.maximum(), bar.maximum() // 40):
            bar.setValue(place)
            pause(0.01)

    actions = {
        "select all": lambda: QTest.keyClick(table, Qt.Key.Key_A, control),
        "scroll, all selected": scroll,
        "copy all": lambda: QTest.keyClick(table, Qt.Key.Key_C, control),
        "select a column": lambda: table.selectColumn(2),
    }
    for name, action in actions.items():
        with Watch() as watch:
            action()
            settle(timeout=600)
        yield watch.waited(f"3,000,000 x 6, Data view: {name}", at_most=100)
    QApplication.clipboard().clear()


def endurance(window, folder):
    path = folder / "table.csv"
    np.savetxt(path, np.random.default_rng(0).normal(size=(20_000, 6)), delimiter=",")
    tab, marks = window.turn_to("regression"), []
    for _ in range(60):
        tab.data.open_file(path)
        settle()
        for _ in range(10):
            run(tab)
        gc.collect()
        marks.append((psutil.Process().memory_info().rss / 2**20, len(QApplication.allWidgets())))
    (before, widgets), (after, widgets_after) = marks[9], marks[-1]
    left = f"{widgets_after - widgets} widgets and {len(Thread.running)} threads left"
    measured = f"{before:.0f} MiB, then {after:.0f} MiB; {left}"
    yield Figure(
        "500 runs and 50 loads, after warming up", measured, after - before, "MiB", at_most=10
    )
