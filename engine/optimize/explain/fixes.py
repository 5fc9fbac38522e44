"""The changes that a verdict offers. Where it is cheap, one is tried before it is offered."""

from dataclasses import dataclass
from typing import Any

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.numerals import exact, rounded
from engine.optimize.curvature import distance_to_go
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.lane import Lane
from engine.optimize.methods.registry import ADAPTIVE, BFGS, METHODS, NEWTON
from engine.optimize.planning.auto_rate import deciding_stiffness, settled, typeable
from engine.optimize.planning.trial_runs import better_start, minimum_from, trial
from engine.optimize.runs.spec import Limits, RunSpec

NARROW = 1000  # past this condition number, no fixed rate is a good one
EFFORT = 6e4  # microseconds of gradients in the trial of a fix
FULL_RUN = {"steps": None, "epochs": None, "stop": "gradient", "tolerance": None}
DECAYS = ((0.1, 0.99), (0.01, 0.999))  # a share of the distance, and what each step leaves of it


@dataclass(frozen=True)
class Fix:
    """A button that changes the settings so that the run would succeed."""

    label: str
    changes: dict[str, Any]  # to the run; in a Result, to the problem's settings


def point_text(point: Vector) -> str:
    numbers = ", ".join(rounded(value, 6) for value in point[:6])
    return numbers if len(point) == 1 else f"({numbers}{', …' * (len(point) > 6)})"


def better_rate(lane: Lane) -> Fix:
    """A rate at which this method converges, or else a method that needs none."""
    objective, method = lane.objective, lane.method
    if method.unaided or (lane.spec.batch and not lane.entry.is_auto):
        return auto_rate()
    if lane.spec.batch:
        return full_batch()
    stiffness = deciding_stiffness(objective, lane.start) if method.is_plain else None
    if stiffness and stiffness.condition <= NARROW / 10 and not lane.entry.is_auto:
        best = rounded(stiffness.best_rate)  # which the verdict has named
        if objective.is_quadratic or _converges(lane, lane.spec.but(rate=float(best))):
            return Fix(_("Use rate {rate}").format(rate=best), FULL_RUN | {"rate": float(best)})
    if (rate := converging_rate(lane)) is None:
        return adaptive_descent()
    if isinstance(rate, str):
        return Fix(_("Let the rate decay"), FULL_RUN | {"rate": rate})
    if rate == lane.spec.rate:
        return Fix(_("Lift the step limit"), FULL_RUN)
    return Fix(_("Use rate {rate}").format(rate=exact(rate)), FULL_RUN | {"rate": rate})


def converging_rate(lane: Lane) -> float | str | None:
    """The auto rate, if the method converges with it; or else a decaying one, if that does."""
    rates = [settled(lane.objective, lane.start, lane.spec.but(rate=None), Limits()).rate]
    if lane.method.rate_unit == "length":
        distance = distance_to_go(lane.objective, lane.start)
        rates += [f"{exact(typeable(share * distance, 2))}*{left}^t" for share, left in DECAYS]
    return next((rate for rate in rates if _converges(lane, lane.spec.but(rate=rate))), None)


def auto_rate() -> Fix:
    return Fix(_("Use the auto rate"), FULL_RUN | {"rate": None})


def adaptive_descent() -> Fix:
    return Fix(_("Use adaptive descent"), FULL_RUN | {"method": ADAPTIVE.key})


def newtons_method() -> Fix:
    return Fix(_("Use Newton's method"), FULL_RUN | {"method": NEWTON.key})


def past_the_crease(lane: Lane) -> Fix | None:
    """Methods that use the curvature often follow a crease, and random ones need no slope."""
    by_chance = (method for method in METHODS.values() if method.family == "chance")
    others = [BFGS, METHODS["newton"], *by_chance]
    for method in (method for method in others if method is not lane.method):
        spec = settled(lane.objective, lane.start, RunSpec(method=method.key), Limits())
        if _converges(lane, spec):
            changes = FULL_RUN | {"method": method.key, "rate": None}
            return Fix(_("Use {method}").format(method=method.name), changes)
    return None


def full_batch() -> Fix:
    return Fix(_("Use the full batch"), {"batch": None, "steps": None, "epochs": None})


def without_weight_decay(lane: Lane) -> Fix | None:
    """Only if that is all that keeps the run from converging, and not a step limit."""
    if not lane.spec.tuning.get("weight_decay") or lane.spec.batch or _converges(lane, lane.spec):
        return None
    rate = None if lane.entry.is_auto else lane.spec.rate
    spec = lane.spec.but(rate=rate, tuning=lane.spec.tuning | {"weight_decay": 0.0})
    if not _converges(lane, settled(lane.objective, lane.start, spec, Limits())):
        return None
    return Fix(_("Turn off weight decay"), FULL_RUN | {"weight_decay": 0.0})


def moved_start(lane: Lane, only_to_a_minimum: bool = False) -> Fix | None:
    objective = lane.objective
    start = better_start(objective, lane.start)
    if start is None:
        return None
    if only_to_a_minimum and minimum_from(objective, objective.from_user(start)) is None:
        return None
    label = _("Start from {point}").format(point=point_text(start))
    return Fix(label, {"start": tuple(start.tolist())})


def _converges(lane: Lane, spec: RunSpec) -> bool:
    steps = min(Limits().steps_for(spec, lane.objective), int(EFFORT / lane.objective.cost) + 1)
    return trial(lane.objective, lane.start, spec, steps)[0].outcome is Outcome.CONVERGED
