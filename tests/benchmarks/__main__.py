"""Prints each figure beside its peer: `python -m tests.benchmarks [NAME]...`."""

import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

names = sys.argv[1:] or sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)
if not os.environ.get("DESCENT_BENCHMARK"):
    print("| Work | Measured | Figure | Target |\n|---|---|---|---|", flush=True)
    for name in names:  # each in a process of its own, so that none inherits another's state
        command = [sys.executable, "-m", "tests.benchmarks", name]
        subprocess.run(command, env=os.environ | {"DESCENT_BENCHMARK": name}, check=True)
    sys.exit()

if names == ["window"]:
    from gui.shell.app import leave_a_core_free

    leave_a_core_free()
with tempfile.TemporaryDirectory() as folder:
    module = importlib.import_module(f"tests.benchmarks.bench_{names[0]}")
    for figure in module.figures(Path(folder)):
        print(figure.row(), flush=True)
