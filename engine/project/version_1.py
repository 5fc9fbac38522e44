"""What a version-1 project leaves unsaid. These rules are release 1.0's, and must never change."""

from contextlib import suppress
from typing import Any

from engine.core.errors import InputError
from engine.core.table import Column, Table
from engine.data.receipt import Receipt
from engine.data.source import Origin

DATES = "<M8[s]"  # whole seconds


def origin(receipt: Receipt) -> Origin:
    if receipt.taken.encoding or receipt.taken.sheet:
        return "file"
    if receipt.taken.separator:
        return "pasted"
    return "download" if any(column.name == "ts_code" for column in receipt.columns) else "sample"


def automatic_choices(key: str, settings: Any, table: Table) -> dict[str, Any]:
    """What they came to, where the rules have changed since."""
    numeric = [column for column in table.columns if column.kind == "number"]
    measured = [column.name for column in numeric if not column.is_label]
    if key == "regression" and numeric:
        target = settings.target or (measured or [numeric[-1].name])[-1]
        features = _features(table, target) if settings.features is None else settings.features
        return {"target": target, "features": features}
    if key == "curve_fit":
        from engine.formula.model import parse_model
        from engine.problems.curve_fit import spelt_out

        with suppress(InputError):
            model = parse_model(settings.model, table.names, measured)
            return {"model": spelt_out(settings.model, model)}
    return {}


def _features(table: Table, target: str) -> tuple[str, ...]:
    others = [column for column in table.columns if column.name != target]
    for suits in (
        lambda column: column.kind == "number" and not column.is_label,
        lambda column: column.kind == "text" and not column.is_label and _repeats(column),
        lambda column: column.kind == "date",
        lambda column: column.kind == "number",
    ):
        if names := tuple(column.name for column in others if suits(column)):
            return names
    return ()


def _repeats(column: Column) -> bool:
    sample = [v for v in column.values[:: len(column.values) // 2000 + 1] if v is not None]
    return 1 < len(set(sample)) <= 0.75 * len(sample)
