"""Codes for missing values, and tables that lie on their side."""

import pytest

from engine.core.errors import InputError
from engine.data.load import load_like
from engine.data.options import ImportOptions
from engine.data.rework import transposed, without_codes

CODED = "k,day,x\na,2024-01-01,-200.0\n-200,9999-12-31,5\nc,2024-01-03,-2e2\nd,2024-01-04,0\n"
YEARBOOK = "Indicator,Unit,2023,2022,2021\nIncome,yuan,101,93,88\nSpending,yuan,70,,61\n"


def test_a_code_matches_as_a_number_a_date_or_a_word(read, contents):
    source = read(CODED, missing=["-200", "9999-12-31", "d"])
    assert contents(source) == {
        "k": ["a", None, "c", None],
        "day": ["2024-01-01", None, "2024-01-03", "2024-01-04"],
        "x": [None, 5, None, 0],
    }
    assert "5 cells of -200, 9999-12-31, d read as missing" in source.receipt.summary()
    assert [facts.missing for facts in source.receipt.columns] == [2, 1, 2]


def test_codes_have_no_say_in_the_header_or_the_types(read, contents):
    source = read("k,x\na,lost\nb,n.m.\nc,lost\nd,lost\ne,7\n", missing=["lost, n.m."])
    assert contents(source)["x"] == [None, None, None, None, 7]
    assert (source.receipt.coded_cells, source.receipt.left_out) == (4, ())


def test_codes_are_found_in_a_large_file(read, contents, small_pieces):
    source = read("x,y\n" + "1,2.5\n2,-200\n3,lost\n" * 3000, missing=[-200.0, "lost"])
    assert contents(source)["y"] == [2.5, None, None] * 3000
    assert source.receipt.coded_cells == 6000


def test_codes_may_be_given_as_numbers_or_as_one_text():
    assert ImportOptions(missing=[-200.0, "no data, -200，9"]).missing == ("-200", "no data", "9")


def test_codes_can_be_applied_to_a_table_that_is_already_read(read, contents):
    plain, afresh = read(CODED), read(CODED, missing=["-200"])
    later = without_codes(plain, [-200.0])
    assert (contents(later), later.options) == (contents(afresh), afresh.options)
    assert later.receipt.summary() == afresh.receipt.summary()
    assert contents(plain)["x"][0] == -200


def test_rows_to_predict_take_the_codes_and_may_lie_on_their_side(read, contents, tmp_path):
    source = read(YEARBOOK, missing=["-1"], transpose=True)
    (path := tmp_path / "new.csv").write_text("Indicator,2024,2025\nIncome,110,-1\nSpending,7,8\n")
    assert contents(load_like(path, source))["Income"] == [110, None]


def test_dates_across_the_top_are_pointed_out_and_transposed_on_request(read, contents):
    upright, turned = read(YEARBOOK), read(YEARBOOK, transpose=True)
    assert "transpose" in upright.receipt.lines()[1]
    assert contents(turned) == {
        "Year": [2023, 2022, 2021],
        "Income": [101, 93, 88],
        "Spending": [70, None, 61],
    }
    assert turned.table.columns[0].is_label
    assert turned.receipt.lines()[0].startswith("3 rows, 3 columns; transposed")
    assert not turned.receipt.dates_across
    assert [(item.column, item.reason) for item in turned.receipt.left_out] == [
        ("Unit", "row_labels")
    ]
    assert contents(transposed(upright)) == contents(turned)
    assert transposed(upright).options == turned.options


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,1,2,4\ny,2,4,9\ng,a,a,b\n", {"x": [1, 2, 4], "y": [2, 4, 9], "g": ["a", "a", "b"]}),
        ("1,2,3\n4,5,7\n", {"A": [1, 2, 3], "B": [4, 5, 7]}),
        ("n,Ann,Bo\nsex,F,M\nage,3,4\n", {"n": ["Ann", "Bo"], "sex": ["F", "M"], "age": [3, 4]}),
        ("表1\n指标,2021年,2020年\n收入,5%,7%\n注：估计\n", {"年份": [2021, 2020], "收入": [5, 7]}),
        (",2024Q1,2024Q2\nu,1,2\n", {"Date": ["2024-01-01", "2024-04-01"], "u": [1, 2]}),
        ("g,k,p,q\nN,u,1,2\nN,v,3,4\nS,u,5,7\n",
         {"g": ["p", "q"], "N u": [1, 2], "N v": [3, 4], "S u": [5, 7]}),
    ],
)  # fmt: skip
def test_each_row_becomes_a_column_of_its_own_type(read, contents, text, expected):
    assert contents(read(text, transpose=True)) == expected


def test_a_table_too_long_to_transpose_is_refused(read):
    with pytest.raises(InputError, match="too long to transpose"):
        read("x,y\n" + "1,2\n" * 5000, transpose=True)
