"""From a Page to a Problem and its Race: the slow part of every edit."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.core.errors import InputError
from engine.core.progress import Progress, unwatched
from engine.optimize.lane import Lane
from engine.optimize.race import Race
from engine.optimize.runs.editing import released
from engine.optimize.runs.settings import RunSettings
from engine.problems.base import Problem
from engine.problems.result import Result
from engine.project.model import Page

SKETCHING = 0.012  # seconds of steps in each frame, while a slider is dragged
SKETCHED_COST, SKETCHED_ROWS = 200, 200_000  # past these, a run waits for the slider's release


class Prepared(NamedTuple):
    problem: Problem[Any]
    race: Race
    result: Result | None = None  # if every run has been made already


def prepare(
    kind: type[Problem[Any]],
    last: Problem[Any] | None,
    page: Page,
    finished: Sequence[Lane],
    afresh: bool,
    progress: Progress,
) -> Prepared:
    settings = page.settings
    while True:
        try:
            problem = (last.revised if last else kind)(settings, page.table, progress)
            race = problem.planner.race(finished, afresh, progress)
            is_made = len(race.pinned) == len(race.lanes)
            return Prepared(problem, race, problem.result(race) if is_made else None)
        except InputError as error:
            dropped = _left_over(settings, last.settings, error.field) if last else {}
            if (fewer := settings.changed(**dropped)) == settings:
                raise
            settings = fewer


def _left_over(settings: RunSettings, last: RunSettings, field: str) -> dict[str, Any]:
    """Values typed for another formula's unknowns are dropped, not held against the user."""
    name = field.partition(".")[0]
    if field not in ("start", "fixed", "runs.start") or getattr(settings, name) != getattr(
        last, name
    ):
        return {}
    return released(settings) if name == "runs" else {name: type(getattr(settings, name))()}


def sketch(last: Problem[Any], page: Page, finished: Sequence[Lane]) -> Prepared | None:
    """For a change of rate or β: the race after a frame's worth of steps, if that can be had."""
    if last.objective.cost > SKETCHED_COST or last.objective.rows > SKETCHED_ROWS:
        return None
    try:
        prepared = prepare(type(last), last, page, finished, True, unwatched)
    except InputError:
        return None
    deadline = time.perf_counter() + SKETCHING
    while not prepared.race.finished and time.perf_counter() < deadline:
        prepared.race.sprint()
    return prepared
