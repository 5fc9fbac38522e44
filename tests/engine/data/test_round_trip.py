"""A random table, written in a random mix of forms, reads back equal, and no row is lost."""

import csv
import io
import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from engine.data.load import load_pasted
from engine.data.receipt import MOST_LISTED

NAMES = ["面积", "月营业额", "距离最近的车站", "Net sales", "weight (kg)", "价格 #1", "u", "温度"]
WORDS = ["北京", "New York", "a,b", "c;d", 'say "hi"', "上海市", "e|f"]
NUMBER_FORMS = [
    lambda x: f"{x}",
    lambda x: f"{x:,}",
    lambda x: f"{x:,}".replace(",", " "),
    lambda x: f"{x:+}%",
    lambda x: f"${x:,}",
    lambda x: f"({-x:,})" if x < 0 else f"{x:,}",
    lambda x: f"{x / 10_000:.6f}万",
    lambda x: f"{x:e}",
    lambda x: f"{x}".translate(str.maketrans("0123456789-", "０１２３４５６７８９－")),
]
DATE_FORMS = [
    "{:%Y-%m-%d}", "{:%Y/%m/%d}", "{:%d.%m.%Y}", "{:%d/%m/%Y}", "{:%m/%d/%Y}", "{:%Y%m%d}",
    "{0.year}年{0.month}月{0.day}日", "{:%b %d, %Y}", "{:%d-%b-%y}", "{:%Y-%m-%d %a}",
    "{:%Y-%m-%d} 00:00",
]  # fmt: skip


def numbers(rng, count):
    """A column's values, and its cells as written."""
    values = [Decimal(rng.randint(-(10**8), 10**8)).scaleb(-2) for _ in range(count)]
    form = rng.choice(NUMBER_FORMS)
    marks = str.maketrans(".,", rng.choice([".,", ",."]))
    values, cells = list(map(float, values)), [form(x).translate(marks) for x in values]
    if count > 5 and rng.random() < 0.3:
        at = rng.randrange(count)
        values[at], cells[at] = None, rng.choice(["", "NA", "null", "?", "--", "#N/A"])
    return values, cells


def dates(rng, count):
    days = [date(2021, 1, 13) + timedelta(rng.randrange(900) * bool(row)) for row in range(count)]
    return list(map(str, days)), list(map(rng.choice(DATE_FORMS).format, days))


def words(rng, count):
    cells = rng.choices(WORDS, k=count)
    return cells, cells


@pytest.mark.parametrize("seed", [*range(300), 990])
def test_round_trip(read, contents, seed):
    rng = random.Random(seed)
    count = rng.choice([3, 8, 40, 400 if seed % 10 == 0 else 12])
    makers = [numbers, numbers, *rng.choices([numbers, dates, words], k=rng.randint(0, 4))]
    rng.shuffle(makers)
    values, cells = zip(*(make(rng, count) for make in makers), strict=True)
    names = rng.sample(NAMES, len(makers))
    rows = [list(row) for row in zip(*cells, strict=True)]

    def sometimes(*extra):
        return list(extra) if rng.random() < 0.3 else []

    total = ["合计", *(["1"] * (len(names) - 1))]
    rows[2:2] = sometimes([])
    rows = [
        *sometimes(["2024年各地区的销售情况"], ["单位：元"]),
        *sometimes([]),
        names,
        *sometimes(["(kg)"] * len(names)),
        *rows,
        *sometimes(total),
        *sometimes([], ["Source: a survey of 2024"]),
    ]
    if padding := sometimes(len(names) + rng.randint(0, 2)):
        rows = [row + [""] * (padding[0] - len(row)) for row in rows]
    file = io.StringIO()
    csv.writer(
        file,
        delimiter=rng.choice(",;\t|，"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(rows)
    source = read(file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030"])))
    kept = [row for row in zip(*values, strict=True) if set(row) != {None}]  # the rest are empty
    assert contents(source) == dict(zip(names, map(list, zip(*kept, strict=True)), strict=True))


# What the receipt may say of each kind of row, and be right.
TRUE_REASONS = {
    "blank": {"empty", "title", "above", "below"},
    "title": {"title", "note", "misfit"},
    "page": {"header"},
    "other": {"above", "below"},
}


def some_table(rng, names, is_named, count, gap):
    """Rows of decimals, with a few near the top that lack them."""
    rows = []
    for row in range(count):
        cells = [f"{rng.uniform(-90, 90):.2f}" for _name in names]
        if row < 6 and count - row > 3 and rng.random() < 0.3:
            cells = [gap] * len(names)
        rows.append([f"r{row}", *cells[1:]] if is_named else cells)
    return rows


def random_file(rng, count):
    """Its lines, each with its kind; the names of its table; and its separator."""
    separator, width, is_named = rng.choice(",;\t "), rng.randint(3, 6), rng.random() < 0.6
    gap = "NaN" if separator == " " else rng.choice(["", "NA", ".."])
    form = rng.choice(["words", "comment", "none", "years" if is_named else "words"])
    names = ["Region", *map(str, range(2016, 2021))] if form == "years" else list("kuvwxy")
    names = names[:width]
    header = [rng.choice(["# ", "#", "% "]) + "k", *names[1:]] if form == "comment" else names
    lines = []
    if form != "none":
        title = "# bench run 4" if form == "comment" else "Output by region in the last few years"
        lines += [("title", [title]), ("blank", [])][: rng.randint(0, 2)]
        lines.append(("header", header))
    first = [f"{rng.uniform(1, 9):.1f}" for _name in names]
    rows = some_table(rng, names, is_named, count, gap)
    rows[:0] = [["r", *first[1:]] if is_named else first] * (form == "none")
    body = [("blank" if set(row) == {gap} else "data", row) for row in rows]
    body[2:2] = [("blank", [])] * rng.randint(0, 1)
    body[-2:-2] = [("page", header)] * (form != "none" and rng.random() < 0.3)
    lines += body
    if rng.random() < 0.7:
        is_same = form != "none" and rng.random() < 0.5
        others = header if is_same else list("abcdefg")[: rng.randint(2, 7)]
        title = "# the second run, 2" if form == "comment" else "Annual"
        lines += [("blank", [])] + [("title", [title])] * (is_same or rng.random() < 0.5)
        rows = some_table(rng, others, is_named, rng.choice([4, 30]), gap)
        lines += [("other", others), *(("blank" if set(r) == {gap} else "other", r) for r in rows)]
    return lines, names if form != "none" else list("ABCDEF")[:width], separator


def check_every_row(source, kinds):
    """Each row is data, or the header, or is listed once with a reason that is true of it."""
    receipt = source.receipt
    listed = {item.row: item.reason for item in receipt.left_out if not item.column}
    data = [number for number, kind in enumerate(kinds, 1) if kind == "data"]
    assert source.table.row_numbers.tolist() == data
    assert len(data) + receipt.header_rows + sum(receipt.counts.values()) == len(kinds)
    is_cut_short = max(receipt.counts.values(), default=0) > MOST_LISTED
    for number, kind in enumerate(kinds, 1):
        if kind not in ("data", "header") and (number in listed or not is_cut_short):
            assert listed[number] in TRUE_REASONS[kind], (number, kind)


@pytest.mark.parametrize("seed", range(200))
def test_every_row_is_accounted_for(read, request, seed):
    rng = random.Random(seed)
    if seed % 10 == 0:
        request.getfixturevalue("small_pieces")
    lines, names, separator = random_file(rng, 1200 if seed % 5 == 0 else rng.choice([5, 12, 40]))
    text = "".join(separator.join(cells) + "\n" for _kind, cells in lines)
    kinds = [kind for kind, _cells in lines]
    source = load_pasted(text) if seed % 3 == 0 else read(text)
    assert source.table.names == names
    check_every_row(source, kinds)

    second = kinds.index("other") if "other" in kinds else None
    assert source.receipt.other_tables == (() if second is None else (second + 1,))
    if second is not None:
        chosen = read(text, header_row=second + 1)
        swapped = {"header": "other", "data": "other", "page": "other", "other": "data"}
        kinds = [swapped.get(kind, kind) for kind in kinds]
        kinds[second] = "header"
        check_every_row(chosen, kinds)
