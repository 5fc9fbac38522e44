"""What "auto" comes to: one rate, which gives the same run when it is typed."""

import math
from decimal import ROUND_DOWN, Context

import numpy as np

from engine.core.arrays import Vector
from engine.core.numerals import exact
from engine.optimize.curvature import Stiffness, distance_to_go, stiffness_at, usual_length
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.methods.adaptive import safe_rate
from engine.optimize.methods.probe import Probe
from engine.optimize.methods.registry import ADAPTIVE, AUTO, METHODS, PLAIN
from engine.optimize.objective import Objective
from engine.optimize.planning.trial_runs import (
    SHORT_TRIAL,
    RowProbe,
    minimum_from,
    remembered,
    trial,
)
from engine.optimize.precision import HUGE, TINY
from engine.optimize.runs.spec import Limits, RunSpec

PROMPT = 1000  # steps, in which plain descent must finish if it is to be the default
ROUND_BOWL = 30  # up to this condition number, plain descent is the default whatever the limit
BOLDEST = 0.6  # of the way along the flattest direction; one step to the minimum shows nothing
FLATTENED = 1e-9  # of the curvature at the start; a minimum with less, as of x⁴, limits no rate
SAMPLE_MARGIN = (
    0.8  # of a rate found on a sample of the rows, whose curvature is not quite the same
)
TRIED = 32  # rates in a trial
TRIAL_STEPS, CHUNK = 2000, 25  # at most; and those that are judged together
EFFORT = 3e4  # microseconds of single gradients in a trial
NEAR = 1e-12  # of the first distance; the first rate to stay this near the minimum has won
BESIDE = 1e-4  # of the first distance
SAME_VALLEY = 1e-3  # of the first distance, between two runs' ends


@np.errstate(all="ignore")
def settled(objective: Objective, start: Vector, spec: RunSpec, limits: Limits) -> RunSpec:
    """The run with a true method in the place of "auto", and a rate if its method needs one."""
    limit = limits.steps_for(spec, objective)
    if spec.method == AUTO:
        spec = spec.but(method=PLAIN.key)
        if not (spec.rate or spec.batch or _is_prompt(objective, start, spec, limit)):
            return spec.but(method=ADAPTIVE.key)
    if spec.rate or METHODS[spec.method].unaided:
        return spec
    if spec.batch:
        return spec.but(rate=_decaying_rate(objective, start, spec, limit))
    return spec.but(rate=constant_rate(objective, start, spec))


def typeable(rate: float, digits: int = 3) -> float:
    """Rounded down, so that a stable rate stays stable."""
    rate = min(max(rate, TINY), HUGE) if rate > 0 else 1.0
    return float(Context(digits, ROUND_DOWN).create_decimal(f"{rate:.12g}"))


def deciding_stiffness(objective: Objective, start: Vector) -> Stiffness | None:
    """The curvature at the minimum that a run should reach, which its rate must suit to settle."""
    if objective.is_plain:
        return stiffness_at(objective, start)
    minimum = minimum_from(objective, start)
    stiffness = None if minimum is None else stiffness_at(objective, minimum)
    if minimum is not None and stiffness:
        beside = np.abs(objective.hessian(minimum + BESIDE * (start - minimum))).sum()
        if stiffness.greatest * BESIDE > beside:  # the tip of a cone, which no rate suits
            return None
    at_start = stiffness_at(objective, start)
    is_flat_there = stiffness and at_start and stiffness.greatest < FLATTENED * at_start.greatest
    return None if is_flat_there else stiffness


def usual_rate(objective: Objective, start: Vector, spec: RunSpec) -> float:
    """A cautious rate, from the ground at the start alone."""
    method = METHODS[spec.method]
    if method.rate_unit == "curvature":  # momentum lengthens each step by up to 1 / (1 − β)
        return safe_rate(Probe(objective, 1), start) * math.sqrt(1 - spec.tuning.get("beta", 0)) / 2
    unit = distance_to_go(objective, start) if method.rate_unit == "length" else 1.0
    return method.usual_rate * unit


def constant_rate(objective: Objective, start: Vector, spec: RunSpec) -> float:
    """Of the rates that keep to the start's own valley, the one that nears its bottom soonest."""

    def find() -> float:
        method, sample = METHODS[spec.method], objective.on_sample()
        if method.is_plain and objective.is_quadratic and (bowl := stiffness_at(objective, start)):
            return typeable(_best_in(bowl))
        goal = _goal(sample, start) if method.family == "rate" else None
        if goal is None or (goal == start).all():
            return typeable(usual_rate(sample, start, spec))
        rates = _candidates(sample, start, goal, spec)
        best = _winner(sample, start, goal, spec, rates)
        return typeable(best * (1 if sample is objective else SAMPLE_MARGIN))

    return remembered(objective, ("rate", start.tobytes(), spec.course), find)


def _is_prompt(objective: Objective, start: Vector, plain: RunSpec, limit: int) -> bool:
    """Whether plain descent soon gets every digit that adaptive descent would."""
    if objective.is_plain and not objective.is_quadratic:
        return False
    steps = min(
        PROMPT, limit, int(EFFORT / objective.cost) if not objective.is_quadratic else limit
    )
    stiffness = deciding_stiffness(objective, start)
    if stiffness is None:
        return False
    digits = -math.log10(objective.precision)
    is_quick = stiffness.steps_for(digits, _best_in(stiffness)) <= steps
    if objective.is_quadratic:
        return is_quick or stiffness.condition <= ROUND_BOWL
    if not is_quick:
        return False
    constant = plain.but(rate=constant_rate(objective, start, plain))
    ending, x = trial(objective, start, constant, steps)
    rival, goal = trial(objective, start, RunSpec(method=ADAPTIVE.key), SHORT_TRIAL)
    is_there = np.allclose(x, goal, 0, SAME_VALLEY * usual_length(goal - start))
    is_as_exact = ending.error <= max(objective.precision, rival.error)
    return ending.outcome is Outcome.CONVERGED and is_there and is_as_exact


def _best_in(bowl: Stiffness) -> float:
    """On the floor of a valley of minima, where μ = 0, 2/(μ + L) would never settle."""
    if bowl.condition > 1 / FLATTENED:
        return 1 / bowl.greatest
    return min(bowl.best_rate, BOLDEST / bowl.least)


def _goal(objective: Objective, start: Vector) -> Vector | None:
    if objective.is_quadratic:  # the nearest, should there be a whole valley of minima
        step = np.linalg.lstsq(objective.hessian(start), objective.gradient(start))[0]
        return start - step
    return minimum_from(objective, start)


def _candidates(objective: Objective, start: Vector, goal: Vector, spec: RunSpec) -> Vector:
    method, usual = METHODS[spec.method], usual_rate(objective, start, spec)
    if method.stability:
        stiffness = deciding_stiffness(objective, start)
        top = _best_in(stiffness) * method.stability(spec.tuning.get("beta", 0)) if stiffness else 0
        top = top or 100 * usual
        bottom = min(top, usual) / 10
    else:
        top = BOLDEST * np.abs(goal - start).max() if method.rate_unit == "length" else 100 * usual
        bottom = top / 10_000
    rates = np.geomspace(typeable(bottom), typeable(top), TRIED)
    return np.array([*(typeable(rate, 2) for rate in rates[:-1]), rates[-1]])


def _winner(
    objective: Objective, start: Vector, goal: Vector, spec: RunSpec, rates: Vector
) -> float:
    """Each is judged by its worst step of the last few, since momentum passes by on its way."""
    walk = RowProbe(objective, TRIAL_STEPS).side_by_side(
        METHODS[spec.method], spec.tuning, start, rates
    )
    enough = NEAR * np.abs(goal - start).max()
    for _chunk in range(int(np.clip(EFFORT / objective.cost, 2 * CHUNK, TRIAL_STEPS)) // CHUNK):
        misses = np.abs([next(walk)[0] for _step in range(CHUNK)] - goal).max(axis=(0, 2))
        if (misses <= enough).any():
            break
    misses = np.nan_to_num(np.maximum(misses, enough), nan=np.inf)
    tied = rates[misses == misses.min()]  # with momentum, the lowest of these overshoots least
    return float(tied[-1 if METHODS[spec.method].is_plain and misses.min() <= enough else 0])


def _decaying_rate(objective: Objective, start: Vector, spec: RunSpec, limit: int) -> str:
    """A rate that falls as 1/t averages the batches' noise away (Robbins and Monro, 1951)."""
    assert spec.batch
    sample = objective.on_sample()
    stiffness = stiffness_at(sample, start)
    # A batch of outliers curves more than the whole table does.
    luck = 3 * abs(float(np.trace(sample.hessian(start)))) / spec.batch
    safe = 0.5 / max((stiffness.greatest if stiffness else 0.0) + luck, TINY)
    first = safe * (1 - spec.tuning.get("beta", 0))
    if METHODS[spec.method].rate_unit != "curvature":
        first = usual_rate(sample, start, spec)
    slowest = safe * stiffness.least if stiffness else 0.0
    halved_by = min(max(20, 2 / max(slowest, TINY)), max(limit / 10, 1))
    return f"{exact(typeable(first))}/(1 + t/{exact(typeable(halved_by, 2))})"
