"""What the problems that fit a table share: descent, set beside least squares."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from engine.core.arrays import Vector
from engine.core.errors import InputError
from engine.core.i18n import N_, _, ngettext
from engine.core.numerals import rounded
from engine.core.progress import Progress
from engine.core.settings import SEVERAL, Input
from engine.core.table import Column, Table
from engine.core.wording import listed
from engine.models.findings import Finding, missing_codes
from engine.models.model import Model
from engine.optimize.batches import Sampling
from engine.optimize.curvature import stiffness_at
from engine.optimize.diagnosis.outcome import Cause, Ending, Outcome
from engine.optimize.explain.fixes import FULL_RUN, NARROW, Fix
from engine.optimize.explain.verdict import Verdict, digits_of, is_hovering
from engine.optimize.lane import Lane
from engine.optimize.objective import Objective
from engine.optimize.runs.settings import RunSettings, Start
from engine.optimize.runs.spec import RunSpec
from engine.problems.base import Problem
from engine.problems.result import RunResult


def _batch_size(typed: object) -> object:
    words = {"all": None, "auto": None, "full": None, _("all"): None, "sgd": 1}
    return words.get(typed.lower(), typed) if isinstance(typed, str) else typed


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
    batch: Annotated[
        tuple[Annotated[Annotated[int, Field(ge=1)] | None, BeforeValidator(_batch_size)], ...],
        SEVERAL,
        AfterValidator(lambda sizes: () if sizes == (None,) else sizes),
        Input(
            N_("Batch size"),
            N_(
                "How many rows each step uses: 1 is SGD, and more is a mini-batch. A list such as "
                "1, 10, all compares them. Methods that find their own rate, and the random ones, "
                "always use every row."
            ),
            blank=N_("all rows"),
            with_methods=True,
        ),
    ] = ()
    sampling: Annotated[
        Sampling,
        Input(
            N_("Batches are"),
            N_(
                "Without replacement, an epoch uses each row once, and its last batch may be short."
            ),
            choices={
                "shuffle": N_("shuffled each epoch"),
                "order": N_("in the file's order"),
                "replace": N_("drawn with replacement"),
            },
            with_methods=True,
            when=lambda settings: settings.batch,
        ),
    ] = "shuffle"
    epochs: Annotated[
        int | None,
        Field(ge=1, le=1_000_000),
        Input(
            N_("Epochs"),
            N_("The step limit, in passes over the rows. Of two limits, the lower one counts."),
            blank=N_("no limit"),
            with_methods=True,
            when=lambda settings: settings.batch or settings.epochs,
        ),
    ] = None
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


class RowSettings(FittingSettings):
    """For the tabs whose rows do not depend on one another."""

    without_rows: Annotated[
        tuple[Annotated[int, Field(ge=1)], ...],
        SEVERAL,
        Input(
            N_("Leave out rows"),
            N_("Their numbers in the file, separated by commas. The file itself is not changed."),
            blank=N_("none"),
            folded=True,
        ),
    ] = ()

    def rows_of(self, table: Table) -> Table:
        if absent := np.setdiff1d(
            self.without_rows, table.row_numbers if self.without_rows else ()
        ).tolist():
            message = _("The table has no row {row}.").format(row=absent[0])
            raise InputError(message, "without_rows")
        return table.without(self.without_rows)

    def left_out_note(self) -> list[str]:
        message = _("Left out by choice, and not counted below: row {rows}.").format(
            rows=listed(self.without_rows)
        )
        return [message] * bool(self.without_rows)


T = TypeVar("T", bound=FittingSettings)


class FittingProblem(Problem[T]):
    """Descent on a Model's loss, beside its least-squares answer. A tab only builds the model."""

    # A model's answer does not depend on these, so it is not solved again when they change.
    race_only = Problem.race_only | {"scaling", "loss", "batch", "sampling", "epochs"}
    table: Table
    model: Model
    reference: Vector

    @abstractmethod
    def _fit(self, progress: Progress) -> Model: ...

    def _prepare(self, progress: Progress) -> None:
        self.model = self._fit(progress)
        self.reference = self.model.reference
        self._losses: dict[Hashable, Objective] = {}
        self._found = [finding for finding in self._findings(progress) if finding]

    def _columns_read(self) -> Sequence[Column]:
        return self.model.dataset.columns

    @property
    def objective(self) -> Objective:  # type: ignore[override]
        return self._loss(self.settings.scaling)

    def objective_for(self, spec: RunSpec) -> Objective:
        return self._loss(spec.scaling, spec.start)

    def _loss(self, scaling: bool, start: Start = ()) -> Objective:
        """Made apart from the model, so that a change of scaling does not solve again."""
        is_own_start = self.model.scales_at_start and start != tuple(self.model.start)
        key = scaling, self.settings.loss == "half-mse", start if is_own_start else ()
        if key not in self._losses:
            self._losses[key] = self.model.loss(*key)
        return self._losses[key]

    @property
    def floor(self) -> float:  # type: ignore[override]
        return self.model.mse * self.loss_factor

    @property
    def names(self) -> tuple[str, ...]:
        return self.model.names

    def default_start(self) -> Vector:
        return self.model.start

    def findings(self) -> list[Finding]:
        return self._found

    def _findings(self, progress: Progress) -> Iterator[Finding | None]:
        yield from (code.finding() for code in missing_codes(self._columns_read()))

    @property
    def loss_factor(self) -> float:
        return 0.5 if self.settings.loss == "half-mse" else 1.0

    @property
    def value_name(self) -> str:
        return _("Loss (half MSE)") if self.settings.loss == "half-mse" else _("Loss (MSE)")

    def _noise_floor(self, lane: Lane) -> str:
        trace = lane.history.trace
        late = trace[-max(len(trace) // 8, 2) :]
        stray = np.abs(lane.objective.to_user(late.points) - self.reference).max()
        message = _(
            "It hovers within {distance} of least squares' answer, as the batches' noise allows."
        )
        if not self.model.is_exact:
            message = _(
                "It hovers within {distance} of least squares' answer, with a loss {excess}% above "
                "the least."
            )
        excess = 100 * (late.values.mean() / (self.floor or 1) - 1)
        return message.format(distance=rounded(stray, 2), excess=rounded(excess, 2))

    def _verdict(self, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(lane, ending, run)
        digits = digits_of(lane.checks.error(run.point, self.reference))
        agreement = ngettext(
            "It agrees with least squares to {digits} digit.",
            "It agrees with least squares to {digits} digits.",
            digits,
        ).format(digits=digits)
        if not digits:
            agreement = _("It does not agree with least squares.")
        if is_hovering(lane):
            agreement = self._noise_floor(lane)
        if ending.outcome in (Outcome.CONVERGED, Outcome.STEP_LIMIT, Outcome.STOPPED):
            verdict = replace(verdict, answer=agreement)
        if lane.spec.scaling or ending.cause in (Cause.MINIMUM, Cause.INTERRUPTED):
            return verdict
        stiffness = stiffness_at(lane.objective, lane.objective.from_user(self.reference))
        if stiffness is None or stiffness.condition < NARROW:
            return verdict
        reason = _("Unscaled, the unknowns differ too much in their effect for one rate to suit.")
        fix = Fix(_("Turn on scaling"), FULL_RUN | {"scaling": True, "rate": None})
        return replace(verdict, details=(*verdict.details, reason), fix=fix)
