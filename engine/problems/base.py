"""What every problem is: settings in; an Objective, a reference answer and results out."""

import copy
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from engine.arrays import Matrix, Vector
from engine.errors import InputError
from engine.i18n import _
from engine.optimize.diagnosis import Ending
from engine.optimize.objective import Objective
from engine.optimize.race import Lane, Race
from engine.optimize.run_settings import RunSettings
from engine.optimize.verdict import Verdict, judge
from engine.progress import Progress, unwatched
from engine.sheet import Sheet
from engine.table import Table

if TYPE_CHECKING:
    from engine.formula.boxes import Box

S = TypeVar("S", bound=RunSettings)


@dataclass(frozen=True)
class Sample:
    table: Callable[[], Table]
    settings: Mapping[str, Any] = field(default_factory=dict)  # that go with it


class Problem(ABC, Generic[S]):
    """Building one may be slow and may raise InputError. Once built, it does not change."""

    settings_type: ClassVar[type[RunSettings]]
    # Settings that shape only the race, so that changing them repeats no other work.
    race_only: ClassVar[frozenset[str]] = frozenset(RunSettings.model_fields)
    about_table: ClassVar[tuple[str, ...]] = ()  # settings that a new table makes meaningless
    opening: ClassVar[Mapping[str, Any]] = {}  # where the tab's first example is not the defaults
    samples: ClassVar[Mapping[str, Sample]] = {}  # by title; none, if it takes no table

    objective: Objective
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
        """Of the unknowns."""

    @abstractmethod
    def default_start(self) -> Vector: ...

    @abstractmethod
    def results(self, race: Race, step: float = np.inf) -> Sheet:
        """Each method beside the reference, as they stood at this step."""

    @abstractmethod
    def statement(self) -> list[str]:
        """The problem in a few lines."""

    @classmethod
    def chosen(cls, settings: S, table: Table) -> dict[str, Any]:
        """The columns that these settings pick from this table, automatic choices included."""
        return {}

    @classmethod
    def adopting(cls, settings: S, old: Table, table: Table) -> dict[str, Any]:
        """The changes that carry these settings over to a new table."""
        return {}

    def taken(self) -> dict[str, Any]:
        """What settings that were left automatic came to."""
        return self.chosen(self.settings, self.table) if self.table else {}

    def typeset(self) -> "list[Box]":
        """What was typed, as it was understood."""
        return []

    def remarks(self) -> list[str]:
        """What the user should know of how the table was used."""
        return []

    @property
    def value_name(self) -> str:
        return "f"

    def revised(self, settings: S, table: Table | None, progress: Progress = unwatched) -> Self:
        changed = {name for name, value in settings if value != getattr(self.settings, name)}
        if table is not self.table or not changed <= self.race_only:
            return type(self)(settings, table, progress)
        twin = copy.copy(self)
        twin.settings = settings
        return twin

    def start(self) -> Vector:
        """In the user's units. One typed number serves for every unknown."""
        typed = self.settings.start
        if not typed:
            return self.default_start()
        if len(typed) not in (1, len(self.names)):
            message = _("Start: give one number for each of {names}.")
            raise InputError(message.format(names=", ".join(self.names[:12])), "start")
        return np.broadcast_to(typed, len(self.names)).astype(float)

    @np.errstate(all="ignore")
    def race(self) -> Race:
        return Race(self.objective, self.objective.from_user(self.start()), self.settings)

    @np.errstate(all="ignore")
    def point(self, lane: Lane, step: float = np.inf) -> Vector:
        return self.objective.to_user(lane.answer(step).points[-1])

    def value(self, lane: Lane, step: float = np.inf) -> float:
        return float(lane.answer(step).values[-1])

    def floor_near(self, lane: Lane) -> float | None:
        """The lowest value of the valley that this lane is in, as far as it is known."""
        return self.floor

    @property
    def mapped(self) -> Objective:
        """What the contour map and the surface show."""
        return self.objective

    def on_map(self, points: Matrix) -> Matrix:
        """From the space that descent works in."""
        if self.mapped is self.objective:
            return points
        return self.mapped.from_user(self.objective.to_user(points))

    @property
    def working_space(self) -> str:
        """A sentence, where descent does not work in the user's own units."""
        return ""

    @np.errstate(all="ignore")
    def verdicts(self, race: Race) -> list[Verdict]:
        """One for each method of a finished race."""
        return [self._verdict(race, lane, lane.ending) for lane in race.lanes if lane.ending]

    def _verdict(self, race: Race, lane: Lane, ending: Ending) -> Verdict:
        return judge(race, lane, ending)

    def summary(self, race: Race) -> dict[str, Any]:
        """The command line's JSON."""
        runs = [
            {
                "method": lane.method.key,
                "outcome": verdict.outcome.value,
                "steps": lane.history.trace.last_step,
                "point": self.point(lane).tolist(),
                "value": self.value(lane),
                "message": verdict.message,
                "function_evaluations": lane.history.trace.evaluations[0],
                "gradient_evaluations": lane.history.trace.evaluations[1],
            }
            for lane, verdict in zip(race.lanes, self.verdicts(race), strict=True)
        ]
        return {"runs": runs}

    def conclusions(
        self, lane: Lane, step: float = np.inf, digits: int | None = 12
    ) -> list[tuple[str, str]]:
        """Labelled lines to stand under the results, such as the fitted equations."""
        return []

    def report(self, race: Race) -> Iterator[Sheet]:
        """The short tables that follow the results in print."""
        yield from ()

    def workbook(self, race: Race) -> Iterator[Sheet]:
        """The problem's own sheets of an exported workbook."""
        yield self.results(race)
        yield from self.report(race)

    @np.errstate(all="ignore")
    def steps_sheet(self, lane: Lane, step: float = np.inf) -> Sheet:
        trace = lane.history.trace.up_to(step)
        slope, slopes = _("Gradient length"), trace.slopes
        if len(self.names) == 1 and self.table is None:
            slope, slopes = f"f′({self.names[0]})", self.objective.gradients(trace.points)[:, 0]
        return Sheet(
            _("Steps: {method}").format(method=lane.method.name),
            [_("Step"), *self.names, self.value_name, slope, _("Rate")],
            [
                trace.steps.astype(int),
                *self.objective.to_user(trace.points).T,
                trace.values,
                slopes,
                trace.rates,
            ],
        )


def outcome_at(lane: Lane, step: float) -> str:
    """The lane's outcome, once the timeline has reached its end."""
    has_ended = lane.ending and step >= lane.history.trace.last_step
    return lane.ending.outcome.label if lane.ending and has_ended else ""
