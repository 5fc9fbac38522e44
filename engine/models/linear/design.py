"""A linear model's terms and rows. It refers to the table's columns and copies none."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.models.dataset import Dataset
from engine.models.linear.terms import Rows, Term
from engine.models.moments import Moments, blocks, measure

ALL = slice(None)


@dataclass(eq=False)
class Design:
    """Methods count rows within the design: row i is row `rows[i]` of the table."""

    predictors: tuple[Term, ...]  # the terms other than the intercept
    response: Term
    rows: Indices  # rising
    intercept: bool = True
    held_out: "Design | None" = None
    dataset: Dataset | None = None  # none for rows that are only to be predicted
    categories: Mapping[str, list[str]] = field(default_factory=dict)  # the levels of each
    _moments: Moments | None = field(default=None, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def terms(self) -> list[str]:
        return [_("Intercept")] * self.intercept + [term.name for term in self.predictors]

    @property
    def size(self) -> int:
        """The number of coefficients."""
        return self.intercept + len(self.predictors)

    @property
    def target(self) -> str:
        return self.response.column

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(term.column for term in self.predictors))

    @property
    def references(self) -> dict[str, str]:
        """For each text column, the category that the others are compared with."""
        indicated = {(term.column, term.level) for term in self.predictors}
        return {
            name: self.categories[name][0]
            for name in self.features
            if name in self.categories and (name, self.categories[name][0]) not in indicated
        }

    @cached_property
    def y(self) -> Vector:
        return self.response.values[self.in_table(ALL)]

    @property
    def moments(self) -> Moments:
        return self.measured()

    def measured(self, progress: Progress = unwatched) -> Moments:
        if self._moments is None:
            self._moments = measure(len(self), self.shifted, len(self.predictors) + 1, progress)
        return self._moments

    def in_table(self, rows: Rows) -> Rows:
        """The same rows of the table; a slice where possible, since slicing copies nothing."""
        if isinstance(rows, slice) and len(self) and self.rows[-1] - self.rows[0] < len(self):
            span = range(self.rows[0], self.rows[-1] + 1)[rows]
            if span.step > 0:
                return slice(span.start, span.stop, span.step)
        return self.rows[rows]

    def on(self, dataset: Dataset) -> "Design":
        """The same terms on its training rows, with a design for its held-out rows."""
        held_out = replace(self, rows=dataset.held_out) if len(dataset.held_out) else None
        return replace(self, rows=dataset.training, held_out=held_out, dataset=dataset)

    def file_rows(self, rows: Indices | None = None) -> Indices:
        """Where rows of the table (by default, the design's) stand in the file."""
        assert self.dataset
        return self.dataset.table.row_numbers[self.rows if rows is None else rows]

    def matrix(self, rows: Rows = ALL) -> Matrix:
        """One column for each term but the intercept. An array of rows may have any shape."""
        return np.moveaxis(self._gather(self.predictors, rows, np.zeros(self.size)), 0, -1)

    def shifted(self, rows: Rows, shift: Vector) -> Matrix:
        """One row for each term but the intercept, then one for the target, less `shift`."""
        return self._gather((*self.predictors, self.response), rows, shift)

    def _gather(self, terms: tuple[Term, ...], rows: Rows, shift: Vector) -> Matrix:
        source = self.in_table(rows)
        values = base = terms[0].base(source)
        block = np.empty((len(terms), *base.shape))
        for index, term in enumerate(terms):
            if index and term.follows(terms[index - 1]):
                values = values * base
            else:
                base = term.base(source) if index else base
                values = base if term.power == 1 else base**term.power
            np.subtract(values, shift[index], out=block[index])
        return block

    def predict(self, coefficients: Vector) -> Vector:
        slopes = np.asarray(coefficients)[int(self.intercept) :]
        pieces = list(blocks(len(self), self.size)) or [ALL]  # never the whole matrix at once
        predicted = np.concatenate([self.matrix(block) @ slopes for block in pieces])
        return predicted + coefficients[0] if self.intercept else predicted

    def without(self, predictors: Collection[int]) -> "Design":
        """The design less the predictors at these places."""
        if not predictors:
            return self
        kept = [place for place in range(len(self.predictors)) if place not in predictors]
        design = replace(
            self,
            predictors=tuple(self.predictors[place] for place in kept),
            held_out=self.held_out and self.held_out.without(predictors),
        )
        design._moments = self._moments and self._moments.of([*kept, -1])
        return design
