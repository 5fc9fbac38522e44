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
class Row:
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
class Root:
    inside: "Box"
    index: str = ""


@dataclass(frozen=True)
class Brackets:
    inside: "Box"
    bars: bool = False


Box = Text | Row | Ratio | Scripts | Root | Brackets


def row(*boxes: Box) -> Box:
    items = [item for box in boxes for item in (box.items if isinstance(box, Row) else [box])]
    return items[0] if len(items) == 1 else Row(tuple(items))


def plain_text(box: Box) -> str:
    """On one line, for screen readers and the command line."""
    match box:
        case Text(text, style):
            return f" {text} " if style == "operator" else text
        case Row(items):
            text = plain_text(items[0])
            for before, item in pairwise(items):
                piece = plain_text(item)
                raised = isinstance(before, Root) or (isinstance(before, Scripts) and before.above)
                apart = raised or _stands_apart(before) or _stands_apart(item)
                touching = text[-1] not in " −·∂" and piece[0] not in " ,·"
                called = is_function(before) and isinstance(item, Brackets)
                text += " " + piece if apart and touching and not called else piece
            return text
        case Ratio(top, bottom):
            return f"{_as_unit(top, ' + ', ' − ', '/')}/{_as_unit(bottom)}"
        case Scripts(base, above, below):
            index = plain_text(below) if below else ""
            index = index if index.isdigit() or not index else "_" + index
            if isinstance(above, Scripts) and above.above:
                above = Brackets(above)
            return plain_text(base) + index + (f"^{_as_unit(above)}" if above else "")
        case Root(inside, index):
            return ("∛" if index else "√") + _as_unit(inside)
        case Brackets(inside, bars):
            return f"|{plain_text(inside)}|" if bars else f"({plain_text(inside)})"


def _as_unit(box: Box, *only_with: str) -> str:
    """In brackets if it has several parts; given `only_with`, if one of those joins them."""
    items = box.items if isinstance(box, Row) else (box,)
    whole = is_function(items[0]) or items[0] == Text("∂")
    loose = isinstance(box, Row | Ratio) and not (whole and len(items) == 2)
    if only_with:
        loose = any(isinstance(item, Ratio) or plain_text(item) in only_with for item in items)
    return f"({plain_text(box)})" if loose else plain_text(box)


def is_function(box: Box) -> bool:
    core = box.base if isinstance(box, Scripts) else box
    return isinstance(core, Text) and core.style == "function"


def _stands_apart(box: Box) -> bool:
    if isinstance(box, Scripts):
        return is_function(box)
    is_word = isinstance(box, Text) and len(box.text) > 1 and box.text[0].isalpha()
    return is_word or isinstance(box, Ratio)
