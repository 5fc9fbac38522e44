"""What the problems that fit a table share: descent, set beside least squares."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from engine.core.arrays import Vector
from engine.core.i18n import N_, _, ngettext
from engine.core.progress import Progress
from engine.core.settings import Input
from engine.core.table import Column, Table
from engine.models.findings import Finding, missing_codes
from engine.models.model import Model
from engine.optimize.curvature import stiffness_at
from engine.optimize.diagnosis.outcome import Cause, Ending, Outcome
from engine.optimize.explain.verdict import FULL_RUN, NARROW, Fix, Verdict, digits_of
from engine.optimize.objective import Objective
from engine.optimize.race import Lane, Race
from engine.optimize.run_settings import RunSettings
from engine.problems.base import Problem
from engine.problems.result import RunResult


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


T = TypeVar("T", bound=FittingSettings)


class FittingProblem(Problem[T]):
    """Descent on a Model's loss, beside its least-squares answer. A tab only builds the model."""

    table: Table
    model: Model
    reference: Vector

    @abstractmethod
    def _fit(self, progress: Progress) -> Model: ...

    def _prepare(self, progress: Progress) -> None:
        self.model = self._fit(progress)
        self.reference = self.model.reference
        self._missing_codes = missing_codes(self._columns_read())
        self._losses: dict[object, Objective] = {}

    def _columns_read(self) -> Sequence[Column]:
        return self.model.dataset.columns

    @property
    def objective(self) -> Objective:  # type: ignore[override]
        """Made apart from the model, so that a change of scaling or batch does not solve again."""
        settings = self.settings
        key = settings.scaling, settings.loss == "half-mse", getattr(settings, "batch", None)
        if (loss := self._losses.get(key)) is None:
            self._losses = {key: (loss := self.model.loss(*key))}
        return loss

    @property
    def floor(self) -> float:  # type: ignore[override]
        return self.model.mse * self.loss_factor

    @property
    def names(self) -> tuple[str, ...]:
        return self.model.names

    def default_start(self) -> Vector:
        return self.model.start

    def findings(self) -> list[Finding]:
        return [code.finding() for code in self._missing_codes]

    @property
    def loss_factor(self) -> float:
        return 0.5 if self.settings.loss == "half-mse" else 1.0

    @property
    def value_name(self) -> str:
        return _("Loss (half MSE)") if self.settings.loss == "half-mse" else _("Loss (MSE)")

    @property
    def working_space(self) -> str:
        return _("These are the scaled numbers that descent works on.") * self.settings.scaling

    def _verdict(self, race: Race, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(race, lane, ending, run)
        digits = digits_of(race.checks.error(run.point, self.reference))
        agreement = ngettext(
            "It agrees with least squares to {digits} digit.",
            "It agrees with least squares to {digits} digits.",
            digits,
        ).format(digits=digits)
        if not digits:
            agreement = _("It does not agree with least squares.")
        if ending.outcome in (Outcome.CONVERGED, Outcome.STEP_LIMIT, Outcome.STOPPED):
            verdict = replace(verdict, answer=agreement)
        if self.settings.scaling or ending.cause in (Cause.MINIMUM, Cause.INTERRUPTED):
            return verdict
        stiffness = stiffness_at(self.objective, self.objective.from_user(self.reference))
        if stiffness is None or stiffness.condition < NARROW:
            return verdict
        reason = _("Unscaled, the unknowns differ too much in their effect for one rate to suit.")
        changes = FULL_RUN | {"scaling": True} | self.settings.rate_change(lane.method.key, None)
        fix = Fix(_("Turn on scaling"), changes)
        return replace(verdict, details=(*verdict.details, reason), fix=fix)
