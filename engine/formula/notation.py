"""Expressions to boxes, by the conventions of a textbook."""

import re
from collections.abc import Iterator, Sequence
from decimal import Context, Decimal
from fractions import Fraction

from engine.formula.algebra import split_exponent
from engine.formula.boxes import Box, Brackets, Chain, Radical, Ratio, Scripts, Text, row
from engine.formula.functions import FUNCTIONS
from engine.formula.graph import E, Node, Rational, node, number, walk
from engine.formula.names import GREEK

EQUALS, CUT = Text("=", "operator"), Text("…")
_PLUS, _MINUS, _DOT = Text("+", "operator"), Text("−", "operator"), Text("·")
_DEEPEST = 40


def name_box(name: str) -> Box:
    """x1 and k_on get subscripts, and theta becomes θ."""
    match = re.fullmatch(r"([^\W\d_]+)(?:([0-9]+)|_(\w+))?", name)
    if not match:
        return Text(name)
    stem, index = GREEK.get(match[1], match[1]), match[2] or match[3]
    if index and len(stem) > 1:
        stem, index = name, ""
    base = Text(stem, "italic" if stem < "\u2e80" else "upright")  # Chinese has no italics
    return Scripts(base, below=Text(index)) if index else base


def listed(boxes: Sequence[Box]) -> Box:
    return Brackets(row(*[part for box in boxes for part in (Text(", "), box)][1:]))


def has_decimals(typed: Node) -> bool:
    """Someone who types 0.1 wants to read 0.2, and someone who types 1/10 wants 1/5."""
    return any(
        isinstance(arg.value, Fraction)
        for item in walk([typed])
        for arg in (item.args[:1] if item.op == "power" else item.args)
    )


class Notation:
    """Writes about `budget` symbols in all, and … for the rest."""

    def __init__(self, decimals: bool, budget: int):
        self._decimals = decimals
        self._budget = budget
        self._depth = 0

    def box(self, item: Node) -> Box:
        if self._budget <= 0 or self._depth > _DEEPEST:
            return CUT
        self._budget -= item.op not in ("sum", "product", "power", "group")
        self._depth += 1
        box = self._compose(item)
        self._depth -= 1
        return box

    def _compose(self, item: Node) -> Box:
        if item.op == "variable":
            return name_box(item.value)
        if item.op == "constant":
            return Text(item.value, "italic")
        if item.op == "sum":
            return self._sum(item.args)
        if item.op in FUNCTIONS:
            return self._call(item)
        if item.op == "power" and split_exponent(item)[1] >= 0:
            return self._power(*item.args)
        negative, size = self._term(item)
        return row(Text("−"), size) if negative else size

    def _sum(self, terms: Sequence[Node]) -> Box:
        boxes: list[Box] = []
        for term in terms:
            if self._budget <= 0:
                return row(*boxes, _PLUS, CUT) if boxes else CUT
            negative, size = self._term(term)
            boxes += [_MINUS if negative else _PLUS] if boxes else [Text("−")] * negative
            boxes.append(size)
        return row(*boxes)

    def _term(self, term: Node) -> tuple[bool, Box]:
        """Whether it is negative, and its size."""
        negative = False
        top: list[Node] = []
        bottom: list[Node] = []
        for factor in _factors(term):
            base, exponent = split_exponent(factor)
            if factor.op == "number":
                negative ^= factor.value < 0
                size = abs(factor.value)
                if self._is_decimal(size):
                    top += [number(size)] * (size != 1)
                else:
                    top += [number(size.numerator)] * (size.numerator != 1)
                    bottom.append(number(size.denominator))
            elif exponent == -1:
                bottom.append(base)
            elif exponent < 0:
                bottom.append(node("power", base, number(-exponent)))
            else:
                top.append(factor)
        if bottom:
            return negative, Ratio(self._juxtaposed(top, True), self._juxtaposed(bottom, True))
        return negative, self._juxtaposed(top, False)

    def _juxtaposed(self, factors: Sequence[Node], in_ratio: bool) -> Box:
        boxes: list[Box] = []
        for i, factor in enumerate(factors):
            if self._budget <= 0:
                return row(*boxes, CUT)
            if factor.op == "number":
                self._budget -= 1
                box = _number_box(factor.value)
            else:
                box = self.box(factor)
            loose = factor.op == "sum" or _first(box) == Text("−")
            if loose and not (in_ratio and len(factors) == 1):
                box = Brackets(box)
            if i and _needs_dot(boxes[-1], box):
                boxes.append(_DOT)
            boxes.append(box)
        return row(*boxes) if boxes else Text("1")

    def _is_decimal(self, size: Rational) -> bool:
        long = max(size.numerator, size.denominator) > 99999
        ends = 10**6 % size.denominator == 0
        return size.denominator == 1 or long or (self._decimals and ends)

    def _power(self, base: Node, exponent: Node) -> Box:
        if exponent.value in (Fraction(1, 2), Fraction(1, 3)):
            return Radical(self.box(base), "" if exponent.value.denominator == 2 else "3")
        is_trigonometric = base.op.startswith(("sin", "cos", "tan", "sec", "csc", "cot"))
        if is_trigonometric and exponent.value in (2, 3, 4):
            return self._call(base, self.box(exponent))
        if base is E and sum(1 for _ in walk([exponent])) > 12:
            return row(Text("exp", "function"), Brackets(self.box(exponent)))
        box, above = self.box(base), self.box(exponent)
        if isinstance(above, Ratio) and exponent.op == "number":
            above = row(above.top, Text("/"), above.bottom)
        if isinstance(box, Scripts) and not box.above:
            return Scripts(box.base, above, box.below)
        return Scripts(box if isinstance(box, Text | Brackets) else Brackets(box), above)

    def _call(self, item: Node, above: Box | None = None) -> Box:
        if item.op == "abs":
            return Brackets(self.box(item.args[0]), bars=True)
        name = item.op.rstrip("0123456789")
        below = Text(item.op.removeprefix(name)) if name != item.op else None
        head = Text(name, "function")
        args = []
        for arg in _flattened(item) if len(item.args) > 1 else item.args:
            args.append(self.box(arg))
            if args[-1] is CUT:
                break
        return row(Scripts(head, above, below) if above or below else head, listed(args))


def _flattened(item: Node) -> Iterator[Node]:
    for arg in item.args:
        yield from _flattened(arg) if arg.op == item.op else [arg]


def _factors(term: Node) -> Iterator[Node]:
    stack = [term]
    while stack:
        item = stack.pop()
        if item.op in ("product", "group"):
            stack += reversed(item.args)
        else:
            yield item


def _first(box: Box) -> Box:
    if isinstance(box, Chain):
        return _first(box.items[0])
    return _first(box.base) if isinstance(box, Scripts) else box


def _needs_dot(before: Box, after: Box) -> bool:
    """Between numbers, and beside a name of several letters, which would look like a product."""
    left, right = _first(before), _first(after)
    before_digit = isinstance(right, Text) and right.text[0].isdigit()
    if before_digit or Ratio in (type(before), type(after)):
        return True
    if isinstance(left, Text) and left.text[0].isdigit():
        return isinstance(before, Chain)  # 2×10⁹·x
    return any(
        isinstance(box, Text) and box.style != "function" and len(box.text) > 1
        for box in (left, right)
    )


def _number_box(value: Rational) -> Box:
    context = Context(prec=12)
    rounded = context.normalize(context.divide(value.numerator, Decimal(value.denominator)))
    scale = rounded.adjusted()
    if -5 < scale < 6 or 0 < scale < len(rounded.as_tuple().digits) + 2:
        return Text(f"{rounded:f}")
    tens = Scripts(Text("10"), row(Text("−"), Text(str(-scale))) if scale < 0 else Text(str(scale)))
    digits = f"{rounded.scaleb(-scale):f}"
    return tens if digits == "1" else row(Text(digits), Text("×"), tens)
