"""What every problem is: settings in; an Objective, a reference answer and a Result out."""

import copy
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.core.table import Table
from engine.models.findings import Finding
from engine.optimize.diagnosis.outcome import Ending
from engine.optimize.explain.verdict import Verdict, judge
from engine.optimize.objective import Objective
from engine.optimize.race import Lane, Race
from engine.optimize.run_settings import RunSettings
from engine.problems.result import Result, RunResult

if TYPE_CHECKING:
    from engine.formula.boxes import Box
    from engine.models.model import Model

S = TypeVar("S", bound=RunSettings)


@dataclass(frozen=True)
class Sample:
    table: Callable[[], Table]
    settings: Mapping[str, Any] = field(default_factory=dict)  # that go with it


class Problem(ABC, Generic[S]):
    """One tab's settings and table, made into something to descend and an answer to compare with.

    Building one may be slow and may raise InputError. Once built, it does not change, so any
    thread may read it. `race` starts a run, and `result` judges one that has ended.
    """

    key: ClassVar[str]  # of its tab
    settings_type: ClassVar[type[RunSettings]]
    # Settings that shape only the race, so that changing them repeats no other work.
    race_only: ClassVar[frozenset[str]] = frozenset(RunSettings.model_fields)
    about_table: ClassVar[tuple[str, ...]] = ()  # settings that a new table makes meaningless
    opening: ClassVar[Mapping[str, Any]] = {}  # where the tab's first example is not the defaults
    samples: ClassVar[Mapping[str, Sample]] = {}  # by title; none, if it takes no table

    objective: Objective
    model: "Model | None" = None  # on the tabs that fit a table
    reference: Vector | None = None  # the right answer, in the user's units
    floor: float | None = None  # and its value

    def __init__(self, settings: S, table: Table | None = None, progress: Progress = unwatched):
        self.settings = settings
        self.table = table
        self.identity = object()  # shared by copies that differ only in race settings
        began = time.perf_counter()
        with np.errstate(all="ignore"):
            self._prepare(progress)
        self.seconds = time.perf_counter() - began

    @abstractmethod
    def _prepare(self, progress: Progress) -> None:
        """Sets `objective`, and `reference` and `floor` where they are known."""

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """The names of the unknowns, in the order of a point's coordinates."""

    @abstractmethod
    def default_start(self) -> Vector: ...

    @abstractmethod
    def statement(self) -> list[str]:
        """The problem in a few lines."""

    @classmethod
    def chosen(cls, settings: S, table: Table) -> dict[str, Any]:
        """What these settings pick from this table, automatic choices included.

        As settings, the values give the same model under any later rules. A project saves them.
        """
        return {}

    @classmethod
    def adopting(cls, settings: S, old: Table, table: Table) -> dict[str, Any]:
        """The changes that carry these settings over to a new table."""
        return {}

    def taken(self) -> dict[str, Any]:
        """What settings that were left automatic came to."""
        return self.chosen(self.settings, self.table) if self.table is not None else {}

    def typeset(self) -> "list[Box]":
        """What was typed, as it was understood."""
        return []

    def remarks(self) -> list[str]:
        """What the user should know of how the table was used."""
        return []

    def findings(self) -> list[Finding]:
        """Reasons not to trust the model, the most serious first."""
        return []

    @property
    def value_name(self) -> str:
        return "f"

    def revised(self, settings: S, table: Table | None, progress: Progress = unwatched) -> Self:
        """The same as a new problem, but it repeats no work for a change in `race_only`."""
        changed = {name for name, value in settings if value != getattr(self.settings, name)}
        if table is not self.table or not changed <= self.race_only:
            return type(self)(settings, table, progress)
        twin = copy.copy(self)
        twin.settings = settings
        return twin

    def start(self) -> Vector:
        """Where descent begins, in the user's units. One typed number serves for every unknown."""
        typed = self.settings.start
        if not typed:
            return self.default_start()
        if len(typed) not in (1, len(self.names)):
            message = _("Start: give one number for each of {names}.")
            raise InputError(message.format(names=", ".join(self.names[:12])), "start")
        return np.broadcast_to(typed, len(self.names)).astype(float)

    @np.errstate(all="ignore")
    def race(self) -> Race:
        exact = self.reference if self.model and self.model.has_one_minimum else None
        return Race(self.objective, self.objective.from_user(self.start()), self.settings, exact)

    @np.errstate(all="ignore")
    def point(self, lane: Lane, step: float = np.inf) -> Vector:
        return self.objective.to_user(lane.answer(step).points[-1])

    def value(self, lane: Lane, step: float = np.inf) -> float:
        return self.objective.value_to_user(float(lane.answer(step).values[-1]))

    def floor_at(self, minimum: Vector | None) -> float | None:
        """The value at the minimum that a run is measured against."""
        return self.floor

    @property
    def mapped(self) -> Objective:
        """What the contour map and the surface show."""
        return self.objective

    def on_map(self, points: Matrix) -> Matrix:
        """Takes points from the space that descent works in to that of `mapped`."""
        if self.mapped is self.objective:
            return points
        return self.mapped.from_user(self.objective.to_user(points))

    @property
    def working_space(self) -> str:
        """A sentence, where descent does not work in the user's own units."""
        return ""

    def standing(self, race: Race, step: int, minima: Sequence[Vector | None] = ()) -> Result:
        """A race at one step, without verdicts. It may still be running."""

        def run(lane: Lane, minimum: Vector | None) -> RunResult:
            ending, whole = lane.ending, lane.history.trace
            trace = whole.up_to(step)
            return RunResult(
                lane.method,
                trace,
                self.point(lane, step),
                self.value(lane, step),
                lane.seconds * trace.last_step / max(whole.last_step, 1),
                minimum,
                ending.outcome if ending and step >= whole.last_step else None,
            )

        minima = minima or [self.reference] * len(race.lanes)
        return Result(self, race, step, tuple(map(run, race.lanes, minima)))

    @np.errstate(all="ignore")
    def result(self, race: Race) -> Result:
        """Judges a race that has ended."""
        endings = [(lane, lane.ending) for lane in race.lanes if lane.ending]
        last = self.standing(race, race.step, [self._minimum(*each) for each in endings])
        runs = (
            replace(run, verdict=self._verdict(race, lane, ending, run))
            for (lane, ending), run in zip(endings, last.runs, strict=True)
        )
        return replace(last, runs=tuple(runs))

    def _minimum(self, lane: Lane, ending: Ending) -> Vector | None:
        """What a run that has ended is measured against."""
        return self.reference

    def _verdict(self, race: Race, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        return judge(race, lane, ending)
