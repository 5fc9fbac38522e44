"""Numbers, names and formulas as Python source. It is written for people, and never run here."""

import keyword
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from engine.core.arrays import Matrix
from engine.formula.algebra import split_exponent
from engine.formula.functions import FUNCTIONS
from engine.formula.graph import E, Node, Rational, walk
from engine.formula.program import Instructions, to_float

WIDTH = 88
SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly each binds

_LONG, _WORTH_A_NAME = 64, 24  # characters in a part of a formula, and in a part that recurs
_EXACT = 1e15  # numpy cannot take much larger integers
_RESERVED = {"np", "math", "point", "data"}
# Any other function is the numpy function that computes it in the app.
_CALLS = {
    "abs": ("np.abs({})", ATOM),
    "cot": ("1 / np.tan({})", PRODUCT),
    "sec": ("1 / np.cos({})", PRODUCT),
    "csc": ("1 / np.sin({})", PRODUCT),
    "sech": ("1 / np.cosh({})", PRODUCT),
    "heaviside": ("np.heaviside({}, 0.5)", ATOM),
    "sigmoid": ("np.exp(-np.logaddexp(0, -({})))", ATOM),
    "relu": ("np.maximum({}, 0)", ATOM),
    "softplus": ("np.logaddexp(0, {})", ATOM),
    "erf": ("np.vectorize(math.erf)({})", ATOM),
}


def comment(text: str, indent: int = 0) -> str:
    """For the app's own words only: a user's go through `repr`."""
    lead = " " * indent + "# "
    return textwrap.fill(text, WIDTH, initial_indent=lead, subsequent_indent=lead)


def literal(value: float) -> str:
    return repr(float(value)).replace("inf", "np.inf").replace("nan", "np.nan")


def listed(items: Sequence[str], indent: int = 0) -> str:
    line, margin = ", ".join(items), " " * indent
    if len(line) <= _LONG:
        return f"[{line}]"
    return "[\n" + "".join(f"{margin}    {item},\n" for item in items) + f"{margin}]"


def array(values: Matrix) -> str:
    if values.ndim == 2:
        rows = (f"    [{', '.join(map(literal, row))}],\n" for row in values)
        return f"np.array([\n{''.join(rows)}])"
    if not values.any():
        return f"np.zeros({len(values)})"
    return f"np.array({listed([*map(literal, values)])})"


def identifiers(names: Sequence[str]) -> dict[str, str]:
    """Each name itself where Python takes it as it stands, and otherwise v1, v2 and so on."""
    spare = (name for place in count(1) if (name := f"v{place}") not in names)
    return {name: name if _is_plain(name) else next(spare) for name in names}


def _is_plain(name: str) -> bool:
    # Python would take ｘ and x for one name.
    is_stable = unicodedata.normalize("NFKC", name) == name and name.isprintable()
    is_free = not keyword.iskeyword(name) and name not in _RESERVED and not name.startswith("_")
    return name.isidentifier() and is_stable and is_free


class Code(NamedTuple):
    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class CodeWriter:
    """Writes expressions as `results`, after `lines` that name their long or recurring parts."""

    def __init__(self, expressions: Iterable[Node], names: dict[str, str], caps_exp: bool = False):
        expressions = list(expressions)
        self.lines: list[str] = []
        self._names, self._caps_exp = names, caps_exp
        self._spare = (name for place in count(1) if (name := f"t{place}") not in names)
        self._constants = Instructions()
        self._codes: dict[Node, Code] = {}
        uses = Counter(arg for item in walk(expressions) for arg in item.args)
        for item in walk(expressions):
            code = self._write(item)
            longest = _WORTH_A_NAME if uses[item] > 1 else _LONG
            # A divisor is written by the product that it stands in.
            is_part = uses[item] and split_exponent(item)[1] >= 0
            self._codes[item] = self._named(code) if is_part and len(code.text) > longest else code
        self.results = [self._codes[expression].text for expression in expressions]

    def _named(self, code: Code) -> Code:
        name = next(self._spare)
        self.lines.append(f"{name} = {code.text}")
        return Code(name)

    def _write(self, item: Node) -> Code:
        args = [self._codes[arg] for arg in item.args]
        if item.args and not item.names:
            # Python's own arithmetic would raise, or go complex, where numpy's does not.
            value = self._constants.operand(item)
            is_power = item.op == "power" and item.args[0] is not E
            if not abs(value) < _EXACT or (is_power and split_exponent(item)[1] not in (-1, 0.5)):
                return _signed(literal(value))
        match item.op:
            case "number":
                return _number(item.value)
            case "constant":
                return Code("np.e" if item is E else "np.pi")
            case "variable":
                return Code(self._names[item.value])
            case "group":
                return args[0]
            case "sum":
                return self._sum(args)
            case "product":
                return self._product(item.args)
            case "power" if item.args[0] is E:
                exponent = f"np.minimum({args[1].text}, 600)" if self._caps_exp else args[1].text
                return Code(f"np.exp({exponent})")
            case "power" if item.args[1].op == "number":
                return _power(args[0], item.args[1].value)
            case "power":
                return Code(f"{args[0].within(ATOM)}**{args[1].within(ATOM)}", POWER)
        usual = f"np.{FUNCTIONS[item.op].on_array.__name__}({{}})", ATOM
        call, binding = _CALLS.get(item.op, usual)
        return Code(call.format(", ".join(arg.text for arg in args)), binding)

    def _sum(self, terms: list[Code]) -> Code:
        text = terms[0].text
        for term in (term.within(PRODUCT) for term in terms[1:]):
            if len(text) > _WORTH_A_NAME and len(text + term) > WIDTH - 16:
                text = self._named(Code(text)).text
            text += f" - {term[1:]}" if term.startswith("-") else f" + {term}"
        return Code(text, SUM)

    def _product(self, factors: Sequence[Node]) -> Code:
        sign, text = "", ""
        for factor in sorted(factors, key=lambda factor: split_exponent(factor)[1] < 0):
            base, exponent = split_exponent(factor)
            if len(text) > _LONG:
                text = self._named(Code(text)).text
            if exponent < 0 and (base.names or exponent == -1):
                text = f"{text or 1} / {_power(self._codes[base], -exponent).within(POWER)}"
            elif factor.value == -1:
                sign = "" if sign else "-"
            elif factor.value != 1:
                code = self._codes[factor]
                text = f"{text} * {code.within(POWER)}" if text else code.within(PRODUCT)
        return Code((sign + (text or "1")).removeprefix("--"), PRODUCT)


def _signed(text: str) -> Code:
    return Code(text, PRODUCT if text.startswith("-") else ATOM)


def _number(value: Rational) -> Code:
    decimal = literal(to_float(value))
    if max(abs(value.numerator), value.denominator) >= _EXACT:
        return _signed(decimal)
    if value.denominator == 1:
        return _signed(str(value))
    if Fraction(decimal) == value:
        return _signed(decimal)
    return Code(f"{value.numerator} / {value.denominator}", PRODUCT)


def _power(base: Code, exponent: Rational) -> Code:
    top, bottom = exponent.numerator, exponent.denominator
    if exponent == 1:
        return base
    if exponent < 0:
        return Code(f"1 / {_power(base, -exponent).within(POWER)}", PRODUCT)
    if top == 1 and bottom <= 3:
        return Code(f"np.{'sqrt' if bottom == 2 else 'cbrt'}({base.text})")
    raised = f"**{_number(exponent).within(ATOM)}"
    if bottom == 1 or bottom % 2 == 0:
        return Code(base.within(ATOM) + raised, POWER)
    # An odd root of a negative number is real.
    size = f"np.abs({base.text}){raised}"
    return Code(f"np.copysign({size}, {base.text})") if top % 2 else Code(size, POWER)
