"""What a version-1 project leaves unsaid. These rules are release 1.0's, and must never change."""

from contextlib import suppress
from typing import Any

import numpy as np

from engine.core.errors import InputError
from engine.core.table import Column, Table
from engine.data.receipt import Receipt
from engine.data.source import Origin
from engine.optimize.explain.fixes import converging_rate
from engine.optimize.runs.editing import setting
from engine.optimize.runs.settings import RunSettings
from engine.optimize.runs.spec import method_of
from engine.problems.registry import problem_type

DATES = "<M8[s]"  # whole seconds


def settings(saved: dict[str, Any]) -> dict[str, Any]:
    """Batches were drawn with replacement, and "gd" with no rate was plain or adaptive at need."""
    has_rate = saved.get("rate") or saved.get("tuning", {}).get("gd", {}).get("rate")
    methods = saved.get("methods", ["gd"])
    # A search ignored any rate of its own.
    tuning = {key: own for key, own in saved.get("tuning", {}).items() if key != "newton"}
    changes: dict[str, Any] = {
        "methods": ["auto" if key == "gd" and not has_rate else key for key in methods],
        "tuning": tuning,
    }
    if "degree" in saved and (saved.get("rate") or any(own.get("rate") for own in tuning.values())):
        changes["centre_powers"] = False  # a typed rate applied to the feature's own powers
    return saved | changes | ({"sampling": "replace"} if saved.get("batch") else {})


def with_rates_that_settle(key: str, settings: RunSettings, table: Table | None) -> RunSettings:
    """On auto, RMSProp and Adam cut their rates. Where a constant fails, they get a formula."""
    methods = (method_of(each) for each in settings.methods)
    if settings.rate or not any(m.family == "rate" and m.rate_unit == "length" for m in methods):
        return settings
    with suppress(InputError), np.errstate(all="ignore"):
        for lane in problem_type(key)(settings, table).race().lanes:
            is_affected = (
                lane.entry.is_auto and lane.method.family == "rate" and not lane.spec.batch
            )
            if is_affected and isinstance(rate := converging_rate(lane), str):
                field = f"tuning.{lane.method.key}.rate"
                settings = settings.changed(**setting(settings, field, [rate]))
    return settings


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
