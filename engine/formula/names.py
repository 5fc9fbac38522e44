"""Decides whether a run of letters is one name (rate, Km) or a product (xy, ax, xsinx)."""

import re
from collections.abc import Collection
from string import ascii_lowercase

from engine.formula.functions import SPELLINGS

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK |= {name.capitalize(): letter.upper() for name, letter in GREEK.items() if len(name) > 2}

# Inside a run, asinx means a sin x, and short Greek names would cut up ordinary words.
_FUNCTIONS = [name for name in SPELLINGS if not re.match("a(sin|cos|tan)|max|min|pow", name)]
_KNOWN_WORD = "(?i:{})|{}|pi".format(
    "|".join(sorted(_FUNCTIONS, key=len, reverse=True)),
    "|".join(name for name in GREEK if len(name) > 3),
)


class NameSplitter:
    def __init__(self, main: Collection[str], alone: Collection[str]):
        """`main` names take coefficients, as x does in ax. `alone` stand by themselves nearby."""
        self._main = set(main)
        self._alone = set(alone)
        main_names = map(re.escape, sorted(self._main, key=len, reverse=True))
        longer = [name for name in main_names if len(name) > 1]
        self._piece = re.compile("|".join([*longer, _KNOWN_WORD, "."]))

    def split(self, run: str, raised: bool) -> list[str]:
        """The factors of a run of Latin letters. `raised` says that a power follows, as in xe^x."""
        if run in GREEK or run in self._main or run.lower() in SPELLINGS:
            return [run]
        pieces = self._piece.findall(run)
        if run.lower() == "cost" and "t" not in self._alone:
            return [run]
        anchors = [piece in self._main or len(piece) > 1 for piece in pieces]
        anchors[-1] |= raised and pieces[-1] == "e"
        for i, piece in enumerate(pieces):
            after_function = i > 0 and pieces[i - 1].lower() in SPELLINGS
            before_anchor = i + 1 < len(pieces) and anchors[i + 1]
            fits = (
                anchors[i]
                or piece in self._alone
                or (before_anchor and (i == 0 or after_function))  # the a of ax and of sinax
                or (after_function and piece in "abuvXYZ")
                or (anchors[-1] and run.removesuffix(pieces[-1]) in ("ab", "bc", "abc"))
            )
            if not fits:
                return list(run) if len(run) <= 3 and run in ascii_lowercase else [run]
        return pieces
