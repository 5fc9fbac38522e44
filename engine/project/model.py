"""A project in memory: a page for each tab."""

from dataclasses import dataclass, replace
from typing import Any

from engine.core.table import Table
from engine.data.options import ImportOptions
from engine.data.receipt import ColumnFacts, Receipt
from engine.data.source import Origin, Source
from engine.optimize.runs.editing import released
from engine.optimize.runs.settings import RunSettings
from engine.problems.base import Problem
from engine.problems.registry import problem_type
from engine.project.lessons import Lesson


def source_of(table: Table, origin: Origin) -> Source:
    """For a table that came from no file: a sample or a download."""
    columns = tuple(ColumnFacts(name=column.name, kind=column.kind) for column in table.columns)
    receipt = Receipt(rows=len(table), columns=columns)
    return Source(table, receipt, ImportOptions(), made_from=origin)


@dataclass(frozen=True, eq=False)
class Page:
    """All that one tab keeps. It is immutable, so undo and saving need only hold on to it."""

    settings: RunSettings
    source: Source | None = None
    new_rows: Table | None = None  # to predict
    note: str = ""  # a teacher's words, shown above the tab
    lesson: Lesson | None = None  # the built-in one that set it up

    @classmethod
    def opening(cls, key: str, sample: str | None = None) -> "Page":
        """The working example that a tab opens on, or another of its samples."""
        kind = problem_type(key)
        if not kind.samples:
            return cls(kind.settings_type.checked(kind.opening))
        chosen = kind.samples[sample or next(iter(kind.samples))]
        return cls(kind.settings_type.checked(chosen.settings), source_of(chosen.table(), "sample"))

    @classmethod
    def teaching(cls, lesson: Lesson) -> "Page":
        page = cls.opening(lesson.tab, lesson.sample)
        return replace(page, settings=page.settings.changed(**lesson.settings), lesson=lesson)

    @property
    def table(self) -> Table | None:
        return self.source.table if self.source else None

    @property
    def words(self) -> str:
        """The lesson's text and the note."""
        return "\n\n".join(filter(None, [self.lesson.note if self.lesson else "", self.note]))

    def after_lesson(self) -> "Page":
        """A lesson's text and odd settings do not carry over to the user's own problem."""
        return replace(self, settings=type(self.settings)(), lesson=None) if self.lesson else self

    def with_source(self, source: Source, kind: type[Problem[Any]], keep_choices: bool) -> "Page":
        """The choices of columns go back to automatic, unless kept and still in the table."""
        settings, fields = self.settings, kind.settings_type.model_fields
        void = {
            name: fields[name].get_default(call_default_factory=True)
            for name in kind.about_table
            if not keep_choices or self._names_lost(getattr(settings, name), source.table)
        }
        void |= {} if keep_choices else released(settings)
        changes = void | kind.adopting(settings, self.table or source.table, source.table)
        new_rows = self.new_rows if keep_choices else None
        return replace(self, settings=settings.changed(**changes), source=source, new_rows=new_rows)

    def with_edits(self, before: "Page", after: "Page") -> "Page":
        """Takes up what the user changed between two other pages, as far as this table allows."""
        edits = {
            name: value
            for name, value in after.settings
            if value != getattr(before.settings, name) and not after._names_lost(value, self.table)
        }
        return replace(self, settings=self.settings.changed(**edits), note=after.note)

    def _names_lost(self, value: object, table: Table | None) -> bool:
        """Whether a setting's value names a column of this page that another table lacks."""
        lost = set(self.table.names if self.table else ()) - set(table.names if table else ())
        parts = value if isinstance(value, tuple | dict) else [value]
        return any(isinstance(part, str) and part in lost for part in parts)


@dataclass(frozen=True, eq=False)
class Project:
    pages: dict[str, Page]  # a tab without one shows its opening example
    current: str

    @property
    def cells(self) -> int:
        tables = [page.table for page in self.pages.values() if page.table is not None]
        return sum(len(table) * len(table.columns) for table in tables)
