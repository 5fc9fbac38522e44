"""A parsed function of one or more variables."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Matrix
from engine.formula.algebra import simplify
from engine.formula.boxes import Box, Ratio, Text, row
from engine.formula.calculus import degree, derivative
from engine.formula.graph import Node, natural_order
from engine.formula.notation import CUT, EQUALS, Notation, has_decimals, listed, name_box
from engine.formula.program import Program

_SYMBOLS_SHOWN = 90
_PARTIALS_SHOWN = 6


class Formula:
    """A typed function, with its derivatives. Each is worked out when first asked for."""

    def __init__(self, expression: Node):
        self.expression = expression  # as typed: simplifying it could fill in its gaps
        self.variables = natural_order(expression.names)

    @cached_property
    def simplified(self) -> Node:
        return simplify(self.expression)

    @cached_property
    def gradient(self) -> list[Node]:
        return [derivative(self.simplified, name) for name in self.variables]

    @cached_property
    def program(self) -> Program:
        return Program([self.expression], self.variables)

    @cached_property
    def is_quadratic(self) -> bool:
        """A polynomial of degree two, convex or not."""
        return degree(self.expression, self.variables) == 2

    def evaluate(self, *arrays: ArrayLike) -> Matrix:
        """Takes an array for each variable, and gives a new one of their broadcast shape."""
        shape = np.broadcast_shapes(*map(np.shape, arrays))
        return np.full(shape, self.program.on_arrays(*arrays)[0])

    def typeset(self) -> Box:
        body = self._notation(_SYMBOLS_SHOWN).box(self.expression)
        return row(Text(self._letter, "italic"), self._arguments(), EQUALS, body)

    def typeset_gradient(self) -> list[Box]:
        """The derivative, or a line for each of the first few partial derivatives."""
        letter, partial = Text(self._letter, "italic"), Text("∂")
        names = self.variables[:_PARTIALS_SHOWN]
        lines = []
        for name in names:
            head: Box = Ratio(row(partial, letter), row(partial, name_box(name)))
            if len(names) == 1:
                head = row(letter, Text("′"), self._arguments())
            notation = self._notation(_SYMBOLS_SHOWN // len(names))
            lines.append(row(head, EQUALS, notation.box(derivative(self.simplified, name))))
        return lines if names == self.variables else [*lines, CUT]

    @property
    def _letter(self) -> str:
        return "F" if "f" in self.variables else "f"

    def _arguments(self) -> Box:
        boxes = [name_box(name) for name in self.variables]
        return listed(boxes if len(boxes) <= 4 else [boxes[0], CUT, boxes[-1]])

    def _notation(self, budget: int) -> Notation:
        return Notation(has_decimals(self.expression), budget)
