"""A project in memory: a page for each tab."""

from dataclasses import dataclass, replace
from typing import Any

from engine.data.options import ImportOptions
from engine.data.receipt import ColumnFacts, Receipt
from engine.data.source import Source
from engine.optimize.run_settings import RunSettings
from engine.problems.base import Problem
from engine.problems.registry import problem_type
from engine.project.lessons import lesson_of
from engine.table import Table


def source_of(table: Table) -> Source:
    """For a table that came from no file: a sample or a download."""
    columns = tuple(ColumnFacts(name=column.name, kind=column.kind) for column in table.columns)
    return Source(table, Receipt(rows=len(table), columns=columns), ImportOptions())


@dataclass(frozen=True, eq=False)
class Page:
    settings: RunSettings
    source: Source | None = None
    new_rows: Table | None = None  # to predict
    note: str = ""  # a teacher's words, shown above the tab

    @classmethod
    def opening(cls, key: str, sample: str | None = None) -> "Page":
        """The working example that a tab opens on, or another of its samples."""
        kind = problem_type(key)
        if not kind.samples:
            return cls(kind.settings_type.checked(kind.opening))
        chosen = kind.samples[sample or next(iter(kind.samples))]
        return cls(kind.settings_type.checked(chosen.settings), source_of(chosen.table()))

    @property
    def table(self) -> Table | None:
        return self.source.table if self.source else None

    def after_lesson(self) -> "Page":
        """A lesson's text and odd settings do not carry over to the user's own problem."""
        is_lesson = lesson_of(self.note) is not None
        return replace(self, settings=type(self.settings)(), note="") if is_lesson else self

    def with_source(self, source: Source, kind: type[Problem[Any]], keep_choices: bool) -> "Page":
        """The choices of columns go back to automatic, unless kept and still in the table."""
        settings, fields = self.settings, kind.settings_type.model_fields
        gone = set(self.table.names if self.table else ()) - set(source.table.names)

        def is_void(value: object) -> bool:
            return bool(gone.intersection(value if isinstance(value, tuple | dict) else [value]))

        void = {
            name: fields[name].get_default(call_default_factory=True)
            for name in kind.about_table
            if not keep_choices or is_void(getattr(settings, name))
        }
        changes = void | kind.adopting(settings, self.table or source.table, source.table)
        new_rows = self.new_rows if keep_choices else None
        return replace(self, settings=settings.changed(**changes), source=source, new_rows=new_rows)


@dataclass(frozen=True, eq=False)
class Project:
    pages: dict[str, Page]  # a tab without one shows its opening example
    current: str
