"""One step with its numbers filled in, so that it can be checked by hand."""

import re
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.optimize.history import STATE_WIDTH, Trace
from engine.optimize.lane import Lane
from engine.optimize.runs.tuning import SYMBOLS

SHOWN = 6  # coordinates
_LOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_HIGH = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SYMBOL = re.compile(r"[a-zŝηβρελ][\u0302₂]?")


@np.errstate(all="ignore")
def worked_step(lane: Lane, names: Sequence[str], step: int) -> list[str]:
    """Lines such as "x₁ = 1 − 0.01 × 3 = 0.97", in the space that descent works in."""
    trace = lane.history.trace.up_to(step)
    step, x = trace.last_step, trace.points[-1]
    shown = [_at_step(name, step) for name in names[:SHOWN]]
    if note := _why_no_sums(lane, trace):
        lines = [note, *(f"{name} = {_plain(a)}" for name, a in zip(shown, x, strict=False))]
    elif lane.method.family == "chance":
        moves = zip(shown, trace.points[-2], x, strict=False)
        lines = [f"{name} = {_term(a)} + {_term(b - a)} = {_plain(b)}" for name, a, b in moves]
    else:
        groups = [_sums(lane, trace, place, name) for place, name in enumerate(shown)]
        if len(groups) == 1:
            lines = groups[0]
        elif len(groups[0]) == 2:  # a lone gradient is plain from the line that uses it
            lines = [group[1] for group in groups]
        else:
            headings = (_("For {name}:").format(name=name) for name in names)
            lines = [line for group in groups for line in (next(headings), *group)]
    return lines + ["…"] * (len(x) > SHOWN)


@np.errstate(all="ignore")
def carried_to(lane: Lane, trace: Trace) -> Vector | None:
    """Where momentum alone would have taken the last step. The gradient gave the rest of it."""
    if not lane.method.momentum or trace.size > STATE_WIDTH or _why_no_sums(lane, trace):
        return None
    tuning, place = lane.spec.tuning, lane.method.state.index(lane.method.momentum)
    before, after = trace.points[-2:]
    shrunk = before * (1 - trace.rates[-1] * tuning.get("weight_decay", 0))
    share = tuning["beta"] * trace.state(-2)[place] / trace.state(-1)[place]
    return shrunk + np.nan_to_num(share, posinf=0, neginf=0) * (after - shrunk)


def _why_no_sums(lane: Lane, trace: Trace) -> str:
    if trace.last_step == 0:
        return _("This is the start.")
    if trace.steps[-2] != trace.last_step - 1:
        return _("The step before this one was not kept, since the run or the table is very long.")
    if np.isnan(trace.rates[-1]):
        return _("It went back to the best point so far.")
    if lane.method.family == "chance" and (trace.points[-1] == trace.points[-2]).all():
        return _("The try was refused, so the point stays.")
    return ""


def _sums(lane: Lane, trace: Trace, place: int, name: str) -> list[str]:
    """The method's own equation, for one coordinate, with the recorded numbers in its symbols."""
    symbols, step = [*lane.method.state, "x"], trace.last_step
    known, new = (
        dict(zip(symbols, [*trace.state(row)[:, place], trace.points[row, place]], strict=True))
        for row in (-2, -1)
    )
    known |= {SYMBOLS[key]: value for key, value in lane.spec.tuning.items()}
    known["η"] = trace.rates[-1]
    lines = []
    for symbol, right in lane.method.assignments:
        if "∇" not in right:
            right = _SYMBOL.sub(lambda found: _filled(found, known), right)
            right = right.replace("·", " × ").replace("ᵏ", str(step).translate(_HIGH))
        known[symbol] = new[symbol]
        left = name if symbol == "x" else symbol
        lines.append(f"{left} = {'' if '∇' in right else f'{right} = '}{_plain(new[symbol])}")
    return lines


def _filled(found: re.Match[str], known: dict[str, float]) -> str:
    before, after = found.string[: found.start()], found.string[found.end() :]
    if found[0] not in known or before[-1:].isalpha() or re.match("[a-z]", after):
        return found[0]  # a letter of a word, such as "sign"
    number = known[found[0]]
    is_raised = after.startswith(("²", "ᵏ")) or before.endswith("√")
    if is_raised and "e" in _plain(number):
        return f"({_plain(number)})"
    return _term(number) if before or is_raised else _plain(number)


def _at_step(name: str, step: int) -> str:
    if len(name) == 1:
        return name + str(step).translate(_LOW)
    return f"{name}⁽{str(step).translate(_HIGH)}⁾"


def _plain(number: float) -> str:
    return rounded(number, 7).replace("-", "−")


def _term(number: float) -> str:
    return f"({_plain(number)})" if number < 0 else _plain(number)
