"""A random table, written in a random mix of forms, reads back equal."""

import csv
import io
import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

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
