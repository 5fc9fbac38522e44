"""What a race came to. The window, the terminal and every export read it, and none changes it."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.core.arrays import Vector
from engine.optimize.diagnosis.outcome import Outcome
from engine.optimize.explain.verdict import Verdict
from engine.optimize.history import Trace
from engine.optimize.lane import Lane
from engine.optimize.race import Race

P = TypeVar("P", covariant=True)  # its Problem


@dataclass(frozen=True, eq=False)
class RunResult:
    """Where one run stands after some steps, in the user's units."""

    lane: Lane
    trace: Trace  # its steps so far
    point: Vector
    value: float
    minimum: Vector | None  # what it is measured against: that of the valley in which it ended
    outcome: Outcome | None  # none while it has steps to go
    verdict: Verdict | None = None  # none until the whole race has ended

    @property
    def label(self) -> str:
        return self.lane.label

    @property
    def is_answer(self) -> bool:
        """The last numbers of a run that diverged are no result."""
        return self.outcome is not Outcome.DIVERGED

    @property
    def outcome_label(self) -> str:
        return self.outcome.label if self.outcome else ""


@dataclass(frozen=True, eq=False)
class Result(Generic[P]):
    """Every run of a race, at its end or at some step on the way."""

    problem: P
    race: Race
    step: int
    runs: tuple[RunResult, ...]

    @property
    def verdicts(self) -> list[Verdict]:
        """One for each run at the end, and none before it."""
        return [run.verdict for run in self.runs if run.verdict]
