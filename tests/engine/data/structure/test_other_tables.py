"""A file with several tables gives one of them, and says where the others are."""

import io

import pytest
import xlsxwriter

HEADER = ",Market,Cash\n"
MONTHS = "".join(f"2020{month:02},{month}.5,0.{month}\n" for month in range(1, 7))
YEARS = "2020,16.25,2.45\n2021,8.61,2.46\n"
ROWS = "1,3\n2,5\n3,8\n4,9\n"


def as_workbook(text):
    def stored(cell):
        return float(cell) if cell.replace(".", "").isdigit() else cell

    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for index, line in enumerate(text.splitlines()):
            sheet.write_row(index, 0, map(stored, line.split(",")))
    return file.getvalue()


@pytest.mark.parametrize("save", [str.encode, as_workbook])
@pytest.mark.parametrize(
    ("between", "second"),
    [
        ("\n", HEADER + YEARS),
        ("Annual\n", HEADER + YEARS),
        ("\nAnnual\n\n", HEADER + YEARS * 20),
        ("", "year,Size,Value\n" + YEARS),
        ("\n", "year,a,b,c\n" + YEARS.replace("\n", ",1\n") * 20),
        ("\n", "year,a\n2020,1\n2021,2\n"),
        ("\n", "Fund,2020,2021\nA,1.5,2.5\nB,3.5,4.5\n"),
    ],
    ids=["gap", "title", "larger", "touching", "wider", "narrower", "years"],
)
def test_a_second_table_is_left_out_and_can_be_chosen(read, contents, save, between, second):
    above = HEADER + MONTHS + between
    data, start = save(above + second), above.count("\n") + 1
    first = read(data)
    assert contents(first)["A"] == [f"2020-{month:02}-01" for month in range(1, 7)]
    assert first.table.names == ["A", "Market", "Cash"]
    assert first.receipt.other_tables == (start,)
    assert first.receipt.counts["below"] == second.count("\n")
    assert f"Another table starts at row {start}." in first.receipt.lines()[1]
    chosen = read(data, header_row=start)
    assert len(chosen.table) == second.count("\n") - 1
    assert (chosen.receipt.other_tables, chosen.receipt.counts["above"]) == ((1,), 7)


@pytest.mark.parametrize(
    ("first", "between"),
    [
        ("k,y\na,1\nb,2\n", "Costs\nk,y\n"),
        ("k,y\na,1\nb,2\n", "\nk,y\n"),
        ("k,y\na,1\nb,2\n", "city,z\n"),
        ("x y\n1 1\n2 2\n", "\nRun 2\nx y\n"),
        ("k,city,y\na,Rome,1\nb,Oslo,2\n", "\nu,v\n1,2\n3,4\n"),
    ],
)
def test_less_plain_signs_of_a_second_table(read, contents, first, between):
    source = read(first + between + first.partition("\n")[2])
    assert contents(source)["y"] == [1, 2]
    assert len(source.receipt.other_tables) == 1


def test_the_gaps_of_a_double_spaced_file_set_nothing_apart(read, contents):
    text = "x,y\n1,3\n2,5\nsensor,offline\n3,8\n4,9\n".replace("\n", "\n\n")
    assert contents(read(text))["y"] == [3, 5, 8, 9]


def test_a_table_between_two_others_knows_of_both(read):
    text = f"{HEADER}{MONTHS}\nAnnual\n{HEADER}{YEARS}\nu,v\n{ROWS * 5}"
    assert read(text).receipt.other_tables == (10, 14)
    middle = read(text, header_row=10)
    assert (len(middle.table), middle.receipt.other_tables) == (2, (1, 14))


@pytest.mark.parametrize("between", ["", "\n", "\nSales\n", "\nSales by shop: page 2\n", "续表\n"])
def test_a_header_repeated_on_a_new_page_is_only_skipped(read, contents, between):
    source = read(f"Sales\nx,y\n{ROWS}{between}x,y\n5,1\n6,2\n")
    assert contents(source)["x"] == [1, 2, 3, 4, 5, 6]
    assert (source.receipt.counts["header"], source.receipt.other_tables) == (1, ())


@pytest.mark.parametrize("header", ["x,y\n", "# x,y\n", "dose,0.5\n"])
def test_files_joined_end_to_end_are_one_table(read, header):
    assert len(read((header + ROWS) * 2).table) == 8


def test_a_row_of_settings_above_is_listed_as_no_title(read):
    source = read(f"Gain,Offset\n2,3\n\nx,y\n{ROWS}")
    assert (source.table.names, source.receipt.counts) == (["x", "y"], {"above": 2, "empty": 1})


@pytest.mark.parametrize("save", [str.encode, as_workbook])
@pytest.mark.parametrize("first_year", [1960, 2005, 2020])
def test_a_world_bank_download(read, contents, save, first_year):
    years = range(1960, 2024)
    lines = ["Data Source,Indicators,", "", "Last Updated Date,2026-01-15,", ""]
    lines.append(f"Country Name,Country Code,Indicator Name,{','.join(map(str, years))},")
    for row in range(60):
        has_values = row > 3 and row % 3 and row < 59
        cells = [f"{row}.{year}" if has_values and year >= first_year else "" for year in years]
        lines.append(f"Land {row},L{row},Output (% of GDP),{','.join(cells)},")
    data = save("\n".join(lines) + "\n")
    source = read(data)
    assert source.table.row_numbers.tolist() == list(range(6, 66))
    assert source.table.names[3:] == [str(year) for year in range(first_year, 2024)]
    turned = contents(read(data, transpose=True))
    assert turned["Year"] == list(range(first_year, 2024))
    assert turned["Land 4"][-1] == 4.2023
