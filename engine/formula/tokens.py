"""Typed text to tokens, each of which remembers where it stood."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.formula.functions import NEED_BRACKETS, SPELLINGS
from engine.formula.names import GREEK, NameSplitter

LONGEST = 2000
BRACKETS = {"(": ")", "[": "]", "{": "}"}

_SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿˣʸᵗ", "0123456789+-()nxyt", strict=True))
_LOOK_ALIKES = {
    typed: meant
    for meant, others in {
        "-": "−–—‐‑",
        "*": "×·⋅∙•∗✕・",
        "/": "÷∕⁄",
        "^": "ˆ∧",
        "|": "∣丨",
        ".": "。",
        "[": "【〔",
        "]": "】〕",
        " ": "\u200b\u2061\u2062\ufeff",
    }.items()
    for typed in others
}
_PATTERN = re.compile(
    r"""(?P<skip> \s+ | \b(?:np|numpy|math)\.(?=[a-z]) | \\(?:left|right)\b )
    | (?P<number> (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? )
    | (?P<power> \*\* | \.?\^ | …… )  # a Chinese keyboard writes ^ as ……
    | (?P<times> \.?\* | \\(?:cdot|times) )
    | (?P<over> \.?/ )
    | (?P<sign> [-+=,|()\[\]{}] )
    | (?P<function> [√∛] | \\frac )
    | (?P<fraction> [½⅓⅔¼¾] )
    | (?P<raised> [⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿˣʸᵗ]+ )
    | (?P<quoted> `(?:[^`]|``)+` | "[^"]+" | “[^”]+” )
    | (?P<word> \\? (?P<letters> log1p | Δ?[A-Za-z]+ | [Α-ω] | [^\W\d_A-Za-zΑ-ω²³¹¼-¾ʰ-˿ᵗ⁰-⅟]+ )
        (?P<index> _\{\w+\} | _?[0-9]+(?!\.[0-9]) | (?:_[A-Za-z][A-Za-z0-9]*)+ )? )
    """,
    re.VERBOSE,
)
_SIGNS = {"power": "^", "times": "*", "over": "/"}


class Token(NamedTuple):
    kind: str  # "number", "name", "column", "constant", "function", "end", or the sign itself
    text: str
    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def tokenize(text: str, columns: Collection[str] = ()) -> list[Token]:
    """Names of `columns` are kept whole, whatever they contain."""
    if len(text) > LONGEST:
        message = _("A formula can have at most {limit:,} characters.")
        raise InputError(message.format(limit=LONGEST), span=(LONGEST, len(text)))
    return [*_Scanner(text, columns).tokens(), Token("end", "", len(text), len(text))]


def _plain(text: str) -> str:
    """Full-width and mathematical letters as ordinary ones, with every position unchanged."""

    def plain(character: str) -> str:
        usual = unicodedata.normalize("NFKC", character)
        usual = usual if len(usual) == 1 and character not in _SUPERSCRIPTS else character
        return _LOOK_ALIKES.get(usual, usual)

    return text if text.isascii() else "".join(map(plain, text))


class _Scanner:
    def __init__(self, typed: str, columns: Collection[str]):
        self._typed = typed
        self._text = text = _plain(typed)
        self._all_columns = columns
        # Where two columns look alike, the one typed exactly wins.
        likely = sorted(columns, key=lambda name: (len(name), name in typed), reverse=True)
        self._columns = [(_plain(name), name) for name in likely if name[:1].isalpha()]
        self._columns = [pair for pair in self._columns if pair[0] in text]
        alone = re.findall(r"(?<![A-Za-z])(?:sin(?=t))?([A-Za-z])(?![A-Za-z])", text)
        declared = re.match(r"\s*\w\s*\(([\w\s,]*)\)\s*=", text)
        main = [name for plain, name in self._columns] if columns else [*"xyzt"]
        self._splitter = NameSplitter(
            main + (re.findall("[A-Za-z]+", declared[1]) if declared else []),
            set(alone) - {"e"} | {name for name in main if columns},
        )

    def tokens(self) -> Iterator[Token]:
        position = 0
        while position < len(self._text):
            found = self._column_at(position) or self._tokens_at(position)
            yield from (token for token in found if token.kind != "skip")
            position = found[-1].end

    def _column_at(self, start: int) -> list[Token]:
        for plain, name in self._columns:
            if self._text.startswith(plain, start):
                end = start + len(plain)
                runs_on = re.match(r"[A-Za-z0-9][A-Za-z0-9_]|[^\x00-⿿]{2}", self._text[end - 1 :])
                called = plain.lower() in SPELLINGS and self._next(end) in BRACKETS
                if not runs_on and not called:
                    return [Token("column", name, start, end)]
        return []

    def _next(self, position: int) -> str:
        return self._text[position:].lstrip()[:1]

    def _tokens_at(self, start: int) -> list[Token]:
        match = _PATTERN.match(self._text, start)
        if not match:
            message = _("“{character}” has no meaning in a formula.")
            raise InputError(message.format(character=self._typed[start]), span=(start, start + 1))
        kind, text, span = str(match.lastgroup), match[0], match.span()
        if kind == "word":
            return self._word(match)
        if kind == "quoted":
            name = self._typed[start + 1 : match.end() - 1]
            name = name.replace("``", "`") if text[0] == "`" else name
            return [Token("column" if self._all_columns else "name", name, *span)]
        if kind in ("raised", "fraction"):
            meant = unicodedata.normalize("NFKC", text)
            inner = tokenize(f"^({meant})" if kind == "raised" else f"({meant})")[:-1]
            return [Token(token.kind, token.text, *span) for token in inner]
        if kind == "function":
            return [Token(kind, {"√": "sqrt", "∛": "cbrt"}.get(text, "frac"), *span)]
        return [Token(text if kind == "sign" else _SIGNS.get(kind, kind), text, *span)]

    def _word(self, match: re.Match[str]) -> list[Token]:
        letters, index = match["letters"], match["index"] or ""
        start, end = match.span("letters")
        pieces = [letters]
        if letters.isascii():
            raised = self._next(end) in _SUPERSCRIPTS or self._text.startswith(("^", "**"), end)
            named_index = index[1:2].isalpha()
            pieces = pieces if named_index else self._splitter.split(letters, raised)
        if len(pieces) == 2 and pieces[0] == pieces[1] in self._all_columns:
            pieces = [letters]  # yy is far likelier a slip than y squared
        tokens = []
        for piece in pieces:
            tokens.append(self._name(piece, start, start + len(piece)))
            start += len(piece)
        last, subscript = tokens[-1], index.strip("_{}")
        # The digits of sin2x begin an argument, but those of log3(x) or exp2(x) end a name.
        attached = index.startswith("_") or self._next(match.end()) in BRACKETS
        if pieces[-1].lower() == "log" and subscript in ("2", "10"):
            tokens[-1] = Token("function", "log" + subscript, last.start, match.end())
        elif pieces[-1].lower() == "log" and index and attached:
            tokens[-1] = Token("function", "log_" + subscript, last.start, match.end())
        elif index and (last.kind != "function" or attached):
            whole = pieces[-1] + (subscript if subscript.isdigit() else "_" + subscript)
            tokens[-1] = self._name(whole, last.start, match.end())
        return tokens

    def _name(self, name: str, start: int, end: int) -> Token:
        if name.lower() in SPELLINGS:
            return Token("function", SPELLINGS[name.lower()], start, end)
        if name in self._all_columns:
            return Token("column", name, start, end)
        if name.lower() in NEED_BRACKETS and self._next(end) in BRACKETS:
            return Token("function", name.lower(), start, end)
        if name == "e" or GREEK.get(name.lower(), name) == "π":
            return Token("constant", "e" if name == "e" else "π", start, end)
        return Token("name", name, start, end)
