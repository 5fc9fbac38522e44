"""How a run ended, from what it did and from the ground that it ended on."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import N_, _
from engine.optimize.diagnosis.local_checks import LocalChecks
from engine.optimize.diagnosis.stationary_kinds import Shape
from engine.optimize.diagnosis.stopping import StopReason
from engine.optimize.history import Trace
from engine.optimize.precision import VALUE_NOISE

NEAR = 1e-6  # the relative error that counts as converged
NEAR_BY_ROUNDING = 1e-5  # the same, when rounding in the formula allows no better
NEAR_BY_RULE = 1e-3  # the same, when the user's own tolerance ended the run
STILL = 1e-9  # of the point's size; a path no longer than this has not moved


class Outcome(StrEnum):
    CONVERGED = auto()
    STEP_LIMIT = auto()
    OSCILLATING = auto()
    DIVERGED = auto()
    NOT_A_MINIMUM = auto()
    UNDEFINED = auto()
    STOPPED = auto()

    @property
    def label(self) -> str:
        return _(_LABELS[self])


_LABELS = {
    Outcome.CONVERGED: N_("converged"),
    Outcome.STEP_LIMIT: N_("not converged"),
    Outcome.OSCILLATING: N_("oscillating"),
    Outcome.DIVERGED: N_("diverged"),
    Outcome.NOT_A_MINIMUM: N_("not a minimum"),
    Outcome.UNDEFINED: N_("undefined"),
    Outcome.STOPPED: N_("stopped"),
}


class Cause(Enum):
    """Finer than the outcome: each has its own explanation."""

    MINIMUM = Outcome.CONVERGED, auto()
    SLOW = Outcome.STEP_LIMIT, auto()
    STALLED = Outcome.STEP_LIMIT, auto()
    CREASE = Outcome.STEP_LIMIT, auto()
    BOUNCING = Outcome.OSCILLATING, auto()
    OVERSHOOT = Outcome.DIVERGED, auto()
    BOTTOMLESS = Outcome.DIVERGED, auto()
    LEVELS_OFF = Outcome.DIVERGED, auto()
    FALSE_BOTTOM = Outcome.NOT_A_MINIMUM, auto()
    BAD_START = Outcome.UNDEFINED, auto()
    LEFT_DOMAIN = Outcome.UNDEFINED, auto()
    DOMAIN_EDGE = Outcome.UNDEFINED, auto()
    LOOSE_RULE = Outcome.STOPPED, auto()
    INTERRUPTED = Outcome.STOPPED, auto()


@dataclass(frozen=True)
class Ending:
    """The facts of how a run ended, which a Verdict then puts into words."""

    cause: Cause
    error: float = np.inf  # relative; against the exact minimum where there is one
    shape: Shape | None = None

    @property
    def outcome(self) -> Outcome:
        return self.cause.value[0]


def diagnose(
    checks: LocalChecks,
    reason: StopReason,
    recent: Trace,
    x: Vector,
    given: bool,
    exact: Vector | None,
) -> Ending:
    """Tries each explanation of an ending, from the plainest to the vaguest.

    `recent` is the last few consecutive steps, and x the answer. `given` says that the method obeys
    a rate, and so can overshoot. `exact` is the only minimum, where one is known.
    """
    if reason is StopReason.STOPPED:
        return Ending(Cause.INTERRUPTED)
    if reason is StopReason.BLEW_UP or reason is StopReason.RAN_AWAY:
        fell = reason is StopReason.RAN_AWAY and recent.values[-1] <= recent.values[0]
        if fell and checks.levels_off(x):
            return Ending(Cause.LEVELS_OFF)
        return Ending(Cause.BOTTOMLESS if fell else Cause.OVERSHOOT)
    if checks.is_at_pole(x):
        return Ending(Cause.BOTTOMLESS)
    if reason is StopReason.UNDEFINED:  # the tip of a cone has no gradient to go on with
        return _in_a_corner(checks, x) or Ending(_why_undefined(recent, given))
    if checks.levels_off(x):
        return Ending(Cause.LEVELS_OFF)
    error = checks.gap(x) if exact is None else checks.error(checks.objective.to_user(x), exact)
    is_near = error <= _near_enough(reason, can_blame_rounding=not given and exact is None)
    return (
        (is_near and _at_a_stationary_point(checks, x, error))
        or _in_a_corner(checks, x)
        or Ending(_why_unfinished(checks, reason, recent, x, given), error)
    )


def _near_enough(reason: StopReason, can_blame_rounding: bool) -> float:
    if reason is StopReason.RULE:
        return NEAR_BY_RULE
    return NEAR_BY_ROUNDING if reason is StopReason.STUCK and can_blame_rounding else NEAR


def _at_a_stationary_point(checks: LocalChecks, x: Vector, error: float) -> Ending | None:
    if checks.valley_gap(x) < NEAR_BY_RULE:
        return Ending(Cause.MINIMUM, error, Shape.VALLEY)
    if not checks.is_level(x) or checks.creases(x).lead_lower():
        return None
    if (shape := checks.shape(x)) is Shape.MINIMUM:
        return Ending(Cause.MINIMUM, error, shape) if checks.turns_uphill(x) else None
    return Ending(Cause.DOMAIN_EDGE if shape is Shape.EDGE else Cause.FALSE_BOTTOM, error, shape)


def _in_a_corner(checks: LocalChecks, x: Vector) -> Ending | None:
    is_lowest = checks.is_lowest_corner(x)
    return Ending(Cause.MINIMUM, NEAR, Shape.MINIMUM) if is_lowest else None


def _why_undefined(recent: Trace, given: bool) -> Cause:
    if not recent.last_step and not np.isfinite(recent.slopes[0]):
        return Cause.BAD_START
    if not given:
        return Cause.DOMAIN_EDGE
    return Cause.OVERSHOOT if _grows(recent) else Cause.LEFT_DOMAIN


def _why_unfinished(
    checks: LocalChecks, reason: StopReason, recent: Trace, x: Vector, given: bool
) -> Cause:
    if given and _grows(recent):
        return Cause.OVERSHOOT
    if given and _bounces(recent, reason is StopReason.STUCK):
        return Cause.BOUNCING
    if checks.falls_forever(x):
        return Cause.BOTTOMLESS
    if checks.is_at_edge(x):
        return Cause.DOMAIN_EDGE
    if reason is not StopReason.RULE and checks.creases(x):
        return Cause.CREASE
    causes = {StopReason.RULE: Cause.LOOSE_RULE, StopReason.LIMIT: Cause.SLOW}
    return causes.get(reason, Cause.STALLED)


def _grows(recent: Trace) -> bool:
    """Whether each of the last steps rose, and by more than the one before."""
    rises = np.diff(recent.values[-12:])
    return bool(len(rises) and rises[0] > 0 and (np.diff(rises) > 0).all())


def _bounces(recent: Trace, is_stuck: bool) -> bool:
    """Whether the run goes to and fro without getting lower."""
    values, slopes, points = recent.values, recent.slopes, recent.points
    path = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    if len(recent) < 3:
        return bool(path > STILL * np.abs(points).max() and values[-1] >= values[0])
    half = len(recent) // 2
    to_and_fro = np.linalg.norm(points[-1] - points[0]) < 0.4 * path
    still_falling = (values[2:] < values[:-2] - VALUE_NOISE * np.abs(values[2:])).all()
    dying_down = slopes[half:].mean() < 0.7 * slopes[:half].mean()
    return bool(to_and_fro and (is_stuck or not (still_falling or dying_down)))
