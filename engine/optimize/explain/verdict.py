"""Each ending in plain words: what happened, why, and the change that puts it right."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.i18n import N_, _, counted, in_a_row
from engine.core.numerals import apart, rounded
from engine.optimize.curvature import stiffness_at
from engine.optimize.diagnosis.outcome import Cause, Ending, Outcome
from engine.optimize.diagnosis.stationary_kinds import Shape
from engine.optimize.explain import fixes
from engine.optimize.explain.fixes import FULL_RUN, NARROW, Fix, point_text
from engine.optimize.lane import Lane
from engine.optimize.methods.registry import AUTO, PLAIN
from engine.optimize.planning.auto_rate import deciding_stiffness
from engine.optimize.planning.trial_runs import minimum_from
from engine.optimize.precision import LAST_DIGIT

CLOSE = 1e-3  # the relative error at which a run that is too slow is at least close
FAR_OFF = 0.1  # and that at which it has hardly begun
OPENING = 200  # steps, which are all recorded unless a point is very wide
DIED_AWAY = 1e-3  # of a schedule's greatest rate
BEYOND_TELLING = 1e30  # steps; an estimate past this only says that the curvature is zero

Explanation = tuple[list[str], Fix | None]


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
    Cause.CREASE: N_("Not converged: it is caught on a crease after {steps}."),
    Cause.BOUNCING: N_("Oscillating: it had not settled after {steps}."),
    Cause.OVERSHOOT: N_("Diverged after {steps}."),
    Cause.BOTTOMLESS: N_("Diverged: the function has no lowest value in that direction."),
    Cause.LEVELS_OFF: N_("Diverged: the function levels off, and has no lowest point that way."),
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


@np.errstate(all="ignore")
def judge(lane: Lane, ending: Ending) -> Verdict:
    """The verdict that any problem can give, from the run and the objective alone."""
    details, fix = _of_pure_newton(lane, ending) or _explain(lane, ending)
    return Verdict(ending.outcome, headline_of(lane, ending), tuple(details), fix)


@np.errstate(all="ignore")
def headline_of(lane: Lane, ending: Ending) -> str:
    steps = counted("{count:,} step", "{count:,} steps", lane.history.trace.last_step)
    headline = _(_HEADLINES[ending.cause])
    if ending.outcome is Outcome.STEP_LIMIT and is_hovering(lane):
        headline = _("Hovering: it had not settled after {steps}.")
    elif ending.cause is Cause.SLOW and _overshoots(lane):
        headline = _("Not converged after {steps}: it overshoots at every step.")
    elif ending.cause is Cause.SLOW and ending.error < CLOSE:
        headline = _("Close, but not converged after {steps}.")
    return headline.format(steps=steps)


def _of_pure_newton(lane: Lane, ending: Ending) -> Explanation | None:
    """Its failures are its own, wherever a search from the same start finds a minimum."""
    is_pure = lane.method.uses_hessian and lane.spec.rate
    if not is_pure or ending.cause in (Cause.MINIMUM, Cause.INTERRUPTED, Cause.SLOW):
        return None
    if minimum_from(lane.objective, lane.start) is None:
        return None
    place = (
        [_(_SHAPES[ending.shape])] if ending.cause is Cause.FALSE_BOTTOM and ending.shape else []
    )
    reason = _(
        "Pure Newton jumps to where the local parabola is level. That may be a peak, or very far "
        "off where the curvature is slight."
    )
    if (lane.constant_rate or 0) >= 2:
        reason = _(
            "Newton's step already reaches the minimum of a parabola, so its rate must be below 2."
        )
    return [*place, reason], Fix(_("Let Newton check its steps"), fixes.auto_rate().changes)


def _explain(lane: Lane, ending: Ending) -> Explanation:
    match ending.cause:
        case Cause.MINIMUM if _overshoots(lane):
            return [_("It overshoots at every step, though by less each time.")], None
        case Cause.MINIMUM | Cause.INTERRUPTED:
            return [], None
        case Cause.CREASE:
            reason = _(
                "Two pieces of the function meet in a corner here. The slope on each side points "
                "across it, though the way down runs along it."
            )
            return [reason], fixes.past_the_crease(lane)
        case Cause.FALSE_BOTTOM:
            return [_(_SHAPES[ending.shape or Shape.PLATEAU])], fixes.moved_start(lane)
        case Cause.BAD_START:
            return [_("Start where it has a finite value and slope.")], fixes.moved_start(lane)
        case Cause.BOTTOMLESS | Cause.LEVELS_OFF if (
            passed := minimum_from(lane.objective, lane.start)
        ) is not None:
            reason = _("Its steps were so long that they carried it past the minimum at {point}.")
            point = point_text(lane.objective.to_user(passed))
            return [reason.format(point=point)], fixes.adaptive_descent()
        case Cause.BOTTOMLESS:
            reason = _("It keeps falling, so no learning rate can help.")
            return [reason], fixes.moved_start(lane, True)
        case Cause.LEVELS_OFF:
            reason = _("It falls ever more gently, towards a value that it never reaches.")
            return [reason], fixes.moved_start(lane, True)
        case Cause.DOMAIN_EDGE:
            reason = _("The function falls right up to where it stops being defined.")
            return [reason], fixes.moved_start(lane, True)
        case Cause.LEFT_DOMAIN:
            reason = _("A step was so long that it landed where the function is not defined.")
            return [reason], fixes.better_rate(lane)
        case Cause.LOOSE_RULE:
            reason = _("The tolerance was met while the minimum was still some way off.")
            if not lane.entry.is_auto and ending.error > FAR_OFF:  # steps too short to notice
                return [reason, *rate_advice(lane)], fixes.better_rate(lane)
            return [reason], Fix(_("Use the automatic stopping rule"), FULL_RUN)
        case Cause.OVERSHOOT:
            reason = _("The rate is too large: each step overshoots by more than the last.")
            if lane.spec.batch:
                reason = _(
                    "The rate is too large for batches of this size, so each step overshoots."
                )
            return [reason, *rate_advice(lane)], fixes.better_rate(lane)
    if is_hovering(lane):
        return _batch_noise(lane)
    if fix := fixes.without_weight_decay(lane):
        return [_("Weight decay pulls towards zero, and holds it short of the minimum.")], fix
    if ending.cause is Cause.BOUNCING:
        reason = _("The steps are too long, so they jump to and fro across the minimum.")
        if lane.method.rate_unit != "curvature" and lane.constant_rate:
            reason = _(
                "This method's steps do not shrink with the slope, so at a constant rate they "
                "jump to and fro across the minimum."
            )
        if _straddles_a_corner(lane):
            reason = _("It jumps to and fro across a corner, where the slope never shrinks.")
            return [reason], fixes.better_rate(lane)
        return [reason, *rate_advice(lane)], fixes.better_rate(lane)
    if ending.cause is Cause.SLOW and _overshoots(lane):
        reason = _("Each step jumps across the minimum, and lands only a little lower.")
        return [reason, *rate_advice(lane)], fixes.better_rate(lane)
    return _slowness(lane, ending)


def _overshoots(lane: Lane) -> bool:
    """Whether plain descent at a typed rate turns back on itself at each of its opening steps."""
    if not lane.method.is_plain or lane.entry.is_auto or lane.spec.batch:
        return False
    moves = np.diff(lane.history.trace.points[:OPENING], axis=0)
    return len(moves) > 2 and bool((np.vecdot(moves[1:], moves[:-1]) < 0).all())


def _straddles_a_corner(lane: Lane) -> bool:
    if not lane.objective.has_corners:
        return False
    sides = np.sign([lane.objective.creases(x)[0] for x in lane.history.trace.points[-12:]])
    return bool((sides != sides[0]).any())


def is_hovering(lane: Lane) -> bool:
    """Whether mini-batch noise, rather than distance, is what keeps a run from the minimum."""
    values = lane.history.trace.values
    if len(values) < 8:
        return False
    late = np.array_split(values[-max(len(values) // 4, 8) :], 2)
    return bool(lane.spec.batch and late[0].mean() - late[-1].mean() < 3 * late[-1].std())


def _batch_noise(lane: Lane) -> Explanation:
    if lane.constant_rate:
        reason = _("Each mini-batch pulls a different way, so a fixed rate never settles.")
        return [reason], Fix(_("Let the rate decay"), fixes.auto_rate().changes)
    reason = _(
        "The rate decays so that the batches' noise averages out, "
        "but each further digit takes a hundred times the steps."
    )
    return [reason], fixes.full_batch()


def _slowness(lane: Lane, ending: Ending) -> Explanation:
    method, rate, trace = lane.method, lane.constant_rate, lane.history.trace
    details = [_why_slow(lane, ending)]
    is_foreseeable = method.is_plain and rate and not lane.spec.batch
    deciding = deciding_stiffness(lane.objective, lane.start) if is_foreseeable else None
    needed = deciding.steps_for(6, rate) if deciding and rate else math.inf
    if 2 * trace.last_step < needed < BEYOND_TELLING:
        message = _("At this rate, six digits take about {count} steps.")
        details.append(message.format(count=rounded(needed, 1)))
    if not lane.entry.is_auto:
        return details + rate_advice(lane), fixes.better_rate(lane)
    is_cut_short = (lane.limits.steps or lane.limits.epochs) and lane.limit < 10_000
    if ending.cause is Cause.SLOW and is_cut_short:
        return details, Fix(_("Lift the step limit"), FULL_RUN)
    if method.family == "rate":
        return details, fixes.better_rate(lane)
    return details, fixes.moved_start(lane, True) if method.uses_hessian else fixes.newtons_method()


def _why_slow(lane: Lane, ending: Ending) -> str:
    rates = lane.history.trace.rates[1:]
    stiffness = stiffness_at(lane.objective, lane.answer().points[-1])
    if lane.method.family == "chance":
        return _("Random tries seldom land lower once the minimum is near.")
    if lane.schedule and len(rates) and rates[-1] < DIED_AWAY * rates.max():
        return _("The rate had died away before it reached the minimum.")
    if stiffness and NARROW < stiffness.condition < 1 / LAST_DIGIT:
        message = _("The valley is long and narrow (condition number {condition}).")
        return message.format(condition=rounded(stiffness.condition))
    if ending.cause is Cause.STALLED:
        return _("Its steps no longer lower the value.")
    return _("It had not yet come to rest.")


def rate_advice(lane: Lane) -> list[str]:
    """The largest stable rate and the best one, for the methods that the Hessian tells it of."""
    asked = lane.entry.asked
    method = PLAIN if asked and asked.method == AUTO else lane.method  # or what stands in for it
    if not method.stability or not (stiffness := deciding_stiffness(lane.objective, lane.start)):
        return []
    limit = stiffness.stable_rate * method.stability(lane.spec.tuning.get("beta", 0))
    if lane.spec.batch and (lane.constant_rate or 0) < limit:  # a batch curves more than the whole
        return []
    if not method.is_plain or lane.spec.batch:
        return [_("Here the rate must be below {limit}.").format(limit=rounded(limit))]
    if lane.method is method and stiffness.condition > NARROW:
        message = _(
            "Here the rate must be below {limit}, and the best fixed rate is just under it."
        )
        return [message.format(limit=rounded(limit))]
    message = _("Here the rate must be below {limit}, and the best fixed rate is {best}.")
    if lane.method is not method:
        message = _("A fixed rate would have to be below {limit}; the best is {best}.")
    highest, best = apart([limit, stiffness.best_rate])
    return [message.format(limit=highest, best=best)]
