"""What the problems that fit a table share: descent, set beside least squares."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import Field

from engine.arrays import Indices, Vector
from engine.i18n import N_, _, ngettext, pgettext
from engine.numerals import rounded
from engine.optimize.curvature import stiffness_at
from engine.optimize.diagnosis import Cause, Ending, Outcome
from engine.optimize.race import Lane, Race
from engine.optimize.run_settings import RunSettings
from engine.optimize.verdict import FULL_RUN, NARROW, Fix, Verdict, digits_of
from engine.problems.base import Problem
from engine.problems.findings import Finding, missing_codes
from engine.problems.result import Result, RunResult
from engine.progress import Progress, unwatched
from engine.regression.dataset import Dataset
from engine.settings import Input
from engine.sheet import Cell, Sheet
from engine.table import Column, Kind, Table

DRAWN = 2000  # rows in a picture that moves


class FittingSettings(RunSettings):
    scaling: Annotated[
        bool,
        Input(
            N_("Scale for descent"),
            N_(
                "Descent works where every unknown has a like effect, which makes it far quicker. "
                "A typed rate applies there. Results are always in your own units."
            ),
            with_methods=True,
        ),
    ] = True
    loss: Annotated[
        Literal["mse", "half-mse"],
        Input(
            N_("Loss"),
            N_("Some textbooks halve the mean squared error, which halves each gradient too."),
            choices={"mse": N_("mean squared error"), "half-mse": N_("half of it")},
            folded=True,
        ),
    ] = "mse"
    level: Annotated[
        float,
        Field(gt=0, lt=1),
        Input(N_("Confidence"), N_("The level of every interval, such as 0.95."), folded=True),
    ] = 0.95


@dataclass(frozen=True)
class Points:
    """Some rows of the table, to draw."""

    rows: Indices  # in the file
    target: str
    y: Vector
    input: str = ""  # when there is just one
    x: Vector | None = None


T = TypeVar("T", bound=FittingSettings)


class FittingProblem(Problem[T]):
    table: Table
    reference: Vector
    floor: float
    fit: Any  # with coefficients, standard_errors, r_squared and loss
    dataset: Dataset
    points: Points
    rows_used: int
    # The mean squared error of a point, or of rows of points, on rows that training never saw.
    held_out_loss: Callable[[Vector], Vector] | None = None

    def __init__(self, settings: T, table: Table | None = None, progress: Progress = unwatched):
        super().__init__(settings, table, progress)
        self._missing_codes = missing_codes(self._columns_read())

    @abstractmethod
    def fitted(self, point: Vector) -> Vector:
        """The model's values at `points`."""

    @abstractmethod
    def curve(self, point: Vector, x: Vector) -> Vector:
        """The model's values along its one input."""

    @abstractmethod
    def equation(self, point: Vector, digits: int | None) -> str: ...

    @abstractmethod
    def r_squared(self, mse: float) -> float: ...

    @abstractmethod
    def tables(self, progress: Progress = unwatched) -> tuple[list[Sheet], list[str]]:
        """The report on the least-squares fit, and notes on what deserves attention."""

    def solution(self) -> dict[str, Any]:
        """The least-squares answer, for the command line."""
        return {
            "target": self.points.target,
            "terms": list(self.names),
            "coefficients": self.reference.tolist(),
            "standard_errors": self.fit.standard_errors.tolist(),
            "r_squared": self.fit.r_squared,
            "rows_used": self.rows_used,
            "dropped": [],
        }

    def _columns_read(self) -> Sequence[Column]:
        return self.dataset.columns

    def findings(self) -> list[Finding]:
        return [code.finding() for code in self._missing_codes]

    def band(self, x: Vector) -> tuple[Vector, Vector] | None:
        """The confidence band of the least-squares curve."""
        return None

    def inputs(self) -> dict[str, Kind]:
        """The columns that a prediction needs."""
        return {}

    def predictions(
        self, table: Table, runs: Sequence[RunResult] = (), progress: Progress = unwatched
    ) -> Sheet:
        """For each new row: the value by each of these runs, then by least squares."""
        points = {run.method.name: run.point for run in runs if run.is_answer}
        return self._predictions(table, points, progress)

    def _predictions(self, table: Table, points: dict[str, Vector], progress: Progress) -> Sheet:
        raise NotImplementedError

    @property
    def loss_factor(self) -> float:
        return 0.5 if self.settings.loss == "half-mse" else 1.0

    @property
    def value_name(self) -> str:
        return _("Loss (half MSE)") if self.settings.loss == "half-mse" else _("Loss (MSE)")

    @property
    def working_space(self) -> str:
        return _("These are the scaled numbers that descent works on.") * self.settings.scaling

    @np.errstate(all="ignore")
    def results(self, result: Result) -> Sheet:
        def figures(point: Vector, loss: float) -> list[Cell]:
            test = self.held_out_loss
            tested = [float(test(point)) * self.loss_factor] if test else []
            return [*point.tolist(), loss, *tested, self.r_squared(loss / self.loss_factor)]

        exact = figures(self.reference, self.floor)
        tested = [_("Held-out loss")] if self.held_out_loss else []
        names = [*self.names, self.value_name, *tested, "R²"]
        descents: list[list[Cell]] = []
        differences = []
        for run in result.runs:
            found = figures(run.point, run.value) if run.is_answer else [np.nan] * len(exact)
            effort: list[Cell] = [
                run.trace.last_step,
                float(rounded(run.seconds, 2)),
                run.outcome_label,
            ]
            descents.append([*found, *effort, *run.trace.evaluations])
            differences.append([*(np.array(found, float) - np.array(exact, float)), *[None] * 5])
        methods = [run.method.name for run in result.runs]
        gaps = [_("Difference: {method}").format(method=name) for name in methods]
        return Sheet(
            _("Results"),
            [_("Term"), *methods, _("Least squares"), *(gaps if gaps[1:] else [_("Difference")])],
            [
                [
                    *names,
                    pgettext("count", "Steps"),
                    _("Time (s)"),
                    _("Outcome"),
                    _("f calls"),
                    _("∇f calls"),
                ],
                *descents,
                [*exact, None, float(rounded(self.seconds, 2)), None, None, None],
                *differences,
            ],
            rough=range(len(methods) + 2, 2 * len(methods) + 2),
        )

    def conclusions(self, run: RunResult, digits: int | None = 12) -> list[tuple[str, str]]:
        exact = (_("Least squares"), self.equation(self.reference, digits))
        return [(run.method.name, self.equation(run.point, digits))] * run.is_answer + [exact]

    def report(self, result: Result) -> Iterator[Sheet]:
        sheets, notes = self.tables()
        yield from sheets
        if notes:
            yield Sheet(_("Notes"), [], [notes])

    def summary(self, result: Result) -> dict[str, Any]:
        findings = [{"kind": each.kind, "message": each.message} for each in self.findings()]
        return super().summary(result) | {"least_squares": self.solution(), "findings": findings}

    def _verdict(self, race: Race, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(race, lane, ending, run)
        digits = digits_of(race.terrain.error(run.point, self.reference))
        agreement = ngettext(
            "It agrees with least squares to {digits} digit.",
            "It agrees with least squares to {digits} digits.",
            digits,
        ).format(digits=digits)
        if not digits:
            agreement = _("It does not agree with least squares.")
        if ending.outcome in (Outcome.CONVERGED, Outcome.STEP_LIMIT, Outcome.STOPPED):
            verdict = replace(verdict, details=(agreement, *verdict.details))
        if self.settings.scaling or ending.cause in (Cause.MINIMUM, Cause.INTERRUPTED):
            return verdict
        stiffness = stiffness_at(self.objective, self.objective.from_user(self.reference))
        if stiffness is None or stiffness.condition < NARROW:
            return verdict
        reason = _("Unscaled, the unknowns differ too much in their effect for one rate to suit.")
        changes = FULL_RUN | {"scaling": True} | self.settings.rate_change(lane.method.key, None)
        return replace(
            verdict, details=(*verdict.details, reason), fix=Fix(_("Turn on scaling"), changes)
        )


def spread_rows(count: int) -> Indices:
    """All of a small table's rows, and a fair, fixed sample of a large one's."""
    if count <= DRAWN:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, DRAWN, replace=False))
