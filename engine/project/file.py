"""The saved project: a ZIP of JSON and raw numbers. docs/project-format.md describes it."""

import json
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from engine.core.atomic import atomic
from engine.core.errors import InputError, OvertakenError
from engine.core.i18n import _
from engine.core.progress import Progress, part, unwatched
from engine.core.table import Column, Kind, Table
from engine.data.options import ImportOptions
from engine.data.receipt import Receipt
from engine.data.source import Origin, Source
from engine.optimize.runs.settings import RunSettings
from engine.problems.registry import TITLES, problem_type
from engine.project import FORMAT, INDEX, VERSION, version_1
from engine.project.lessons import LESSON_NAMED
from engine.project.model import Page, Project

SMALL = 50_000_000  # bytes that any project may unpack to
MOST_INFLATION = 20  # past that, as a multiple of its size: projects are stored uncompressed
_TYPES = {"number": "<f8", "date": "<M8[us]", "rows": "<i8"}

Stamp = tuple[int, int]  # a file's time and size


class _Column(BaseModel):
    name: str
    kind: Kind
    is_label: bool


class _Table(BaseModel):
    name: str
    rows: int = Field(ge=0)
    columns: list[_Column] = Field(max_length=5000)


class _Page(BaseModel):
    settings: dict[str, Any]
    automatic: dict[str, Any] = {}  # what the settings that were left automatic came to
    note: str = ""
    lesson: str | None = None
    table: _Table | None = None
    receipt: Receipt | None = None
    options: ImportOptions | None = None
    origin: Origin | None = None
    file: str | None = None
    new_rows: _Table | None = None


class _Index(BaseModel):
    format: Literal["descent-lab"]
    version: int
    current: str
    pages: dict[str, _Page]


def stamp_of(path: Path) -> Stamp | None:
    with suppress(OSError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size
    return None


def save_project(
    path: Path, project: Project, progress: Progress = unwatched, expected: Stamp | None = None
) -> Stamp | None:
    """Gives the new file's stamp. It leaves the old one be, if that is not the one `expected`."""
    with atomic(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            pages, done = {}, 0
            for key, page in project.pages.items():
                share = [done, done := done + Project({key: page}, key).cells]
                start, end = (cells / (project.cells or 1) for cells in share)
                pages[key] = _write_page(archive, key, page, path, part(progress, start, end))
            index = _Index(format=FORMAT, version=VERSION, current=project.current, pages=pages)
            archive.writestr(INDEX, json.dumps(index.model_dump(mode="json"), indent=1))
        progress(1.0)
        if expected and stamp_of(path) not in (expected, None):
            message = _("“{name}” has been changed by another window or program since it was read.")
            raise OvertakenError(message.format(name=path.name), path)
    return stamp_of(path)


def _write_page(
    archive: zipfile.ZipFile, key: str, page: Page, path: Path, progress: Progress
) -> _Page:
    lesson = page.lesson.key if page.lesson else None
    saved = _Page(settings=page.settings.model_dump(mode="json"), note=page.note, lesson=lesson)
    if source := page.source:
        saved.automatic = _chosen(key, page.settings, source.table)
        saved.table = _write_table(archive, f"{key}/table", source.table, progress)
        saved.receipt, saved.options, saved.origin = source.receipt, source.options, source.origin
        # Only a file beside the project is named: a full path would tell of its author.
        folder = path.resolve().parent
        if source.path and source.path.resolve().is_relative_to(folder):
            saved.file = source.path.resolve().relative_to(folder).as_posix()
    if page.new_rows is not None:
        saved.new_rows = _write_table(archive, f"{key}/new_rows", page.new_rows, progress)
    return saved


def _chosen(key: str, settings: RunSettings, table: Table) -> dict[str, Any]:
    with suppress(InputError):  # a form with an error has no model to keep
        return problem_type(key).chosen(settings, table)
    return {}


def _write_table(archive: zipfile.ZipFile, folder: str, table: Table, progress: Progress) -> _Table:
    archive.writestr(f"{folder}/rows", table.row_numbers.astype(_TYPES["rows"]).tobytes())
    for place, column in enumerate(table.columns):
        progress(place / len(table.columns))
        if column.kind == "text":
            archive.writestr(f"{folder}/{place}", json.dumps(column.values.tolist()))
        else:
            values = np.ascontiguousarray(column.values, _TYPES[column.kind])
            archive.writestr(f"{folder}/{place}", values.view(np.uint8).data)
    columns = [_Column(name=c.name, kind=c.kind, is_label=c.is_label) for c in table.columns]
    return _Table(name=table.name, rows=len(table), columns=columns)


class _NewerError(Exception):
    """The project has a version, a tab or a setting that this release does not know."""


def open_project(path: Path, progress: Progress = unwatched) -> Project:
    try:
        with zipfile.ZipFile(path) as archive:
            index = _read_index(archive, path)
            pages = {key: _read_page(archive, key, index, path, progress) for key in index.pages}
    except _NewerError:
        message = _("“{name}” was saved by a newer Descent Lab. Update the app to open it.")
        raise InputError(message.format(name=path.name)) from None
    except FileNotFoundError:
        raise InputError(_("There is no file “{path}”.").format(path=path)) from None
    except (PermissionError, IsADirectoryError) as error:
        message = _("“{path}” cannot be opened: {reason}.")
        raise InputError(message.format(path=path, reason=error.strerror)) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
    ):
        message = _("“{name}” is damaged, or is not a Descent Lab project.")
        raise InputError(message.format(name=path.name)) from None
    return Project(pages, index.current)


def _read_index(archive: zipfile.ZipFile, path: Path) -> _Index:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > max(SMALL, MOST_INFLATION * path.stat().st_size):
        raise InputError(_("“{name}” is too large to be a project.").format(name=path.name))
    raw = json.loads(archive.read(INDEX))
    if raw["format"] == FORMAT and (raw["version"] > VERSION or set(raw["pages"]) - set(TITLES)):
        raise _NewerError
    index = _Index.model_validate(raw)
    if index.current not in TITLES:
        raise ValueError
    return index


def _read_page(
    archive: zipfile.ZipFile, key: str, index: _Index, path: Path, progress: Progress
) -> Page:
    kind, saved = problem_type(key), index.pages[key]
    if set(saved.settings) - set(kind.settings_type.model_fields):
        raise _NewerError
    try:
        values = version_1.settings(saved.settings) if index.version == 1 else saved.settings
        settings, source = kind.settings_type.checked(values), None
        if kind.samples:
            if not (saved.table and saved.receipt and saved.options):
                raise ValueError
            table = _read_table(archive, f"{key}/table", saved.table, index.version, progress)
            if index.version == 1:
                saved.origin = version_1.origin(saved.receipt)
                saved.automatic = version_1.automatic_choices(key, settings, table)
            file = _beside(path, saved.file)
            source = Source(table, saved.receipt, saved.options, file, made_from=saved.origin)
            settings = _as_saved(key, settings, table, saved.automatic)
    except InputError as error:
        raise ValueError from error
    if index.version == 1:
        rows = source.table if source else None
        settings = version_1.with_rates_that_settle(key, settings, rows)
    new_rows = None
    if saved.new_rows:
        new_rows = _read_table(archive, f"{key}/new_rows", saved.new_rows, index.version, progress)
    return Page(settings, source, new_rows, saved.note, LESSON_NAMED.get(saved.lesson or ""))


def _as_saved(key: str, settings: RunSettings, table: Table, saved: dict[str, Any]) -> RunSettings:
    """A setting stays automatic only if today's rules still make the choice that was saved."""
    today = _chosen(key, settings, table) if saved else {}
    for name, value in saved.items():
        pinned = settings.changed(**{name: value})
        if getattr(pinned, name) != today.get(name):
            settings, today = pinned, _chosen(key, pinned, table)
    return settings


def _beside(project: Path, name: str | None) -> Path | None:
    """Reload must never be pointed out of the project's own folder."""
    parts = PurePosixPath(name or "/").parts
    is_plain = all(part not in ("/", "//", "..") and not {":", "\\"} & set(part) for part in parts)
    return project.parent.joinpath(*parts) if is_plain else None


def _read_table(
    archive: zipfile.ZipFile, folder: str, saved: _Table, version: int, progress: Progress
) -> Table:
    def read(name: object, kind: str) -> np.ndarray:
        content = archive.read(f"{folder}/{name}")
        if kind == "date" and version == 1:
            return np.frombuffer(content, version_1.DATES).reshape(saved.rows).astype(_TYPES[kind])
        if kind != "text":
            return np.frombuffer(content, _TYPES[kind]).reshape(saved.rows)
        cells = json.loads(content)
        if not set(map(type, cells)) <= {str, type(None)}:
            raise ValueError
        return np.array(cells, object).reshape(saved.rows)

    columns = []
    for place, column in enumerate(saved.columns):
        progress(place / len(saved.columns))
        columns.append(Column(column.name, column.kind, read(place, column.kind), column.is_label))
    return Table(saved.name, tuple(columns), read("rows", "rows"))
