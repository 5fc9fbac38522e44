"""Whole processes, from start to answer: the command line, the window and the executable."""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks.measure import Figure, best_time, faster, slower

ROOT = Path(__file__).parents[2]
OURS = [sys.executable, ROOT / "main.py"]
PACKAGED = ROOT / "dist" / "descent-lab" / "descent-lab"
PEER = """
import sys, numpy as np, pandas as pd, statsmodels.api as sm
table = pd.read_csv(sys.argv[1])
x, y = table.iloc[:, :-1], table.iloc[:, -1]
print(sm.OLS(y, sm.add_constant(x)).fit().summary())
z = sm.add_constant(((x - x.mean()) / x.std()).to_numpy())
b, y = np.zeros(z.shape[1]), y.to_numpy()
while np.abs(slope := 2 / len(y) * z.T @ (z @ b - y)).max() > 1e-10:
    b -= 0.25 * slope
"""
THROUGH_THE_WINDOW = """
import pathlib, sys, time
from PySide6.QtWidgets import QApplication
from gui.shell.app import configure, leave_a_core_free, preload
if __name__ == "__main__":
    leave_a_core_free()
    configure(QApplication([]))
    from tests.driver import close_window, open_table, open_window, run, turn_to
    window = open_window(pathlib.Path(sys.argv[1]).parent)
    preload(lambda fraction: None)
    turn_to(window, "regression")
    began = time.perf_counter()
    assert run(open_table(window, pathlib.Path(sys.argv[1]))).outcome == "converged"
    print(time.perf_counter() - began)
    close_window(window)
"""
BARE_WINDOW = """
import PySide6.QtWidgets, pyqtgraph
plot = pyqtgraph.plot([1, 4, 9], pen=pyqtgraph.mkPen("#0072b2", width=2))
plot.resize(1366, 738)
pyqtgraph.exec()
"""


def figures(folder):
    for package in ("engine", "gui", "resources", sys.prefix):
        compileall.compile_dir(ROOT / package, quiet=2)
    random = np.random.default_rng()
    x = random.normal(100, 30, (1_000_000, 10))
    data = np.column_stack([x, x @ random.uniform(-2, 2, 10) + random.normal(size=len(x))])
    header = ",".join([*(f"x{i}" for i in range(10)), "y"])
    np.savetxt(large := folder / "large.csv", data, "%.6f", ",", header=header, comments="")
    shops = ROOT / "resources" / "samples" / "shops.csv"

    programs = {"": OURS} | ({", packaged": [PACKAGED]} if PACKAGED.exists() else {})
    for name, path, target in (("1,000,000 x 11", large, 3), ("The ten shops", shops, 2)):
        peer, peer_memory = cost([sys.executable, "-c", PEER, path])
        for how, program in programs.items():
            ours, memory = cost([*program, "regress", path])
            yield faster(f"{name}, CSV to comparison{how}", ours, peer, "a script", target)
            if path is large and not how:
                measured = f"{memory:.0f} MiB; the script {peer_memory:.0f} MiB"
                yield Figure("Its peak memory", measured, memory / peer_memory, "x", at_most=0.5)
                command = [sys.executable, "-c", THROUGH_THE_WINDOW, path]
                window = min(float(subprocess.check_output(command, cwd=ROOT)) for _ in range(3))
                work = "The same in the window, Open to final table"
                yield slower(work, window, ours, "the command line", at_most=1.3)

    if os.environ.get("DISPLAY"):
        bare = min(until_drawn([sys.executable, "-c", BARE_WINDOW], folder) for _ in range(5))
        for how, program in programs.items():
            ours = min(until_drawn(program, folder) for _ in range(5))
            work = f"Start to the first tab on screen{how}"
            yield slower(work, ours, bare, "a bare pyqtgraph window", at_most=1.5)


def cost(command):
    """The best time in seconds, and the peak memory in MiB."""
    seconds = best_time(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.002)
    return seconds, peak / 2**20


def until_drawn(command, folder):
    """Watches the screen itself for a plot's blue, which neither window shows before its plot."""
    from PySide6.QtGui import QGuiApplication

    screen = (QGuiApplication.instance() or QGuiApplication([])).primaryScreen()

    def is_drawn():
        image = screen.grabWindow(0, 330, 110, 1000, 560).toImage()
        return (np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF == 0x0072B2).any()

    while is_drawn():
        time.sleep(0.01)
    began = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"DESCENT_LAB_HOME": str(folder / "new")})
    try:
        while not is_drawn():
            assert time.perf_counter() < began + 20, "the window never showed its plot"
            time.sleep(0.01)
        return time.perf_counter() - began
    finally:
        process.kill()
        process.wait()
