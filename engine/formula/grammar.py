"""Tokens to an expression, exactly as typed.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed | power}
signed  = {"+" | "-"} power
power   = atom ["^" signed]
atom    = number | name | bracketed sum | "|" sum "|" | function ["^" signed] arguments
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.formula.algebra import parts, simplify
from engine.formula.functions import NEED_BRACKETS, SPELLINGS
from engine.formula.graph import HALF, MINUS_ONE, PI, E, Node, node, number, variable
from engine.formula.names import GREEK
from engine.formula.program import Instructions
from engine.formula.tokens import BRACKETS, Token

DEEPEST = 50
MOST_VARIABLES = 100

_NAMES = ("name", "column", "constant")
_INVERSES = {name: "arc" + name for name in ("sin", "cos", "tan")} | {
    name: "ar" + name for name in ("sinh", "cosh", "tanh")
}


def read(tokens: Sequence[Token], text: str) -> Node:
    """The expression in `tokens`, the last of which only marks its end."""
    reader = _Reader([*tokens[:-1], tokens[-1]._replace(kind="end")], text)
    expression = reader.sum()
    if reader.next.kind != "end":
        raise reader.misplaced()
    return expression


class _Reader:
    """Parses by recursive descent, with one method for each level of precedence."""

    def __init__(self, tokens: list[Token], text: str):
        self._tokens = tokens
        self._text = text
        self._position = 0
        self._openers: list[str] = []  # one for each level of nesting
        self._spellings: dict[str, str] = {}  # theta and θ are one variable
        self._constants = Instructions()
        self._uses = Counter(token.text for token in tokens)

    @property
    def next(self) -> Token:
        return self._tokens[self._position]

    def _take(self, *kinds: str) -> Token | None:
        token = self.next
        if token.kind not in kinds:
            return None
        self._position += 1
        return token

    def _error(self, message: str, first: Token, last: Token | None = None) -> InputError:
        start, end = first.start, (last or first).end
        return InputError(message.format(text=self._text[start:end][:40]), span=(start, end))

    @contextmanager
    def _nested(self, opener: Token) -> Iterator[None]:
        if len(self._openers) >= DEEPEST:
            message = _("A formula can be nested at most {limit} levels deep.")
            raise InputError(message.format(limit=DEEPEST), span=opener.span)
        self._openers.append(opener.kind)
        yield
        self._openers.pop()

    def _checked(self, item: Node, first: Token) -> Node:
        """Refuses a constant part that has no value, such as 1/0 or 9^9^9."""
        value = 0 if item.names else self._constants.operand(item)
        if math.isfinite(value):
            return item
        message = _("“{text}” is not a real number.")
        if math.isinf(value):
            message = _("“{text}” is infinite, or too large to compute.")
        raise self._error(message, first, self._tokens[self._position - 1])

    def sum(self) -> Node:
        first, terms = self.next, [self._product()]
        while sign := self._take("+", "-"):
            term = self._product()
            terms.append(_negative(term) if sign.kind == "-" else term)
        return self._checked(node("sum", *terms), first) if len(terms) > 1 else terms[0]

    def _product(self) -> Node:
        first = self.next
        factors = [*parts(self._signed(), "product")] if first.kind == "-" else [self._signed()]
        while True:
            if self._take("*"):
                factors.append(self._signed())
            elif slash := self._take("/"):
                factors.append(self._reciprocal(slash, self._signed()))
            elif self._factor_follows():
                factors.append(self._power())
            else:
                return self._checked(_product(factors), first)

    def _reciprocal(self, first: Token, divisor: Node) -> Node:
        if not divisor.names and self._constants.operand(divisor) == 0:
            last = self._tokens[self._position - 1]
            raise self._error(_("“{text}” divides by zero."), first, last)
        return node("power", divisor, MINUS_ONE)

    def _factor_follows(self) -> bool:
        if self.next.kind == "|":
            enclosing = [kind for kind in self._openers if kind in (*BRACKETS, "|")]
            return enclosing[-1:] != ["|"]
        return self.next.kind in (*_NAMES, *BRACKETS, "function")

    def _signed(self) -> Node:
        negative = False
        while sign := self._take("+", "-"):
            negative ^= sign.kind == "-"
        return _negative(self._power()) if negative else self._power()

    def _power(self) -> Node:
        first, base = self.next, self._atom()
        exponent = self._exponent()
        return self._checked(node("power", base, exponent), first) if exponent else base

    def _exponent(self, after_function: bool = False) -> Node | None:
        caret = self._take("^")
        if not caret:
            return None
        if self.next.kind in BRACKETS and self._tokens[self._position + 1].start == caret.start:
            exponent = self._atom()  # superscripts end where they end
            if self.next.kind == "^" and not after_function:
                raise self.misplaced()
        else:
            with self._nested(caret):
                exponent = self._signed()
        return _exact(exponent)

    def _atom(self) -> Node:
        token = self._take(*_NAMES, *BRACKETS, "number", "function", "|")
        if not token:
            raise self._missing()
        if token.kind == "number":
            return self._number(token)
        if token.kind == "constant":
            return E if token.text == "e" else PI
        if token.kind == "function":
            return self._checked(self._call(token), token)
        if token.kind in _NAMES:
            return self._variable(token)
        inside = self._enclosed(token)[0]
        return node("abs", inside) if token.kind == "|" else inside

    def _number(self, token: Token) -> Node:
        size, digits = float(token.text), token.text.lower().partition("e")[0]
        if not digits.strip("0."):
            return number(0)
        if size == 0 or math.isinf(size):
            raise self._error(_("“{text}” is outside the range 1e-323 to 1e308."), token)
        return number(Fraction(Decimal(token.text if len(digits) <= 40 else repr(size))))

    def _variable(self, token: Token) -> Node:
        name = token.text
        if token.kind == "column":
            return variable(name)
        is_word = len(name) > 2 and name[:2].isalpha() and name.isascii()
        is_greek = name.rstrip("0123456789") in GREEK and name != "gamma"
        if self.next.kind in BRACKETS and is_word and not is_greek and self._uses[name] == 1:
            message = _("There is no function “{text}”. To multiply, put * before the bracket.")
            for similar in get_close_matches(name.lower(), [*SPELLINGS, *NEED_BRACKETS], 1, 0.7):
                message = _("There is no function “{text}”. Did you mean {similar}?")
                message = message.format(text="{text}", similar=similar)
            raise self._error(message, token)
        stem = name.rstrip("0123456789")
        name = self._spellings.setdefault(GREEK.get(stem, stem) + name[len(stem) :], name)
        if len(self._spellings) > MOST_VARIABLES:
            message = _("A formula can have at most {limit} variables.")
            raise InputError(message.format(limit=MOST_VARIABLES), span=token.span)
        return variable(name)

    def _enclosed(self, opener: Token, commas: bool = False) -> list[Node]:
        with self._nested(opener):
            items = [self.sum()]
            while commas and self._take(","):
                items.append(self.sum())
        if self._take(BRACKETS.get(opener.kind, "|")):
            return items
        if self.next.kind in ("end", *BRACKETS.values()):
            message = _("This “{text}” needs a “{closer}” to close it.")
            closer = BRACKETS.get(opener.kind, "|").replace("}", "}}")
            raise self._error(message.format(text="{text}", closer=closer), opener)
        raise self.misplaced()

    def _call(self, function: Token) -> Node:
        name, exponent = function.text, self._exponent(after_function=True)
        if exponent is MINUS_ONE and name in _INVERSES:
            name, exponent = _INVERSES[name], None
        if name == "frac":
            with self._nested(function):
                return node("product", self._atom(), self._reciprocal(function, self._atom()))
        if opener := self._take(*BRACKETS):
            args = self._enclosed(opener, commas=True)
        else:
            with self._nested(function):
                args = [self._signed() if name in ("sqrt", "cbrt") else self._bare_argument()]
        if name.startswith("log_"):
            base = name.removeprefix("log_")
            args.append(
                number(int(base)) if base.isdecimal() else E if base == "e" else variable(base)
            )
            name = "ln"
        if name in ("max", "min", "pow") and len(args) < 2:
            raise self._error(_("“{text}” needs two values, as in {text}(x, 2)."), function)
        if name not in ("max", "min") and len(args) > (2 if name in ("pow", "ln") else 1):
            raise self._error(_("“{text}” is given too many values."), function)
        if name == "ln" and len(args) == 2:
            of_value, of_base = (self._checked(node("ln", arg), function) for arg in args)
            result = node("product", of_value, self._reciprocal(function, of_base))
        else:
            result = _applied(name, args)
        return node("power", result, exponent) if exponent else result

    def _bare_argument(self) -> Node:
        """As in sin 2x. It ends at the next function or sign: sin x cos x, ln x / x."""
        factors = [self._signed()]
        while self.next.kind in _NAMES or (self.next.kind in BRACKETS and not factors[-1].names):
            factors.append(self._power())
        return _product(factors)

    def _missing(self) -> InputError:
        if self._position:
            message = _("Something is missing after “{text}”.")
            return self._error(message, self._tokens[self._position - 1])
        if self.next.start == self.next.end:
            return self._error(_("Type a formula, such as x^2 + x - 1."), self.next)
        return self._error(_("Something is missing before “{text}”."), self.next)

    def misplaced(self) -> InputError:
        messages = {
            "number": _("Put a sign such as * or ^ before “{text}”."),
            "=": _("“=” belongs only after the function’s name, as in f(x) = x^2."),
            ",": _("A comma only separates values, as in max(x, 0). Write decimals with a point."),
            "^": _("Use brackets to show which power is meant."),
        }
        return self._error(messages.get(self.next.kind, _("“{text}” closes nothing.")), self.next)


def _product(factors: Sequence[Node]) -> Node:
    return node("product", *factors) if len(factors) > 1 else factors[0]


def _negative(item: Node) -> Node:
    return node("product", MINUS_ONE, *parts(item, "product"))


def _exact(exponent: Node) -> Node:
    """A rational exponent as one number, so that x^(1/3) is known to be a cube root."""
    simple = exponent if exponent.names else simplify(exponent)
    return simple if simple.op == "number" else exponent


def _applied(name: str, args: list[Node]) -> Node:
    if name == "exp":
        return node("power", E, args[0])
    if name in ("sqrt", "cbrt"):
        return node("power", args[0], HALF if name == "sqrt" else number(Fraction(1, 3)))
    if name == "pow":
        return node("power", args[0], _exact(args[1]))
    if len(args) > 2:
        halves = args[: len(args) // 2], args[len(args) // 2 :]
        args = [_applied(name, half) if len(half) > 1 else half[0] for half in halves]
    return node(name, *args)
