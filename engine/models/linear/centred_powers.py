"""A polynomial's loss in the powers of x − x̄, which are far less alike than those of a year."""

from dataclasses import replace
from math import comb

import numpy as np

from engine.core.arrays import Matrix
from engine.models.linear.design import Design
from engine.models.linear.loss import LinearLoss


def has_powers(design: Design) -> bool:
    """Centring draws on every lower power and on the intercept, so none may be missing."""
    terms = design.predictors
    raised = [place for place, term in enumerate(terms) if term.power > 1]
    is_whole = all(place and terms[place].follows(terms[place - 1]) for place in raised)
    return design.intercept and bool(raised) and is_whole


class CentredPowers(LinearLoss):
    """The same loss, scaled. By the binomial theorem, (x − c)ᵏ = Σ C(k, j)·(−c)ᵏ⁻ʲ·xʲ."""

    def __init__(self, design: Design, half: bool):
        terms = list(design.predictors)
        self.centres = np.zeros(len(terms))
        self.to_powers, self._from_powers = np.eye(design.size), np.eye(design.size)
        for place, term in enumerate(design.predictors):
            if term.level is not None:
                continue
            if term.power == 1:
                centre = float(design.moments.means[place])
                values = term.values - centre
            terms[place] = replace(term, values=values)
            self.centres[place] = centre
            for power in range(term.power):
                cell = 1 + place - term.power + power if power else 0, 1 + place
                self.to_powers[cell] = comb(term.power, power) * (-centre) ** (term.power - power)
                self._from_powers[cell] = comb(term.power, power) * centre ** (term.power - power)
        super().__init__(replace(design, predictors=tuple(terms), held_out=None), True, half)
        self.sizes = LinearLoss(design, True, half).sizes

    def to_user(self, points: Matrix) -> Matrix:
        return super().to_user(points) @ self.to_powers.T

    def from_user(self, points: Matrix) -> Matrix:
        return super().from_user(points @ self._from_powers.T)
