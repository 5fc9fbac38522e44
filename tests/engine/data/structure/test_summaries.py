"""Rows that are worked out from the others go; rows that only look so stay."""

import pytest

NAMED = "n,x,y\nAnn,1,3\nBo,2,5\nCy,3,8\nDi,4,9\n"
PLAIN = "x,y\n1,3\n2,5\n3,8\n4,9\n"
GROUPS = "n,x,y\na,1,3\nb,2,5\n{}\nc,3,8\nd,4,9\n{}\n{}\n"


@pytest.mark.parametrize(
    "text",
    [
        NAMED + "Mean,2.5,6.25\nVariance,1.67,7.58\n",
        NAMED + "Variance,1.67,7.58\nMean,2.5,6.25\n",
        NAMED + "Mean,2.5,6.25\nSEM,0.65,1.38\nCV,0.52,0.44\n",
        NAMED + "SEM,0.65,1.38\nCV,0.52,0.44\n",
        NAMED + "Total,10,25\nTarget,12,20\n",
        NAMED + "Total,10,25\nTarget,12,20\nMean,2.5,6.25\n",
        NAMED + "Class average,2.5,6.3\nLast year,2,7\n",
        NAMED + "合计,10,25\n目标,12,20\n,1,1\n",
        NAMED + "平均分,2.6,6.4\n最高分,4,9\n最低分,1,3\n",
        NAMED + "总分,10,25\n",
        NAMED + "Average,3,6\n",  # rounded
        NAMED + "\nAverage,3,7\n",  # weighted
        NAMED + "Total,11,25\nAverage,3,7\n",
        PLAIN + "Mean,6.25\nSkew,-0.3\nQ1,4.5\nQ3,8.25\n",
        GROUPS.format("East Total,3,8", "West Total,7,17", "Grand Total,10,25"),
        GROUPS.format("East Total,3,8", "West Total,7,17", "Grand Total,10,25\nTarget,9,9"),
        GROUPS.format("东区 汇总,3,8", "西区 汇总,7,17", "总计,10,25"),
        GROUPS.format("东区小计,3,8", "西区小计,7,17", "合计,10,25"),
        GROUPS.format("Total East,3,8", "Total West,7,17", ""),
        GROUPS.format("East Average,1.5,4", "West Average,3.5,8.5", "Grand Average,2.5,6.25"),
        GROUPS.format("Jan Total,3,8", "Feb Total,7,17", "East Total,10,25\nGrand Total,10,25"),
        "n,x,y\nGrand Total,10,25\nE Total,3,8\na,1,3\nb,2,5\nW Total,7,17\nc,3,8\nd,4,9\n",
        "g,x,y\n1,1,3\n1,2,5\n1 Total,3,8\n2,3,8\n2,4,9\n2 Total,7,17\nGrand Total,10,25\n",
    ],
)
def test_summaries_are_left_out_and_listed(read, contents, text):
    source = read(text)
    assert (contents(source)["x"], contents(source)["y"]) == ([1, 2, 3, 4], [3, 5, 8, 9])
    listed = [item for item in source.receipt.left_out if item.text]
    assert len(listed) == len(list(filter(None, text.splitlines()))) - 5
    assert not source.receipt.doubts()


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("dose,resp\n0,0\n1,3\n2,4\n4,6\n7,13\n", 6),
        ("dose,resp\n1,2\n2,4\n3,6\n4,8\n10,20\n", 6),
        ("x,y\n1,2\n2,4\n4,8\n5,10\n3,6\n", 6),
        ("n,x,y\nLow,1,3\nPoor,2,5\nGood,4,8\nAverage,3,7\n", 5),
    ],
)
def test_a_row_that_may_be_real_is_kept_and_pointed_out(read, text, last):
    source = read(text)
    assert source.table.row_numbers.tolist() == list(range(2, last + 1))
    [doubt] = source.receipt.doubts()
    assert f"Row {last} may be a total" in doubt


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("n,x,y\nPoor,1,3\nBelow Average,2,5\nAverage,3,8\nAbove Average,4,9\nGood,5,9\n", 5),
        (NAMED + "Total SA,7,15\nShell,8,16\n", 6),
        (PLAIN + "Total,25\n5,11\n6,13\n", 6),
        ("g,y\nA,1\nB,2\nA,4\nTotal,7\nB,5\n", 4),
        ("g,y\na,1\nb,2\nc,4\nTotal,7\nd,5\ne,6\nf,7\ng,8\n", 7),
    ],
)
def test_observations_after_a_word_for_a_summary_stay(read, text, rows):
    assert len(read(text).table) == rows
