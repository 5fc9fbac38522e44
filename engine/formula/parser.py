"""A typed function, such as f(x) = x² + x − 1."""

import re

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.formula.formula import Formula
from engine.formula.grammar import read
from engine.formula.tokens import Token, tokenize


def parse(text: str) -> Formula:
    """Raises an InputError whose span marks the characters at fault."""
    tokens = tokenize(text)
    expression = read(tokens[heading_length(tokens) :], text)
    if not expression.names:
        message = _(
            "The formula has no variable, so there is nothing to minimise. Use one, like x."
        )
        raise InputError(message, span=(0, len(text)))
    return Formula(expression)


def heading_length(tokens: list[Token]) -> int:
    """How many tokens make up an opening such as “y =” or “f(x, y) =”."""
    shape = "".join("N" if token.kind in ("name", "column") else token.kind[0] for token in tokens)
    heading = re.match(r"N(\(N(,N)*\))?=", shape)
    return heading.end() if heading else 0
