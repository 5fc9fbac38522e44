"""A typed model, such as y = a·exp(−bx) + c: names of columns are data, and the rest parameters."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.formula.algebra import simplify
from engine.formula.boxes import Box, plain_text, row
from engine.formula.calculus import degree, derivative
from engine.formula.functions import SPELLINGS
from engine.formula.grammar import read
from engine.formula.graph import Node, corners, natural_order
from engine.formula.guess import Guesser
from engine.formula.notation import EQUALS, Notation, has_decimals
from engine.formula.parser import heading_length
from engine.formula.program import Program
from engine.formula.tokens import Token, tokenize

_SYMBOLS_SHOWN = 150


class ModelFormula:
    """Its methods take parameters and inputs in the order of their names, and broadcast them."""

    def __init__(self, left: Node, right: Node, columns: Sequence[str], is_implied: bool = False):
        self.is_implied = is_implied  # the text says f(x), and names no column to predict
        self.left, self.right = left, right
        self.target_columns = tuple(name for name in columns if name in left.names)
        self.inputs = tuple(name for name in columns if name in right.names)
        self.parameters = natural_order(right.names - set(columns))
        self.has_corners = bool(corners(right))
        self._names = self.parameters + self.inputs

    @property
    def target_name(self) -> str:
        if self.left.op == "variable":
            return self.left.value
        return plain_text(Notation(has_decimals(self.left), _SYMBOLS_SHOWN).box(self.left))

    def typeset(self) -> Box:
        notation = Notation(has_decimals(self.left) or has_decimals(self.right), _SYMBOLS_SHOWN)
        return row(notation.box(self.left), EQUALS, notation.box(self.right))

    def target(self, columns: Sequence[Vector]) -> Vector:
        return Program([self.left], self.target_columns).on_arrays(*columns)[0]

    def predict(self, parameters: Sequence[Any] | Matrix, inputs: Sequence[Vector]) -> Matrix:
        return self._value.on_arrays(*parameters, *inputs)[0]

    def linearise(self, parameters: Sequence[Any] | Matrix, inputs: Sequence[Vector]) -> list[Any]:
        """The prediction, then its derivative in each parameter."""
        return self._value_and_slopes.on_arrays(*parameters, *inputs)

    def bends(self, parameters: Sequence[Any] | Matrix, inputs: Sequence[Vector]) -> list[Any]:
        """The second derivatives, in the order of np.triu_indices."""
        return self._bends.on_arrays(*parameters, *inputs)

    def linear_among(self, names: Collection[str]) -> list[str]:
        """As many of these parameters as can be found together by linear least squares."""
        single = [name for name in names if degree(self._simplified, [name]) == 1]
        chosen: list[str] = []
        for name in single:
            if degree(self._simplified, [*chosen, name]) == 1:
                chosen.append(name)
        return chosen

    def guesses(
        self,
        known: Mapping[str, float],
        inputs: Sequence[Vector],
        y: Vector,
        random: np.random.Generator,
        count: int,
    ) -> Matrix:
        """Rows of parameters that suit the scales of the data, with the `known` ones as given."""
        guesser = Guesser(dict(zip(self.inputs, inputs, strict=True)), known, random, count)
        return guesser.guess(self._simplified, y, self.parameters)

    @cached_property
    def _simplified(self) -> Node:
        return simplify(self.right)

    @cached_property
    def _slopes(self) -> list[Node]:
        return [derivative(self._simplified, name) for name in self.parameters]

    @cached_property
    def _value(self) -> Program:
        return Program([self.right], self._names)

    @cached_property
    def _value_and_slopes(self) -> Program:
        return Program([self.right, *self._slopes], self._names)

    @cached_property
    def _bends(self) -> Program:
        pairs = zip(*np.triu_indices(len(self.parameters)), strict=True)
        bends = [derivative(self._slopes[i], self.parameters[j]) for i, j in pairs]
        return Program(bends, self._names)


def quote(name: str) -> str:
    """What to type for a column."""
    plain = name.replace("_", "").isalnum() and name[0].isalpha() and name.lower() not in SPELLINGS
    return name if plain else "`" + name.replace("`", "``") + "`"


def parse_model(
    text: str, columns: Sequence[str], numeric: Sequence[str] | None = None
) -> ModelFormula:
    """Raises an InputError whose span marks the characters at fault.

    The f of “f(x) =” is the last of the `numeric` columns (all, by default) that is not an input.
    """
    tokens = _resolve_e(tokenize(text, columns))
    equals = next((i for i, token in enumerate(tokens) if token.kind == "="), None)
    if not equals:
        message = _("Start with the column to predict and “=”, as in y = a*x + b.")
        raise InputError(message, span=(0, len(text)))
    # y(x) = ... names the column y; it is not y times x.
    left, right = tokens[: 1 if heading_length(tokens) else equals], tokens[equals + 1 :]
    if is_implied := _names_a_function(tokens, columns):
        left = _implied_target(tokens, columns if numeric is None else numeric) or left
    unused = _check_columns(left, right, columns)
    target = read([*left, tokens[equals]], text)
    if len(right) == 1:
        message = _("Something is missing after “{text}”.").format(text="=")
        raise InputError(message, span=tokens[equals].span)
    model = ModelFormula(target, read(right, text), columns, is_implied)
    if not model.target_columns:
        raise InputError(_("The left side must use the column to predict."), span=tokens[0].span)
    for token in right:
        _check_name(token, model, unused)
    _check_fittable(model, columns, (0, len(text)))
    return model


def _implied_target(tokens: list[Token], candidates: Sequence[str]) -> list[Token]:
    inputs = {token.text for token in tokens if token.kind == "column"}
    return [tokens[0]._replace(kind="column", text=n) for n in candidates if n not in inputs][-1:]


def _check_columns(left: list[Token], right: list[Token], columns: Sequence[str]) -> list[str]:
    """Refuses a column that the table lacks, and gives those that the model leaves unused."""
    used = {token.text for token in left + right if token.kind == "column"}
    unused = [name for name in columns if name not in used]
    for token in left:
        if token.kind == "name" or (token.kind == "column" and token.text not in columns):
            raise _no_column(token, unused or columns, columns)
    for token in right:
        if token.kind == "column" and token.text not in columns:
            raise _no_column(token, unused, columns)
    return unused


def _check_fittable(model: ModelFormula, columns: Sequence[str], span: tuple[int, int]) -> None:
    if not model.inputs:
        message = _("The right side uses no column. The columns are: {names}.")
        raise InputError(message.format(names=", ".join(columns[:30])), span=span)
    if not model.parameters:
        message = _(
            "The model has no parameter to fit. Add a name that is not a column, as in a*x."
        )
        raise InputError(message, span=span)


def _names_a_function(tokens: list[Token], columns: Sequence[str]) -> bool:
    """As f(x) = mx + c does. Y(x) may be a slip for a column, and lnn(y) for a logarithm."""
    name, length = tokens[0].text, heading_length(tokens)
    if length <= 2 or tokens[0].kind != "name" or _similar(name, columns, 0.75):
        return False
    arguments = {token.text for token in tokens[:length] if token.kind == "column"}
    return not arguments or any(token.text in arguments for token in tokens[length:])


def _resolve_e(tokens: list[Token]) -> list[Token]:
    """After a, b, c and d, a bare e is a parameter. Otherwise a final “+ e” is the error term."""
    names = {token.text for token in tokens if token.kind == "name"}
    if "d" in names:
        return [
            token._replace(kind="name")
            if token[:2] == ("constant", "e") and after.kind != "^"
            else token
            for token, after in pairwise(tokens)
        ] + tokens[-1:]
    if [token[:2] for token in tokens[-3:-1]] == [("+", "+"), ("constant", "e")]:
        return tokens[:-3] + tokens[-1:]
    return tokens


def _similar(name: str, columns: Sequence[str], closeness: float) -> str:
    folded = {column.casefold(): column for column in columns}
    matches = get_close_matches(name.casefold(), folded, 1, closeness)
    return folded[matches[0]] if matches else ""


def _no_column(token: Token, candidates: Sequence[str], columns: Sequence[str]) -> InputError:
    message = _("There is no column “{name}”. The columns are: {names}.")
    if similar := _similar(token.text, candidates, 0.6):
        message = _("There is no column “{name}”. Did you mean “{similar}”?")
    text = message.format(name=token.text, names=", ".join(columns[:30]), similar=similar)
    return InputError(text, span=token.span)


def _check_name(token: Token, model: ModelFormula, unused: Sequence[str]) -> None:
    if token.kind == "column" and model.target_columns == (token.text,):
        message = _("“{name}” is the column to predict, so it cannot be on the right side too.")
        raise InputError(message.format(name=token.text), span=token.span)
    # Short names such as b1 resemble too much, unless the model is left with no data at all.
    is_word = len(token.text) > 2 or not token.text.isascii()
    if token.kind == "name" and (is_word or not model.inputs):
        similar = _similar(token.text, unused, 0.75 if token.text.isascii() else 0.6)
        if similar:
            message = _(
                "“{name}” is not a column. Did you mean “{similar}”? "
                "If it is a parameter, give it a name less like the column’s."
            )
            raise InputError(message.format(name=token.text, similar=similar), span=token.span)
