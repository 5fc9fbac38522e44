"""The saved project: a ZIP of JSON and raw numbers. docs/project-format.md describes it."""

import json
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from engine.atomic import atomic
from engine.data.options import ImportOptions
from engine.data.receipt import Receipt
from engine.data.source import Source
from engine.errors import InputError
from engine.i18n import _
from engine.problems.registry import TITLES, problem_type
from engine.progress import Progress, unwatched
from engine.project import FORMAT, INDEX, VERSION
from engine.project.model import Page, Project
from engine.table import Column, Kind, Table

MAX_INDEX = 50_000_000  # bytes
MAX_BYTES = 4_000_000_000  # unpacked: twice the largest table that can be opened
_TYPES = {"number": "<f8", "date": "<M8[s]", "rows": "<i8"}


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
    note: str = ""
    table: _Table | None = None
    receipt: Receipt | None = None
    options: ImportOptions | None = None
    file: str | None = None
    new_rows: _Table | None = None


class _Index(BaseModel):
    format: Literal["descent-lab"]
    version: int
    current: str
    pages: dict[str, _Page]


def save_project(path: Path, project: Project, progress: Progress = unwatched) -> None:
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        pages = {}
        for key, page in project.pages.items():
            saved = pages[key] = _Page(
                settings=page.settings.model_dump(mode="json"), note=page.note
            )
            if source := page.source:
                saved.table = _write_table(archive, f"{key}/table", source.table, progress)
                saved.receipt, saved.options = source.receipt, source.options
                # Only a file beside the project is named: a full path would tell of its author.
                folder = path.resolve().parent
                if source.path and source.path.resolve().is_relative_to(folder):
                    saved.file = source.path.resolve().relative_to(folder).as_posix()
            if page.new_rows is not None:
                saved.new_rows = _write_table(archive, f"{key}/new_rows", page.new_rows, progress)
        index = _Index(format=FORMAT, version=VERSION, current=project.current, pages=pages)
        archive.writestr(INDEX, json.dumps(index.model_dump(mode="json"), indent=1))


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


def open_project(path: Path, progress: Progress = unwatched) -> Project:
    try:
        with zipfile.ZipFile(path) as archive:
            index = _read_index(archive, path)
            pages = {
                key: _read_page(archive, key, page, path, progress)
                for key, page in index.pages.items()
            }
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
        RuntimeError,
    ):
        message = _("“{name}” is damaged, or is not a Descent Lab project.")
        raise InputError(message.format(name=path.name)) from None
    return Project(pages, index.current)


def _read_index(archive: zipfile.ZipFile, path: Path) -> _Index:
    unpacked = sum(member.file_size for member in archive.infolist())
    # Projects are stored uncompressed, so one that unpacks to far more than its size is no project.
    is_inflated = unpacked > max(MAX_INDEX, 20 * path.stat().st_size)
    if unpacked > MAX_BYTES or is_inflated or archive.getinfo(INDEX).file_size > MAX_INDEX:
        raise InputError(_("“{name}” is too large to be a project.").format(name=path.name))
    raw = json.loads(archive.read(INDEX))
    if raw["format"] == FORMAT and raw["version"] > VERSION:
        message = _("“{name}” was saved by a newer Descent Lab. Update the app to open it.")
        raise InputError(message.format(name=path.name))
    index = _Index.model_validate(raw)
    if not {index.current, *index.pages} <= set(TITLES):
        raise ValueError
    return index


def _read_page(
    archive: zipfile.ZipFile, key: str, saved: _Page, path: Path, progress: Progress
) -> Page:
    kind = problem_type(key)
    try:
        settings = kind.settings_type.checked(saved.settings)
    except InputError as error:
        raise ValueError from error
    source = None
    if kind.samples:
        if not (saved.table and saved.receipt and saved.options):
            raise ValueError
        table = _read_table(archive, f"{key}/table", saved.table, progress)
        source = Source(table, saved.receipt, saved.options, _beside(path, saved.file))
    new_rows = None
    if saved.new_rows:
        new_rows = _read_table(archive, f"{key}/new_rows", saved.new_rows, progress)
    return Page(settings, source, new_rows, saved.note)


def _beside(project: Path, name: str | None) -> Path | None:
    """Reload must never be pointed out of the project's own folder."""
    parts = PurePosixPath(name or "/").parts
    is_plain = all(part not in ("/", "//", "..") and not {":", "\\"} & set(part) for part in parts)
    return project.parent.joinpath(*parts) if is_plain else None


def _read_table(archive: zipfile.ZipFile, folder: str, saved: _Table, progress: Progress) -> Table:
    def read(name: object, kind: str) -> np.ndarray:
        content = archive.read(f"{folder}/{name}")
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
