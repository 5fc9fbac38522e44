"""Lists the runs that some settings ask for, and makes a race of them."""

import copy
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Vector
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.optimize import history
from engine.optimize.diagnosis.outcome import Cause
from engine.optimize.lane import Lane
from engine.optimize.methods.registry import ADAPTIVE, AUTO, PLAIN
from engine.optimize.objective import Objective
from engine.optimize.planning.auto_rate import settled
from engine.optimize.race import Race
from engine.optimize.runs.entry import Entry, told_apart
from engine.optimize.runs.settings import RunSettings, Start, too_many_runs
from engine.optimize.runs.spec import MOST_RUNS, RunSpec


@dataclass(frozen=True)
class Planner:
    """What a problem must tell, for its settings to become a race."""

    settings: RunSettings
    starts: Sequence[Start]  # the form's, in the user's units
    objective_for: Callable[[RunSpec], Objective]
    exact: Vector | None = None  # the only minimum, where there is just one

    @np.errstate(all="ignore")
    def race(
        self, finished: Sequence[Lane] = (), afresh: bool = True, progress: Progress = unwatched
    ) -> Race:
        """A kept run that is among the `finished` lanes is pinned as it ended, and not made again.

        Unless the race is wanted `afresh`, so are the form's runs, if that leaves nothing to run.
        """
        entries = told_apart(self._entries(progress), [lane.entry for lane in finished])
        lanes, pinned = [], []
        known = {e: lane for e in entries for lane in finished if self._repeats(e, lane)}
        if afresh or len(known) < len(entries):
            has_more = any(entry.asked or entry not in known for entry in entries)
            known = {entry: lane for entry, lane in known.items() if has_more and not entry.asked}
        for entry in entries:
            progress(1.0)
            if entry in known:
                pinned.append(lane := copy.copy(known[entry]))
                lane.entry = entry
            else:
                lane = self._lane(entry, history.BUDGET // len(entries))
            lanes.append(lane)
        return Race(lanes, pinned)

    def _entries(self, progress: Progress) -> list[Entry]:
        """The kept runs come first. One that the form also asks for stands among the form's."""
        asked = {self._in_effect(spec).course: spec for spec in self.settings.specs(self.starts)}
        if len(asked) > MOST_RUNS:
            raise too_many_runs(len(asked), self._longest_list())
        kept = [self._entry(spec, kept=place) for place, spec in enumerate(self.settings.runs)]
        typed: dict[Hashable, Entry] = {}
        methods = [entry.spec.method for entry in kept]
        for spec in asked.values():
            progress(len(typed) / len(asked))
            entry = self._entry(_like_the_kept(spec, methods), asked=spec)
            if same := next((k for k in kept if k.spec.course == entry.spec.course), None):
                kept.remove(same)
                entry = replace(entry, spec=same.spec, kept=same.kept)
            typed.setdefault(entry.spec.course, entry)
        entries = [*kept, *typed.values()]
        if not entries:
            raise InputError(_("Tick at least one method."), "methods")
        if len(entries) > MOST_RUNS:
            raise too_many_runs(len(entries), self._longest_list())
        return entries

    def _longest_list(self) -> str:
        names = ("methods", "rate", "batch", "seed")
        return max(names, key=lambda name: len(getattr(self.settings, name, ())))

    def _in_effect(self, spec: RunSpec) -> RunSpec:
        start, size = spec.start or self.starts[0], len(self.starts[0])
        if len(start) not in (1, size):
            message = _("A run's start has {count} numbers, but there are {size} unknowns.")
            raise InputError(message.format(count=len(start), size=size), "runs.start")
        spec = spec.but(start=start * (size // len(start)))
        return spec.in_effect(self.objective_for(spec).rows)

    def _entry(self, spec: RunSpec, asked: RunSpec | None = None, kept: int | None = None) -> Entry:
        spec = self._in_effect(spec)
        run = settled(*self._ground(spec), spec, self.settings.limits)
        return Entry(run, asked, kept, is_auto=spec.rate is None)

    def _ground(self, spec: RunSpec) -> tuple[Objective, Vector]:
        objective = self.objective_for(spec)
        return objective, objective.from_user(np.array(spec.start, float))

    def _lane(self, entry: Entry, budget: int) -> Lane:
        lane = Lane(entry, *self._ground(entry.spec), self.settings.limits, self.exact, budget)
        if lane.schedule:
            asked = entry.asked
            lane.schedule.check(
                self.settings.source_of(asked.method, "rate")[0] if asked else "runs"
            )
        return lane

    def _repeats(self, entry: Entry, lane: Lane) -> bool:
        is_whole = lane.ending is not None and lane.ending.cause is not Cause.INTERRUPTED
        is_alike = lane.spec.course == entry.spec.course and lane.limits == self.settings.limits
        return is_whole and is_alike and lane.objective is self.objective_for(entry.spec)


def _like_the_kept(spec: RunSpec, kept: Sequence[str]) -> RunSpec:
    """A run that is to be compared with a kept one must not change its method unasked."""
    last = next((key for key in reversed(kept) if key in (PLAIN.key, ADAPTIVE.key)), None)
    is_open = spec.method == AUTO and not (spec.rate or spec.batch)
    return spec.but(method=last) if is_open and last else spec
