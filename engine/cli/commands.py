"""Runs one command: the same Problem and Race as the window's, without Qt."""

import argparse
import io
import sys
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine import VERSION
from engine.cli import COMMANDS
from engine.cli.arguments import Parser, overview, parser_for, translate_argparse, values_for
from engine.cli.failures import BAD_INPUT, complain
from engine.cli.printing import json_text, lines_text, sheet_text
from engine.cli.run_option import with_runs
from engine.core.atomic import check_target
from engine.core.errors import InputError
from engine.core.i18n import _, language, set_language, system_language
from engine.core.scratch import clear_leftovers
from engine.core.sheet import Sheet, cell_text
from engine.problems.fitting import FittingProblem
from engine.problems.registry import problem_type
from engine.problems.result import Result
from engine.project.model import Page, source_of
from engine.reports import reporter
from engine.reports.comparison import comparison
from engine.reports.fitting import predicted_by, predictions_sheet
from engine.reports.runs import conclusions, steps_sheet

if TYPE_CHECKING:
    from engine.data.source import Source

EXPORTS = (".xlsx", ".csv", ".py")


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow console must not cost the results
    # The language comes first, since the help of every other option is written in it.
    asked, rest = Parser(prog="descent-lab", has_help=False).parse_known_args(arguments)
    set_language(asked.language or system_language())
    translate_argparse()
    name = rest[0] if rest else "--help"
    if name in COMMANDS:
        clear_leftovers()
        return _run_command(name, rest[1:])
    if name in ("-h", "--help", "--version"):
        print(f"Descent Lab {VERSION}" if name == "--version" else overview())
        return 0
    if meant := get_close_matches(name, COMMANDS, 1):
        message = _("There is no command “{name}”. Did you mean “{similar}”?")
        complain(lines_text([message.format(name=name, similar=meant[0])]))
    else:
        print(overview(), file=sys.stderr)
    return BAD_INPUT


def _run_command(name: str, arguments: list[str]) -> int:
    key = COMMANDS[name].problem
    parser = parser_for(name, problem_type(key).settings_type if key else None)
    given = parser.read(arguments)
    try:
        if given.export:
            _check_export(given.export, [vars(given).get(name) for name in ("file", "predict")])
        key, page = _typed_page(key, given) if key else _saved_page(given)
        if given.export and page.source:  # a project's own table
            _check_export(given.export, [page.source.path])
        problem = problem_type(key)(page.settings, page.table)
        result = problem.result(problem.race().run())
        predicted = None
        if page.new_rows is not None and isinstance(problem, FittingProblem):
            predicted = predictions_sheet(problem, page.new_rows, result.runs)
        if given.export:
            _export(given.export, page, result)
        print((_as_json if given.json else _as_text)(page, result, predicted))
    except InputError as error:
        complain(lines_text([str(error)]))
        if error.span and (typed := vars(given).get(error.field)):
            first, last = error.span
            lead = max(0, first - 60)
            marks = " " * (first - lead) + "^" * max(1, min(last - first, 20))
            print(lines_text([f"  {typed[lead : first + 20]}", f"  {marks}"]), file=sys.stderr)
        return BAD_INPUT
    return 0


def _typed_page(key: str, given: argparse.Namespace) -> tuple[str, Page]:
    if key == "many_variables":
        from engine.problems.function import parsed

        key = key if len(parsed(given.formula).variables) > 1 else "one_variable"
    kind = problem_type(key).settings_type
    settings = with_runs(kind.checked(values_for(kind, given)), given)
    if "file" not in given:
        return key, Page(settings)
    if given.file is None:
        return key, Page(settings.changed(ticker=None), _download(given))

    from engine.data.load import load, load_like
    from engine.data.options import ImportOptions

    source = load(given.file, ImportOptions.checked(values_for(ImportOptions, given)))
    if not vars(given).get("predict"):
        return key, Page(settings, source)
    new = load_like(given.predict, source)
    receipt = [f"{new.table.name}: {line}" for line in new.receipt.lines()]
    print(lines_text(receipt), file=sys.stderr)
    return key, Page(settings, source, new.table)


def _download(given: argparse.Namespace) -> "Source":
    from engine.data.series.tushare import download_daily, stored_token

    if "ticker" not in given:
        raise InputError(_("Give a file, or --ticker CODE to download one."))
    try:
        first = date.fromisoformat(given.first or "1990-01-01")
        last = date.fromisoformat(given.last) if given.last else date.today()
    except ValueError:
        raise InputError(_("Write the dates of --from and --to as 2024-01-31.")) from None
    return source_of(download_daily(given.ticker, first, last, stored_token() or ""), "download")


def _saved_page(given: argparse.Namespace) -> tuple[str, Page]:
    from engine.project.file import open_project

    project = open_project(given.file)
    key = (given.tab or project.current).replace("-", "_")
    if key not in project.pages:
        message = _("The project has no tab “{name}”. Its tabs are: {names}.")
        raise InputError(message.format(name=key, names=", ".join(project.pages)))
    return key, project.pages[key]


def _check_export(path: Path, read: list[Path | None]) -> None:
    """Before the run, which may be long."""
    if path.suffix.lower() not in EXPORTS:
        message = _(
            "--export writes .xlsx, .csv and .py files, and not “{name}”. "
            "For a PDF, a GIF or a picture, use the window."
        )
        raise InputError(message.format(name=path.name))
    check_target(path, filter(None, read))


def _export(path: Path, page: Page, result: Result) -> None:
    from engine.export.bundle import workbook_sheets
    from engine.export.script import write_script
    from engine.export.workbook import write_csv, write_workbook

    match path.suffix.lower():
        case ".xlsx":
            write_workbook(path, workbook_sheets(page, result))
        case ".csv":
            write_csv(path, steps_sheet(result.problem, result.runs[0]))
        case ".py":
            write_script(path, result)


def _as_json(page: Page, result: Result, predicted: Sheet | None) -> str:
    problem = result.problem
    summary: dict[str, Any] = reporter(problem).summary(result) | {"notes": problem.remarks()}
    if page.source:
        summary["receipt"] = page.source.receipt.lines()
        print(lines_text(summary["receipt"] + summary["notes"]), file=sys.stderr)
    if predicted is not None:
        summary["predictions"] = _predictions(predicted, summary["least_squares"]["target"])
    if "least_squares" in summary:  # scripts look terms up by name
        spoken = language()
        set_language("en")
        summary["least_squares"]["terms"] = problem.names
        set_language(spoken)
    return json_text(summary)


def _predictions(sheet: Sheet, target: str) -> list[dict[str, object]]:
    columns = dict(zip(sheet.headers, sheet.columns, strict=True))
    # Scripts find the least-squares value under the plain name too.
    exact = columns[predicted_by(_("Least squares"), target)]
    columns[_("Predicted {name}").format(name=target)] = exact
    rows = zip(*(map(_plain, cells) for cells in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _plain(cell: Any) -> object:
    is_number = isinstance(cell, int | float) or getattr(cell, "dtype", None) == "int64"
    return (cell.item() if hasattr(cell, "item") else cell) if is_number else cell_text(cell)


def _as_text(page: Page, result: Result, predicted: Sheet | None) -> str:
    problem = result.problem
    receipt = page.source.receipt.lines() if page.source else []
    parts = [lines_text([*receipt, *problem.statement()])]
    for run, verdict in zip(result.runs, result.verdicts, strict=True):
        advice = [_("Suggested fix: {fix}").format(fix=verdict.fix.label)] if verdict.fix else []
        parts.append(lines_text([f"{run.label}: {verdict.message}", *advice]))
    for finding in problem.findings():
        lines = [finding.message]
        if code := finding.missing_code:
            lines.append(_("To treat it as missing, add --missing={code}.").format(code=code))
        elif finding.remedy:
            lines.append(_("Suggested fix: {fix}").format(fix=finding.remedy))
        parts.append(lines_text(lines))
    parts.append(sheet_text(reporter(problem).results(result)))
    parts.append(lines_text([comparison(result)]))
    equations = conclusions(problem, result.runs[0])
    parts.append(lines_text([f"{name}: {line}" for name, line in equations]))
    parts += map(sheet_text, [*reporter(problem).tables(result), *filter(None, [predicted])])
    return "\n\n".join(filter(None, parts))
