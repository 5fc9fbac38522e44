"""Opening tables, beside pandas."""

import subprocess
import sys
import time

import numpy as np
import pandas as pd
import xlsxwriter

from engine.core.progress import Cancelled
from engine.data.load import load
from tests.benchmarks.measure import Figure, best_time, faster, seconds, slower

NAMES = [f"x{index}" for index in range(11)]
# In a process of its own, with pandas already imported.
PEAK_MEMORY = """
import contextlib, pathlib, sys, threading, time, pandas, psutil
from engine.data.load import load
process = psutil.Process()
start = peak = process.memory_info().rss
thread = threading.Thread(target=load, args=[pathlib.Path(sys.argv[1])])
thread.start()
while thread.is_alive():
    with contextlib.suppress(psutil.Error):
        peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
    time.sleep(0.002)
print(peak - start)
"""


def figures(folder):
    data = np.random.default_rng(0).normal(100, 30, (100_000, 11))
    rows = "".join(",".join(f"{value:.6f}" for value in row) + "\n" for row in data.tolist())
    clean, messy, book = folder / "clean.csv", folder / "messy.csv", folder / "book.xlsx"
    clean.write_text(",".join(NAMES) + "\n" + rows * 10)
    header = "各地区的销售情况\n单位：元\n" + ";".join(f"指标{name}" for name in NAMES) + "\n"
    messy.write_text(header + rows.translate(str.maketrans(",.", ";,")) * 10, encoding="gbk")
    with xlsxwriter.Workbook(book) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate([NAMES, *data.tolist()]):
            sheet.write_row(index, 0, row)

    yield beside_pandas("Clean CSV, 1,000,000 x 11", clean, clean, 1.6)
    for work, path, limit in other_clean_files(folder, data):
        yield beside_pandas(work, path, path, limit)
    yield beside_pandas("Messy CSV, 1,000,000 x 11", messy, clean, 2)
    peer = best_time(lambda: pd.read_excel(book, engine="openpyxl"), 1)
    yield faster("xlsx, 100,000 x 11", best_time(lambda: load(book)), peer, "openpyxl", at_least=5)

    with (huge := folder / "huge.csv").open("w") as file:
        file.writelines([",".join(NAMES) + "\n", *[rows] * 100])
    for path, size in ((clean, data.nbytes * 10), (huge, data.nbytes * 100)):
        peak = added_memory(path)
        measured = f"{peak / 2**20:,.0f} MiB; the array {size / 2**20:.0f} MiB"
        yield Figure(f"Memory to open {size // 88:,} rows", measured, peak / size, "x", at_most=3)
    with xlsxwriter.Workbook(stray := folder / "stray.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for index, row in [(0, NAMES), *enumerate(data[:20].tolist(), 1), (1_000_000, ["stray"])]:
            sheet.write_row(index, 0, row)
    taken, peak = best_time(lambda: load(stray), 1), added_memory(stray) / 1e6
    yield Figure("A stray cell a million rows down", seconds(taken), taken, "s", at_most=5)
    yield Figure("Its memory, with the reading process", "", peak, "MB", at_most=1000)
    wait = max(map(longest_wait_to_cancel, (clean, messy)))
    yield Figure("Cancel while opening a CSV", seconds(wait), wait * 1e3, "ms", at_most=300)


def beside_pandas(work, path, pandas_path, limit):
    """The medians of runs taken in turn, so that both meet the same machine and the same heap."""
    pairs = [
        (best_time(lambda: load(path), 1), best_time(lambda: pd.read_csv(pandas_path), 1))
        for _ in range(11)
    ]
    return slower(work, *np.median(pairs, axis=0), "pandas.read_csv", at_most=limit)


def other_clean_files(folder, data):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(np.tile(data, (10, 1)), columns=NAMES)
    short, count = frame.round(3), len(frame)
    cities = rng.choice(["北京", "上海", "New York", "Köln"], count)
    minutes = pd.date_range("2020-01-01", periods=count, freq="min")
    for work, table, limit in [
        ("With 17 digits", frame, 1.6),
        ("With whole numbers", frame.astype(int), 1.6),
        ("With 2% of the cells blank", short.mask(rng.random(frame.shape) < 0.02), 1.6),
        ("With a column of categories", short.assign(x0=cities), 1.6),
        ("With a column of distinct names", short.assign(x0="id" + frame.index.astype(str)), 1.6),
        ("With a column of times, which pandas leaves as text", short.assign(x0=minutes), None),
    ]:
        table.to_csv(folder / "other.csv", index=False)
        yield work, folder / "other.csv", limit


def added_memory(path):
    return int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, path]))


def longest_wait_to_cancel(path):
    """The longest silence between reports, plus the time that stopping takes."""
    times = [time.perf_counter()]

    def progress(fraction):
        times.append(time.perf_counter())
        if fraction > 0.8:
            raise Cancelled

    try:
        load(path, progress=progress)
    except Cancelled:
        return np.diff(times).max() + time.perf_counter() - times[-1]
    raise AssertionError("the load was not cancelled")
