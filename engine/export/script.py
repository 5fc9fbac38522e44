"""A short numpy script that repeats the runs of a race."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path
from typing import Any

from engine.core.atomic import atomic
from engine.core.errors import InputError
from engine.core.i18n import _, in_a_row
from engine.core.numerals import rounded
from engine.core.progress import Progress, unwatched
from engine.export.script_objectives import Data, Listing, listing_of
from engine.export.script_rules import sources_of
from engine.export.source import CodeWriter, array, comment, listed, literal
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.lane import Lane
from engine.optimize.methods.registry import ADAPTIVE
from engine.optimize.objective import Objective
from engine.optimize.runs.schedule import NAMES, formula_of
from engine.problems.base import Problem
from engine.problems.result import Result

MOST_INLINE_ROWS, MOST_INLINE_CELLS = 60, 400
_BLOCK_CELLS = 10_000

_GOES_DOWN = """\
{purpose}
def goes_down(point, g, rate):
    new = point - rate * g
    rise, slope = f(new) - f(point), gradient(new) @ g
    if not np.isfinite(rise + slope):
        return False
    if abs(rise) <= 1e-10 * abs(f(point)) or np.allclose(new, point, 1e-6, 0):
{rounding}
        return slope >= -0.999 * (g @ g)
    return rise <= -1e-4 * rate * (g @ g)"""

_MEASURED_LOOP = """\
g, step, reach = gradient(point), 0, 0
while step < steps and np.linalg.norm(g) > tolerance:
    while rate > 0 and not goes_down(point, g, rate):
        rate /= 2
    new = point - rate * g
    move, turn = new - point, gradient(new) - g
    point, g, step = new, gradient(new), step + 1
    rate = (move @ turn) / (turn @ turn)
{reach}
    reach = max(reach, 2 * np.linalg.norm(move))
    if not 0 < rate * np.linalg.norm(g) < reach:
        rate = reach / np.linalg.norm(g)"""


_BATCHES = {
    "shuffle": """\
def shuffle(size):
    while True:
        yield from np.split(random.permutation(len(y)), range(size, len(y), size))""",
    "order": """\
def order(size):
    while True:
        yield from np.split(np.arange(len(y)), range(size, len(y), size))""",
    "replace": """\
def replace(size):
    while True:
        yield random.integers(len(y), size=size)""",
}


def write_script(path: str | Path, result: Result, progress: Progress = unwatched) -> None:
    """A large table goes into a new file beside the script."""
    problem = result.problem
    groups: dict[Objective, list[Lane]] = {}
    for lane in filter(_is_repeatable, result.race.lanes):
        groups.setdefault(lane.objective, []).append(lane)
    if not groups:
        message = _(
            "The script repeats runs that have a rate, and adaptive descent. There is none."
        )
        raise InputError(message, "methods")
    sections = [(listing_of(problem, lanes), lanes) for lanes in groups.values()]
    data = sections[0][0].data
    with ExitStack() as drafts:  # both appear at the end, or neither
        script, beside = drafts.enter_context(atomic(path)), None
        if data and data.length > min(MOST_INLINE_ROWS, MOST_INLINE_CELLS // len(data.names)):
            beside = _unused_path(script.parent, f"{Path(path).stem}-data")
            _write_rows(drafts.enter_context(atomic(beside)), data, progress)
        script.write_text(_script(result, sections, beside), encoding="utf-8")
        progress(1.0)


def _is_repeatable(lane: Lane) -> bool:
    return lane.schedule is not None or lane.method is ADAPTIVE


def _unused_path(folder: Path, stem: str) -> Path:
    names = chain([stem], (f"{stem}-{copy}" for copy in count(2)))
    return next(path for name in names if not os.path.lexists(path := folder / f"{name}.csv"))


def _write_rows(path: Path, data: Data, progress: Progress) -> None:
    together = _BLOCK_CELLS // len(data.names) + 1
    with path.open("w", encoding="ascii") as file:
        for first in range(0, data.length, together):
            progress(first / data.length)
            rows = data.rows(slice(first, first + together)).tolist()
            file.writelines(",".join(map(repr, row)) + "\n" for row in rows)


def _script(result: Result, sections: list[tuple[Listing, list[Lane]]], beside: Path | None) -> str:
    problem, lanes, data = result.problem, result.race.lanes, sections[0][0].data
    rules = (lane.method.rule for lane in lanes if lane.schedule and lane.method.rule)
    body = [*dict.fromkeys(chain.from_iterable(map(sources_of, rules)))]
    body += dict.fromkeys(_BATCHES[lane.spec.sampling] for lane in lanes if lane.spec.batch)
    body.append(f"names = {listed([*map(repr, problem.names)])}")
    for listing, own in sections:
        body += listing.paragraphs
        body += [listing.hessian()] if any(lane.method.uses_hessian for lane in own) else []
        for lane in own:
            body += _run(lane, own, is_named=len(lanes) > 1)
            body.append(_ending(problem, lane, listing))
    imports = ["import itertools"] * any("itertools." in paragraph for paragraph in body)
    imports += ["import math"] * any("math." in paragraph for paragraph in body)
    imports += ["from pathlib import Path"] * bool(beside)
    opening = _("Gradient descent, as Descent Lab ran it. This script needs only numpy.")
    if left_out := [lane.method.name for lane in lanes if not _is_repeatable(lane)]:
        message = _("Methods that search for their own rate are left out: {names}.")
        opening = in_a_row([opening, message.format(names=", ".join(dict.fromkeys(left_out)))])
    paragraphs = [
        comment(opening),
        "\n".join(imports),
        "import numpy as np",
        f"problem = {problem.statement()[0]!r}",
        _loading(data, beside) if data else "",
        *body,
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _loading(data: Data, beside: Path | None) -> str:
    why = comment(_("The rows that were fitted. The last column is the one to predict."))
    lines = [why, f"columns = {listed([*map(repr, data.names)])}"]
    if beside:
        lines.append(f"file = Path(__file__).resolve().with_name({beside.name!r})")
        lines.append('data = np.loadtxt(file, delimiter=",", ndmin=2)')
    else:
        lines.append(f"data = {array(data.rows(slice(None)))}")
    return "\n".join(lines)


def _run(lane: Lane, beside: Sequence[Lane], is_named: bool) -> Iterator[str]:
    spec, steps = lane.spec, lane.history.trace.last_step
    lines = [f"print({lane.label!r})"] * is_named + [f"point = {array(lane.start)}"]
    if spec.is_random:
        lines.append(f"random = np.random.default_rng({spec.seed})")
    if spec.batch:
        lines.append(f"batches = {spec.sampling}({spec.batch})")
    elif any(other.spec.batch for other in beside):
        lines.append("batches = itertools.repeat(np.arange(len(y)))")
    if not lane.schedule or not lane.method.rule:
        first = lane.history.trace.rates[1] if steps else 0.0
        yield from _adaptive_descent(lane, "\n".join([*lines, f"rate = {literal(first)}"]))
        return
    lines += [f"steps = {steps}", *_rates(lane)]
    tuning = "".join(f", {name}={literal(value)}" for name, value in spec.tuning.items())
    walk = f"{lane.method.rule.__name__}(point, rates{tuning})"
    if lane.method.wanders:
        lines.append(f"limit = {lane.limit}")
        lines.append(f"point = min([point, *itertools.islice({walk}, steps)], key=f)")
    else:
        lines += [
            f"for point in {walk}:",
            comment(_("Print the point here to see each step."), 4),
            "    pass",
        ]
    yield "\n".join(lines)


def _rates(lane: Lane) -> list[str]:
    if not isinstance(rate := lane.spec.rate, str):
        return [f"rates = np.full(steps, {literal(rate or 0)})"]
    formula = formula_of(rate)
    code = CodeWriter([formula.expression], {name: name for name in NAMES})
    known = ["np.arange(steps, dtype=float)", literal(lane.limit), f"t // {lane.steps_in_an_epoch}"]
    lines = [
        f"{n} = {v}" for n, v in zip(NAMES, known, strict=True) if n in ("t", *formula.variables)
    ]
    return [*lines, *code.lines, f"rates = np.full(steps, {code.results[0]})"]


def _adaptive_descent(lane: Lane, opening: str) -> Iterator[str]:
    trace = lane.history.trace
    steps, tolerance = trace.last_step, 0.0
    # This rule magnifies rounding, so the script may need more steps to get as far as the app did.
    flat = float(f"{1.1 * trace.slopes.min():.2g}")
    has_converged = lane.ending and lane.ending.outcome is Outcome.CONVERGED
    if has_converged and lane.limits.tolerance is None and flat < 1e-6 * trace.slopes[0]:
        steps, tolerance = min(4 * steps, lane.limit), flat

    yield _GOES_DOWN.format(
        purpose=comment(_("Whether a step at this rate lowers f by enough (Armijo, 1966).")),
        rounding=comment(_("Rounding hides so small a change in f, so the slope decides."), 8),
    )
    yield f"{opening}\nsteps, tolerance = {steps}, {literal(tolerance)}"
    why = _(
        "The rate is one over the curvature met in the last step (Barzilai and "
        "Borwein, 1988), halved until the step goes down. This rule magnifies rounding, so a "
        "long run may drift from the app's path, step by step, on its way to the minimum."
    )
    reach = comment(_("No step is more than twice as long as the longest so far."), 4)
    loop = _MEASURED_LOOP.format(reach=reach)
    yield f'{comment(why)}\nnp.seterr(all="ignore")\n{loop}'


def _ending(problem: Problem[Any], lane: Lane, listing: Listing) -> str:
    found = ", ".join(rounded(value, 12) for value in problem.point(lane))
    return "\n".join(
        [
            comment(_("Descent Lab ended at {point}.").format(point=found)),
            f"for name, value in zip(names, {listing.answer}):",
            '    print(name, "=", value)',
            f"print({problem.value_name + ' ='!r}, {listing.value})",
        ]
    )
