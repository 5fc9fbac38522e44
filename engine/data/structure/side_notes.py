"""Tells the table's own columns from what was jotted down beside it."""

from collections.abc import Sequence

from engine.data.cells.column_reader import ColumnReader


def find_side_notes(columns: Sequence[ColumnReader], names: Sequence[str]) -> set[str]:
    """`names` are as the header gives them, blank where it gives none."""
    last_named = max((index for index, name in enumerate(names) if name), default=len(names))
    rows = len(columns[0].values)
    found: set[str] = set()
    has_begun = past_gap = False
    for index, (column, name) in enumerate(zip(columns, names, strict=True)):
        filled = column.count_filled()
        if not filled:
            past_gap = past_gap or (has_begun and not name)
        elif has_begun:
            is_outside = index > last_named
            is_apart = past_gap or (not name and (any(names) or filled * 10 < rows))
            if (is_apart and filled * 2 <= rows) or (is_outside and filled < 0.9 * rows):
                found.add(column.name)
            pair = columns[index : index + 2]
            if (is_outside or (past_gap and filled < rows)) and _are_workings(pair):
                found.update(each.name for each in pair)
        has_begun = has_begun or filled > 0
    return found


def _are_workings(pair: Sequence[ColumnReader]) -> bool:
    """Captions beside figures, as in "slope, 2.1" over "intercept, 1"."""
    if [column.style.kind for column in pair] != ["text", "number"]:
        return False
    captions = pair[0].values[~pair[0].blank()].tolist()
    return len(set(captions)) == len(captions) == pair[1].count_filled()
