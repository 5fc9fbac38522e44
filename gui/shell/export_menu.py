"""The Export menu: what can be written from the tab in view."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu

from engine.core.atomic import check_target
from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.progress import Progress
from engine.core.sheet import Sheet
from engine.export.bundle import workbook_sheets
from engine.export.workbook import write_csv, write_workbook
from engine.problems.registry import TITLES
from engine.problems.result import Result
from engine.reports.runs import steps_sheet
from gui.look.widgets import ask_where_to_save, literal
from gui.shell.problem_tab import ProblemTab
from gui.state.controller import Controller
from gui.state.document import Document
from gui.state.tasks import Task, Tasks
from gui.tables.views import TableView

# It starts the work of a task. It holds all that it needs, and none of the tab's widgets.
Writer = Callable[[Task, Path], None]


@dataclass(frozen=True)
class Export:
    label: str
    suffix: str
    writer: Callable[["Exporter"], Writer]
    is_possible: Callable[["Exporter"], bool]


class Exporter:
    def __init__(self, tab: ProblemTab, document: Document):
        self.tab, self._document = tab, document
        self._controller, self._window, self._tasks = tab.controller, tab.window(), Tasks.of(tab)
        self._title = _(TITLES[tab.controller.key])

    def fill(self, menu: QMenu) -> None:
        if not self.has_run():
            menu.addAction(_("Press Run first, to export a run.")).setEnabled(False)
        for export in EXPORTS.values():
            action = menu.addAction(_(export.label), partial(self.start, export))
            action.setEnabled(export.is_possible(self))
        menu.addSeparator()
        for picture in self.tab.pictures:
            picture.fill_menu(menu.addMenu(literal(picture.accessibleName())))

    def start(self, export: Export, path: Path | None = None) -> Task | None:
        """What is shown now is what is written, whatever happens while the dialog is up."""
        if not export.is_possible(self):  # a load ended while the menu was open
            return None
        writer, kind = export.writer(self), export.suffix[1:].upper()
        if not (path := path or ask_where_to_save(self._window, self._title + export.suffix, kind)):
            return None
        task = self._tasks.begin(_("Exporting “{name}”…").format(name=path.name), is_export=True)
        try:
            check_target(path, filter(None, [*self._document.files_read(), self._document.path]))
        except InputError as error:
            task.fail(error)
        else:
            writer(task, path)
        return task

    def has_run(self) -> bool:
        return self._controller.playback.result is not None and not self._controller.is_stale

    def has_film(self) -> bool:
        return self.has_run() and self.tab.picture_row.isVisible()

    def has_table(self) -> bool:
        return isinstance(self.tab.tables.view, TableView)

    def has_data(self) -> bool:
        return self._controller.page.table is not None

    @property
    def _result(self) -> Result:
        assert self._controller.playback.result
        return self._controller.playback.result

    def workbook(self) -> Writer:
        sheets = workbook_sheets(self._controller.page, self._result)
        return _on_a_thread(lambda path, progress: write_workbook(path, sheets, progress))

    def pdf(self) -> Writer:
        from gui.export.pdf import Report

        self._controller.playback.seek(self._result.step)
        pictures = {picture.accessibleName(): picture.image(2.5) for picture in self.tab.pictures}
        report = Report(self._title, self._controller.page, self._result, pictures)
        return _on_a_thread(report.write)

    def gif(self) -> Writer:
        from gui.export.animation import Recorder, Shot, write_gif

        tab, shown, result = self.tab, self._controller, self._result
        pictures = filter(tab.picture_row.isAncestorOf, tab.pictures)
        shots = [Shot(type(each), each.size(), each.viewpoint) for each in pictures]
        key, page, focus, view = shown.key, shown.page, shown.playback.focus, shown.view

        def film(task: Task, path: Path) -> None:
            replay = Controller(task, key, page, result)
            replay.view = view
            replay.playback.focus = focus

            def write(frames: list[QImage]) -> None:
                _on_a_thread(partial(write_gif, frames))(task, path)

            Recorder(task, replay, shots, write)

        return film

    def script(self) -> Writer:
        from engine.export.script import write_script

        result = self._result
        return _on_a_thread(lambda path, progress: write_script(path, result, progress))

    def table(self) -> Writer:
        view = self.tab.tables.view
        assert isinstance(view, TableView)
        return _on_a_thread(partial(_write_sheet, view.sheet))

    def steps(self) -> Writer:
        problem, run = self._result.problem, self._result.runs[self._controller.playback.focus]
        return _on_a_thread(
            lambda path, progress: _write_sheet(steps_sheet(problem, run), path, progress)
        )

    def data(self) -> Writer:
        table = self._controller.page.table
        assert table
        return _on_a_thread(partial(_write_sheet, table.sheet(numbered=False)))


def _on_a_thread(write: Callable[[Path, Progress], None]) -> Writer:
    def start(task: Task, path: Path) -> None:
        task.run(
            partial(write, path), lambda nothing: _("Exported “{name}”.").format(name=path.name)
        )

    return start


def _write_sheet(sheet: Sheet, path: Path, progress: Progress) -> None:
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, [sheet], progress)
    else:
        write_csv(path, sheet, progress)


EXPORTS = {
    "workbook": Export(
        N_("Everything as a workbook…"), ".xlsx", Exporter.workbook, Exporter.has_run
    ),
    "pdf": Export(N_("Report as PDF…"), ".pdf", Exporter.pdf, Exporter.has_run),
    "gif": Export(N_("Animation as GIF…"), ".gif", Exporter.gif, Exporter.has_film),
    "script": Export(N_("Descent as a numpy script…"), ".py", Exporter.script, Exporter.has_run),
    "steps": Export(N_("Steps as CSV…"), ".csv", Exporter.steps, Exporter.has_run),
    "csv": Export(N_("Table in view as CSV…"), ".csv", Exporter.table, Exporter.has_table),
    "xlsx": Export(N_("Table in view as xlsx…"), ".xlsx", Exporter.table, Exporter.has_table),
    "data": Export(N_("Data as CSV…"), ".csv", Exporter.data, Exporter.has_data),
}
