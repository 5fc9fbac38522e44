"""Finding the table: separators, titles, headers, and rows that are not observations."""

import pytest

BASE = {"x": [1, 2, 3, 4], "y": [3, 5, 8, 9]}
ROWS = "1,3\n2,5\n3,8\n4,9\n"
PLAIN = "x,y\n" + ROWS

SAME_TABLE = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "doubled cr": PLAIN.replace("\n", "\r\r\n"),
    "no last line end": PLAIN.strip(),
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", " | "),
    "full-width commas": PLAIN.replace(",", "，"),
    "both commas": "x，y\n1,3\n2，5\n3,8\n4,9\n",
    "spaces": PLAIN.replace(",", " "),
    "aligned": "  x    y\n  1    3\n  2\t5\n  3    8\n  4    9\n",
    "commented header": "# made today\n# x y\n" + ROWS.replace(",", " "),
    "labelled comment": "# a, b 1\n# Columns: x y\n# end header\n" + ROWS.replace(",", " "),
    "comment with units": "% x y\n% (m) (kg)\n% ------\n\n" + ROWS.replace(",", " "),
    "comment over commas": "#x,y\n" + ROWS,
    "comment in a cell of its own": "#\tx\ty\n" + ROWS.replace(",", "\t"),
    "comment over a header": "# made today\n" + PLAIN.replace(",", " "),
    "comments among rows": "# x y\n# 0 1\n1 3\n# pause here\n2 5\n# 7 7\n3 8\n#run 2\n4 9\n",
    "rows that end in semicolons": "x,y\n" + ROWS.replace("\n", ";\n"),
    "pairs": "(x, y)\n(1, 3),\n(2, 5),\n(3, 8),\n(4, 9)\n",
    "remark among rows": "x,y\n1,3\n2,5\nsensor,offline\n3,8\n4,9\n",
    "comma and space": PLAIN.replace(",", ", "),
    "commas padded with tabs": PLAIN.replace(",", ", \t\t"),
    "quoted": '"x","y"\n"1","3"\n"2", "5"\n"3","8"\n"4","9"\n',
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "markdown": "| x | y |\n|---|---|\n| 1 | 3 |\n| 2 | 5 |\n| 3 | 8 |\n| 4 | 9 |\n",
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "trailing separators on rows only": "x,y\n" + ROWS.replace("\n", ",\n"),
    "trailing separator on header only": "x,y,\n" + ROWS,
    "empty columns": ",x,,y\n,1,,3\n,2,,5\n,3,,8\n,4,,9\n",
    "named empty column": "x,y,remark\n" + ROWS.replace("\n", ",\n"),
    "title": "Sales of 2024\nUnit: yuan\n\n" + PLAIN,
    "padded title": "Sales,\n,\n" + PLAIN,
    "title with a comma": "Sales, by shop\n\n" + PLAIN,
    "title over spaces": "Shop sales\n" + PLAIN.replace(",", " "),
    "details": "Exported,2024-01-31\nRows,4\nBy,Ann\n\n" + PLAIN,
    "details that touch": "Source:,Lab\nRows:,4\n" + PLAIN,
    "title with a year": "Shop sales,2024\n" + PLAIN,
    "tabs in the header only": "  x\t  y\n" + ROWS,
    "units": "x,y\n(m),(kg)\n" + ROWS,
    "bare units": "x,y\ncm,kg\n" + ROWS,
    "one unit": "x,y\n,kg\n" + ROWS,
    "empty rows": "\nx,y\n\n1,3\n,\n2,5\n  \n3,8\n4,9\n,\n",
    "repeated header": "x,y\n1,3\nx,y\n2,5\n3,8\n4,9\n",
    "section labels": "x,y\nSpring\n1,3\n2,5\nAutumn\n3,8\n4,9\n",
    "footnotes": PLAIN + "\nSource: the lab\nNote: a, b, and c\n",
    "footnote without a line end": PLAIN + "Source: the lab",
    "total": PLAIN + "Total,25\n",
    "total and mean": PLAIN + "合 计,25\n平均值,6.25\n注：估计\n",
    "total without a label": PLAIN + "10,25\n",
    "total under a blank": PLAIN + ",25\n",
    "mean without a label": PLAIN + "2.5,6.25\n",
    "workings": PLAIN + "\nSlope,2.1\nIntercept,1\n",
    "second table": PLAIN + "\na,b\n7,7\n8,8\n",
    "jottings": "x,y,,,\n1,3,,slope,2.1\n2,5,,,\n3,8,,,\n4,9,,,\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_table_is_found(read, contents, text):
    source = read(text)
    assert contents(source) == BASE
    assert not any(column.is_label for column in source.table.columns)
    assert source.receipt.doubts() == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ROWS, {"A": BASE["x"], "B": BASE["y"]}),
        ("Shop sales\n1.5,3\n2.5,5\n", {"A": [1.5, 2.5], "B": [3, 5]}),
        ("Ann,\nBob,2\nCy,3\n", {"A": ["Ann", "Bob", "Cy"], "B": [None, 2, 3]}),
        ("Marks of the class,\nBob,2\nCy,3\n", {"A": ["Bob", "Cy"], "B": [2, 3]}),
        (
            "k,2019,2020,2021\na,1950,1980,2210\n",
            {"k": ["a"], "2019": [1950], "2020": [1980], "2021": [2210]},
        ),
        ("ND,5.5,7\n4,8.5,1\n2,6.5,3\n", {"A": [None, 4, 2], "B": [5.5, 8.5, 6.5], "C": [7, 1, 3]}),
        ("x,y\n1,2\n2,3\n\n3,lost\n", {"x": [1, 2, 3], "y": [2, 3, None]}),
        ("a,1\nb,2\n", {"A": ["a", "b"], "B": [1, 2]}),
        ("0,1\n1,2\n2,4\n", {"A": [0, 1, 2], "B": [1, 2, 4]}),
        ("12 kg,1\n3,2\n4,5\n", {"A": [None, 3, 4], "B": [1, 2, 5]}),
        ("1,5;2,5\n3,5;4,25\n", {"A": [1.5, 3.5], "B": [2.5, 4.25]}),
        ("x y\n1,5 2,5\n3,5 4,25\n", {"x": [1.5, 3.5], "y": [2.5, 4.25]}),
        ("x\ty\n1,5\t2,5\n3,5\t4,25\n", {"x": [1.5, 3.5], "y": [2.5, 4.25]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("x y\n100 200\n300 400\n", {"x": [100, 300], "y": [200, 400]}),
        ("x,tags\n1,a;b\n2,c;d\n", {"x": [1, 2], "tags": ["a;b", "c;d"]}),
        ("x;who\n1;Li, A\n2;Wu, B\n", {"x": [1, 2], "who": ["Li, A", "Wu, B"]}),
        ("x\tat\n1\t10 High St\n2\t7 Low Rd\n", {"x": [1, 2], "at": ["10 High St", "7 Low Rd"]}),
        ("city      x\nNew York  1\nRome      2\n", {"city": ["New York", "Rome"], "x": [1, 2]}),
        ('店铺 #1,b\nA," 12,500 "\n', {"店铺 #1": ["A"], "b": [12500]}),
        ('a,b\n"two\nlines",1\n5" nail,2\n', {"a": ["two\nlines", '5" nail'], "b": [1, 2]}),
        ("x,x,,x (2)\n1,2,3,4\n", {"x": [1], "x (3)": [2], "C": [3], "x (2)": [4]}),
        ('"y"\t"z"\n"a"\t1\t2\n"b"\t3\t4\n', {"A": ["a", "b"], "y": [1, 3], "z": [2, 4]}),
        ("k,2020,2021\na,1,2\nb,3,4\n", {"k": ["a", "b"], "2020": [1, 3], "2021": [2, 4]}),
        ("dose,0.5,1\n1,2,3\n4,5,6\n", {"dose": [1, 4], "0.5": [2, 5], "1": [3, 6]}),
        ("0,1,2\n.5,.1,.2\n.3,.4,.6\n", {"0": [0.5, 0.3], "1": [0.1, 0.4], "2": [0.2, 0.6]}),
        ("收入,支出\nX,Y\n1,2\n3,4\n", {"收入 X": [1, 3], "支出 Y": [2, 4]}),
        ("In,,Out\na,b,c\n1,2,3\n", {"a": [1], "b": [2], "c": [3]}),
        ("N,,S,\na,b,a,b\n1,2,3,4\n", {"N a": [1], "N b": [2], "S a": [3], "S b": [4]}),
        ('"x" "y"\n"a" 4 2\n"b" 7 10\n', {"A": ["a", "b"], "x": [4, 7], "y": [2, 10]}),
        (
            "at, in\ty\nReno, NV\t1\nRome, IT\t2\n",
            {"at, in": ["Reno, NV", "Rome, IT"], "y": [1, 2]},
        ),
        ("x,k,y\n1,a\tb,3\n2,c\td,1\n", {"x": [1, 2], "k": ["a\tb", "c\td"], "y": [3, 1]}),
        ("id,y\n12\t,1\n13\t,2\n", {"id": [12, 13], "y": [1, 2]}),
        (
            'a\tb\tc\n"p\tq\tr\ts\nt"\t1\t2\nu\t3\t4\n',
            {"a": ["p\tq\tr\ts\nt", "u"], "b": [1, 3], "c": [2, 4]},
        ),
        ("x\ty\n1,5\t,5\n2,5\t,7\n3,5\t,9\n", {"x": [1.5, 2.5, 3.5], "y": [0.5, 0.7, 0.9]}),
        (
            "k\tArea\n(km2)\tPop\na\t1\t2\nb\t3\t4\n",
            {"k": ["a", "b"], "Area (km2)": [1, 3], "Pop": [2, 4]},
        ),
        (
            "k,N,,S,\n,a,b,a,b\np,1,2,3,4\n",
            {"k": ["p"], "N a": [1], "N b": [2], "S a": [3], "S b": [4]},
        ),
        ("p,ND,3\nq,1,2\nr,4,5\n", {"A": ["p", "q", "r"], "B": [None, 1, 4], "C": [3, 2, 5]}),
        (",0\n0,1.5\n1,2.5\n", {"A": [0, 1], "0": [1.5, 2.5]}),
        (
            "UNITS\tnm\nFIRST\t800\nLAST\t797\nPOINTS\t4\nDATA\n800\t1\n799\t2\n798\t3\n797\t4\n",
            {"A": [800, 799, 798, 797], "B": [1, 2, 3, 4]},
        ),
        (
            "指标名称,GDP\n频率,年\n单位,亿元\n指标ID,M01\n2022-12-31,1\n2023-12-31,2\n",
            {"指标名称": ["2022-12-31", "2023-12-31"], "GDP": [1, 2]},
        ),
        ("a,b\np,q\nr,s\n", {"a": ["p", "r"], "b": ["q", "s"]}),
        (
            "k,v\na,1\nb,2\nc,high\nd,3\ne,4\nf,5\ng,6\nh,7\n",
            {"k": [*"abcdefgh"], "v": [1, 2, None, 3, 4, 5, 6, 7]},
        ),
        (
            "Price,Close,Open\nTicker,Z,Z\nDate,,\n2024-01-02,1,2\n2024-01-03,3,4\n",
            {"Date": ["2024-01-02", "2024-01-03"], "Close": [1, 3], "Open": [2, 4]},
        ),
    ],
)
def test_names_and_cells(read, contents, text, expected):
    assert contents(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x,y\n1,2\n2,4\n3,6\n", 3),  # 3 = 1 + 2 by chance
        ("x,y\n1,2\n2,4\n4,8\n5,10\n3,6\n", 5),  # a centre point
        ("k,y\nAverage,1\nGood,2\nPoor,7\nAverage,3\n", 4),
        ("k,y\nAnn,1\nBob,9\nEve,7\nMax,3\n", 4),
        ("k,y\nAnn,1\nBob,9\nEve,7\nMax,9\nMin,1\n", 3),
        ("k,y\nAnn,1\nBob,9\nEve,7\nSummer,3\n", 4),
        ("k,y\n全国,17\n甲,1\n乙,9\n丙,7\n", 3),
        ("k,y\na,1\nb,2\n小计,3\nc,4\n小计,4\n总计,7\n", 3),
        ("k,y\na,1\nb,2\nTotal,3\nc,4\nd,4\nTotal,8\n", 4),
        ("k,y\na,1\nb,2\nc,4\n,7\n", 3),
        ("k,y\na,1\nb,2\nc,4\n,5\n", 4),
        ("k,y\na,1\nb,2\nc,4\nTotal sales,7\n", 3),
    ],
)
def test_only_true_summaries_are_left_out(read, text, rows):
    assert len(read(text).table) == rows


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,abc\n2,5\n3,8\n4,9\n",
        "x,y\nabc,3\n2,5\n3,8\n4,9\n",
        "x,y\nA,<0.1\nB,5\nC,8\nD,9\n",
        "x,y\nA,lost\nA,5\nB,8\nB,9\n",
    ],
)
def test_an_odd_cell_in_the_first_row_does_not_make_it_a_header(read, text):
    source = read(text)
    assert (source.table.names, len(source.table)) == (["x", "y"], 4)
    assert source.receipt.counts == {"not_number": 1}


def test_an_odd_cell_beside_a_date_does_not_make_a_header_either(read, contents):
    assert contents(read("y,on\nlost,2024-01-01\n4,2024-01-02\n5,2024-01-03\n"))["y"] == [
        None,
        4,
        5,
    ]


def test_a_header_with_one_word_among_numbers_is_pointed_out(read):
    assert "set the header row to 0" in read("dose,0.5,1\n1,2,3\n4,5,6\n").receipt.doubts()[0]


def test_a_header_of_several_rows_is_said(read):
    receipt = read("x,y\ncm,kg\n" + ROWS).receipt
    assert "header of 2 rows" in receipt.summary()
    assert receipt.columns_sheet().columns[3][1] == "headed “y kg”"


def test_a_row_with_shifted_cells_is_left_out(read, contents):
    source = read("x,y\n1,3\n2,5\n7,1,200\n3,8\n4,9\n")
    assert contents(source) == BASE
    assert [(item.row, item.text) for item in source.receipt.left_out] == [(4, "7 | 1 | 200")]
    assert read("a b c\n1 2 3\n4   6\n7 8 9\n").table.row_numbers.tolist() == [2, 4]


def test_a_header_that_does_not_span_the_rows_is_pointed_out(read):
    assert "different numbers of cells" in read("x,y\n1,5,2,5\n3,5,4,5\n").receipt.doubts()[0]


def test_one_column_with_decimal_commas_may_be_two(read, contents):
    assert "choose the separator" in read("Shop sales\n" + ROWS).receipt.doubts()[0]
    assert contents(read("Shop sales\n" + ROWS, separator="comma"))["B"] == BASE["y"]


def test_overrides(read, contents):
    assert contents(read("a,b\nx,y\n" + ROWS, header_row=2)) == BASE
    assert contents(read("7,7\n" + ROWS, header_row=1)) == {"7": BASE["x"], "7 (2)": BASE["y"]}
    assert len(read("2020,2021\n" + ROWS, header_row=0).table) == 5
    assert contents(read(PLAIN.replace(",", "~"), separator="~")) == BASE
    assert contents(read("t\n1,5\n2,5\n", separator="comma", header_row=0))["B"] == [5, 5]


@pytest.mark.parametrize(
    ("header", "first", "is_label"),
    [
        *((name, range(1, 11), True) for name in ("", "id", "No.", "序号", "Unnamed: 0", "Store")),
        *((name, range(1, 11), False) for name in ("x", "t", "x1", "Day", "dose", "No. of rooms")),
        ("", [7, 3, 9, 0, 12, 5, 1, 2, 8, 4], True),
        ("user_id", [5, 5, 9, 9, 9, 2, 2, 3, 3, 3], True),
        ("股票代码", [600007] * 10, True),
        ("Year", range(2000, 2010), True),
        ("Year", [2001, 2005, 2001, 2003, 2009, 2000, 2004, 2004, 2002, 2008], False),
        ("paid", range(5, 15), False),
    ],
)
def test_labels(read, header, first, is_label):
    rows = "".join(f"{value},{value % 7}.5,{value % 3}.5\n" for value in first)
    labels = [column.is_label for column in read(f"{header},u,v\n{rows}").table.columns]
    assert labels == [is_label, False, False]


@pytest.mark.parametrize(("name", "start"), [("Year", 2000), ("Store", 1)])
def test_the_only_predictor_is_never_a_label(read, name, start):
    rows = "".join(f"{start + i},{i * i}\n" for i in range(10))
    assert not read(f"{name},y\n{rows}").table.columns[0].is_label


@pytest.mark.parametrize(
    ("first", "is_label"),
    [([101, 102, 103, 104, 105], True), ([120, 340, 95, 60, 77], False), ([0, 1, 1, 0, 1], False)],
)
def test_numbered_members_are_labels(read, first, is_label):
    rows = "".join(f"{value},{at},{at * at}\n" for at, value in enumerate(first))
    assert read("Student,Hours,Score\n" + rows).table.columns[0].is_label == is_label


@pytest.mark.parametrize(
    "text",
    [
        "x,y,,\n1,3,,\n2,5,slope,2.1\n3,8,icpt,1\n4,9,r2,0.97\n",
        "x,y,,\n1,3,n,4\n2,5,slope,2.1\n3,8,icpt,1\n4,9,r2,0.97\n",
        "x,y,\n1,3,\n2,5,2.1\n3,8,1\n4,9,0.97\n",
        "x,y,,fit,value\n1,3,,slope,2.1\n2,5,,icpt,1\n3,8,,r2,0.97\n4,9,,,\n",
    ],
)
def test_jottings_beside_most_rows_are_left_out(read, contents, text):
    source = read(text)
    assert contents(source) == BASE
    assert set(source.receipt.counts) == {"beside"}


@pytest.mark.parametrize("header", ["x,y\n", "Assay,2024\n\nx,y\n", ""])
@pytest.mark.parametrize("words", [["ND", "ND"], ["ND", "BDL", "ND", "BDL"], ["未检出"] * 20])
def test_opening_stand_ins_are_not_a_header(read, contents, header, words):
    rows = "".join(f"{x},{y}\n" for x, y in enumerate([*words, *range(45)]))
    found = contents(read(header + rows))
    assert list(found) == (["x", "y"] if header else ["A", "B"])
    assert list(found.values())[1] == [None] * len(words) + list(range(45))


@pytest.mark.parametrize("rows", ["1,ND\n2,lost\n3,6\n4,9\n5,7\n", "a,ND\nb,ND\nc,6\nd,9\ne,7\n"])
def test_nor_are_they_under_other_names(read, contents, rows):
    assert contents(read("x,y\n" + rows))["y"] == [None, None, 6, 9, 7]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("sample,400,450,500\n" + "a,0.1,0.2,0.3\n" * 3, ["sample", "400", "450", "500"]),
        ("g,1,2\n" + "a,0.1,0.2\n" * 3, ["g", "1", "2"]),
        ("g,2020\n" + "a,0.1\n" * 3, ["g", "2020"]),
        ("姓名,1,2,3,总分\n" + "王,5,3,4,12\n" * 3, ["姓名", "1", "2", "3", "总分"]),
        ("start,0,100\n" + "a,0.1,99.2\n" * 3, ["A", "B", "C"]),
        ("Ann,1,2,3\n" + "Bo,5,3,4\n" * 3, ["A", "B", "C", "D"]),
    ],
)
def test_numbers_name_columns_only_if_they_are_unlike_the_cells(read, text, names):
    source = read(text)
    assert source.table.names == names
    assert len(source.receipt.doubts()) == (names[0] != "A")
    assert not read(text, header_row=0).receipt.doubts() + read(text, header_row=1).receipt.doubts()


@pytest.mark.parametrize("first", ["王芳,缺考,缺考", "Ann,absent,<0.1", "Blank,ND,<LOD"])
@pytest.mark.parametrize("header", ["who,x,y\n", ""])
def test_a_first_row_of_stand_ins_is_an_observation(read, contents, header, first):
    source = read(f"{header}{first}\nBo,1,3\nCy,2,5\nDi,3,8\n")
    name, *stand_ins = first.split(",")
    assert list(contents(source).values()) == [
        [name, "Bo", "Cy", "Di"], [None, 1, 2, 3], [None, 3, 5, 8]
    ]  # fmt: skip
    assert [item.text for item in source.receipt.left_out] == stand_ins


def test_so_is_a_name_with_one_word_for_all_its_values(read, contents):
    assert contents(read("who,x,y\nAnn,ill,ill\nBo,1,3\nCy,2,5\n"))["x"] == [None, 1, 2]


def test_flagged_values_are_read_and_the_flags_pointed_out(read, contents):
    source = read(
        "freq,geo\\TIME_PERIOD\t2019 \t2020 \n"
        "A,AT\t12.3 p\t13.0 ep\nA,BE\t: \t: c\nA,BG\t1.5 \t2.5 b\nA,CY\t1.7 \t2.6 \n"
    )
    assert contents(source)["2020"] == [13, None, 2.5, 2.6]
    assert "Flags, dropped from the cells: 2019, 2020" in source.receipt.lines()


@pytest.mark.parametrize(
    "top",
    ["1,3\nNaN,NaN\n", "1,3\n\n", "1,3\nerror,error\n", "1,3\nPart B\n", "NA,NA\n1,3\n", "1,\n\n"],
)
def test_a_gap_near_the_top_of_a_file_without_a_header_loses_no_row(read, contents, top):
    assert contents(read(top + ROWS * 3))["A"] == [1, *BASE["x"] * 3]


@pytest.mark.parametrize(
    "years",
    ["2019,2020,2021", "1978,1990,2000", "2021年,2020年,2019年", "1800,1801,1802",
     "2020Q1,2020Q2,2020Q3", "202001,202002,202003", "2019 [YR2019],2020 [YR2020],2021 [YR2021]"],
)  # fmt: skip
def test_dates_across_the_top_are_the_header_over_rows_without_values(read, contents, years):
    source = read(f"k,{years}\na,,,\nb,1,2,3\nc,..,..,..\n" + "d,4,5,6\n" * 5 + "e,,,\n")
    assert source.table.names == ["k", *years.split(",")]
    assert contents(source)["k"] == [*"abcddddde"]
    assert source.receipt.dates_across


@pytest.mark.parametrize("rows", ["a,1950,1955\nb,1960,1999\n", "a,2010,2015\nb,300,400\n"])
def test_years_in_an_observation_are_no_header(read, rows):
    source = read("k,from,to\n" + rows)
    assert (source.table.names, len(source.table)) == (["k", "from", "to"], 2)
    assert not source.receipt.dates_across


@pytest.mark.parametrize(
    ("comments", "names"),
    [
        ("# time (s) U (V)\n", ["time (s)", "U (V)"]),
        ("# Wave length  Flux\n", ["Wave length", "Flux"]),
        ("# bench run 4\n", ["A", "B"]),
        ("# Author: Ann Lee\n", ["A", "B"]),
        ("# y\n", ["#", "y"]),
        ("# y\n5 1\n", ["A", "B"]),
    ],
)
def test_a_comment_names_the_columns_only_if_it_fits_them(read, comments, names):
    assert read(comments + ROWS.replace(",", " ")).table.names == names


@pytest.mark.parametrize("name", ["#", "# of rooms", "% fat"])
def test_a_name_may_start_with_a_comment_mark(read, name):
    assert read(f"{name},y\n{ROWS}").table.names == [name, "y"]
    assert read(f"k,y\n{name},1\nb,2\n{name},4\n").table.row_numbers.tolist() == [2, 3, 4]


@pytest.mark.parametrize(
    "text",
    ["(1, 3)\n(2, 5)\n(3, 8)\n(4, 9)", "(1,3), (2,5), (3,8), (4,9)",
     "[[1, 3], [2, 5],\n [3, 8], [4, 9]]", "（1，3）（2，5）（3，8）（4，9）",
     "1 3;\n2 5;\n3 8;\n4 9;\n", "1: 3\n2: 5\n3: 8\n4: 9\n"],
)  # fmt: skip
def test_typed_pairs(read, contents, text):
    assert contents(read(text)) == {"A": BASE["x"], "B": BASE["y"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann: 80\nBo Li: 75\n", {"A": ["Ann", "Bo Li"], "B": [80, 75]}),
        ("Marks:\nAnn: 80, 3\nBo: 75, 4\n", {"A": ["Ann", "Bo"], "B": [80, 75], "C": [3, 4]}),
        ("姓名：成绩\n张三：80\n李四：75\n", {"姓名": ["张三", "李四"], "成绩": [80, 75]}),
        ("at\n10:04\n10:05\n", {"at": ["10:04:00", "10:05:00"]}),
    ],
)
def test_typed_lists(read, contents, text, expected):
    assert contents(read(text)) == expected
