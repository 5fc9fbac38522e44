"""Encodings, bad files, the receipt and limits."""

import random
import subprocess
import sys

import pytest

from engine.core.errors import InputError
from engine.data import grid
from engine.data.load import load, load_pasted
from engine.data.receipt import MOST_LISTED, Receipt


@pytest.mark.parametrize(
    ("codec", "names"),
    [
        *((codec, "面积,营业额") for codec in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        *((codec, "area,营业额") for codec in ("utf-16-le", "utf-16-be")),
        ("big5", "店鋪的面積,每月營業額"),
        ("shift_jis", "お店の面積,売り上げ"),
        *(("big5", names) for names in ("身高,體重", "溫度,y", "日期,收盤價")),
        *(("gbk", names) for names in ("温度(℃),浓度", "x,销量", "长,宽")),
        *(("shift_jis", names) for names in ("データ,x", "温度,y")),
        *(("cp1252", names) for names in ("Größe,Coût en €", "°C,µM", "t (µs),U (µV)", "“x”,y")),
        *(("cp1252", f"Temp (°C),{name}") for name in ("Conc (µM)", "Flow (m³/s)", "µS/cm")),
    ],
)
def test_encodings(read, contents, codec, names):
    source = read(f"{names}\r\n10,469\r\n8,366\r\n".encode(codec), name="我的 数据.xls")
    assert contents(source) == dict(zip(names.split(","), [[10, 8], [469, 366]], strict=True))


def test_the_encoding_may_show_only_at_the_end(read, contents):
    data = ("x,city\n" + "1,Rome\n" * 20_000 + "2,北京市朝阳区\n").encode("gbk")
    assert contents(read(data))["city"][-1] == "北京市朝阳区"


def test_any_encoding_can_be_chosen(read):
    assert read("цена,y\n1,2\n".encode("cp1251"), encoding="cp1251").table.names == ["цена", "y"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", {}, "empty"),
        (b"\xef\xbb\xbf \r\n", {}, "empty"),
        (",,\n,,\n", {}, "empty"),
        ("x,y\n", {}, "no rows"),
        (random.Random(0).randbytes(5000), {}, "binary"),
        (bytes(5000), {}, "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", {}, "binary"),
        ("a" * 200_000, {}, "too long"),
        ("<html><table>", {}, "web page"),
        ('x,y\n1,2\n3,"4', {}, "cut off"),
        ('x,y\n1,"2\n3,4\n5,6\n', {}, "row 2 "),
        ("x,y\n1,2\n".encode("utf-16")[:-1], {}, "cut off"),
        ("x,y\n1,2\n", {"encoding": "rot13"}, "no encoding"),
        ("x,y\n1,2\n", {"separator": "commas"}, "not a separator"),
        ("x,y\n1,2\n", {"header_row": 9}, "Row 9"),
        ("1," * 5001 + "1\n", {}, "5,000"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_that_names_the_cause(read, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


def test_a_path_that_is_not_a_file(tmp_path):
    with pytest.raises(InputError, match="no file"):
        load(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="folder"):
        load(tmp_path)


def test_a_cut_off_row_is_left_out_and_said(read, contents):
    source = read("a,b,c\n1,2,3\n4,5,6\n7,8")
    assert contents(source)["b"] == [2, 5]
    assert "cut off" in source.receipt.doubts()[0]


def test_damaged_text_never_raises_anything_else(read):
    rng = random.Random(0)
    parts = [*',,,;\t \n\n\n"，|0123.-%#', "1", "2", "x", "Total", "2024-01-31", "NA", "(m)", "\r"]
    loaded = 0
    for _ in range(600):
        try:
            table = read("".join(rng.choices(parts, k=rng.randint(1, 50)))).table
        except InputError:
            continue
        loaded += 1
        assert {len(column.values) for column in table.columns} == {len(table)}
        assert len(set(table.names)) == len(table.names)
    assert loaded > 100


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 1000)
    assert len(read("x,y\n" + "1,2\n" * 500).table) == 500
    with pytest.raises(InputError, match="more than 1,000 cells"):
        read("x,y\n" + "1,2\n" * 501)


def test_pasted_cells(contents):
    source = load_pasted("店铺\t面积\r\nA B\t1,200.5\r\nC\t")
    assert contents(source) == {"店铺": ["A B", "C"], "面积": [1200.5, None]}
    assert source.path is None
    assert load_pasted(source.pasted).receipt == source.receipt


def test_the_receipt(read, contents):
    data = "各地区收入\n单位：元\n\n地区,收入,增长\n北京,1,5%\n天津,12 kg,6%\n河北,4,7%\n合计,5,\n"
    source = read(data.encode("gbk"))
    receipt = source.receipt
    assert receipt.summary() == (
        "3 rows, 3 columns; GBK; 3 title rows skipped; 1 total row left out; 1 cell left out"
    )
    assert source.table.row_numbers.tolist() == [5, 6, 7]
    assert list(receipt.left_out_sheet().columns[0]) == [1, 2, 3, 6, 8]
    assert list(receipt.columns_sheet().columns[1]) == ["text", "number", "number"]
    assert "Row 6, column “收入” left out (not a number): 12 kg" in receipt.lines()
    assert "Percentages, with 10% read as 10: 增长" in receipt.lines()
    assert Receipt.model_validate_json(receipt.model_dump_json()) == receipt
    assert contents(read(data.encode("gbk"), **dict(receipt.taken))) == contents(source)


def test_the_list_of_what_was_left_out_is_bounded_and_says_so(read):
    receipt = read("x,y\n" + ("1,2\n" * 9 + "1,<0.1\n") * 1000).receipt
    assert len(receipt.left_out) == MOST_LISTED
    assert receipt.left_out_sheet().columns[2][-1] == "800 more are not listed"
    assert receipt.lines()[-1] == "995 more are not listed"


def test_a_small_file_loads_no_heavy_library(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,2\n")
    script = (
        "import sys, pathlib; from engine.data.load import load; load(pathlib.Path(sys.argv[1]));"
        "print([name for name in ('pandas', 'chardet', 'clevercsv') if name in sys.modules])"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "t.csv"], text=True)
    assert output.strip() == "[]"
