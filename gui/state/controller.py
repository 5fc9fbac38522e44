"""One tab's state, without its widgets: the settings, the table, and the problem that they make."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.progress import Progress
from engine.data.source import Source
from engine.optimize.methods.registry import AUTO
from engine.optimize.race import Race
from engine.optimize.runs.editing import RunList, released
from engine.optimize.runs.entry import Entry, as_kept
from engine.optimize.runs.settings import RunSettings, too_many_runs
from engine.optimize.runs.spec import MOST_RUNS
from engine.problems.base import Problem
from engine.problems.registry import problem_type
from engine.problems.result import Result
from engine.project.lessons import Lesson
from engine.project.model import Page
from gui.state.jobs import Jobs
from gui.state.playback import Playback
from gui.state.preparing import Prepared, prepare, sketch
from gui.state.undo import Undo
from gui.state.view_choices import ViewChoices

Action = Callable[[], None]


class Controller(QObject):
    """Holds a tab's Page, and keeps a Problem prepared from it.

    Every edit makes a new Page. The Problem is revised by a job, off the window's thread, and is
    then handed to the Playback.
    """

    replaced = Signal()  # the page changed by some other means than the form
    status_changed = Signal()  # a problem is ready, or an error came or went
    shared = Signal()  # `finding` changed
    declined = Signal(str)  # a click could not be obeyed, for this reason
    edited = Signal()  # there is something new to save

    def __init__(
        self, parent: QObject, key: str, page: Page | None = None, replayed: Result | None = None
    ):
        """Given a result, it only replays that one, and builds no problem of its own."""
        super().__init__(parent)
        self.key = key
        self.problem_type = problem_type(key)
        self.page = page or Page.opening(key)
        self.problem: Problem[Any] | None = None  # the latest that could be built
        self.planned: Race | None = None  # and its race, which may not be in view yet
        self.typing_errors: Sequence[InputError] = ()  # one for each field that cannot be used
        self.problem_error: InputError | None = None
        self.load_error = ""
        self.refused_source: Source | None = None  # it was read, but holds nothing to work on
        self.earlier: list[Source] = []  # tables that were replaced, and exist nowhere else
        self._new_rows_source: Source | None = None
        self.is_note_folded = False
        self.view = ViewChoices()
        self.finding: Any = None  # what one view has worked out for another
        self.playback = Playback(self)
        self.preparing, self.loading = Jobs(self), Jobs(self)
        self.history: Undo[Page] = Undo()
        self._then: Action | None = None
        self._kept_alone: list[Entry] = []
        if replayed:
            self.problem, self.planned = replayed.problem, replayed.race
            self.playback.replay(replayed)
        else:
            self.playback.ended.connect(self._catch_up_with_edits)
            self._prepare()

    @property
    def settings(self) -> Any:
        return self.page.settings

    @property
    def error(self) -> InputError | None:
        return next(iter(self.typing_errors), self.problem_error)

    @property
    def is_stale(self) -> bool:
        """Whether the views show something other than what the form says."""
        shown = self.playback.problem
        if shown is None:
            return False
        matches = shown.settings == self.settings and shown.table is self.page.table
        return self.error is not None or not matches

    def type_in(self, settings: RunSettings, errors: Sequence[InputError], field: str) -> None:
        """What the form now holds. A field with an error keeps its last good value."""
        self.typing_errors = errors
        if settings != self.settings:
            self._turn_to(replace(self.page, settings=settings), field)
        self.status_changed.emit()

    def change(self, changes: dict[str, Any], run: bool = False) -> None:
        """From a fix or a click on a plot."""
        page = replace(self.page, settings=self.settings.changed(**changes))
        self.show(page, run, "start" if set(changes) == {"start"} else "")

    def sketch(self, changes: dict[str, Any], is_final: bool) -> None:
        """From a slider. Where that is quick, the whole path is drawn before this returns."""
        page = replace(self.page, settings=self.settings.changed(**changes))
        is_ready = not (self.error or self.preparing.busy or self.loading.busy)
        sketched = (
            is_ready and self.problem and sketch(self.problem, page, self.playback.finished_lanes)
        )
        if not sketched:
            self.show(page, undo_group="slider")
            self._then = self.playback.finish if is_final else None
            return
        self.history.remember(self.page, "slider")
        self._take(page)
        self.problem, self.planned, _result = sketched
        self.playback.sketch(self.problem, self.planned)
        self.replaced.emit()
        self.edited.emit()
        if is_final:
            self.playback.finish()

    @property
    def runs(self) -> RunList:
        """While no race can be made, the kept runs alone, since they may be the reason."""
        if self.problem_error and self.settings.runs:
            return RunList(self.settings, self._kept_alone)
        lanes = self.planned.lanes if self.planned else []
        return RunList(self.settings, [lane.entry for lane in lanes])

    @property
    def keepable(self) -> list[Entry]:
        """The finished runs in view that are not kept yet, even if the form has moved on."""
        result = self.playback.result
        if result is None or result.problem.settings.runs != self.settings.runs:
            return []
        return [run.lane.entry for run in result.runs if run.lane.entry.kept is None]

    def keep(self) -> None:
        if self.keepable:
            self.change(self.runs.keeping(self.keepable))

    def start_from(self, start: tuple[float, ...], adds: bool = False, run: bool = True) -> None:
        """If it `adds` a start, the runs from the present one are kept."""
        is_listed = adds and self.problem and self.problem.settings.runs == self.settings.runs
        entries = self.runs.entries if is_listed else []
        if (count := len(entries) + sum(bool(entry.asked) for entry in entries)) > MOST_RUNS:
            self.declined.emit(str(too_many_runs(count, "start")))
            return
        kept = self.runs.keeping(entries)
        methods = {} if self.settings.methods else {"methods": (AUTO,)}
        self.change({"start": start} | kept | methods, run)

    def take_example(self, changes: Mapping[str, Any]) -> None:
        page = self.page.after_lesson()
        self.show(
            replace(page, settings=page.settings.changed(**released(page.settings), **changes))
        )

    def teach(self, lesson: Lesson) -> None:
        self.view = ViewChoices()  # as its words describe it
        self.show_example(Page.teaching(lesson))

    def show_example(self, page: Page) -> None:
        """A sample or a lesson takes the place of everything but the user's note."""
        self.loading.cancel()
        self.show(replace(page, note=self.page.note))

    def show(self, page: Page, run: bool = False, undo_group: str | None = "") -> None:
        self.typing_errors = ()
        self._turn_to(page, undo_group, self.playback.play if run else None)
        self.replaced.emit()

    def attach(self, **parts: Any) -> None:
        """Changes a part of the page that the problem does not depend on. Undo leaves it be."""
        now = self.page

        def carried_back(page: Page) -> Page:
            shared = {n: v for n, v in parts.items() if getattr(page, n) == getattr(now, n)}
            return replace(page, **shared)

        self.history.revise(carried_back)
        self.page = replace(now, **parts)
        self.edited.emit()

    @property
    def new_rows_source(self) -> Source | None:
        """The file of the rows to predict, if they came from one."""
        source = self._new_rows_source
        return source if source and source.table is self.page.new_rows else None

    def take_new_rows(self, source: Source) -> None:
        self._new_rows_source = source
        self.attach(new_rows=source.table)

    def write_note(self, note: str) -> None:
        self.is_note_folded = False
        if note.strip():
            self.attach(note=note.strip())
        elif self.page.note:
            self.delete_note()

    def delete_note(self) -> None:
        """The user's own if there is one, and otherwise the lesson's. It can be undone."""
        page = self.page
        self.history.remember(page, "")
        self.page = replace(page, note="") if page.note else replace(page, lesson=None)
        self.edited.emit()

    def translate(self) -> None:
        """Says again, in the present language, whatever can be worked out again."""
        self.typing_errors = ()  # the new form starts from the last good values
        playback = self.playback
        if result := playback.result:
            playback.result = result.problem.result(result.race)
        if self.problem_error:
            self._prepare()

    def share(self, finding: object) -> None:
        if finding is not self.finding:
            self.finding = finding
            self.shared.emit()

    def set_view(self, view: ViewChoices) -> None:
        self.view = view
        self.playback.moved.emit()

    def undo(self) -> None:
        if page := self.history.undo(self.page):
            self.show(page, undo_group=None)

    def redo(self) -> None:
        if page := self.history.redo(self.page):
            self.show(page, undo_group=None)

    def run(self) -> None:
        self._when_current(self.playback.play, afresh=not self.playback.is_active)

    def step(self) -> None:
        playback = self.playback
        at_end = playback.race is None or playback.step >= playback.race.step
        self._when_current(playback.step_once, afresh=at_end and not playback.is_active)

    def stop(self) -> None:
        self._then = None
        self.preparing.cancel()
        self.loading.cancel()
        self.playback.stop()

    def retire(self) -> None:
        self.stop()
        self.playback.abandon()
        self.deleteLater()

    def load(self, read: Callable[[Progress], Source], keep_choices: bool = False) -> None:
        """Reads a table and builds on it. Until both are done, the tab keeps what it has."""
        began, kind = self.page, self.problem_type
        page = began if keep_choices else began.after_lesson()

        def task(progress: Progress) -> tuple[Page, Prepared | InputError]:
            new = page.with_source(read(lambda done: progress(0.9 * done)), kind, keep_choices)
            try:
                problem = kind(new.settings, new.table, lambda done: progress(0.9 + 0.1 * done))
                return new, Prepared(problem, problem.race())
            except InputError as error:
                return new, error

        self.loading.start(
            task, partial(self._loaded, began), self._not_loaded, _("Reading the table…")
        )

    def treat_as_missing(self, code: str) -> None:
        """A run that was made is made again, so that the difference shows."""
        from engine.data.rework import without_codes

        if source := self.page.source:
            self.load(lambda progress: without_codes(source, [code]), keep_choices=True)
            self._then = self.playback.play if self.playback.has_run else None

    def _loaded(self, began: Page, result: tuple[Page, Prepared | InputError]) -> None:
        page, prepared = result
        assert page.table is not None
        has_numbers = any(column.kind == "number" for column in page.table.columns)
        # With other columns to choose from, an error is the user's to put right in the form.
        if isinstance(prepared, InputError) and (len(page.table) < 3 or not has_numbers):
            self._not_loaded(prepared, page.source)
            return
        self.preparing.cancel()
        now = self.page
        # Tables are large, so undo gives up the older ones that can be read again.
        self.history.forget(lambda old: old.source is not now.source and not _is_only_copy(old))
        self.history.remember(now, "")
        self._take(page.with_edits(began, now))
        self.replaced.emit()
        self.edited.emit()
        if self.settings != page.settings:  # the form was edited meanwhile
            self._prepare(self._then)
        elif isinstance(prepared, InputError):
            self._refused(prepared)
        else:
            self._prepared(prepared)

    def _not_loaded(self, error: InputError, source: Source | None = None) -> None:
        self.load_error, self.refused_source, self._then = str(error), source, None
        self.status_changed.emit()

    def _when_current(self, action: Action, afresh: bool) -> None:
        self.load_error, self.refused_source = "", None
        self.status_changed.emit()
        if self.typing_errors:
            return
        if self.loading.busy:
            self._then = action  # it is the new table that is meant
        elif afresh or self.is_stale or self.preparing.busy:
            self._prepare(action)
        else:
            action()

    def _turn_to(self, page: Page, undo_group: str | None, then: Action | None = None) -> None:
        if undo_group is not None:
            self.history.remember(self.page, undo_group)
        self._take(page)
        self._prepare(then)
        self.edited.emit()

    def _take(self, page: Page) -> None:
        old, new = self.page.source, page.source
        if old and new and old is not new:
            is_read_anew = old.pasted is not None and old.pasted == new.pasted
            self.earlier = [source for source in self.earlier if source is not new]
            self.earlier += [old] if old.is_only_copy and not is_read_anew else []
        if page.words != self.page.words:
            self.is_note_folded = False
        self.page, self.load_error, self.refused_source = page, "", None

    def _prepare(self, then: Action | None = None) -> None:
        self._then = then
        finished, afresh = self.playback.finished_lanes, then is not None
        task = partial(prepare, self.problem_type, self.problem, self.page, finished, afresh)
        self.preparing.start(task, self._prepared, self._refused, _("Solving…"))

    def _prepared(self, prepared: Prepared) -> None:
        problem, race, result = prepared
        self.problem, self.planned, self.problem_error = problem, race, None
        if problem.settings != self.settings:
            self.page = replace(self.page, settings=problem.settings)
            self.replaced.emit()
        then, self._then = self._then, None
        if result and then:  # Run was pressed after the work began
            self._prepare(then)
            return
        if result:
            self.playback.replay(result)
        elif then or not self.playback.is_worth_keeping(problem, race):
            self.playback.load(problem, race)
        if then:
            then()
        self.status_changed.emit()

    def _catch_up_with_edits(self) -> None:
        """A run that was only renamed or hidden on its way is not out of date."""
        if self.is_stale and not (self.error or self.preparing.busy):
            self._prepare()

    def _refused(self, error: InputError) -> None:
        self.problem_error, self._then = error, None
        self._kept_alone = as_kept(self.settings.runs)
        self.status_changed.emit()


def _is_only_copy(page: Page) -> bool:
    return page.source is not None and page.source.is_only_copy
