import io
import multiprocessing
import zipfile
from datetime import datetime
from itertools import accumulate

import openpyxl
import pytest
import xlsxwriter
import xlwt

from engine.core.errors import InputError
from engine.core.progress import Cancelled
from engine.data.load import load, load_like

ROWS = [["x", "y"], [1, 3], [2, 5], [3, 8], [4, 9]]
BASE = {"x": [1, 2, 3, 4], "y": [3, 5, 8, 9]}


def xlsx(sheets, finish=lambda sheets: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
        finish(book.worksheets())
    return file.getvalue()


def ods(rows, more=""):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{value}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="One">{body}{more}</table:table>'
            "</office:document-content>",
        )
    return file.getvalue()


def xls(rows):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("One")
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            sheet.write(down, across, value)
    book.save(file)
    return file.getvalue()


def test_workbooks_are_known_by_their_content(read, contents):
    assert contents(read(xlsx({"One": ROWS}), name="data.csv")) == BASE
    assert contents(read(ods(ROWS), name="data.xlsx")) == BASE
    assert contents(read(xls([["标题"], *ROWS]), name="data.txt")) == BASE


def test_cells_of_every_sort(read, contents):
    rows = [
        [],
        [None, "day", "mixed", "flag"],
        [None, datetime(2024, 3, 4), 1.234, True],
        [None, datetime(2024, 3, 5, 9, 30), "2,5", False],
        [None, "25/03/2024", 0.1 + 0.7, True],
    ]
    source = read(xlsx({"One": rows}))
    assert contents(source) == {
        "day": ["2024-03-04", "2024-03-05 09:30:00", "2024-03-25"],
        "mixed": [1.234, 2.5, 0.1 + 0.7],
        "flag": ["TRUE", "FALSE", "TRUE"],
    }
    assert source.table.row_numbers.tolist() == [3, 4, 5]


def test_merged_cells(read, contents):
    def merge(sheets):
        for cells, text in {
            "A1:C1": "Title",
            "A2:A3": "g",
            "B2:C2": "Both",
            "A4:A5": "p",
            "A6:A7": "q",
        }.items():
            sheets[0].merge_range(cells, text)

    source = read(xlsx({"One": [[], [], *([None, *row] for row in ROWS)]}, merge))
    assert contents(source) == {"g": ["p", "p", "q", "q"], **BASE}


def test_merged_cells_in_ods(read, contents):
    def row(start, x, y):
        cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
        margin = '<table:table-cell table:number-columns-repeated="2"/>'
        return f"<table:table-row>{margin}{start}{cell.format(x)}{cell.format(y)}</table:table-row>"

    group = (
        '<table:table-cell office:value-type="string" table:number-columns-spanned="1" '
        'table:number-rows-spanned="2"><text:p>{}</text:p></table:table-cell>'
    )
    covered = "<table:covered-table-cell/>"
    starts = [group.format("p"), covered, group.format("q"), covered]
    gap = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    body = "".join(map(row, starts, BASE["x"], BASE["y"]))
    source = read(ods([["", "", "g", "x", "y"]], gap + body))
    assert contents(source) == {"g": ["p", "p", "q", "q"], **BASE}


def test_the_sheet_is_the_active_one_if_it_holds_a_table(read):
    report = [["SUMMARY OUTPUT"], [], *ROWS]
    sheets = {"Cover": [["Sales"], ["Version", 2]], "Report": report, "Old": ROWS, "New": ROWS}
    assert read(xlsx(sheets)).receipt.taken.sheet == "Old"
    data = xlsx(sheets, lambda sheets: sheets[3].activate())
    assert read(data).receipt.taken.sheet == "New"
    assert read(data, sheet="old").receipt.taken.sheet == "Old"
    assert read(data).receipt.sheets == tuple(sheets)
    with pytest.raises(InputError, match="Cover, Report, Old, New"):
        read(data, sheet="Other")


def test_a_stray_cell_far_below_is_listed(read, contents):
    source = read(xlsx({"One": ROWS}, lambda sheets: sheets[0].write(1_000_000, 2, "stray")))
    assert contents(source) == BASE
    assert "stray" in source.receipt.lines()[1]


FAR_ODS_CELL = (
    '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    '<table:table-row><table:table-cell table:number-columns-repeated="60"/>'
    '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (xlsx({"One": ROWS}, lambda sheets: sheets[0].write(1_000_000, 60, 1)), "stray cell"),
        (ods(ROWS, FAR_ODS_CELL), "stray cell"),
        (xlsx({"One": ROWS})[:2000], "cut off"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "damaged"),
        (xlsx({"One": []}), "empty"),
    ],
    ids=["far xlsx cell", "far ods cell", "cut off", "damaged", "empty"],
)
def test_a_bad_workbook_gets_a_message_that_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_the_readers_death_or_a_cancel_leaves_nothing_behind(tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(xlsx({"One": ROWS}))

    def kill(fraction):
        for child in multiprocessing.active_children():
            child.kill()

    def cancel(fraction):
        raise Cancelled

    with pytest.raises(InputError, match="damaged"):
        load(path, progress=kill)
    with pytest.raises(Cancelled):
        load(path, progress=cancel)
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(("stored", "third"), [([0.1, 0.2, 0.4], 0.3), ([10, 20, 40], 30)])
def test_a_percentage_in_text_takes_the_scale_of_the_stored_ones(read, contents, stored, third):
    rows = zip([*stored[:2], "30%", stored[2]], BASE["y"], strict=True)
    source = read(xlsx({"a": [["x", "y"], *rows]}))
    assert contents(source)["x"] == [*stored[:2], third, stored[2]]
    assert f"“30%” was read as {third}." in source.receipt.doubts()[0]
    assert ("percent" in source.receipt.columns[0].traits) == (third == 30)


def test_months_stored_as_numbers(read, contents):
    source = read(xlsx({"a": [["月份", "y"], [2023.01, 1], [2023.1, 2], [2023.12, 4]]}))
    assert contents(source)["月份"] == ["2023-01-01", "2023-10-01", "2023-12-01"]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_an_xls_file_opens_whatever_the_order_of_its_directory(read, contents):
    data = bytearray(xls(ROWS))
    entry = data.index("Workbook".encode("utf-16-le"))
    # A longer name belongs to the right of a shorter one, and this one goes to its left.
    name = "\5SummaryInformation\0".encode("utf-16-le")
    data[entry + 128 : entry + 195] = name.ljust(64, b"\0") + bytes([len(name), 0, 2])
    data[entry + 68 : entry + 72] = (2).to_bytes(4, "little")
    assert contents(read(bytes(data))) == BASE


def test_an_xls_file_has_cells_of_every_sort_and_an_active_sheet(read, contents):
    book = xlwt.Workbook()
    old, sheet = book.add_sheet("Old"), book.add_sheet("New")
    old.sheet_visible, sheet.sheet_visible = False, True
    day = xlwt.easyxf(num_format_str="d/m/yy")
    for down, row in enumerate([["day", "flag", "y"], [45355, True, 1], [45356.5, False, 2]]):
        for across, value in enumerate(row):
            old.write(down, across, down)
            sheet.write(down, across + 2, value, *([] if across else [day]))
    sheet.write(0, 0, "g")
    sheet.write_merge(1, 2, 0, 1, "p")
    assert contents(read(saved(book))) == {
        "g": ["p", "p"],
        "day": ["2024-03-04", "2024-03-05 12:00:00"],
        "flag": ["TRUE", "FALSE"],
        "y": [1, 2],
    }


def test_a_label_merged_down_and_across_belongs_to_each_row(read, contents):
    def merge(sheets):
        for cells, text in {"A1:D2": "Title", "A3:B3": "g", "A4:B5": "p", "A6:B7": "q"}.items():
            sheets[0].merge_range(cells, text)

    source = read(xlsx({"One": [[], [], *([None, None, *row] for row in ROWS)]}, merge))
    assert contents(source) == {"g": ["p", "p", "q", "q"], **BASE}


@pytest.mark.parametrize("write", [lambda rows: xlsx({"One": rows}), xls])
def test_unnamed_columns_take_the_sheets_own_letters(read, contents, tmp_path, write):
    source = read(write([[], [], *(["", "", *row] for row in ROWS[1:])]))
    assert contents(source) == {"C": BASE["x"], "D": BASE["y"]}
    (tmp_path / "new.csv").write_text("5,6\n7,8\n")
    assert load_like(tmp_path / "new.csv", source).table.names == ["C", "D"]


@pytest.mark.parametrize(("start", "form"), [(45292 - 1e-8, "d/m/yy h:mm"), (-1e-9, "h:mm")])
def test_times_made_by_adding_hours_fall_on_the_hour(read, contents, start, form):
    book = openpyxl.Workbook()
    book.active.append(["at", "y"])
    for hour, day in enumerate(accumulate([start + 1 / 24, *[1 / 24] * 22])):
        book.active.append([day, hour])
        book.active.cell(hour + 2, 1).number_format = form
    times = [moment[-8:] for moment in contents(read(saved(book)))["at"]]
    assert times == [f"{hour:02}:00:00" for hour in range(1, 24)]


def without_values(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)


@pytest.mark.parametrize("write", [without_values, lambda rows: xlsx({"One": rows})])
def test_formulas_that_were_never_calculated_are_named(read, contents, write):
    with pytest.raises(InputError, match=r"column C .* never calculated"):
        read(write([["x", "y", "z"], *([*row, "=A2*2"] for row in ROWS[1:])]))
    with pytest.raises(InputError, match=r"column A .* never calculated"):
        read(write([["x", "y"], ["=1+1", "=2+2"], ["=1+2", "=2+3"]]))
    source = read(write([*ROWS, [5, "=A6*2"], ["Total", "=SUM(B2:B6)"]]))
    assert contents(source)["y"] == [*BASE["y"], None]
    assert "never calculated, and count as missing: B6." in source.receipt.doubts()[0]


def test_formulas_with_their_values_are_read(read, contents):
    def calculate(sheets):
        for row, value in enumerate([0, 5, 8, 9], 1):
            sheets[0].write_formula(row, 1, "=1+1", None, value)

    source = read(xlsx({"One": ROWS}, calculate))
    assert contents(source)["y"] == [0, 5, 8, 9]
    assert not source.receipt.doubts()
