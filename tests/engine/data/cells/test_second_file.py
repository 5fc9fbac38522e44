"""Rows to predict are read as the training file was, unless they say otherwise."""

import pytest

from engine.core.errors import InputError
from engine.core.sheet import cell_text
from engine.data.cells.earlier_file import typed_column
from engine.data.load import load_like
from engine.data.receipt import Receipt
from engine.data.source import Source

DAY_FIRST = "v,y\n01/01/2024,3\n25/04/2024,5\n"
COMMAS = "v;y\n1,5;3\n2,25;5\n"


@pytest.fixture
def second(read, tmp_path):
    def second(first, text, encoding="utf-8"):
        path = tmp_path / "new.csv"
        path.write_text(text, encoding)
        return load_like(path, first if isinstance(first, Source) else read(first.encode(encoding)))

    return second


@pytest.mark.parametrize(
    ("first", "text", "values"),
    [
        (DAY_FIRST, "v\n01/05/2024\n", ["2024-05-01"]),
        (DAY_FIRST, "v\n01/05/2024\n01/25/2024\n", ["2024-01-05", "2024-01-25"]),
        ("v,y\n04.25.2024,3\n04.26.2024,5\n", "v\n01.05.2024\n", ["2024-01-05"]),
        ("u,v,y\n2024-01-01,04/25/2024,3\n", "v\n01/05/2024\n", ["2024-01-05"]),
        (COMMAS, "v\n1,250\n", [1.25]),
        (COMMAS, 'v,w\n"1,250",7\n', [1.25]),
        (COMMAS, "v\n1.250\n", [1250]),
        (COMMAS, "v\n1.25\n", [1.25]),
        ("v;y\n1;3,5\n2;5,5\n", "v\n1,250\n", [1.25]),
        ("v,y\n1.5,3\n2.5,5\n", "v;w\n1,250;7\n", [1250]),
        ("v,y\nA,3\n1.50,5\nB,8\nC,9\n", "v\n1.50\n07\n", ["1.50", "07"]),
        ("v,y\n'007,3\n'008,5\n", "v\n'123\n", ["123"]),
        ("v,y\n19000000,3\n21000000,5\n", "v\n20240105\n", [20240105]),
        ("v,y\n3 kg,3\n5 kg,5\n", "v,w\n4 kg,1\n6,2\n500 g,3\n700 g,4\n", [4, 6, None, None]),
    ],
)
def test_conventions_carry_over(second, contents, first, text, values):
    source = second(first, text)
    assert contents(source)["v"] == values
    assert not source.receipt.doubts()


@pytest.mark.parametrize(
    ("first", "text"),
    [
        ("v,y\n2024-01-31,3\n2024-02-01,5\n", "v\n01/05/2024\n"),
        ("v,y\n1,3\n2,5\n", 'v,w\n"1,250",7\n'),
        (COMMAS, 'v,w\n"1,250",7.5\n'),
        ("v,y\n10%,3\n20%,5\n", "v\n0.3\n"),
        ("v,y\n0.1,3\n0.2,5\n", "v\n30%\n"),
    ],
)
def test_what_neither_file_settles_is_pointed_out(second, first, text):
    [doubt] = second(first, text).receipt.doubts()
    assert "“v”" in doubt


def test_the_encoding_and_the_lack_of_a_header_carry_over(second, contents):
    first = "城市,销售额\n北京,3\n上海,5\n广州,8\n"
    assert contents(second(first, "x\n沪\n", "gbk")) == {"x": ["沪"]}
    assert contents(second("a,3\nb,5\na,8\n", "a\nb\n")) == {"A": ["a", "b"]}


def test_a_receipt_saved_without_marks_still_serves(read, second, contents):
    first = read(COMMAS)
    saved = first.receipt.model_dump(exclude={"columns": {"__all__": {"mark", "unit"}}})
    older = Source(first.table, Receipt(**saved), first.options)
    assert contents(second(older, "v\n1,250\n")) == {"v": [1.25]}


ISO = "v,y\n2024-01-01,3\n2024-04-25,5\n"
POINTS = "v,y\n1.5,3\n2.25,5\n"


def typed(source, text):
    column = typed_column(source.receipt, "v", source.table.column("v").kind, text)
    return cell_text(column.values[0])


@pytest.mark.parametrize(
    ("first", "text", "value"),
    [
        (DAY_FIRST, "01/05/2024", "2024-05-01"),
        (DAY_FIRST, "2024-01-05", "2024-01-05"),
        (ISO, "20240131", "2024-01-31"),
        (ISO, "2024年1月31日", "2024-01-31"),
        (COMMAS, "1,250", "1.25"),
        (COMMAS, "1.250", "1.25"),
        (POINTS, "1,250.5", "1250.5"),
        (POINTS, "１。５", "1.5"),
        (POINTS, "1.23456万", "12345.6"),
        ("v,y\n10%,3\n20%,5\n", "12.5%", "12.5"),
        ("v,y\n3 kg,3\n5 kg,5\n", "4.5 kg", "4.5"),
    ],
)
def test_a_typed_value_is_read_as_the_column_was(read, first, text, value):
    assert typed(read(first), text) == value


@pytest.mark.parametrize(
    ("first", "text", "cause"),
    [
        (ISO, "01/05/2024", "more than one way"),
        (ISO, "today", "not a date"),
        (POINTS, "10%", "more than one way"),
        (POINTS, "inf", "not a number"),
        ("v,y\n3 kg,3\n5 kg,5\n", "500 g", "not a number"),
    ],
)
def test_a_typed_value_is_never_guessed(read, first, text, cause):
    with pytest.raises(InputError, match=cause):
        typed(read(first), text)
