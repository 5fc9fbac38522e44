"""When a run ends. The answer does not depend on how its steps are cut into blocks."""

from enum import Enum, auto

import numpy as np

from engine.optimize.curvature import usual_length
from engine.optimize.diagnosis.local_checks import LocalChecks
from engine.optimize.history import Trace
from engine.optimize.precision import LAST_DIGIT
from engine.optimize.runs.spec import Limits

BLOWN_UP = 1e9  # times the size of the first value
RAN_AWAY = 1e100  # times the size of the start
AT_REST = 1e-7  # near enough for a method that rounding keeps from getting nearer
FLAT = 1e-6  # each time that the slope has fallen by this, at most, the Hessian is asked again
NOT_SMOOTH = 1e-3  # a Newton step that is still this long, late in a run, hints at a corner
LULL = 50  # steps without a new low, after which it is worth asking whether the run is at rest
PATIENCE = 1000  # steps without a new low, after which it is stuck


class StopReason(Enum):
    ARRIVED = auto()
    RULE = auto()  # the user's own tolerance was met
    STUCK = auto()
    LIMIT = auto()
    BLEW_UP = auto()
    RAN_AWAY = auto()
    UNDEFINED = auto()
    STOPPED = auto()


class Referee:
    """Watches one run, a block of steps at a time, for the first reason to end it.

    On the automatic rule a run has arrived once Newton's step, relative to the point, is below the
    objective's precision. That does not depend on the function's scale, as a bound on the slope
    would. Since it costs a Hessian, it is asked only when the slope or a lull suggests it.
    """

    def __init__(self, checks: LocalChecks, limits: Limits, start: Trace, noisy: bool, given: bool):
        """A `noisy` run may idle for long and still improve. Only a `given` rate can blow up."""
        self._checks, self._limits, self._noisy = checks, limits, noisy
        value, slope = start.values[0], start.slopes[0]
        length = max(usual_length(start.points[0]), 1.0)
        self._ceiling = value + BLOWN_UP * (abs(value) + slope * length) if given else np.inf
        self._horizon = RAN_AWAY * length
        self._last_value = self._lowest_value = value
        self._lowest_slope = slope
        self._last_low = 0
        self._flat = FLAT * slope  # below this slope, the Hessian is asked how far is left

    def first_end(self, block: Trace, wandering: bool) -> tuple[int, StopReason] | None:
        """How many of these steps count and why the run ends there, or None if it goes on.

        A `wandering` run is not at rest in a minimum, since it may yet climb out.
        """
        sound = np.isfinite(block.values + block.points.sum(axis=1))
        usable = len(block) if sound.all() else int(sound.argmin())
        ends = []
        if usable < len(block):
            overflow = {np.inf: StopReason.BLEW_UP, -np.inf: StopReason.RAN_AWAY}
            ends.append((usable, overflow.get(block.values[usable], StopReason.UNDEFINED)))
            block = block[:usable]
        if usable:
            far = np.abs(block.points).max(axis=1) > self._horizon
            tests = [(block.values > self._ceiling, StopReason.BLEW_UP), (far, StopReason.RAN_AWAY)]
            tests.append((self._meets_rule(block), StopReason.RULE))
            ends += [(int(met.argmax()) + 1, reason) for met, reason in tests if met.any()]
            may_rest = self._limits.stop != "never" and not wandering
            if may_rest and (rest := self._comes_to_rest(block)):
                ends.append(rest)
        return min(reversed(ends), key=lambda end: end[0], default=None)

    def _meets_rule(self, block: Trace) -> np.ndarray:
        stop, tolerance = self._limits.stop, self._limits.tolerance
        if stop == "gradient" and tolerance is not None:
            return block.slopes <= tolerance
        if stop != "change":
            return np.zeros(1, bool)
        changes = np.abs(np.diff(block.values, prepend=self._last_value))
        self._last_value = block.values[-1]
        met = changes <= (LAST_DIGIT * np.abs(block.values) if tolerance is None else tolerance)
        # A refused try or a return to the best point is no step.
        return met & ~np.isnan(block.rates) & ((changes > 0) | (not self._noisy))

    def _comes_to_rest(self, block: Trace) -> tuple[int, StopReason] | None:
        idle = self._idle_steps(block)
        watches_slope = self._limits.stop == "gradient" and self._limits.tolerance is None
        worth_a_look = idle == LULL
        if not self._noisy:
            worth_a_look |= idle >= np.maximum(PATIENCE, block.steps // 4)
        steps = block.steps.astype(int)
        now_and_then = watches_slope & (steps >= 128) & (steps & (steps - 1) == 0)
        at = 0
        while at < len(block):
            flat = (block.slopes[at:] <= self._flat) & watches_slope
            candidates = flat | worth_a_look[at:] | now_and_then[at:]
            if not candidates.any():
                break
            at += int(candidates.argmax())
            gap, precision = self._checks.gap(block.points[at]), self._checks.objective.precision
            # A long run settles for two digits fewer, which rounding may never let it reach.
            enough = AT_REST if worth_a_look[at] else precision * (100 if now_and_then[at] else 1)
            if gap <= enough:
                return at + 1, StopReason.ARRIVED
            # The slope never flattens in a corner, and steps there can shrink without end.
            may_be_corner = now_and_then[at] and gap > NOT_SMOOTH
            if may_be_corner and self._checks.is_lowest_corner(block.points[at]):
                return at + 1, StopReason.ARRIVED
            if worth_a_look[at] and idle[at] > LULL:
                return at + 1, StopReason.STUCK
            if block.slopes[at] <= self._flat:
                self._flat = block.slopes[at] * min(max(precision / gap, FLAT), 0.5)
            at += 1
        return None

    def _idle_steps(self, block: Trace) -> np.ndarray:
        """For each step, how long ago the value or the slope last reached a new low."""
        values = np.minimum.accumulate(np.concatenate(([self._lowest_value], block.values)))
        slopes = np.minimum.accumulate(np.concatenate(([self._lowest_slope], block.slopes)))
        new_low = (values[1:] < values[:-1]) | (slopes[1:] < slopes[:-1])
        last_low = np.maximum.accumulate(np.where(new_low, block.steps, self._last_low))
        self._lowest_value, self._lowest_slope = values[-1], slopes[-1]
        self._last_low = last_low[-1]
        return block.steps - last_low
