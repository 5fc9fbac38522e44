"""Columns that span the same space as a design's terms, but without their needless likeness.

Powers of a year are almost parallel. Newton's products (x - c1)(x - c2)..., with each c placed
where the product so far is largest (Leja's order), never are. Other columns are just centred.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress
from engine.models.linear.design import ALL, Design
from engine.models.linear.terms import Term
from engine.models.linear.twofold import Pair, add, as_written, exactly, multiply, pair_of

ROUNDING = 5e-15  # the most that writing a number with 15 digits changes it, relatively


@dataclass(frozen=True)
class Step:
    """A column is (x - centre) * scale, times the column before it or a plain power of x."""

    centre: float
    centre_low: float  # what a double cannot hold of it
    scale: float  # a power of two
    continues: bool
    is_node: bool  # of a polynomial: the centre is one of the data's values


class Basis:
    """One column for the intercept, each other term and the target, in that order."""

    def __init__(self, design: Design, progress: Progress):
        terms = (*design.predictors, design.response)
        self.steps: list[Step] = []
        self.width = width = design.size + 1
        # Column j of `to_terms` gives the basis's column j as a combination of the terms.
        self.to_terms: Pair = exactly(np.eye(width))
        self.noise = np.zeros(width)  # the length of the error that rounding can put in a column
        source, polynomial = design.in_table(ALL), [Fraction(1)]
        column: Vector = np.ones(0)
        for index, term in enumerate(terms):
            progress(index / len(terms))
            x, place = term.base(source), index + design.intercept
            continues = index > 0 and term.follows(terms[index - 1])
            is_continued = term is not design.response and terms[index + 1].follows(term)
            if not continues:
                column = x ** (term.power - 1)
                polynomial = [Fraction(0)] * (term.power - 1) + [Fraction(1)]
                lows = as_written(x)[1] if is_continued else None
            centre, low = 0.0, 0.0
            if continues or (design.intercept and term.power == 1):
                if lows is None:
                    centre = float(design.moments.means[index])
                else:
                    node = np.argmax(np.abs(column))
                    centre, low = float(x[node]), float(lows[node])
            is_whole = np.array_equal(x, np.rint(x)) and np.abs(x).max() <= 2**53
            noise = 0.0 if is_whole else ROUNDING * float(np.linalg.norm(column * x))
            column = column * (x - centre)
            scale = 2.0 ** -math.frexp(np.abs(column).max())[1]
            column *= scale
            self.steps.append(Step(centre, low, scale, continues, lows is not None))
            self.noise[place] = noise * scale
            polynomial = [
                (lower - (Fraction(centre) + Fraction(low)) * same) * Fraction(scale)
                for lower, same in pairwise([Fraction(0), *polynomial, Fraction(0)])
            ]
            for power, weight in enumerate(polynomial):
                if weight:
                    cell = (place - term.power + power if power else 0, place)
                    self.to_terms[0][cell], self.to_terms[1][cell] = pair_of(weight)

    def rough(self, design: Design, rows: slice) -> Matrix:
        """One row for each column, in ordinary precision."""
        block, source = np.ones((self.width, rows.stop - rows.start)), design.in_table(rows)
        for place, term, step in self._places(design):
            x = term.base(source)
            block[place] = (x - step.centre) * step.scale
            if term.power > 1:
                block[place] *= block[place - 1] if step.continues else x ** (term.power - 1)
        return block

    def precise(self, design: Design, rows: slice, target: bool = True) -> Pair:
        """The same to 30 digits, from the decimals as they were written."""
        high, low = exactly(np.ones((design.size + target, rows.stop - rows.start)))
        source = design.in_table(rows)
        for place, term, step in self._places(design)[: len(design.predictors) + target]:
            if not step.continues:
                x = (as_written if term.level is None else exactly)(term.base(source))
            column = add(x, (np.array(-step.centre), np.array(-step.centre_low)))
            if step.is_node:  # later factors would magnify any trace left there
                away = x[0] != step.centre
                column = column[0] * away, column[1] * away
            if step.continues:
                column = multiply(column, (high[place - 1], low[place - 1]))
            else:
                for _ in range(term.power - 1):
                    column = multiply(column, x)
            high[place], low[place] = column[0] * step.scale, column[1] * step.scale
        return high, low

    def _places(self, design: Design) -> list[tuple[int, Term, Step]]:
        terms = (*design.predictors, design.response)
        return list(zip(range(design.intercept, self.width), terms, self.steps, strict=True))
