"""Takes the manual's screenshots again: `python -m docs.screenshots`."""

import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from engine.problems.many_variables import GALLERY
from gui.shell.app import configure
from tests.driver import close_window, open_window, run, settle, show

RACE = GALLERY["Rosenbrock"] | {"methods": ("gd", "momentum", "bfgs")}
# A name, its language, the tab, changes to the form, the views to turn to, and the step to show.
SHOTS = [
    ("regression", "en", "regression", {}, [], None),
    ("one-variable", "en", "one_variable", {"rate": 0.03}, ["Steps", "Rate explorer"], 2),
    (
        "runs",
        "en",
        "one_variable",
        {"rate": "0.01, 0.04, 0.12", "steps": 60},
        ["Results", "Value"],
        None,
    ),
    ("many-variables", "en", "many_variables", RACE, [], None),
    ("square-root", "en", "square_root", {}, [], None),
    ("forecast", "en", "forecast", {}, [], None),
    ("curve-fit", "en", "curve_fit", {}, ["Report"], None),
    ("chinese", "zh_CN", "many_variables", RACE, [], None),
]

configure(QApplication([]))
with tempfile.TemporaryDirectory() as home:
    window = open_window(Path(home))
    window.prefer("theme", "light")
    for name, language, key, changes, views, step in SHOTS:
        window.prefer("language", language)
        tab = window.turn_to(key)
        tab.controller.change(changes)
        run(tab)
        for view in views:
            show(tab, view)
        if step:
            tab.controller.playback.seek(step)
        settle()
        path = Path(__file__).parent / "images" / f"{name}.png"
        window.grab().save(str(path))
    close_window(window)
