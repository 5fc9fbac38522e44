"""The real window on a virtual screen, worked by real key presses."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import time
from contextlib import ExitStack

import numpy as np
import psutil
import pytest

from engine.problems.registry import TITLES
from gui.shell.export_menu import EXPORTS

PATIENCE = 60  # seconds
MAIN_TITLE = "Descent Lab"


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


@pytest.fixture
def start():
    """Starts processes that end with the test."""
    with ExitStack() as stack:

        def popen(*arguments, **options):
            process = stack.enter_context(psutil.Popen(arguments, **options))
            stack.callback(lambda: process.poll() is None and process.terminate())
            return process

        yield popen


@pytest.fixture
def screen(program, lacking, start, environment, folder):
    if missing := [tool for tool in ("Xvfb", "openbox", "xdotool") if not shutil.which(tool)]:
        lacking(f"driving the window needs {', '.join(missing)}")
    server = start("Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", stdout=subprocess.PIPE)
    environment["DISPLAY"] = f":{int(server.stdout.readline())}"
    tools = environment | {"PATH": os.environ["PATH"]}
    ready = folder / "managed"
    start("openbox", "--startup", shlex.join(["touch", str(ready)]), env=tools)
    wait_for(ready.exists, "the window manager")
    return tools


class Window:
    def __init__(self, process, screen):
        self.process, self._screen = process, screen
        self.wait_for_title(MAIN_TITLE)

    def xdotool(self, *arguments):
        done = subprocess.run(["xdotool", *arguments], env=self._screen, capture_output=True)
        return done.stdout.decode()

    def press(self, *keys):
        for key in keys:
            self.xdotool("key", key)
        self.settle()

    def settle(self):
        """Waits until the app does no more work, and so until any run has ended."""

        def effort():
            return sum(self.process.cpu_times()[:2]), sum(self.process.num_ctx_switches())

        def is_idle():  # a slow run uses little time, but wakes the window at every frame
            before = effort()
            time.sleep(0.5)
            seconds, wakings = np.subtract(effort(), before)
            return seconds < 0.015 and wakings < 10

        wait_for(is_idle, "the app to come to rest")

    def wait_for_title(self, text):
        def is_in_front():
            assert self.process.poll() is None, "the app has ended"
            return text in self.xdotool("getactivewindow", "getwindowname")

        wait_for(is_in_front, f"a window called {text}")
        self.settle()

    def save_as(self, path):
        self.wait_for_title("Save")
        self.xdotool("type", path.name)
        self.press("Return")
        wait_for(path.exists, path.name)
        self.wait_for_title(MAIN_TITLE)

    def export(self, kind, path):
        """Through File > Export, whose entries are enabled only once a run has ended."""
        self.press("alt+f", "Up", "Up", "Right", *["Down"] * list(EXPORTS).index(kind), "Return")
        self.save_as(path)

    def quit(self):
        self.xdotool("key", "ctrl+q")
        assert self.process.wait(PATIENCE) == 0


@pytest.fixture
def open_window(program, start, screen, environment, folder):
    """Fails the test if the app logs or prints an error."""
    log, printed = folder / "home" / "errors.log", folder / "stderr.txt"
    with printed.open("w") as stderr:
        yield lambda *arguments: Window(
            start(program, *arguments, env=environment, cwd=folder, stderr=stderr), screen
        )
    assert not log.exists(), log.read_text()
    assert "Traceback" not in printed.read_text()


def last_step(path):
    with path.open(encoding="utf-8-sig") as file:
        return [float(cell) for cell in list(csv.reader(file))[-1]]


def test_every_tab_runs_and_the_saved_project_repeats_it(open_window, command, folder):
    window = open_window()
    for place, key in enumerate(TITLES, 1):
        window.press(f"ctrl+{place}")
        window.press("F5")
        window.export("steps", folder / f"{key}.csv")
    window.press("ctrl+s")
    window.save_as(folder / "class.dlab")
    window.quit()

    for key in TITLES:
        run = json.loads(command("run", "class.dlab", "--tab", key, "--json"))["runs"][0]
        step, *numbers = last_step(folder / f"{key}.csv")
        assert run["outcome"] == "converged"
        assert step == run["steps"] > 0
        assert numbers[: len(run["point"])] == pytest.approx(run["point"])


def test_a_table_opens_runs_and_makes_a_report_and_an_animation(open_window, folder):
    (folder / "line.csv").write_text("x,y\n1,5\n2,7.5\n3,8.5\n4,11\n")
    window = open_window("line.csv")
    window.press("F5")
    window.export("steps", folder / "steps.csv")
    window.export("pdf", folder / "report.pdf")
    window.export("gif", folder / "run.gif")
    assert last_step(folder / "steps.csv")[1:3] == pytest.approx([3.25, 1.9])
    assert (folder / "report.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / "run.gif").read_bytes().startswith(b"GIF")


def test_qt_finds_its_chinese_and_its_svg_plugins(open_window, environment):
    environment |= {"LANGUAGE": "zh_CN"}
    window = open_window()
    loaded = {mapped.path.rpartition("/")[2] for mapped in window.process.memory_maps()}
    assert {"qtbase_zh_CN.qm", "libqsvg.so", "libqsvgicon.so"} <= loaded
    window.quit()
