import csv
import errno
import gc
import os
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from engine.core.atomic import atomic
from engine.core.errors import InputError
from engine.core.progress import Cancelled
from engine.core.sheet import Sheet
from engine.export import workbook
from engine.export.workbook import write_csv, write_workbook

NUMBERS = Sheet("Numbers", ["n"], [np.arange(10_000)])
TEXTS = ["=1+1", "{=A1}", "@SUM(A1)", "-2+3", "https://a.test", "007", "店铺, “1”", "<r>a</r>"]


def written(path, *sheets):
    write_workbook(path, iter(sheets))
    return openpyxl.load_workbook(path)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_numbers_keep_every_digit(tmp_path):
    values = np.append(np.random.default_rng(0).normal(size=50), [0.1 + 0.2, 1e-300, 1.7e300])
    page = written(tmp_path / "a.xlsx", Sheet("A", ["x"], [values])).active
    assert [cell.value for cell in page["A"]] == ["x", *values]
    assert page["A1"].font.bold


def test_text_stays_text(tmp_path):
    page = written(tmp_path / "a.xlsx", Sheet("A", ["=1+1"], [TEXTS])).active
    assert [(c.value, c.data_type) for c in page["A"]] == [(t, "s") for t in ["=1+1", *TEXTS]]


def test_dates_blanks_and_infinity(tmp_path):
    dates = np.array(["2020-02-29", "2020-03-01T09:30", "1850-01-01", "NaT"], "datetime64[s]")
    sheet = Sheet("A", [], [dates, [None, np.nan, -np.inf, np.int64(3)]])
    assert list(written(tmp_path / "a.xlsx", sheet).active.values) == [
        (datetime(2020, 2, 29), None),
        (datetime(2020, 3, 1, 9, 30), None),
        ("1850-01-01", "-inf"),
        (None, 3),
    ]


def test_columns_fit_chinese_text(tmp_path):
    page = written(tmp_path / "a.xlsx", Sheet("A", ["距离最近的车站"], [[1]])).active
    assert 14 < page.column_dimensions["A"].width < 20


def test_sheet_names_are_made_valid_and_unique(tmp_path):
    titles = ["a/b[1]", "A B 1", "", "'q'", "x" * 40, "x" * 41, "History", "📈" * 20]
    book = written(tmp_path / "a.xlsx", *(Sheet(title, ["h"], [[]]) for title in titles))
    assert book.sheetnames == [
        *("a b 1", "A B 1 (2)", "Sheet", "q", "x" * 31, "x" * 27 + " (2)"),
        *("History (2)", "📈" * 15),
    ]


def test_what_passes_excels_limits_continues_on_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    monkeypatch.setattr(workbook, "MAX_COLUMNS", 2)
    book = written(tmp_path / "a.xlsx", Sheet("A", "abc", [*np.arange(9).reshape(3, 3)]))
    assert [list(page.values) for page in book] == [
        [("a", "b"), (0, 3), (1, 4)],
        [("a", "b"), (2, 5)],
        [("c",), (6,), (7,)],
        [("c",), (8,)],
    ]


def test_csv_opens_in_excel_and_runs_nothing(tmp_path):
    path, day = tmp_path / "a.csv", np.datetime64("2020-01-02", "s")
    write_csv(
        path, Sheet("A", ["=1+1", "值"], [TEXTS[2:4] + TEXTS[6:7], [-0.1 - 0.2, np.nan, day]])
    )
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert read_csv(path) == [
        ["'=1+1", "值"],
        ["'@SUM(A1)", "-0.30000000000000004"],
        ["'-2+3", ""],
        ["店铺, “1”", "2020-01-02"],
    ]


@pytest.mark.parametrize(
    ("write", "content", "moment"),
    [(write_csv, NUMBERS, 0.3), (write_workbook, [NUMBERS], 0.3), (write_workbook, [NUMBERS], 0.9)],
)
def test_cancelling_leaves_the_old_file(tmp_path, write, content, moment):
    def cancel(fraction):
        if fraction >= moment:
            raise Cancelled

    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(Cancelled):
        write(path, content, cancel)
    gc.collect()  # anything left open would warn
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize(
    ("code", "cause"),
    [(errno.EACCES, "open in another program"), (errno.ENOSPC, "full"), (errno.EIO, "broken")],
)
def test_a_failed_write_is_explained_and_leaves_nothing(tmp_path, code, cause):
    with pytest.raises(InputError, match=cause), atomic(tmp_path / "a") as draft:
        draft.write_text("half")
        raise OSError(code, "broken")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "cause"), [("kept", "read-only"), ("no/a", "does not exist"), (".", "is a folder")]
)
def test_targets_that_cannot_be_written(tmp_path, name, cause):
    kept = tmp_path / "kept"
    kept.write_text("old")
    kept.chmod(0o444)
    with pytest.raises(InputError, match=cause):
        write_workbook(tmp_path / name, [NUMBERS])
    assert kept.read_text() == "old"


@pytest.mark.skipif(os.name == "nt", reason="links and modes differ on Windows")
def test_replacing_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )
