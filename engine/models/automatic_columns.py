"""The columns that a model takes when the user has chosen none."""

import re
from bisect import bisect_left

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.table import Column, Table
from engine.models.dataset import count_blank

_SAMPLE = 2000  # cells of a text column that show whether it holds categories
# The surer names first: in a table of x, y and label, y is a coordinate. A unit may follow.
_TARGET_NAMES = [
    re.compile(rf"(?:{words})(?:\s*[(\[（/].*)?", re.IGNORECASE)
    for words in ("target|label|因变量|因變量|被解释变量|目标变量", "y")
]


def target_candidates(table: Table) -> list[str]:
    """The measured columns, the likeliest target last: one named as a target, or else the last."""

    def likelihood(name: str) -> list[bool]:
        return [bool(pattern.fullmatch(name)) for pattern in _TARGET_NAMES]

    return sorted((c.name for c in table.columns if _is_measured(c)), key=likelihood)


def default_target(table: Table) -> str:
    numeric = target_candidates(table) or [c.name for c in table.columns if c.kind == "number"]
    if not numeric and (names := text_names(table)):
        message = _(
            "The table has no numeric column to predict. These were read as text: {names}. "
            "If one holds numbers, set its type to number."
        )
        raise InputError(message.format(names=names), "target")
    if not numeric:
        raise InputError(_("The table has no numeric column to predict."), "target")
    return numeric[-1]


def default_features(table: Table, target: str) -> tuple[str, ...]:
    columns, sparse = _candidates(table, target), set(too_sparse(table, target))
    return tuple(column.name for column in columns if column.name not in sparse)


def too_sparse(table: Table, target: str) -> list[str]:
    """The emptiest features, which go until half of the rows that have a target remain."""
    response = [column for column in table.columns if column.name == target]
    columns = sorted(_candidates(table, target), key=lambda c: -count_blank([*response, c]))

    def remaining(others: list[Column]) -> int:
        return len(table) - count_blank([*response, *others])

    def is_enough(dropped: int) -> bool:
        return 2 * remaining(columns[dropped:]) >= remaining([])

    dropped = bisect_left(range(len(columns) - 1), True, key=is_enough)  # the fullest one stays
    return [column.name for column in columns[:dropped]]


def categories(table: Table) -> list[Column]:
    return list(filter(_is_category, table.columns))


def is_usable(column: Column) -> bool:
    return _is_measured(column) or _is_category(column)


def text_names(table: Table) -> str:
    return ", ".join([column.name for column in table.columns if column.kind == "text"][:30])


def _candidates(table: Table, target: str) -> list[Column]:
    """The other measured numbers; failing those categories, then dates, then row numbers."""
    others = [column for column in table.columns if column.name != target]
    for suits in (
        _is_measured,
        _is_category,
        lambda column: column.kind == "date",
        lambda column: column.kind == "number",
    ):
        if columns := list(filter(suits, others)):
            return columns
    return []


def _is_measured(column: Column) -> bool:
    return column.kind == "number" and not column.is_label


def _is_category(column: Column) -> bool:
    """Categories recur, as names and comments do not."""
    if column.kind != "text" or column.is_label:
        return False
    step = len(column.values) // _SAMPLE + 1
    sample = [value for value in column.values[::step] if value is not None]
    return 1 < len(set(sample)) <= 0.75 * len(sample)
