"""Changes to a table that is already read, for when there is no file to read again."""

from collections.abc import Sequence
from dataclasses import replace

from engine.core.progress import Progress, unwatched
from engine.core.sheet import Cell, cell_text
from engine.data.cells.missing_codes import Codes
from engine.data.grid import Raw, Row
from engine.data.options import ImportOptions
from engine.data.reading import read_turned
from engine.data.source import Source
from engine.data.structure.transpose import check_turnable


def reworked(source: Source, options: ImportOptions, progress: Progress = unwatched) -> Source:
    """The table with the codes and the transposing that these options ask for."""
    if options.transpose != source.options.transpose:
        source = transposed(source, progress)
    return without_codes(source, options.missing)


def without_codes(source: Source, codes: Sequence[str | float]) -> Source:
    """The same rows, with each cell that holds one of these codes made missing."""
    options = source.options.changed(missing=(*source.options.missing, *codes))
    wanted, receipt = Codes(options.missing), source.receipt
    columns, facts, total = [], [], receipt.coded_cells
    for column, known in zip(source.table.columns, receipt.columns, strict=True):
        found = wanted.found_in(column.values)
        if count := int(found.sum()):
            column = replace(column, values=column.values.copy())
            column.values[found] = None
        total += count
        columns.append(column)
        facts.append(known.changed(missing=known.missing + count))
    receipt = receipt.taking(missing=options.missing).changed(
        columns=tuple(facts), coded_cells=total
    )
    table = replace(source.table, columns=tuple(columns))
    return replace(source, table=table, receipt=receipt, options=options)


def transposed(source: Source, progress: Progress = unwatched) -> Source:
    """Each row as a column, named by the row's label."""
    table = source.table
    check_turnable(len(table))
    columns = [Row(at, list(map(_raw, c.values))) for at, c in enumerate(table.columns, 1)]
    names = table.names if source.receipt.header_rows else None
    options = source.options.changed(transpose=not source.options.transpose, column_types={})
    turned, receipt = read_turned(table.name, names, columns, options, None, progress)
    receipt = receipt.taking(transpose=options.transpose)
    return replace(source, table=turned, receipt=receipt, options=options)


def _raw(value: Cell) -> Raw:
    return float(value) if isinstance(value, float) and value == value else cell_text(value)
