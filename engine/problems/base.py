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
from engine.optimize.lane import Lane
from engine.optimize.objective import Objective
from engine.optimize.planning.plan import Planner
from engine.optimize.race import Race
from engine.optimize.runs.editing import RunList
from engine.optimize.runs.settings import RunSettings
from engine.optimize.runs.spec import RunSpec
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

    objective: Objective  # as the form scales it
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

    def starts(self) -> list[Vector]:
        """Where descent begins, in the user's units.

        One typed number serves for every unknown. With only one unknown, each is a run's start.
        """
        typed, size = self.settings.start, len(self.names)
        if not typed:
            return [self.default_start()]
        if len(typed) not in (1, size) and size > 1:
            message = _("Start: give one number for each of {names}.")
            raise InputError(message.format(names=", ".join(self.names[:12])), "start")
        return list(np.resize(typed, max(len(typed), size)).astype(float).reshape(-1, size))

    def start(self) -> Vector:
        return self.starts()[0]

    def objective_for(self, spec: RunSpec) -> Objective:
        return self.objective

    @property
    def planner(self) -> Planner:
        exact = self.reference if self.model and self.model.has_one_minimum else None
        starts = [tuple(start.tolist()) for start in self.starts()]
        return Planner(self.settings, starts, self.objective_for, exact)

    def race(self) -> Race:
        return self.planner.race()

    def run_list(self, race: Race) -> RunList:
        return RunList(self.settings, [lane.entry for lane in race.lanes])

    @np.errstate(all="ignore")
    def point(self, lane: Lane, step: float = np.inf) -> Vector:
        return lane.objective.to_user(lane.answer(step).points[-1])

    def value(self, lane: Lane, step: float = np.inf) -> float:
        return lane.objective.value_to_user(float(lane.answer(step).values[-1]))

    def floor_at(self, minimum: Vector | None) -> float | None:
        """The value at the minimum that a run is measured against."""
        return self.floor

    @property
    def mapped(self) -> Objective:
        """What the contour map and the surface show."""
        return self.objective

    def on_map(self, lane: Lane, points: Matrix) -> Matrix:
        """Takes points from the space that this run works in to that of `mapped`."""
        if self.mapped is lane.objective:
            return points
        return self.mapped.from_user(lane.objective.to_user(points))

    def standing(self, race: Race, step: int, minima: Sequence[Vector | None] = ()) -> Result:
        """A race at one step, without verdicts. It may still be running."""

        def run(lane: Lane, minimum: Vector | None) -> RunResult:
            ending, whole, own = lane.ending, lane.history.trace, race.step_of(lane, step)
            return RunResult(
                lane,
                whole.up_to(own),
                self.point(lane, own),
                self.value(lane, own),
                minimum,
                ending.outcome if ending and own >= whole.last_step else None,
            )

        minima = minima or [self.reference] * len(race.lanes)
        return Result(self, race, step, tuple(map(run, race.lanes, minima)))

    @np.errstate(all="ignore")
    def result(self, race: Race) -> Result:
        """Judges a race that has ended."""
        endings = [(lane, lane.ending) for lane in race.lanes if lane.ending]
        last = self.standing(race, race.step, [self._minimum(*each) for each in endings])
        runs, listed = [], self.run_list(race)
        for (lane, ending), run in zip(endings, last.runs, strict=True):
            verdict = self._verdict(lane, ending, run)
            if fix := verdict.fix:
                changes = listed.changing(lane.entry, fix.changes)
                verdict = replace(verdict, fix=replace(fix, changes=changes))
            runs.append(replace(run, verdict=verdict))
        return replace(last, runs=tuple(runs))

    def _minimum(self, lane: Lane, ending: Ending) -> Vector | None:
        """What a run that has ended is measured against."""
        return self.reference

    def _verdict(self, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        return judge(lane, ending)
