"""A fitted model as a line of text."""

from collections.abc import Iterable

from engine.core.arrays import Vector
from engine.core.sheet import cell_text
from engine.models.linear.design import Design


def weighted_sum(parts: Iterable[tuple[float, str]], digits: int | None = None) -> str:
    """As in `1 - 2.5*x + z`. The part without a name is the constant."""
    text = ""
    for weight, name in parts:
        size = cell_text(abs(float(weight)), digits) or "nan"
        product = size if not name else name if size == "1" else f"{size}*{name}"
        if text:
            text += f" - {product}" if weight < 0 else f" + {product}"
        else:
            text = f"-{product}" if weight < 0 else product
    return text or "0"


def equation(design: Design, coefficients: Vector, digits: int | None = None) -> str:
    """Without `digits`, every coefficient reads back exactly."""
    names = [""] * design.intercept + [term.name for term in design.predictors]
    return f"{design.target} = {weighted_sum(zip(coefficients, names, strict=True), digits)}"
