"""How a run ended, from what it did and from the ground that it ended on."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import numpy as np

from engine.arrays import Vector
from engine.i18n import N_, _
from engine.optimize.history import Trace
from engine.optimize.shapes import Shape
from engine.optimize.stopping import Reason
from engine.optimize.terrain import Terrain

NEAR = 1e-6  # the relative error that counts as converged
NEAR_BY_ROUNDING = 1e-5  # the same, when rounding in the formula allows no better
NEAR_BY_RULE = 1e-3  # the same, when the user's own tolerance ended the run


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
    BOUNCING = Outcome.OSCILLATING, auto()
    OVERSHOOT = Outcome.DIVERGED, auto()
    BOTTOMLESS = Outcome.DIVERGED, auto()
    FALSE_BOTTOM = Outcome.NOT_A_MINIMUM, auto()
    BAD_START = Outcome.UNDEFINED, auto()
    LEFT_DOMAIN = Outcome.UNDEFINED, auto()
    DOMAIN_EDGE = Outcome.UNDEFINED, auto()
    LOOSE_RULE = Outcome.STOPPED, auto()
    INTERRUPTED = Outcome.STOPPED, auto()


@dataclass(frozen=True)
class Ending:
    cause: Cause
    error: float = np.inf  # relative; against the exact minimum where there is one
    shape: Shape | None = None

    @property
    def outcome(self) -> Outcome:
        return self.cause.value[0]


def diagnose(
    terrain: Terrain, reason: Reason, recent: Trace, x: Vector, typed: bool, exact: Vector | None
) -> Ending:
    """`recent` is the last few consecutive steps, and x the answer. `exact` is the only minimum."""
    if reason is Reason.STOPPED:
        return Ending(Cause.INTERRUPTED)
    if reason is Reason.BLEW_UP or reason is Reason.RAN_AWAY:
        fell = reason is Reason.RAN_AWAY and recent.values[-1] <= recent.values[0]
        return Ending(Cause.BOTTOMLESS if fell else Cause.OVERSHOOT)
    if terrain.is_at_pole(x):
        return Ending(Cause.BOTTOMLESS)
    if reason is Reason.UNDEFINED:
        if terrain.is_lowest_corner(x):  # the tip of a cone has no gradient to go on with
            return Ending(Cause.MINIMUM, NEAR, Shape.MINIMUM)
        if not recent.last_step and not np.isfinite(recent.slopes[0]):
            return Ending(Cause.BAD_START)
        if typed and _grows(recent):
            return Ending(Cause.OVERSHOOT)
        return Ending(Cause.LEFT_DOMAIN if typed else Cause.DOMAIN_EDGE)

    error = terrain.gap(x) if exact is None else terrain.error(terrain.objective.to_user(x), exact)
    near = NEAR_BY_ROUNDING if reason is Reason.STUCK and not typed and exact is None else NEAR
    if error <= (NEAR_BY_RULE if reason is Reason.RULE else near) and terrain.is_level(x):
        shape = terrain.shape(x)
        causes = {Shape.MINIMUM: Cause.MINIMUM, Shape.EDGE: Cause.DOMAIN_EDGE}
        if shape is not Shape.MINIMUM or terrain.turns_uphill(x):
            return Ending(causes.get(shape, Cause.FALSE_BOTTOM), error, shape)
    if terrain.is_lowest_corner(x):
        return Ending(Cause.MINIMUM, NEAR, Shape.MINIMUM)
    if typed and _grows(recent):
        return Ending(Cause.OVERSHOOT, error)
    if typed and _bounces(recent, reason is Reason.STUCK):
        return Ending(Cause.BOUNCING, error)
    if terrain.falls_forever(x):
        return Ending(Cause.BOTTOMLESS, error)
    if terrain.is_at_edge(x):
        return Ending(Cause.DOMAIN_EDGE, error)
    causes_by_reason = {Reason.RULE: Cause.LOOSE_RULE, Reason.LIMIT: Cause.SLOW}
    return Ending(causes_by_reason.get(reason, Cause.STALLED), error)


def _grows(recent: Trace) -> bool:
    """Whether each of the last steps rose, and by more than the one before."""
    rises = np.diff(recent.values[-12:])
    return bool(len(rises) and rises[0] > 0 and (np.diff(rises) > 0).all())


def _bounces(recent: Trace, is_stuck: bool) -> bool:
    """Whether the run goes to and fro without getting lower."""
    values, slopes, points = recent.values, recent.slopes, recent.points
    path = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    if len(recent) < 3:
        return bool(path > 1e-9 * np.abs(points).max() and values[-1] >= values[0])
    half = len(recent) // 2
    to_and_fro = np.linalg.norm(points[-1] - points[0]) < 0.4 * path
    still_falling = (values[2:] < values[:-2] - 1e-12 * np.abs(values[2:])).all()
    dying_down = slopes[half:].mean() < 0.7 * slopes[:half].mean()
    return bool(to_and_fro and (is_stuck or not (still_falling or dying_down)))
