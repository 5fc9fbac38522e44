"""Which rows of a table a model is fitted to, which it is tested on, and why any are left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices
from engine.core.errors import InputError
from engine.core.i18n import _, in_a_row, ngettext
from engine.core.progress import Progress, unwatched
from engine.core.table import Column, Table
from engine.core.wording import listed, shortened

MOST_BLAMED = 3  # columns that the note on blanks names


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows are given as places in the table, counted from 0."""

    table: Table
    columns: Sequence[Column]  # that the model reads, the target first
    training: Indices
    held_out: Indices = field(default_factory=lambda: np.arange(0))
    left_out: Indices = field(default_factory=lambda: np.arange(0))  # for want of a value

    @classmethod
    def complete(
        cls,
        table: Table,
        columns: Sequence[Column],
        fields: tuple[str, str],
        progress: Progress = unwatched,
    ) -> "Dataset":
        """The rows that have a value in each of these columns.

        `fields` are the settings to blame if there is none: the target's, and the others'.
        """
        for column in columns:
            progress(0.0)
            if count_blank([column]) == len(table):
                message = _("“{name}” has no values.").format(name=column.name)
                raise InputError(message, fields[column is not columns[0]])
        if (bits := _any_blank(columns)) is None:
            return cls(table, columns, np.arange(len(table)))
        is_blank = np.unpackbits(bits, count=len(table)).view(bool)
        if is_blank.all():
            message = _("No row has a value in every one of the chosen columns.")
            raise InputError(in_a_row([message, _blame(columns)]), fields[1])
        return cls(table, columns, np.flatnonzero(~is_blank), left_out=np.flatnonzero(is_blank))

    def holding_out(self, is_held: NDArray[np.bool_]) -> "Dataset":
        """`is_held` has an entry for each training row."""
        return replace(self, training=self.training[~is_held], held_out=self.training[is_held])

    def note(self) -> str:
        used, held, missing = len(self.training), len(self.held_out), len(self.left_out)
        if missing and held:
            message = ngettext(
                "{used:,} of {total:,} rows used and {held:,} held out for testing; "
                "row {rows} has a missing value.",
                "{used:,} of {total:,} rows used and {held:,} held out for testing; "
                "rows {rows} have missing values.",
                missing,
            )
        elif missing:
            message = ngettext(
                "{used:,} of {total:,} rows used; row {rows} has a missing value.",
                "{used:,} of {total:,} rows used; rows {rows} have missing values.",
                missing,
            )
        elif held:
            message = _("{used:,} of {total:,} rows used and {held:,} held out for testing.")
        else:
            message = _("All {total:,} rows used.")
        rows = listed(self.table.row_numbers[self.left_out[:9]])
        counts = message.format(used=used, total=used + held + missing, held=held, rows=rows)
        return in_a_row([counts, _blame(self.columns)]) if missing else counts


def count_blank(columns: Iterable[Column]) -> int:
    """The rows that lack a value in any of these columns."""
    bits = _any_blank(columns)
    return 0 if bits is None else int(np.bitwise_count(bits).sum())


def held_count(count: int, holdout: float) -> int:
    """How many of `count` rows to hold out: at least one, if any are asked for."""
    if not 0 <= holdout < 1:
        raise InputError(_("The held-out fraction must be at least 0 and below 1."), "holdout")
    return max(1, round(count * holdout)) if holdout else 0


def _any_blank(columns: Iterable[Column]) -> NDArray[np.uint8] | None:
    blanks = [column.blanks for column in columns if column.blanks is not None]
    return reduce(np.bitwise_or, blanks) if blanks else None


def _blame(columns: Sequence[Column]) -> str:
    """Names the columns that cost the most rows."""
    costs = {column.name: count_blank([column]) for column in columns}
    worst = sorted(filter(costs.get, costs), key=lambda name: -costs[name])
    one = _("{count:,} in “{name}”")
    parts = [one.format(name=shortened(name, 30), count=costs[name]) for name in worst]
    return _("Blanks: {counts}.").format(counts=listed(parts, MOST_BLAMED))
