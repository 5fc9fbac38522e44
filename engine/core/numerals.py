"""How numbers are written for people, in every sentence, table, plot and export."""

import re
from collections.abc import Sequence

SMALLEST_P = 1e-300  # not far below this, a double loses its digits and then becomes 0
_FIGURE = re.compile(r"(?:< )?-?(?:inf|\d[-+\d.,e: ]{0,30})")


def is_figure(text: str) -> bool:
    """Whether it is a number or a date, which may never be wrapped or cut: a part is another."""
    return bool(_FIGURE.fullmatch(text))


def exact(number: float) -> str:
    """The shortest text that reads back as this very number."""
    return repr(float(number) + 0.0).removesuffix(".0").replace("e-0", "e-")


def rounded(number: float, digits: int = 3) -> str:
    """As people write it: 2.14e-5 rather than 2.14e-05, 1200 rather than 1.2e3, and never -0."""
    mantissa, _, exponent = f"{number + 0.0:.{digits}g}".partition("e")
    if exponent and 0 < int(exponent) < 5:
        return f"{float(mantissa + 'e' + exponent):.0f}"
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def apart(numbers: Sequence[float], digits: int = 3) -> list[str]:
    """The figures of one sentence, with as many more digits as it takes to tell them apart.

    Numbers that agree to 15 digits differ only by rounding, and are written alike.
    """
    distinct = len({rounded(number, 15) for number in numbers})
    while len(set(texts := [rounded(number, digits) for number in numbers])) < distinct:
        digits += 1
    return texts


def percent(share: float) -> str:
    """A level such as 0.95, as its number of percent."""
    return rounded(100 * share, 10)


def p_cell(p: float) -> float | str:
    """A p-value for a table. One that underflows is a bound, since no p is 0."""
    return f"< {rounded(SMALLEST_P)}" if p < SMALLEST_P else p


def p_clause(p: float) -> str:
    """A p-value for a sentence: "p = 0.031", or "p < 1e-300"."""
    return f"p {p_cell(p)}" if p < SMALLEST_P else f"p = {rounded(p, 2)}"
