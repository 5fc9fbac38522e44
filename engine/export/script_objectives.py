"""The first half of an exported script: f and its gradient, for each kind of problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from engine.core.arrays import Matrix
from engine.core.i18n import _
from engine.export.source import CodeWriter, array, comment, identifiers, listed, literal
from engine.formula.calculus import derivative
from engine.formula.formula import Formula
from engine.formula.program import Program
from engine.models.curve.loss import CurveLoss
from engine.models.linear.centred_powers import CentredPowers
from engine.models.linear.design import Design
from engine.models.linear.model import LinearModel
from engine.optimize.lane import Lane
from engine.problems.base import Problem
from engine.problems.curve_fit import CurveFitting
from engine.problems.fitting import FittingProblem
from engine.problems.function import FunctionProblem
from engine.problems.square_root import DoubleWell, SquareRoot

_BY_DIFFERENCES = """\
def hessian(point):
    columns = []
    for h in np.diag(1e-4 * {sizes}):
        near, far = (gradient(point + k * h) - gradient(point - k * h) for k in (1, 2))
        columns.append((8 * near - far) / (12 * h.sum()))
    return np.array(columns)"""


@dataclass(frozen=True)
class Data:
    """What the script knows as `data`: the inputs, then the target."""

    names: Sequence[str]
    length: int
    rows: Callable[[slice], Matrix]


@dataclass(frozen=True)
class Listing:
    paragraphs: list[str]
    answer: str = "point"  # in the user's units
    value: str = "f(point)"
    data: Data | None = None
    hessian: Callable[[], str] = str  # written only for the runs that need it


def listing_of(problem: Problem[Any], lanes: Sequence[Lane]) -> Listing:
    """For runs that share one objective. If any takes batches, `gradient` draws from `batches`."""
    objective, scaling = lanes[0].objective, lanes[0].spec.scaling
    batched = any(lane.spec.batch for lane in lanes)
    match problem, objective:
        case FunctionProblem(), _:
            return _formula(
                problem.formula, np.vstack([each.history.trace.points for each in lanes])
            )
        case SquareRoot(), DoubleWell():
            return _square_root(problem, objective)
        case FittingProblem(model=LinearModel(design=design)), _:
            centred = objective if isinstance(objective, CentredPowers) else None
            return _linear(problem, design, centred, scaling, batched)
        case CurveFitting(), CurveLoss():
            return _curve(problem, objective, scaling, batched)
    raise NotImplementedError(type(problem))


def function(head: str, *lines: str) -> str:
    return "\n".join([f"def {head}:", *(f"    {line}" for line in lines)])


def _unpacking(names: Sequence[str]) -> str:
    return f"{', '.join(names)} = point{'' if names[1:] else '[0]'}"


def _formula(formula: Formula, visited: Matrix) -> Listing:
    names = identifiers(formula.variables)
    unpacking = _unpacking(list(names.values()))
    # Far out, the derivative of 1/(1 + eˣ) is ∞/∞ unless the exponent is capped, as the app does.
    plain = Program(formula.gradient, formula.variables).on_arrays(*visited.T)
    overflows = any(np.isnan(slope).any() for slope in plain)
    value = CodeWriter([formula.expression], names)
    slopes = CodeWriter(formula.gradient, names, overflows)
    gradient = f"return np.array({listed(slopes.results, 4)})"
    f = function("f(point)", unpacking, *value.lines, f"return {value.results[0]}")

    def hessian() -> str:
        entries = [derivative(slope, name) for slope in formula.gradient for name in names]
        bends = CodeWriter(entries, names, overflows)
        matrix = f"return np.reshape({listed(bends.results, 4)}, (len(point), -1))"
        return function("hessian(point)", unpacking, *bends.lines, matrix)

    paragraphs = [f, function("gradient(point)", unpacking, *slopes.lines, gradient)]
    return Listing(paragraphs, hessian=hessian)


def _square_root(problem: SquareRoot, well: DoubleWell) -> Listing:
    number = literal(problem.settings.number)
    functions = [
        function("f(point)", "a = point[0]", "return (a**2 - b)**2"),
        function("gradient(point)", "a = point[0]", "return np.array([4 * a * (a**2 - b)])"),
    ]
    hessian = partial(function, "hessian(point)", "return np.array([12 * point**2 - 4 * b])")
    if well.unit == 1:
        return Listing([f"b = {number}", *functions], hessian=hessian)
    why = comment(_("Descent works on b scaled to between 1 and 4, so that one rate suits any b."))
    scaling = f"{why}\nunit = {literal(well.unit)}\nb = {number} / unit / unit"
    value = "f(point) * unit * unit * unit * unit"
    return Listing([scaling, *functions], "point * unit", value, hessian=hessian)


def _mean_square(problem: FittingProblem[Any], misses: str) -> tuple[str, str]:
    """The loss, and the factor in front of its gradient."""
    half = problem.settings.loss == "half-mse"
    loss = function("f(point)", f"return np.mean(({misses})**2){' / 2' * half}")
    return loss, "" if half else "2 * "


def _linear(
    problem: FittingProblem[Any],
    design: Design,
    centred: CentredPowers | None,
    scaling: bool,
    batched: bool,
) -> Listing:
    lines, back = ["X, y = data[:, :-1], data[:, -1]"], []
    if centred:
        powers = [term.power for term in design.predictors]
        bases = [place - power + 1 for place, power in enumerate(powers)]
        lines += [
            comment(_("The powers of a feature less its mean are far less alike than its own.")),
            f"X = (X[:, {bases}] - {array(centred.centres)})**np.array({powers})",
            f"to_powers = {array(centred.to_powers)}",
        ]
    if scaling and design.intercept:
        lines += [
            comment(_("Descent is far quicker when every column has mean 0 and spread 1.")),
            "mean, spread = X.mean(axis=0), X.std(axis=0)",
            "X = (X - mean) / spread",
        ]
        back = [
            "slopes = point[1:] / spread",
            f"return {'to_powers @ ' * bool(centred)}np.array([point[0] - slopes @ mean, *slopes])",
        ]
    elif scaling:
        lines += [
            comment(_("Descent is far quicker when every column has the same size.")),
            "size = np.sqrt(np.mean(X**2, axis=0))",
            "X = X / size",
        ]
        back = ["return point / size"]
    if design.intercept:
        why = comment(_("The intercept multiplies a column of ones."))
        lines += [why, "X = np.column_stack([np.ones(len(y)), X])"]

    loss, twice = _mean_square(problem, "X @ point - y")
    gradient = function("gradient(point)", f"return {twice}X.T @ (X @ point - y) / len(y)")
    if batched:
        slope = f"return {twice}X[rows].T @ (X[rows] @ point - y[rows]) / len(rows)"
        gradient = function("gradient(point)", "rows = next(batches)", slope)
    data = Data(
        [*(term.name for term in design.predictors), design.target],
        len(design),
        lambda rows: np.column_stack([design.matrix(rows), design.y[rows]]),
    )
    unscaling = [function("in_own_units(point)", *back)] if back else []
    answer = "in_own_units(point)" if back else "point"
    hessian = partial(function, "hessian(point)", f"return {twice}X.T @ X / len(y)")
    paragraphs = ["\n".join(lines), *unscaling, loss, gradient]
    return Listing(paragraphs, answer, data=data, hessian=hessian)


def _curve(problem: CurveFitting, loss: CurveLoss, is_scaled: bool, batched: bool) -> Listing:
    model, fit = problem.formula, problem.model.fit
    names = identifiers([*model.parameters, *model.inputs])
    known = [
        _unpacking([names[name] for name in problem.names]),
        *(f"{names[n]} = np.float64({literal(v)})" for n, v in problem.settings.fixed.items()),
        *(f"{names[name]} = data[:, {place}]" for place, name in enumerate(model.inputs)),
    ]
    formula = Formula(model.right)
    partials = dict(zip(formula.variables, formula.gradient, strict=True))
    value = CodeWriter([formula.expression], names)
    slopes = CodeWriter([partials[name] for name in problem.names], names)
    why = comment(_("The model's derivative in each parameter."))
    derivatives = [*known, *slopes.lines, f"return {listed(slopes.results, 4)}"]
    paragraphs = [
        "y = data[:, -1]",
        function("model(point)", *known, *value.lines, f"return {value.results[0]}"),
        f"{why}\n{function('derivatives(point)', *derivatives)}",
    ]

    answer, chain_rule = "point", ["return g"]
    if is_scaled:
        answer = "in_own_units(point)"
        scaling, chain_rule = _curve_scaling(*loss.scaling)
        paragraphs += scaling
    mean_square, twice = _mean_square(problem, f"model({answer}) - y")
    products = "(misses * slope)[rows]" if batched else "misses * slope"
    gradient = function(
        "gradient(point)",
        f"misses = model({answer}) - y",
        comment(_("A derivative that is undefined at some row counts as 0 there.")),
        f"slopes = [np.where(np.isfinite(d), d, 0) for d in derivatives({answer})]",
        *["rows = next(batches)"] * batched,
        f"g = np.array([{twice}np.mean({products}) for slope in slopes])",
        *chain_rule,
    )
    data = Data(
        [*model.inputs, model.target_name],
        fit.rows_used,
        lambda rows: np.column_stack([column[rows] for column in (*fit.inputs, fit.y)]),
    )
    sizes = "np.maximum(np.abs(point), y.std())" if is_scaled else "np.where(point, point, 1)"
    hessian = partial(_BY_DIFFERENCES.format, sizes=sizes)
    return Listing([*paragraphs, mean_square, gradient], answer, data=data, hessian=hessian)


def _curve_scaling(origin: Matrix, axes: Matrix, tilt: Matrix) -> tuple[list[str], list[str]]:
    """The change of variables, and the chain rule through it."""
    why = _("Descent moves from the start along these axes, which change the curve about equally.")
    lines = [comment(why), f"origin = {array(origin)}", f"axes = {array(axes)}"]
    back, chain_rule = "origin + axes @ point", ["return g @ axes"]
    if tilt.any():
        why = _("The tilt makes an amplitude follow its exponent, which straightens the valley.")
        lines += [comment(why), f"tilt = {array(tilt)}"]
        back = f"({back}) * np.exp(tilt @ (axes @ point))"
        tilted = "g = g * np.exp(tilt @ (axes @ point)) + (g * in_own_units(point)) @ tilt"
        chain_rule.insert(0, tilted)
    return ["\n".join(lines), function("in_own_units(point)", f"return {back}")], chain_rule
