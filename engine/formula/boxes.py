"""Typeset mathematics as nested boxes. The window gives them fonts and sizes."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal


@dataclass(frozen=True)
class Text:
    text: str
    # A line may break before an "operator". A "function" name wants thin spaces around it.
    style: Literal["upright", "italic", "operator", "function"] = "upright"


@dataclass(frozen=True)
class Chain:
    items: tuple["Box", ...]


@dataclass(frozen=True)
class Ratio:
    top: "Box"
    bottom: "Box"


@dataclass(frozen=True)
class Scripts:
    base: "Box"
    above: "Box | None" = None
    below: "Box | None" = None


@dataclass(frozen=True)
class Radical:
    inside: "Box"
    index: str = ""


@dataclass(frozen=True)
class Brackets:
    inside: "Box"
    bars: bool = False


Box = Text | Chain | Ratio | Scripts | Radical | Brackets


def row(*boxes: Box) -> Box:
    items = [item for box in boxes for item in _items(box)]
    return items[0] if len(items) == 1 else Chain(tuple(items))


def plain_text(box: Box) -> str:
    """On one line, for screen readers and the command line."""
    match box:
        case Text(text, style):
            return f" {text} " if style == "operator" else text
        case Chain(items):
            text = plain_text(items[0])
            for before, item in pairwise(items):
                piece = plain_text(item)
                has_power = isinstance(before, Scripts) and before.above
                raised = has_power or isinstance(before, Radical)
                apart = raised or _stands_apart(before) or _stands_apart(item)
                touching = text[-1] not in " −·∂" and piece[0] not in " ,·"
                called = is_function(before) and isinstance(item, Brackets)
                text += " " + piece if apart and touching and not called else piece
            return text
        case Ratio():
            return "".join(map(plain_text, slashed(box).items))
        case Scripts(base, above, below):
            index = plain_text(below) if below else ""
            index = index if index.isdigit() or not index else "_" + index
            if isinstance(above, Scripts) and above.above:
                above = Brackets(above)
            return plain_text(base) + index + (f"^{plain_text(_as_unit(above))}" if above else "")
        case Radical(inside, index):
            return ("∛" if index else "√") + plain_text(_as_unit(inside))
        case Brackets(inside, bars):
            return f"|{plain_text(inside)}|" if bars else f"({plain_text(inside)})"


def slashed(ratio: Ratio) -> Chain:
    """A fraction on one line."""
    loose = any(is_operator(item) or isinstance(item, Ratio) for item in _items(ratio.top))
    return Chain((Brackets(ratio.top) if loose else ratio.top, Text("/"), _as_unit(ratio.bottom)))


def _as_unit(box: Box) -> Box:
    """In brackets, unless it reads as one thing."""
    first, *rest = _items(box)
    if len(rest) == 1 and (is_function(first) or first == Text("∂")):
        return box
    return Brackets(box) if rest or isinstance(box, Ratio) else box


def _items(box: Box) -> tuple[Box, ...]:
    return box.items if isinstance(box, Chain) else (box,)


def is_operator(box: Box) -> bool:
    return isinstance(box, Text) and box.style == "operator"


def is_function(box: Box) -> bool:
    core = box.base if isinstance(box, Scripts) else box
    return isinstance(core, Text) and core.style == "function"


def _stands_apart(box: Box) -> bool:
    if isinstance(box, Scripts):
        return is_function(box)
    is_word = isinstance(box, Text) and len(box.text) > 1 and box.text[0].isalpha()
    return is_word or isinstance(box, Ratio)
