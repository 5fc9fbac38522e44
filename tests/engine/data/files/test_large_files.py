"""Files large enough for pandas to parse read exactly as small ones do."""

import random
import threading

import numpy as np
import pytest

from engine.core.errors import InputError
from engine.core.progress import Cancelled
from engine.data.files import text
from engine.data.load import load

SLIPS = [
    "", "NA", " 7 ", "12kg", "-inf", "True", "9" * 30, "18446744073709551615", "5%", "１", "\0" "2",
    "2\0" "3", '"3"', ' "3"', '"a\nb"', ' "a;b,c"', "1E5", "1_000", "+5", "北京", "e\u0301", "(3)",
]  # fmt: skip


@pytest.mark.parametrize(
    ("separator", "mark", "line_end", "codec"),
    [(",", ".", "\n", "utf-8"), (";", ",", "\r\n", "gbk"), ("\t", ",", "\r\n", "utf-16"),
     ("，", ".", "\r", "gbk"), ("  ", ".", "\n", "utf-8")],
)  # fmt: skip
def test_the_fast_path_reads_exactly_what_the_careful_one_does(
    read, contents, request, separator, mark, line_end, codec
):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=4000) * 10.0 ** rng.integers(-20, 20, 4000)).tolist()
    rows = [
        [repr(x).replace(".", mark), str(i), "2024-01-31", "北京市"] for i, x in enumerate(numbers)
    ]
    for at, cell in enumerate(["NA", "12kg", "inf", "True", "9" * 30, "5%", "１"], 8):
        rows[at * 200][1] = cell
    rows[3100][3] = '"a b"' if separator == "  " else '"two\nlines"'
    rows[3300:3300] = [[], ["数值", "计数", "日期", "城市"]]
    rows[3500:3500] = [["1", "2", "2024-01-31", "x", "extra"]]
    rows = [["数值", "计数", "日期", "城市"], *rows, ["合计", "1"], []]
    data = line_end.join(map(separator.join, rows)).encode(codec)
    careful = read(data)
    request.getfixturevalue("small_pieces")
    fast = read(data)
    assert contents(fast)["数值"] == numbers
    assert contents(fast) == contents(careful)
    assert fast.receipt == careful.receipt
    assert fast.table.row_numbers.tolist() == careful.table.row_numbers.tolist()


@pytest.mark.parametrize("top", ["x,n,y\n", "", '\ufeff"A\ntitle"\n\nx,n,y\r\n'])
@pytest.mark.parametrize(
    "odd",
    ["1,2,3", "1,,NA", "", "1,inf,3", "1,True,3", "1,2", "1,2,3,4", "1,12kg,3",
     "1,2\x003,4", "x,n,y", '1,"2,000",3', "1,007,3", "1,2,3,"],
)  # fmt: skip
def test_a_file_of_bare_numbers_reads_the_same_on_the_fast_path(
    read, contents, monkeypatch, top, odd
):
    numbers = np.random.default_rng(0).normal(size=(3000, 2)).tolist()
    rows = [f"{x!r},{place % 7},{y!r}" for place, (x, y) in enumerate(numbers)]
    data = top + "\n".join([*rows[:2500], odd, *rows[2500:], ""])
    careful = read(data)
    monkeypatch.setattr(text, "LARGE_FILE", 0)
    fast = read(data)
    assert (contents(fast), fast.receipt) == (contents(careful), careful.receipt)
    assert fast.table.row_numbers.tolist() == careful.table.row_numbers.tolist()


def test_progress_rises_and_cancelling_leaves_no_thread(tmp_path, small_pieces):
    path = tmp_path / "long.csv"
    path.write_text("x,y\n" + "1.5,2.5\n" * 30_000)
    seen = []
    load(path, progress=seen.append)
    assert seen == sorted(seen)
    assert len(set(seen)) > 10
    assert seen[-1] == 1

    def cancel(fraction):
        if fraction > 0.5:
            raise Cancelled

    threads = threading.active_count()
    with pytest.raises(Cancelled):
        load(path, progress=cancel)
    assert threading.active_count() == threads


@pytest.mark.parametrize("seed", range(60))
def test_random_slips_read_the_same_on_the_fast_path(read, contents, request, seed):
    rng = random.Random(seed)
    makers = [lambda: f"{rng.gauss(0, 99):.6f}", lambda: str(rng.randint(-5, 999))]
    makers += [lambda: rng.choice(["a", "上海"]), lambda: f"{rng.randint(13, 28)}/01/2020"]
    makers = [makers[0], *rng.choices(makers, k=rng.randint(1, 4))]
    rows = [[make() for make in makers] for _ in range(1500)]
    for at in rng.sample(range(900, 1500), 3):
        rows[at][rng.randrange(len(makers))] = rng.choice(SLIPS)
    rows[rng.randrange(900, 1500)].append("1")
    rows[rng.randrange(900, 1500)].pop()
    separator, line_end = rng.choice(",;\t|， "), rng.choice(["\n", "\r\n", "\r", "\r\r\n"])
    lines = map(separator.join, [list("pqrst"[: len(makers)]), *rows, []])
    data = line_end.join(lines).encode(rng.choice(["utf-8", "utf-16"]))
    careful = read(data)
    request.getfixturevalue("small_pieces")
    fast = read(data)
    assert contents(fast) == contents(careful)
    assert fast.receipt.left_out == careful.receipt.left_out
    assert fast.table.row_numbers.tolist() == careful.table.row_numbers.tolist()


def test_a_single_column_keeps_its_decimal_commas(read, contents, small_pieces):
    source = read("x\n" + "".join(f"{row},25\n" for row in range(5000)))
    assert contents(source) == {"x": [row + 0.25 for row in range(5000)]}


def test_doubled_carriage_returns_are_one_line_end(read, small_pieces):
    source = read("x,y\r\r\n" + "1.5,2.5\r\r\n" * 5000)
    assert source.table.row_numbers.tolist() == list(range(2, 5002))
    assert not source.receipt.counts


@pytest.mark.parametrize(("separator", "typed"), [(",", "，"), ("，", ","), (",", "\t")])
def test_a_mistyped_comma_far_down_is_mended(read, contents, small_pieces, separator, typed):
    rows = ["x,y,z", *["1,2,3"] * 4000, "4 5,6", *["1,2,3"] * 1000, ""]
    table = contents(read("\n".join(rows).replace(",", separator).replace(" ", typed)))
    assert [table[name][4000] for name in "xyz"] == [4, 5, 6]


def test_a_byte_of_another_encoding_far_down_is_named(read, contents, small_pieces):
    rows = "1,北京市\n".encode() * 3000
    data = "x,城市\n".encode() + rows + b"2,K\xf6ln\n" + rows
    with pytest.raises(InputError, match="not all utf-8"):
        read(data)
    assert contents(read(data, encoding="utf-8"))["城市"][3000] == "K\ufffdln"


def test_repeated_cells_keep_their_spelling_and_their_rows(read, contents, small_pieces):
    rows = ["007,TRUE,10%,1", "010,FALSE,n/a,2", "007,,12 kg,3", *["011,TRUE,20%,4"] * 17] * 200
    source = read("\n".join(["code,flag,share,y", *rows, ""]))
    table = contents(source)
    assert table["code"] == [row[:3] for row in rows]
    assert table["flag"][-20:-16] == ["TRUE", "FALSE", None, "TRUE"]
    assert table["share"][-20:-16] == [10, None, None, 20]
    assert [item.row for item in source.receipt.left_out] == list(range(4, 4002, 20))
    assert [facts.missing for facts in source.receipt.columns] == [0, 200, 200, 0]


@pytest.fixture(params=["small", "large"])
def either_size(request):
    if request.param == "large":
        request.getfixturevalue("small_pieces")


def test_codes_keep_zeros_that_come_late(read, contents, either_size):
    codes = [*map(str, range(600_000, 603_000)), "000001"]
    source = read("股票代码,y\n" + "".join(f"{code},1.5\n" for code in codes))
    assert contents(source)["股票代码"] == codes


@pytest.mark.parametrize("separator", [";", ","])
@pytest.mark.parametrize("late", ["1.234", "1.000"])
def test_a_late_point_among_whole_numbers_is_pointed_out(read, either_size, separator, late):
    rows = ["x,y", *["7,850"] * 9000, f"7,{late}", *["7,920"] * 3000, ""]
    [doubt] = read("\n".join(rows).replace(",", separator)).receipt.doubts()
    assert f"“y” is ambiguous: “{late}”" in doubt


def test_inch_marks_do_not_hide_where_a_quoted_cell_ends(read, contents, either_size):
    names = random.Random(0).choices(['TV 32"', "two\nlines, 1, 2\nmore", "radio"], k=6000)
    cells = (f'"{name}"' if "\n" in name else name for name in names)
    text = "name,x,y\n" + "".join(f"{cell},{row},1\n" for row, cell in enumerate(cells))
    table = contents(read(text.replace("\n", "\r\n")))
    assert (table["name"], table["x"]) == (names, list(range(6000)))


@pytest.mark.parametrize("later", ['on my 27"', "fine"])
def test_a_quotation_mark_between_tabs_may_be_only_text(read, contents, either_size, later):
    reviews = [*["ok"] * 3000, '"Great film', "bad", later, *["ok"] * 3000]
    text = "review\tx\n" + "".join(f"{review}\t{row}\n" for row, review in enumerate(reviews))
    assert contents(read(text)) == {"review": reviews, "x": list(range(6003))}


@pytest.mark.parametrize("after", [10, 40_000])
def test_a_quoted_cell_that_never_closes_is_found(read, either_size, after):
    with pytest.raises(InputError, match="row 5,002 "):
        read("x,y\n" + "1,2\n" * 5000 + '3,"4\n' + "5,6\n" * after)
