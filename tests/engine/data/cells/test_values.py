"""Numbers, dates and text, each decided by its whole column."""

import pytest


@pytest.fixture
def column(read):
    """Loads cells as the column "v", beside a plain one."""

    def column(cells, name="v", **options):
        rows = "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells))
        return read(f"x\t{name}\n{rows}", **options)

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", "-2e3", ".5", "7.", "+1E-2"], [1.5, -2000, 0.5, 7, 0.01]),
        (["0,435", "1,286"], [0.435, 1.286]),
        (["1,234.5", "12", "1,234,567"], [1234.5, 12, 1234567]),
        (["1.234,5", "12", "1.234.567"], [1234.5, 12, 1234567]),
        (["1 234,5", "12\u00a0345,25"], [1234.5, 12345.25]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["+10.43%", "-2 %"], [10.43, -2]),
        (["$1,200.50", "-$3", "$-4", "¥5", "6元", "7 €"], [1200.5, -3, -4, 5, 6, 7]),
        (["29.65K", "1.1M", "2B", "1.005万", "4.35亿元"], [29650, 1.1e6, 2e9, 10050, 4.35e8]),
        (["(1,200.5)", "$(3)", "($4)", "5-", "−6"], [-1200.5, -3, -4, -5, -6]),
        (["(7%)", "8%"], [-7, 8]),
        (["１２．５", "－３"], [12.5, -3]),
        (["2020年", "2021年"], [2020, 2021]),
        (["'12", '="13"'], [12, 13]),
        (["1", "NA", "n/a", "null", "?", "--", "", "#DIV/0!", "无"], [1, *[None] * 8]),
        (["9,007,199,254,740.993", "0.1"], [9007199254740.993, 0.1]),
    ],
)
def test_numbers(column, contents, cells, values):
    source = column(cells)
    assert contents(source)["v"] == values
    assert not source.receipt.left_out
    assert not source.receipt.doubts()


@pytest.mark.parametrize("odd", ["12 kg", "inf", "1e999", "10²", "1_0", "1,23", "300 K", "1-2"])
def test_an_odd_cell_is_named_and_the_column_stays_numeric(column, contents, odd):
    cells = [f"{row}.5" for row in range(1000)]
    cells[700] = odd
    source = column(cells)
    assert contents(source)["v"][699:702] == [699.5, None, 701.5]
    assert [(i.row, i.column, i.text) for i in source.receipt.left_out] == [(702, "v", odd)]


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2024-01-31", "2024/2/1", "2024.02.02"], ["2024-01-31", "2024-02-01", "2024-02-02"]),
        (["20210208", "20210209"], ["2021-02-08", "2021-02-09"]),
        (["2024年1月31日", "2024年2月"], ["2024-01-31", "2024-02-01"]),
        (["03/04/2024", "13/04/2024"], ["2024-04-03", "2024-04-13"]),
        (["03/04/2024", "03/14/2024"], ["2024-03-04", "2024-03-14"]),
        (["Jan-24", "2024Q2"], ["2024-01-01", "2024-04-01"]),
        (["31.01.99", "01.02.99"], ["1999-01-31", "1999-02-01"]),
        (
            ["Jan 31, 2024", "1-Feb-24", "2nd March 2024"],
            ["2024-01-31", "2024-02-01", "2024-03-02"],
        ),
        (
            ["2010-05-26,三", "2010-05-27 星期四", "Fri, 28 May 2010"],
            ["2010-05-26", "2010-05-27", "2010-05-28"],
        ),
        (
            ["2024-01-31T09:30:00Z", "1/31/2024 1:05 PM"],
            ["2024-01-31 09:30:00", "2024-01-31 13:05:00"],
        ),
        (["2024-01-31 00:00:00-05:00", ""], ["2024-01-31", None]),
        (
            ["2024/01/10 3:04:05 PM GMT+8", "1/31/2024 9:00 EST"],
            ["2024-01-10 15:04:05", "2024-01-31 09:00:00"],
        ),
        (["2024-01-31 09:30:59.987+08:00"] * 2, ["2024-01-31 09:30:59.987"] * 2),
        (
            ["31.01.2024 9:30", "01.02.2024 23:59:58.5"],
            ["2024-01-31 09:30:00", "2024-02-01 23:59:58.5"],
        ),
    ],
)
def test_dates(column, contents, cells, dates):
    source = column(cells)
    assert contents(source)["v"] == dates
    assert not source.receipt.doubts()


def test_excel_days_are_dates_only_under_a_dates_name_or_on_request(column, contents):
    cells, dates = ["45322", "45323"], ["2024-01-31", "2024-02-01"]
    assert contents(column(cells))["v"] == [45322, 45323]
    assert contents(column(cells, "Date"))["Date"] == dates
    assert contents(column(cells, column_types={"v": "date"}))["v"] == dates
    assert contents(column(["0", "45323"], "时间"))["时间"] == [0, 45323]  # a duration


@pytest.mark.parametrize(
    "cells",
    [
        ["000858", "600007"],
        ["110101199003071234", "110101199003071235"],
        ["None", "Some"],
        ["1", "2", "a", "b", "c"],
        ["=1+1", "@x"],
        ["May", "June"],
    ],
)
def test_text_stays_text(column, contents, cells):
    assert contents(column(cells))["v"] == cells


@pytest.mark.parametrize(
    ("cells", "taken", "override", "other"),
    [
        (["1,234", "5,678"], 1234, {"decimal": ","}, 1.234),
        (["03/04/2024", "03/05/2024"], "2024-03-04", {"date_order": "dmy"}, "2024-04-03"),
        (["03.04.2024", "04.04.2024"], "2024-04-03", {"date_order": "mdy"}, "2024-03-04"),
        (["24/01/30", "24/01/31", "24/02/01"], "2024-01-30", {"date_order": "dmy"}, "2030-01-24"),
    ],
)
def test_what_is_ambiguous_is_said_and_can_be_overridden(
    column, contents, cells, taken, override, other
):
    source = column(cells)
    assert contents(source)["v"][0] == taken
    [doubt] = source.receipt.doubts()
    assert f"“{cells[0]}”" in doubt
    assert f"as {taken}" in doubt
    overridden = column(cells, **override)
    assert contents(overridden)["v"][0] == other
    assert not overridden.receipt.doubts()


def test_neighbours_decide_an_ambiguous_mark(read, contents):
    assert contents(read("a;b\n0,435;1,286\n")) == {"a": [0.435], "b": [1.286]}
    text = 'a,b\n"27,3",25.461\n"24,82",30.814\n'
    assert contents(read(text))["b"] == [25461, 30814]
    assert len(read(text).receipt.doubts()) == 1
    assert contents(read(text, decimal=".")) == {"a": [27.3, 24.82], "b": [25.461, 30.814]}
    assert not read("a,b\n1.234,25.461\n").receipt.doubts()


@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [
        ("1,234", "1,5", 1.234, 1.5),
        ("1,234", "1,234,567", 1234, 1234567),
        ("7", "7,5", 7, 7.5),
        ("7", "7,500", 7, 7500),
        ("03/04/2024", "25/04/2024", "2024-04-03", "2024-04-25"),
        ("03/04/2024", "03/25/2024", "2024-03-04", "2024-03-25"),
        ("", "word", None, "word"),
        ("", "2024-01-31", None, "2024-01-31"),
    ],
)
def test_the_last_row_can_settle_a_column(column, contents, early, late, first, last):
    source = column([early] * 1000 + [late])
    values = contents(source)["v"]
    assert (values[0], values[-1]) == (first, last)
    assert bool(source.receipt.doubts()) == (late == "7,500")


def test_a_few_slips_do_not_overturn_a_column(column, contents):
    source = column(["1"] * 400 + ["2.5"] * 400 + ["3,5"])
    assert contents(source)["v"][-2:] == [2.5, None]


def test_column_types_can_be_overridden(column, contents):
    assert contents(column(["1.50", "2"], column_types={"v": "text"}))["v"] == ["1.50", "2"]
    assert contents(column(["007", "a", "b"], column_types={"v": "number"}))["v"] == [7, None, None]
    assert "“gone”" in column(["1", "2"], column_types={"gone": "text"}).receipt.doubts()[0]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["3 kg", "5.5 kg", "", "-8kg"], [3, 5.5, None, -8], "kg"),
        (["20°C", "21.5℃"], [20, 21.5], "°C"),
        (["1,5 cm", "2,25 cm"], [1.5, 2.25], "cm"),
        (["3公斤", "5公斤"], [3, 5], "公斤"),
        (["3千克", "5千克"], [3, 5], "千克"),
        (["1.5万人", "800人"], [15000, 800], "人"),
        (["273 K", "283 K"], [273, 283], "K"),
        (["1 day", "2 days", "3 days"], [1, 2, 3], "days"),
        (["9.8 m/s2", "1.6 m/s2"], [9.8, 1.6], "m/s2"),
        (["3 kg", "5 kg", "800 g"], [3, 5, None], "kg"),
    ],
)
def test_a_unit_in_the_cells_goes_to_the_receipt(column, contents, cells, values, unit):
    source = column(cells)
    assert contents(source)["v"] == values
    assert f"Units, dropped from the cells: v ({unit})" in source.receipt.lines()
    assert not source.receipt.doubts()


@pytest.mark.parametrize(
    "text",
    ["y\n3 kg\n5 kg\n", "x1,y\n1,3 kg\n2,5 kg\n", "Weights\n\nx,y\n1 cm,3 kg\n2 cm,5 kg\n"],
)
def test_units_do_not_hide_the_table(read, contents, text):
    assert contents(read(text))["y"] == [3, 5]


@pytest.mark.parametrize("cells", [["1A", "2A"], ["4G", "5G"], ["1班", "2班"], ["1 Jan", "2 Jan"]])
def test_a_code_is_not_a_number_with_a_unit(column, contents, cells):
    assert contents(column(cells))["v"] == cells


@pytest.mark.parametrize(
    ("cells", "says"),
    [
        (["273K", "283K"], "“273K” was read as 273000"),
        (["0.5 M", "1 M"], "“0.5 M” was read as 500000"),
        (["10%", "0.3", "20%"], "“10%” was read as 10."),
        (["0.3"] * 500 + ["10％"], "“10％” was read as 10."),
        (["3 kg", "500 g", "2 lb", "4 oz"], "differ in their units"),
    ],
)
def test_a_doubtful_scale_is_pointed_out(column, cells, says):
    assert says in column(cells).receipt.lines()[1]


@pytest.mark.parametrize("cells", [["$5K", "$7K"], ["5k", "7k"], ["10%", "0", "20%"]])
def test_a_plain_scale_is_not(column, cells):
    assert not column(cells).receipt.doubts()


def test_numbers_can_follow_a_long_run_of_stand_ins(column, contents):
    assert contents(column(["ND"] * 120 + ["7"] * 500))["v"] == [None] * 120 + [7] * 500


def test_a_year_and_a_month_with_a_point_are_a_date_under_a_dates_name(read, contents):
    rows = "2023.1,1\n2023.9,2\n2023.10,3\n"
    assert contents(read("月份,y\n" + rows))["月份"] == ["2023-01-01", "2023-09-01", "2023-10-01"]
    assert contents(read("日期,y\n3.1,1\n3.10,2\n"))["日期"] == ["3.1", "3.10"]
    assert contents(read("price,y\n" + rows))["price"] == [2023.1, 2023.9, 2023.1]
    assert contents(read("date,y\n2023.0,1\n2023.25,2\n"))["date"] == [2023, 2023.25]


def test_months_in_six_digits_are_dates_unless_they_number_people(column, contents):
    cells = ["202011", "202012", "202101"]
    assert contents(column(cells))["v"] == ["2020-11-01", "2020-12-01", "2021-01-01"]
    assert contents(column(cells, "学号"))["学号"] == [202011, 202012, 202101]
    assert contents(column([*cells, "202013"]))["v"][-1] == 202013


def test_known_stand_ins_of_any_number_leave_a_column_numeric(column, contents):
    source = column(["76", "缺考", "68", "缓考", "免修", "90", "55"])
    assert contents(source)["v"] == [76, None, 68, None, None, 90, 55]
