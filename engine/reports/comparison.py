"""Which of several runs won, and why."""

from engine.core.i18n import _, counted
from engine.core.numerals import apart
from engine.core.wording import listed
from engine.optimize.diagnosis.outcome import Outcome
from engine.problems.result import Result, RunResult

SAME_HEIGHT = 1e-6  # of the whole fall from the start; two minima nearer than this are as good


def comparison(result: Result) -> str:
    """A lower valley beats a higher one, converging beats not, and then fewer steps win."""
    if len(result.verdicts) < 2:
        return ""
    sound = [run for run in result.runs if run.outcome not in (Outcome.DIVERGED, Outcome.UNDEFINED)]
    if not sound:
        return _("No run won: each diverged or left the function's domain.")
    lowest, *higher = sorted(sound, key=lambda run: run.value)
    fall = lowest.lane.objective.value_to_user(lowest.trace.values[0]) - lowest.value
    as_low = [run for run in sound if run.value - lowest.value <= SAME_HEIGHT * abs(fall)]
    if winners := [run for run in as_low if run.outcome is Outcome.CONVERGED]:
        return _quickest(sorted(winners, key=lambda run: run.trace.last_step), sound)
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
    first, *others = winners
    count = first.trace.last_step
    steps = counted("{count:,} step", "{count:,} steps", count)
    if tied := [run.label for run in others if run.trace.last_step == count]:
        message = _("A tie: {names} each converged in {steps}.")
        names = [_("“{name}”").format(name=name) for name in (first.label, *tied)]
        return message.format(names=listed(names, 4), steps=steps)
    if others:
        message = _("“{winner}” won: it converged in {steps}, against {count:,} for “{other}”.")
        second = others[0]
        facts = {"count": second.trace.last_step, "other": second.label}
        return message.format(winner=first.label, steps=steps, **facts)
    if higher := [run for run in sound if run.outcome is Outcome.CONVERGED and run is not first]:
        message = _(
            "“{winner}” won: it found a lower minimum, {low}, against {high} for “{other}”."
        )
        return _by_height(message, first, min(higher, key=lambda run: run.value))
    message = _("“{winner}” won: it alone converged, in {steps}.")
    return message.format(winner=first.label, steps=steps)


def _by_height(message: str, winner: RunResult, other: RunResult) -> str:
    low, high = apart([winner.value, other.value], 4)
    return message.format(winner=winner.label, low=low, high=high, other=other.label)
