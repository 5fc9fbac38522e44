"""Expressions as a list of elementary steps, run on arrays or compiled for plain floats."""

import ast
import math
import operator
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np

from engine.formula.algebra import split_exponent
from engine.formula.functions import FUNCTIONS
from engine.formula.graph import E, Node, Rational, variable, walk

Operand = int | float  # an int is the place of an input or of an earlier result

_OPERATORS = {"add": ast.Add, "sub": ast.Sub, "mul": ast.Mult, "truediv": ast.Div}
_ON_FLOAT: dict[str, Any] = {name: function.on_float for name, function in FUNCTIONS.items()} | {
    name: getattr(math, name) for name in ("exp", "sqrt", "cbrt", "pow", "copysign")
}
_ON_ARRAY: dict[str, Any] = (
    {name: function.on_array for name, function in FUNCTIONS.items()}
    | {name: getattr(np, name) for name in ("exp", "sqrt", "cbrt", "pow", "copysign")}
    | {name: getattr(operator, name) for name in (*_OPERATORS, "neg")}
)
_CAPPED = _ON_ARRAY | {"exp": lambda x: np.exp(np.minimum(x, 600))}


def to_float(value: Rational) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


class Instructions:
    """Turns nodes into steps. No step is made twice, and constants are worked out at once."""

    def __init__(self, names: Sequence[str] = ()):
        self.places: dict[tuple[str, tuple[Operand, ...], tuple[type, ...]], int] = {}
        self._first = len(names)
        self._operands: dict[Node, Operand] = {variable(name): i for i, name in enumerate(names)}

    def operand(self, expression: Node) -> Operand:
        for item in walk([expression], self._operands):
            self._operands[item] = self._lower(item)
        return self._operands[expression]

    def _step(self, op: str, *args: Operand) -> Operand:
        kinds = tuple(map(type, args))  # in the key, since 2 == 2.0
        if int not in kinds:
            with np.errstate(all="ignore"):
                return float(_ON_ARRAY[op](*map(np.float64, args)))
        return self.places.setdefault((op, args, kinds), self._first + len(self.places))

    def _lower(self, item: Node) -> Operand:
        args = [self._operands[arg] for arg in item.args]
        match item.op:
            case "number":
                return to_float(item.value)
            case "constant":
                return math.e if item is E else math.pi
            case "group":
                return args[0]
            case "sum":
                return reduce(self._plus, item.args[1:], args[0])
            case "product":
                return self._product(item.args)
            case "power" if item.args[0] is E:
                return self._step("exp", args[1])
            case "power" if item.args[1].op == "number":
                return self._power(args[0], item.args[1].value)
        return self._step("pow" if item.op == "power" else item.op, *args)

    def _plus(self, total: Operand, term: Node) -> Operand:
        if term.op == "product" and term.args[0].value == -1:
            return self._step("sub", total, self._product(term.args[1:]))
        return self._step("add", total, self._operands[term])

    def _product(self, factors: Sequence[Node]) -> Operand:
        total: Operand = 1.0
        for factor in sorted(factors, key=lambda factor: split_exponent(factor)[1] < 0):
            base, exponent = split_exponent(factor)
            if exponent < 0:  # a true division rounds once, where a reciprocal rounds twice
                total = self._step("truediv", total, self._power(self._operands[base], -exponent))
            elif isinstance(total, float) and abs(total) == 1:
                operand = self._operands[factor]
                total = operand if total == 1 else self._step("neg", operand)
            else:
                total = self._step("mul", total, self._operands[factor])
        return total

    def _power(self, base: Operand, exponent: Rational) -> Operand:
        top, bottom = exponent.numerator, exponent.denominator
        if exponent == 1:
            return base
        if exponent in (2, 3, 4):  # far quicker than pow
            return self._step("mul", self._power(base, top - top // 2), self._power(base, top // 2))
        if bottom <= 3 and -4 <= top < 0:
            return self._step("truediv", 1.0, self._power(base, -exponent))
        if top == 1 and bottom <= 3:
            return self._step("sqrt" if bottom == 2 else "cbrt", base)
        if bottom == 1 or bottom % 2 == 0:
            return self._step("pow", base, to_float(exponent))
        # An odd root of a negative number is real.
        size = self._step("pow", self._step("abs", base), to_float(exponent))
        return self._step("copysign", size, base) if top % 2 else size


class Program:
    """Computes several expressions of the same inputs, sharing what they have in common."""

    def __init__(self, expressions: Sequence[Node], names: Sequence[str], caps_exp: bool = False):
        """`caps_exp` is for derivatives: far out, that of 1/(1 + eˣ) is 0, and not ∞/∞."""
        steps = Instructions(names)
        self._inputs = len(names)
        self._results = [steps.operand(expression) for expression in expressions]
        # Backwards, to drop unused steps and to learn where each array is last needed.
        needed = {result for result in self._results if isinstance(result, int)}
        self._steps: list[tuple[int, str, tuple[Operand, ...], set[int]]] = []
        for (op, args, _), place in reversed(steps.places.items()):
            if place in needed:
                finished = {arg for arg in args if isinstance(arg, int)} - needed
                needed |= finished
                self._steps.append((place, op, args, finished))
        self._steps.reverse()
        self._caps_exp = caps_exp and any(op == "exp" for _, op, _, _ in self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    def on_arrays(self, *inputs: Any) -> list[Any]:
        """Each result has only the shape that its own inputs give it, and may be one of them."""
        results = self._run(inputs, _ON_ARRAY)
        if self._caps_exp and any(np.isnan(result).any() for result in results):
            pairs = zip(results, self._run(inputs, _CAPPED), strict=True)
            return [np.where(np.isnan(result), capped, result) for result, capped in pairs]
        return results

    @np.errstate(all="ignore")
    def _run(self, inputs: Sequence[Any], operations: dict[str, Any]) -> list[Any]:
        values: dict[Operand, Any] = {i: np.asarray(each, float) for i, each in enumerate(inputs)}
        for place, op, args, finished in self._steps:
            values[place] = operations[op](*[values[a] if type(a) is int else a for a in args])
            for spent in finished:
                del values[spent]
        return [values[result] if type(result) is int else result for result in self._results]

    @cached_property
    def on_floats(self) -> Callable[..., Sequence[float]]:
        """As fast as hand-written code. Only generated names and floats reach the compiler."""

        def load(arg: Operand) -> ast.expr:
            return ast.Name(f"v{arg}", ast.Load()) if isinstance(arg, int) else ast.Constant(arg)

        def compute(op: str, args: list[ast.expr]) -> ast.expr:
            if op in _OPERATORS:
                return ast.BinOp(args[0], _OPERATORS[op](), args[1])
            if op == "neg":
                return ast.UnaryOp(ast.USub(), args[0])
            return ast.Call(ast.Name(op, ast.Load()), args, [])

        body: list[ast.stmt] = [
            ast.Assign([ast.Name(f"v{place}", ast.Store())], compute(op, list(map(load, args))))
            for place, op, args, _ in self._steps
        ]
        body.append(ast.Return(ast.Tuple(list(map(load, self._results)), ast.Load())))
        # Python raises on overflow and outside a domain; numpy gives the infinity or NaN we want.
        inputs = ", ".join(f"v{place}" for place in range(self._inputs))
        module: Any = ast.parse(
            f"def run({inputs}):\n"
            " try: pass\n"
            f" except (ArithmeticError, ValueError): return [*map(float, on_arrays({inputs}))]"
        )
        module.body[0].body[0].body = body
        namespace = _ON_FLOAT | {"on_arrays": self.on_arrays}
        exec(compile(ast.fix_missing_locations(module), "<formula>", "exec"), namespace)
        return namespace["run"]
