"""Random parameter values that suit a model's shape and its data's scales.

It works from the outside in, as a person would: the whole should be about the size of y, an
exponent should be modest, terms of a sum should be comparable, and m in x − m lies among the x.
Every array has a row for each guess and a column for each row of data.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.formula.algebra import parts
from engine.formula.graph import E, Node, node
from engine.formula.program import Program

_ROWS = 48  # enough to judge a size


class Guesser:
    """Draws parameter values for which each part of a model has a plausible size."""

    def __init__(
        self,
        data: Mapping[str, Vector],
        known: Mapping[str, float],
        random: np.random.Generator,
        count: int,
    ):
        self._random, self._shape = random, (count, 1)
        self._rows = len(next(iter(data.values())))
        rows = random.permutation(self._rows)[:_ROWS]
        self._data = frozenset(data)
        self._values: dict[str, Any] = {name: column[rows] for name, column in data.items()}
        self._values |= known

    def guess(self, expression: Node, y: Vector, parameters: Sequence[str]) -> Matrix:
        with np.errstate(all="ignore"):
            self._aim(expression, self._random.choice(y, self._shape))
        columns = [np.broadcast_to(self._values.get(name, 1.0), self._shape) for name in parameters]
        return np.hstack(columns, dtype=float)

    def _aim(self, item: Node, goal: Matrix | None, by_spread: Any = False) -> None:
        """Sets the open parameters so that `item` is about `goal`, or varies by about that."""
        if not self._is_open(item):
            return
        if item.op == "variable":
            usual = self._signed(-1, 1)
            self._values[item.value] = usual if goal is None else _finite_or(goal, usual)
        elif item.op == "sum":
            self._aim_sum(item.args, goal, by_spread)
        elif item.op in ("product", "group"):
            self._aim_product(item.args, goal, by_spread)
        elif item.op == "power":
            self._aim_power(item.args[0], item.args[1], goal, by_spread)
        elif item.op in ("abs", "max", "min", "relu", "softplus"):
            for arg in sorted(item.args, key=self._is_open):
                self._aim(arg, goal)
                goal = self._at_some_row(self._value(arg)) if self._has_data(arg) else goal
        elif item.op in ("sin", "cos"):
            for term in parts(item.args[0], "sum"):
                if term.op == "variable":  # a phase
                    self._aim(term, self._random.uniform(-np.pi, np.pi, self._shape))
            # No faster than evenly spaced rows can show.
            turning = self._size(-0.5, np.log10(min(0.8 * self._rows, 300)))
            self._aim_argument(item.args[0], turning, self._signed(-0.5, 0.5), True)
        else:
            self._aim_argument(item.args[0], self._signed(-1, 1.3), None, self._chance(0.5))

    def _aim_argument(
        self, item: Node, size: Matrix, centre: Matrix | None, by_spread: Any
    ) -> None:
        """As in exp(a + bx): b sets how much it varies, and then a sets where it lies."""
        varying = [term for term in parts(item, "sum") if self._has_data(term)]
        for term in varying or [item]:
            self._aim(term, size, by_spread)
        self._aim(item, centre)

    def _aim_sum(self, terms: Sequence[Node], goal: Matrix | None, by_spread: Any) -> None:
        settled = [term for term in terms if not self._is_open(term)]
        for term in sorted(filter(self._is_open, terms), key=self._has_data, reverse=True):
            if not settled:
                self._aim(term, goal, by_spread)
            elif self._is_open(term):
                others = self._value(node("sum", *settled))
                comparable = self._measure(others, self._chance(0.3)) * self._signed(-1.5, 1.2)
                if not self._has_data(term):
                    rest = (0 if goal is None else goal) - self._at_some_row(others)
                    located = goal is not None or any(map(self._has_data, settled))
                    comparable = np.where(self._chance(0.6 * located), rest, comparable)
                self._aim(term, comparable)
            settled.append(term)

    def _aim_product(self, factors: Sequence[Node], goal: Matrix | None, by_spread: Any) -> None:
        *others, last = sorted(factors, key=self._reach)
        for factor in others:
            self._aim(factor, None)
        if goal is not None and others:
            rest = self._value(node("product", *others))
            sign = np.where(self._at_some_row(rest) < 0, -1, 1)
            goal = goal * sign / self._measure(rest, by_spread)
        self._aim(last, goal, by_spread)

    def _aim_power(self, base: Node, exponent: Node, goal: Matrix | None, by_spread: Any) -> None:
        if exponent.op == "number":
            if goal is not None:
                sign = np.sign(goal) if exponent.value.numerator % 2 else 1
                goal = sign * abs(goal) ** (1 / self._value(exponent))
            self._aim(base, goal, by_spread)
        elif base is E or not base.names:
            centre = None if goal is None else np.log(abs(goal))
            self._aim_argument(exponent, self._signed(-0.8, 1.8), centre, self._chance(0.6))
        elif self._has_data(exponent):  # growth, as in (1 + r)^x
            self._aim(exponent, self._signed(-0.5, 1), True)
            spread = self._measure(self._value(exponent), True)
            self._aim(base, np.exp(self._signed(-1, 0.7) / spread))
        else:
            self._aim(exponent, self._signed(-0.7, 0.7))
            self._aim(base, self._size(-0.7, 0.7) if base.op != "sum" else None)

    def _reach(self, item: Node) -> int:
        """How freely its size can be set. The freest factor of a product makes up the rest."""
        if not self._is_open(item):
            return 0
        if item.op == "variable":
            return 4
        if item.op == "power" and item.args[1].op == "number":
            return self._reach(item.args[0])
        if item.op == "sum":
            return 3 if all(map(self._is_open, item.args)) else 1
        return 3 if item.op in ("product", "group") else 2

    def _is_open(self, item: Node) -> bool:
        return not item.names <= self._values.keys()

    def _has_data(self, item: Node) -> bool:
        return not self._data.isdisjoint(item.names)

    def _value(self, item: Node) -> Matrix:
        names = list(item.names)
        value = Program([item], names).on_arrays(*(self._values[name] for name in names))[0]
        return np.zeros(self._shape) + value

    def _at_some_row(self, values: Matrix) -> Matrix:
        """Between two rows, so that a pole never falls on one."""
        rows = self._random.integers(values.shape[1], size=(len(values), 2))
        first, second = np.hsplit(np.take_along_axis(values, rows, axis=1), 2)
        return first + (second - first) * self._random.uniform(-0.1, 0.2, self._shape)

    def _measure(self, values: Matrix, by_spread: Any) -> Matrix:
        values = _finite_or(values, 0.0)
        size = abs(values).mean(axis=1, keepdims=True)
        spread = abs(values - values.mean(axis=1, keepdims=True)).mean(axis=1, keepdims=True)
        return np.where(by_spread & (spread > 1e-12 * size), spread, np.where(size > 0, size, 1))

    def _chance(self, probability: float) -> Any:
        return self._random.random(self._shape) < probability

    def _size(self, least_power: float, most_power: float) -> Matrix:
        return 10 ** self._random.uniform(least_power, most_power, self._shape)

    def _signed(self, least_power: float, most_power: float) -> Matrix:
        return np.where(self._chance(0.5), -1, 1) * self._size(least_power, most_power)


def _finite_or(values: Matrix, otherwise: Any) -> Matrix:
    return np.where(np.isfinite(values), values, otherwise)
