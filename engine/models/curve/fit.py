"""From a model and a table to a fit, or to the reason why there is none."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.errors import InputError
from engine.core.i18n import _, ngettext
from engine.core.progress import Progress, part, unwatched
from engine.core.table import Table
from engine.core.wording import listed
from engine.formula.model import ModelFormula
from engine.models.clock import TimeUnit
from engine.models.curve.curve import Curve
from engine.models.curve.result import CurveFit
from engine.models.curve.rows import join, rows_of
from engine.models.curve.search import Search
from engine.models.curve.solver import NONE, Candidate, descend
from engine.models.dataset import Dataset

_GOOD_FIT = 0.9  # R²; below it, the search looks for a better fit than the start led to
_SAMPLE_ROWS = 4000  # a larger table is first fitted on this many


@np.errstate(all="ignore")
def fit_curve(
    model: ModelFormula,
    table: Table,
    start: Mapping[str, float] | None = None,
    fixed: Mapping[str, float] | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
    time_unit: TimeUnit | None = None,
) -> CurveFit:
    """Start values that are not given are searched for. A failed fit raises an InputError."""
    start, fixed = dict(start or {}), dict(fixed or {})
    _check_values(model, start, "start")
    _check_values(model, fixed, "fixed")
    dataset = rows_of(model, table, part(progress, 0, 0))
    curve = join(model, dataset, fixed, time_unit)
    fit = _fit_from(curve, dataset, start, fixed, seed, progress)
    # A poor start can lead to a poor local minimum, which must not pass for least squares.
    if start and not fit.r_squared > _GOOD_FIT:
        with suppress(InputError):
            searched = _fit_from(curve, dataset, {}, fixed, seed, progress)
            if searched.loss < 0.8 * fit.loss:
                searched.start = fit.start
                return searched
    return fit


def _fit_from(
    curve: Curve,
    dataset: Dataset,
    start: dict[str, float],
    fixed: dict[str, float],
    seed: int,
    progress: Progress,
) -> CurveFit:
    def stage(fraction: float) -> Progress:
        """For work that passes over the rows an unknown number of times."""
        return part(progress, fraction, fraction)

    model, random = curve.model, np.random.default_rng(seed)
    sample = curve.sample(_SAMPLE_ROWS, random)
    known, failures = start | fixed, []

    begin = None
    if len(known) == len(model.parameters):
        begin = np.array([known[name] for name in model.parameters], float)
        _check_defined(curve, begin, True, stage(0))
        # Projection is surer, but it ignores the start's linear values, which tell peaks apart.
        for linear in (NONE, curve.linear):
            failures.append(_land(curve, sample, begin, linear, stage(0.1)))
            if failures[-1].is_solution(stage(0.1)):
                return CurveFit(failures[-1], begin, dataset)

    # Start values that lead nowhere are no reason to go without the answer.
    for given in [known, fixed] if start and begin is None else [fixed]:
        search = Search(sample, given, random, part(progress, 0.1, 0.7))
        if not len(search.rivals()) and not failures:
            _check_defined(curve, search.least_undefined(), bool(start), stage(0.7))
        for candidate in _candidates(curve, sample, search, stage(0.8)):
            if candidate.is_solution(stage(0.8)):
                if begin is None:
                    begin = search.rough_start(candidate.point, stage(0.9))
                    begin = np.array([*map(known.get, model.parameters, begin)], float)
                return CurveFit(candidate, begin, dataset)
            failures.append(candidate)
    if failures and not any(np.isfinite(candidate.miss) for candidate in failures):
        _check_defined(curve, failures[0].point, False, stage(0.9))
    raise _failure(sample, fixed, random, stage(0.9))


def _land(
    curve: Curve, sample: Curve, point: Vector, linear: Indices, progress: Progress
) -> Candidate:
    """Most steps are taken on the sample; all the rows only finish the work."""
    point = descend(sample, point[None], linear, 1000, progress)[0][0]
    candidate = Candidate.at(curve, point, progress).polished(progress)
    if sample is not curve and not candidate.is_solution(progress):
        point = descend(curve, candidate.point[None], linear, 25, progress)[0][0]
        candidate = Candidate.at(curve, point, progress).polished(progress)
    return candidate


def _candidates(
    curve: Curve, sample: Curve, search: Search, progress: Progress
) -> Iterator[Candidate]:
    """From the search's best, then from any that fit about as well. A worse one is no answer."""
    points, misses = descend(sample, search.rivals(), curve.linear, 30, progress)
    noise = 1e-12 * np.linalg.norm(sample.y)
    as_good = misses <= misses.min(initial=np.inf) * (1 + 1 / len(sample)) + noise
    ties = np.floor(np.log(misses + noise) * 1e8)
    order = np.argsort(ties, kind="stable")
    for point in points[order[as_good[order]]][: 3 if sample is curve else 1]:
        yield _land(curve, sample, point, curve.linear, progress)


def _check_values(model: ModelFormula, values: Mapping[str, float], field: str) -> None:
    for name, value in values.items():
        if name not in model.parameters:
            message = _("The model has no parameter “{name}”. Its parameters are: {names}.")
            raise InputError(message.format(name=name, names=", ".join(model.parameters)), field)
        if not np.isfinite(value):
            raise InputError(_("“{name}” must be a finite number.").format(name=name), field)


def _check_defined(curve: Curve, point: Vector, typed: bool, progress: Progress) -> None:
    rows = curve.undefined_rows(point, progress)
    if not len(rows):
        return
    if len(rows) == len(curve):
        message = _("The model has no value on any row. Check its logarithms, roots and divisions.")
        if typed:
            message = _("The model is not defined at the start values. Change or clear them.")
    elif typed:
        message = ngettext(
            "At the start values, the model is not defined on row {rows}. "
            "Change or clear them, or remove that row.",
            "At the start values, the model is not defined on rows {rows}. "
            "Change or clear them, or remove those rows.",
            len(rows),
        )
    else:
        message = ngettext(
            "The model is not defined on row {rows}. Change the model, or remove that row.",
            "The model is not defined on rows {rows}. Change the model, or remove those rows.",
            len(rows),
        )
    raise InputError(message.format(rows=listed(rows)), "start" if typed else "model")


def _failure(
    curve: Curve, fixed: Mapping[str, float], random: np.random.Generator, progress: Progress
) -> InputError:
    """A fault of the model shows at any values, and not only at those that the fit drifted to."""
    far = [abs(x).min() > 20 * np.ptp(x) > 0 for x in curve.inputs]
    # Far from zero, rounding alone can tangle parameters.
    near = [
        x - x.min() + np.ptp(x) if is_far else x
        for x, is_far in zip(curve.inputs, far, strict=True)
    ]
    curve = replace(curve, inputs=near)
    guesses = curve.model.guesses(fixed, near, curve.y, random, 40)
    candidates = [Candidate.at(curve, guess, progress) for guess in guesses]
    found = [candidate.tangled() for candidate in candidates if np.isfinite(candidate.miss)]
    tangled = [curve.model.parameters[place] for place in min(found, key=len, default=NONE)]
    if len(tangled) == 1:
        message = _(
            "“{names}” has no effect on the curve for these rows. Remove it or hold it fixed."
        )
    elif tangled:
        message = _(
            "The parameters {names} cannot be told apart: different values of them give the same "
            "curve. Remove one, or hold it fixed."
        )
    elif any(far):
        message = _(
            "The fit does not settle, perhaps because “{column}” is so far from zero. "
            "Subtract its first value in the model, as in (x - 2000) for years."
        )
    else:
        message = _(
            "The fit does not settle: these rows do not pin the parameters down. Hold one fixed, "
            "try start values, or choose a model that suits the data better."
        )
    column = curve.model.inputs[int(np.argmax(far))]
    return InputError(message.format(names=listed(tangled), column=column), "model")
