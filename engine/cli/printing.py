"""Results as text for a terminal, and as JSON."""

import json
import math
import unicodedata
from typing import Any

from engine.core.sheet import Sheet
from engine.core.wording import text_width

DIGITS = 12


def sheet_text(sheet: Sheet) -> str:
    headers = sheet.headers or [""] * len(sheet.columns)
    columns = []
    for place, (header, cells) in enumerate(zip(headers, sheet.columns, strict=True)):
        shown = [header, *cells] if sheet.headers else cells
        texts = [_safe(sheet.text(cell, place, DIGITS)) for cell in shown]
        widest = max(map(text_width, texts), default=0)
        is_text = all(isinstance(cell, str | None) for cell in cells)
        padding = [" " * (widest - text_width(text)) for text in texts]
        pairs = zip(texts, padding, strict=True)
        columns.append([text + pad if is_text else pad + text for text, pad in pairs])
    lines = ["  " + "  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    return "\n".join([_safe(sheet.title), *lines])


def lines_text(lines: list[str]) -> str:
    return "\n".join(map(_safe, lines))


def json_text(value: Any) -> str:
    return json.dumps(_finite(value), allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _safe(text: str) -> str:
    """A column's name must not steer the terminal."""
    return "".join(" " if unicodedata.category(char) == "Cc" else char for char in text)
