import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.numerals import apart, exact, is_figure, p_cell, p_clause, rounded
from engine.core.wording import cut_short
from tests.solving import build, finish
from tests.tables import table_of

finite = st.floats(allow_nan=False, allow_infinity=False)


@given(finite, st.integers(1, 15))
def test_what_is_written_is_a_figure_that_reads_back(number, digits):
    assert float(exact(number)) == number
    assert float(rounded(number, digits)) == float(f"{number:.{digits}g}")
    assert is_figure(exact(number)) and is_figure(rounded(number, digits))


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ([0.024299, 0.024294], ["0.0243", "0.02429"]),
        ([320_511, 321_499], ["3.205e5", "3.215e5"]),
        ([1.2345, 9.8765], ["1.23", "9.88"]),
        ([0.1 + 0.2, 0.3], ["0.3", "0.3"]),
    ],
)
def test_figures_in_one_sentence_differ(numbers, texts):
    assert apart(numbers) == texts


def test_the_best_rate_is_told_from_the_limit():
    table = table_of(x=[5, 9, 14, 22, 6, 8], y=[3, 7, 15, 21, 2, 9])
    message = finish(build("regression", table, scaling=False)).message
    limit, best = message.removesuffix(".").split("below ")[1].split("; the best is ")
    assert float(best) < float(limit)


def test_no_p_is_zero():
    assert [p_cell(0.0), p_cell(1e-310), p_cell(7.8e-89)] == ["< 1e-300", "< 1e-300", 7.8e-89]
    assert [p_clause(0.0), p_clause(0.03141)] == ["p < 1e-300", "p = 0.031"]


def test_a_long_line_is_never_cut_within_a_number():
    line = "y = 1.25 + 7.783217e-89*x"
    assert {cut_short(line, most) for most in range(11, 24)} == {"y = 1.25 + …"}
