"""Expressions as a graph in which equal subexpressions are one object.

A difference is a sum with a factor of -1, a quotient is a product with a power of -1, and exp
and the roots are powers. So the only operations are sum, product, power and named functions.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from fractions import Fraction
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

Rational = int | Fraction
T = TypeVar("T")


class Node:
    """Made only by `node`, so that `is` compares whole expressions."""

    __slots__ = ("__weakref__", "args", "names", "op", "value")

    def __init__(self, op: str, args: tuple["Node", ...], value: Any):
        self.op = op  # "number", "constant", "variable", "sum", "product", "power" or a function
        self.args = args
        self.value = value  # a number's exact value, or the name of a constant or variable
        self.names: frozenset[str] = frozenset([value] if op == "variable" else ())
        for arg in args:
            if not arg.names <= self.names:
                self.names = arg.names if self.names <= arg.names else self.names | arg.names


_nodes: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()
_making = Lock()  # a cancelled job may still be reading a formula beside the next one


def node(op: str, *args: Node, value: Any = None) -> Node:
    """The operation as it stands. The builders in `algebra` simplify it too."""
    key = (op, args, value)
    with _making:
        found = _nodes.get(key)
        if found is None:
            found = _nodes[key] = Node(op, args, value)
    return found


def number(value: Rational) -> Node:
    return node("number", value=value.numerator if value.denominator == 1 else value)


def variable(name: str) -> Node:
    return node("variable", value=name)


ZERO, ONE, TWO, MINUS_ONE = map(number, (0, 1, 2, -1))
HALF = number(Fraction(1, 2))
E, PI = node("constant", value="e"), node("constant", value="π")


def walk(
    roots: Iterable[Node],
    known: Container[Node] = (),
    descend: Callable[[Node], bool] = lambda item: True,
) -> Iterator[Node]:
    """Each node not yet `known`, once, after its arguments. No graph is too deep for it."""
    seen: set[Node] = set()
    stack = [(root, False) for root in roots][::-1]
    while stack:
        item, ready = stack.pop()
        if ready:
            yield item
        elif item not in seen and item not in known:
            seen.add(item)
            stack.append((item, True))
            if descend(item):
                stack.extend([(arg, False) for arg in reversed(item.args)])


def corners(root: Node) -> list[Node]:
    """The functions in it that are made of pieces."""
    pieces = ("abs", "max", "min", "relu", "floor", "ceil", "sgn", "heaviside")
    return [item for item in walk([root]) if item.op in pieces]


def fold(root: Node, combine: Callable[[Node, list[T]], T]) -> T:
    """Combines each node with the results for its arguments, from the leaves up."""
    results: dict[Node, T] = {}
    for item in walk([root]):
        results[item] = combine(item, [results[arg] for arg in item.args])
    return results[root]


def natural_order(names: Iterable[str]) -> tuple[str, ...]:
    """Alphabetical, but with x2 before x10."""

    def key(name: str) -> tuple[list[str | int], str]:
        parts = re.split(r"([0-9]+)", name.casefold())
        return [int(part) if i % 2 else part for i, part in enumerate(parts)], name

    return tuple(sorted(names, key=key))
