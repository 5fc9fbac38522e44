"""Which of several runs won, and why."""

import numpy as np

from engine.core.i18n import _, counted
from engine.core.numerals import apart
from engine.core.wording import listed
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.explain.verdict import digits_of
from engine.problems.result import Result, RunResult

SAME_HEIGHT = 1e-6  # of the whole fall from the start; two minima nearer than this are as good
DIGITS = 6  # runs stop at different accuracies, so they are timed to the same one


def comparison(result: Result) -> str:
    """A lower valley beats a higher one, converging beats not, and then fewer steps win."""
    if len(result.verdicts) < 2:
        return ""
    sound = [run for run in result.runs if run.outcome not in (Outcome.DIVERGED, Outcome.UNDEFINED)]
    if not sound:
        return _("No run won: each diverged or left the function's domain.")
    lowest, *higher = sorted(sound, key=lambda run: run.value)
    fall = (
        max(run.lane.objective.value_to_user(run.trace.values[0]) for run in sound) - lowest.value
    )
    as_low = [run for run in sound if run.value - lowest.value <= SAME_HEIGHT * abs(fall)]
    if winners := [run for run in as_low if run.outcome is Outcome.CONVERGED]:
        return _quickest(winners, sound)
    if not higher:
        message = _("No run converged, and only “{winner}” stayed in bounds.")
        return message.format(winner=lowest.label)
    message = _("No run converged. “{winner}” got lowest: {low}, against {high} for “{other}”.")
    if settled := [run for run in higher if run.outcome is Outcome.CONVERGED]:
        message = _(
            "“{winner}” has not converged, but is lower than any run that has: {low}, against "
            "{high} for “{other}”."
        )
    return _by_height(message, lowest, (settled or higher)[0])


def _quickest(winners: list[RunResult], sound: list[RunResult]) -> str:
    errors = [run.lane.ending.error for run in winners if run.lane.ending]
    digits = min(DIGITS, digits_of(max(errors)))
    needed = {run: _steps_to(digits, run) for run in winners}
    first, *others = sorted(winners, key=needed.__getitem__)
    facts = {"digits": digits, "steps": _in_steps(needed[first])}
    if tied := [run.label for run in others if needed[run] == needed[first]]:
        message = _("A tie: {names} each had {digits} digits after {steps}.")
        names = [_("“{name}”").format(name=name) for name in (first.label, *tied)]
        return message.format(names=listed(names, 4), **facts)
    if others:
        message = _(
            "“{winner}” won: it had {digits} digits after {steps}, against {count:,} for “{other}”."
        )
        second = others[0]
        return message.format(winner=first.label, count=needed[second], other=second.label, **facts)
    if higher := [run for run in sound if run.outcome is Outcome.CONVERGED and run is not first]:
        message = _(
            "“{winner}” won: it found a lower minimum, {low}, against {high} for “{other}”."
        )
        return _by_height(message, first, min(higher, key=lambda run: run.value))
    message = _("“{winner}” won: it alone converged, in {steps}.")
    return message.format(winner=first.label, steps=_in_steps(first.trace.last_step))


@np.errstate(all="ignore")
def _steps_to(digits: int, run: RunResult) -> int:
    """After which it kept that many digits of its answer."""
    trace = run.lane.answer()
    errors = run.lane.checks.errors(run.lane.objective.to_user(trace.points), run.point)
    short = np.flatnonzero(errors[:-1] > 10.0**-digits)
    return int(trace.steps[short[-1] + 1]) if len(short) else 0


def _in_steps(count: int) -> str:
    return counted("{count:,} step", "{count:,} steps", count)


def _by_height(message: str, winner: RunResult, other: RunResult) -> str:
    low, high = apart([winner.value, other.value], 4)
    return message.format(winner=winner.label, low=low, high=high, other=other.label)
