"""Prints each figure beside its peer: `python -m tests.benchmarks [NAME]...`."""

import importlib
import sys
import tempfile
from pathlib import Path

names = sys.argv[1:] or sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)
print("| Work | Measured | Figure | Target |\n|---|---|---|---|")
for name in names:
    with tempfile.TemporaryDirectory() as folder:
        module = importlib.import_module(f"tests.benchmarks.bench_{name}")
        for figure in module.figures(Path(folder)):
            target = "" if figure.at_least is None else f"≥ {figure.at_least:g}"
            target += "" if figure.at_most is None else f"≤ {figure.at_most:g}"
            target += "" if figure.holds else " **missed**"
            value = f"{float(f'{figure.value:.3g}'):g} {figure.unit}"
            print(f"| {figure.work} | {figure.measured} | {value} | {target} |", flush=True)
