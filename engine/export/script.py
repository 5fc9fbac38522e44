"""A short numpy script that repeats a run of plain descent."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path
from typing import Any

from engine.core.atomic import atomic
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.numerals import rounded
from engine.core.progress import Progress, unwatched
from engine.export.script_objectives import Data, Listing, listing_of
from engine.export.source import array, comment, listed, literal
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.race import Lane, Race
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


def write_script(path: str | Path, result: Result, progress: Progress = unwatched) -> None:
    """A large table goes into a new file beside the script."""
    problem, race = result.problem, result.race
    lane = next((lane for lane in race.lanes if lane.method.is_plain), None)
    if lane is None:
        message = _("The script repeats plain descent. Tick “Gradient descent” and run again.")
        raise InputError(message, "methods")
    listing = listing_of(problem, lane)
    data = listing.data
    with ExitStack() as drafts:  # both appear at the end, or neither
        script, beside = drafts.enter_context(atomic(path)), None
        if data and data.length > min(MOST_INLINE_ROWS, MOST_INLINE_CELLS // len(data.names)):
            beside = _unused_path(script.parent, f"{Path(path).stem}-data")
            _write_rows(drafts.enter_context(atomic(beside)), data, progress)
        script.write_text(_script(problem, race, lane, listing, beside), encoding="utf-8")
        progress(1.0)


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


def _script(
    problem: Problem[Any], race: Race, lane: Lane, listing: Listing, beside: Path | None
) -> str:
    body = [*listing.paragraphs, *_descent(race, lane), _ending(problem, lane, listing)]
    imports = ["import math"] * any("math.erf" in paragraph for paragraph in body)
    imports += ["from pathlib import Path"] * bool(beside)
    paragraphs = [
        comment(_("Gradient descent, as Descent Lab ran it. This script needs only numpy.")),
        "\n".join(imports),
        "import numpy as np",
        f"problem = {problem.statement()[0]!r}",
        _loading(listing.data, beside) if listing.data else "",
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


def _descent(race: Race, lane: Lane) -> Iterator[str]:
    """The record of the run shows what the automatic rate came to: fixed, falling or measured."""
    trace = lane.history.trace
    rates = trace.rates[1:]
    first = lane.typed_rate or (rates[0] if len(rates) else 0.0)
    is_fixed = (rates == first).all()
    opening = f"point = {array(race.start)}\nrate = {literal(first)}"
    if not is_fixed and not lane.batched:
        yield from _measured_descent(race, lane, opening)
        return

    lines = [opening, f"steps = {trace.last_step}"]
    loop, rate, rows = ["for step in range(steps):"], "rate", ""
    if lane.batched:
        lines.append(f"random = np.random.default_rng({race.settings.seed})")
        loop.append(comment(_("A mini-batch: rows drawn at random, with replacement."), 4))
        loop.append(f"    rows = random.integers(len(y), size={race.objective.batch})")
        rows = ", rows"
    if not is_fixed:
        lines.append(comment(_("The rate falls, which averages the batches' noise away.")))
        lines.append(f"halved_by = {rates[1] / (first - rates[1]):.10g}")
        rate = "rate / (1 + step / halved_by)"
    loop.append(f"    point = point - {rate} * gradient(point{rows})")
    yield "\n".join(lines)
    yield "\n".join(loop)


def _measured_descent(race: Race, lane: Lane, opening: str) -> Iterator[str]:
    trace = lane.history.trace
    steps, tolerance = trace.last_step, 0.0
    # This rule magnifies rounding, so the script may need more steps to get as far as the app did.
    flat = float(f"{1.1 * trace.slopes.min():.2g}")
    has_converged = lane.ending and lane.ending.outcome is Outcome.CONVERGED
    if has_converged and race.settings.tolerance is None and flat < 1e-6 * trace.slopes[0]:
        steps, tolerance = min(4 * steps, lane.limit), flat

    yield _GOES_DOWN.format(
        purpose=comment(_("Whether a step at this rate lowers f by enough (Armijo, 1966).")),
        rounding=comment(_("Rounding hides so small a change in f, so the slope decides."), 8),
    )
    yield f"{opening}\nsteps, tolerance = {steps}, {literal(tolerance)}"
    why = _(
        "The automatic rate is one over the curvature met in the last step (Barzilai and "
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
            f"names = {listed([*map(repr, problem.names)])}",
            f"for name, value in zip(names, {listing.answer}):",
            '    print(name, "=", value)',
            f"print({problem.value_name + ' ='!r}, {listing.value})",
        ]
    )
