"""Each ending in plain words: what happened, why, and the change that puts it right."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import N_, _, counted, in_a_row
from engine.core.numerals import apart, rounded
from engine.optimize.curvature import Stiffness, stiffness_at
from engine.optimize.diagnosis.outcome import Cause, Ending, Outcome
from engine.optimize.diagnosis.stationary_kinds import Shape
from engine.optimize.explain.trial_runs import better_start, minimum_from
from engine.optimize.methods.registry import NEWTON, PLAIN
from engine.optimize.precision import LAST_DIGIT
from engine.optimize.race import Lane, Race

CLOSE = 1e-3  # the relative error at which a run that is too slow is at least close
FAR_OFF = 0.1  # and that at which it has hardly begun
FLATTENED = 1e-9  # of the curvature at the start; a minimum with less, as of x⁴, limits no rate
NARROW = 1000  # past this condition number, no fixed rate is a good one
BEYOND_TELLING = 1e30  # steps; an estimate past this only says that the curvature is zero
FULL_RUN = {"steps": None, "stop": "gradient", "tolerance": None}


@dataclass(frozen=True)
class Fix:
    """A button that changes the settings so that the run would succeed."""

    label: str
    changes: dict[str, Any]  # to the problem's settings


@dataclass(frozen=True)
class Verdict:
    """What to tell the user about one run. A problem may add to it, or put its own reasons."""

    outcome: Outcome
    headline: str
    details: tuple[str, ...] = ()
    fix: Fix | None = None
    answer: str = ""  # where it ended, or how well it agrees with the reference

    @property
    def explanation(self) -> str:
        return in_a_row(filter(None, [self.answer, *self.details]))

    @property
    def message(self) -> str:
        return in_a_row(filter(None, [self.headline, self.explanation]))


_HEADLINES = {
    Cause.MINIMUM: N_("Converged in {steps}."),
    Cause.SLOW: N_("Too slow: not converged after {steps}."),
    Cause.STALLED: N_("Not converged: it stalled after {steps}."),
    Cause.BOUNCING: N_("Oscillating: it had not settled after {steps}."),
    Cause.OVERSHOOT: N_("Diverged after {steps}."),
    Cause.BOTTOMLESS: N_("Diverged: the function has no lowest value in that direction."),
    Cause.FALSE_BOTTOM: N_("Not a minimum."),
    Cause.BAD_START: N_("The function, or its slope, is not defined at the start."),
    Cause.LEFT_DOMAIN: N_("It left the function's domain after {steps}."),
    Cause.DOMAIN_EDGE: N_("It ran into the edge of the function's domain."),
    Cause.LOOSE_RULE: N_("Not converged: the stopping rule ended it after {steps}."),
    Cause.INTERRUPTED: N_("Stopped after {steps}, before it converged."),
}

_SHAPES = {
    Shape.MAXIMUM: N_("The slope is zero here, so descent cannot move, but it is a local maximum."),
    Shape.SADDLE: N_(
        "The slope is zero here, but it is a saddle: the ground rises one way and falls another."
    ),
    Shape.SHELF: N_("The slope is zero here, but the function goes on falling on one side."),
    Shape.PLATEAU: N_("The function is flat here, so there is no slope to follow."),
}


def digits_of(error: float) -> int:
    """The correct digits that a relative error amounts to."""
    return 15 if error <= LAST_DIGIT else max(0, math.floor(-math.log10(min(error, 1.0))))


def point_text(point: Vector) -> str:
    numbers = ", ".join(rounded(value, 6) for value in point[:6])
    return numbers if len(point) == 1 else f"({numbers}{', …' * (len(point) > 6)})"


@np.errstate(all="ignore")
def judge(race: Race, lane: Lane, ending: Ending) -> Verdict:
    """The verdict that any problem can give, from the run and the objective alone."""
    steps = counted("{count:,} step", "{count:,} steps", lane.history.trace.last_step)
    headline = _(_HEADLINES[ending.cause])
    if ending.cause is Cause.SLOW and (_is_hovering(lane) or ending.error < CLOSE):
        headline = _("Close, but not converged after {steps}.")
    headline = headline.format(steps=steps)
    details, fix = _explain(race, lane, ending)
    return Verdict(ending.outcome, headline, tuple(details), fix)


def _explain(race: Race, lane: Lane, ending: Ending) -> tuple[list[str], Fix | None]:
    match ending.cause:
        case Cause.MINIMUM | Cause.INTERRUPTED:
            return [], None
        case Cause.FALSE_BOTTOM:
            return [_(_SHAPES[ending.shape or Shape.PLATEAU])], _move_start(race)
        case Cause.BAD_START:
            return [_("Start where it has a finite value and slope.")], _move_start(race)
        case Cause.BOTTOMLESS if (passed := minimum_from(race.objective, race.start)) is not None:
            reason = _("Its steps were so long that they carried it past the minimum at {point}.")
            safer = FULL_RUN | race.settings.rate_change(PLAIN.key, None)
            safer["methods"] = (PLAIN.key,)
            point = point_text(race.objective.to_user(passed))
            return [reason.format(point=point)], Fix(_("Use plain descent on auto"), safer)
        case Cause.BOTTOMLESS:
            return [_("It keeps falling, so no learning rate can help.")], _move_start(race, True)
        case Cause.DOMAIN_EDGE:
            reason = _("The function falls right up to where it stops being defined.")
            return [reason], _move_start(race, True)
        case Cause.LEFT_DOMAIN:
            reason = _("A step landed where the function is not defined. The auto rate backs off.")
            return [reason], _auto_rate(race, lane)
        case Cause.LOOSE_RULE:
            reason = _("The tolerance was met while the minimum was still some way off.")
            if lane.typed_rate and ending.error > FAR_OFF:  # its steps were too short to notice
                return [reason, *rate_advice(race, lane)], _better_rate(race, lane)
            return [reason], Fix(_("Use the automatic stopping rule"), FULL_RUN)
        case Cause.OVERSHOOT if lane.batched:
            reason = _("The rate is too large for batches of this size, so each step overshoots.")
            return [reason, *rate_advice(race, lane)], _auto_rate(race, lane)
        case Cause.OVERSHOOT:
            reason = _("The rate is too large: each step overshoots by more than the last.")
            return [reason, *rate_advice(race, lane)], _better_rate(race, lane)
    if _is_hovering(lane):
        return _batch_noise(race, lane)
    if ending.cause is Cause.BOUNCING:
        reason = _("The steps are too long, so they jump to and fro across the minimum.")
        return [reason, *rate_advice(race, lane)], _better_rate(race, lane)
    return _slowness(race, lane, ending)


def _is_hovering(lane: Lane) -> bool:
    """Whether mini-batch noise, rather than distance, is what keeps a run from the minimum."""
    values = lane.history.trace.values
    late = np.array_split(values[-max(len(values) // 4, 8) :], 2)
    return lane.batched and bool(late[0].mean() - late[-1].mean() < 3 * late[-1].std())


def _batch_noise(race: Race, lane: Lane) -> tuple[list[str], Fix | None]:
    if lane.typed_rate:
        reason = _("Each mini-batch pulls a different way, so a fixed rate never settles.")
        return [reason], _auto_rate(race, lane)
    reason = _(
        "The rate decays so that the batches' noise averages out, "
        "but each further digit takes a hundred times the steps."
    )
    return [reason], Fix(_("Use the full batch"), {"batch": None, "steps": None})


def _slowness(race: Race, lane: Lane, ending: Ending) -> tuple[list[str], Fix | None]:
    method, rate = lane.method, lane.typed_rate
    stiffness = stiffness_at(race.objective, lane.answer().points[-1])
    details = []
    if method.family == "chance":
        details.append(_("Random tries seldom land lower once the minimum is near."))
    elif stiffness and NARROW < stiffness.condition < 1 / LAST_DIGIT:
        message = _("The valley is long and narrow (condition number {condition}).")
        details.append(message.format(condition=rounded(stiffness.condition)))
    elif ending.cause is Cause.STALLED:
        details.append(_("Its steps no longer lower the value."))
    else:
        details.append(_("It had not yet reached the minimum."))
    deciding = _deciding_stiffness(race) if method.is_plain and rate and not lane.batched else None
    needed = deciding.steps_for(6, rate) if deciding and rate else math.inf
    if 2 * lane.history.trace.last_step < needed < BEYOND_TELLING:
        message = _("At this rate, six digits take about {count} steps.")
        details.append(message.format(count=rounded(needed, 1)))
    if rate:
        return details + rate_advice(race, lane), _better_rate(race, lane)
    if ending.cause is Cause.SLOW and race.settings.steps and race.settings.steps < 10_000:
        return details, Fix(_("Lift the step limit"), FULL_RUN)
    if method.uses_hessian:
        return details, _move_start(race, True)
    return details, Fix(_("Use Newton's method"), FULL_RUN | {"methods": (NEWTON.key,)})


def rate_advice(race: Race, lane: Lane) -> list[str]:
    """The largest stable rate and the best one, for the methods that the Hessian tells it of."""
    method = lane.method
    if not method.stability or not (stiffness := _deciding_stiffness(race)):
        return []
    limit = stiffness.stable_rate * method.stability(race.settings.tuning_of(method.key))
    if not method.is_plain or lane.batched:
        return [_("Here the rate must be below {limit}.").format(limit=rounded(limit))]
    if lane.typed_rate and stiffness.condition > NARROW:
        message = _(
            "Here the rate must be below {limit}, and the best fixed rate is just under it."
        )
        return [message.format(limit=rounded(limit))]
    message = (
        _("Here the rate must be below {limit}, and the best fixed rate is {best}.")
        if lane.typed_rate
        else _("A fixed rate would have to be below {limit}; the best is {best}.")
    )
    highest, best = apart([limit, stiffness.best_rate])
    return [message.format(limit=highest, best=best)]


def _deciding_stiffness(race: Race) -> Stiffness | None:
    """The curvature at the minimum that the run should reach, which a rate must suit to settle."""
    objective = race.objective
    if objective.is_plain:
        return stiffness_at(objective, race.start)
    minimum = minimum_from(objective, race.start)
    stiffness = None if minimum is None else stiffness_at(objective, minimum)
    at_start = stiffness_at(objective, race.start)
    is_flat_there = stiffness and at_start and stiffness.greatest < FLATTENED * at_start.greatest
    return None if is_flat_there else stiffness


def _better_rate(race: Race, lane: Lane) -> Fix:
    stiffness = stiffness_at(race.objective, race.start) if race.objective.is_quadratic else None
    if not lane.method.is_plain or not stiffness or stiffness.condition > NARROW / 10:
        return _auto_rate(race, lane)
    best = rounded(stiffness.best_rate)
    changes = race.settings.rate_change(lane.method.key, float(best))
    return Fix(_("Use rate {rate}").format(rate=best), FULL_RUN | changes)


def _auto_rate(race: Race, lane: Lane) -> Fix:
    return Fix(_("Use the auto rate"), FULL_RUN | race.settings.rate_change(lane.method.key, None))


def _move_start(race: Race, only_to_a_minimum: bool = False) -> Fix | None:
    objective = race.objective
    start = better_start(objective, race.start)
    if start is None:
        return None
    if only_to_a_minimum and minimum_from(objective, objective.from_user(start)) is None:
        return None
    label = _("Start from {point}").format(point=point_text(start))
    return Fix(label, {"start": tuple(start.tolist())})
