"""The Export menu: what can be written from the tab in view."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QMessageBox

from engine.errors import InputError
from engine.export.bundle import workbook_sheets
from engine.export.workbook import write_csv, write_workbook
from engine.i18n import N_, _
from engine.problems.registry import TITLES
from engine.progress import Progress
from engine.sheet import Sheet
from gui.jobs import Jobs
from gui.problem_tab import ProblemTab
from gui.tables.views import TableView
from gui.widgets import ask_where_to_save, literal, message_box


@dataclass(frozen=True)
class Export:
    label: str
    suffix: str
    write: Callable[["Exporter", Path], None]
    is_possible: Callable[["Exporter"], bool]


class Exporter:
    def __init__(self, tab: ProblemTab, jobs: Jobs):
        self.tab, self._jobs = tab, jobs
        self._page, self._playback = tab.controller.page, tab.controller.playback

    def fill(self, menu: QMenu) -> None:
        if not self.has_run():
            menu.addAction(_("Press Run first, to export a run.")).setEnabled(False)
        for export in EXPORTS.values():
            action = menu.addAction(_(export.label), partial(self._ask, export))
            action.setEnabled(export.is_possible(self) and not self._jobs.busy)
        menu.addSeparator()
        for picture in self.tab.pictures:
            picture.fill_menu(menu.addMenu(literal(picture.accessibleName())))

    def has_run(self) -> bool:
        return bool(self._playback.verdicts) and not self.tab.controller.is_stale

    def has_table(self) -> bool:
        return isinstance(self.tab.tables.view, TableView)

    def has_data(self) -> bool:
        return self._page.table is not None

    def workbook(self, path: Path) -> None:
        frame = self._playback.frame
        assert frame
        sheets = workbook_sheets(self._page, frame.problem, frame.race)
        self._write(lambda progress: write_workbook(path, sheets, progress))

    def pdf(self, path: Path) -> None:
        from gui.export.pdf import write_pdf

        self._playback.seek(2**31)
        frame, title = self._playback.frame, _(TITLES[self.tab.controller.key])
        assert frame
        pictures = {picture.accessibleName(): picture.image(2.5) for picture in self.tab.pictures}
        self._write(
            lambda progress: write_pdf(path, title, self._page, frame.problem, frame.race, pictures)
        )

    def gif(self, path: Path) -> None:
        from gui.export.animation import Recorder, write_gif

        def write(frames: list[QImage]) -> None:
            self._write(lambda progress: write_gif(path, frames, progress))

        moving = [each for each in self.tab.pictures if self.tab.picture_row.isAncestorOf(each)]
        Recorder(self.tab, self._playback, moving, write)

    def script(self, path: Path) -> None:
        from engine.export.script import write_script

        frame = self._playback.frame
        assert frame
        self._write(lambda progress: write_script(path, frame.problem, frame.race, progress))

    def table(self, path: Path) -> None:
        view = self.tab.tables.view
        assert isinstance(view, TableView)
        self._write_sheet(path, view.sheet)

    def steps(self, path: Path) -> None:
        frame = self._playback.frame
        assert frame
        self._write_sheet(path, frame.problem.steps_sheet(frame.lane))

    def data(self, path: Path) -> None:
        assert self._page.table
        self._write_sheet(path, self._page.table.sheet(numbered=False))

    def _write_sheet(self, path: Path, sheet: Sheet) -> None:
        if path.suffix.lower() == ".xlsx":
            self._write(lambda progress: write_workbook(path, [sheet], progress))
        else:
            self._write(lambda progress: write_csv(path, sheet, progress))

    def _write(self, task: Callable[[Progress], None]) -> None:
        window = self.tab.window()

        def refused(error: InputError) -> None:
            message_box(window, str(error), QMessageBox.Icon.Warning).open()

        self._jobs.start(task, lambda nothing: None, refused, _("Exporting…"))

    def _ask(self, export: Export) -> None:
        name = _(TITLES[self.tab.controller.key]) + export.suffix
        if path := ask_where_to_save(self.tab, name, export.suffix[1:].upper()):
            export.write(self, path)


EXPORTS = {
    "workbook": Export(
        N_("Everything as a workbook…"), ".xlsx", Exporter.workbook, Exporter.has_run
    ),
    "pdf": Export(N_("Report as PDF…"), ".pdf", Exporter.pdf, Exporter.has_run),
    "gif": Export(
        N_("Animation as GIF…"),
        ".gif",
        Exporter.gif,
        lambda e: e.has_run() and e.tab.picture_row.isVisible(),
    ),
    "script": Export(N_("Descent as a numpy script…"), ".py", Exporter.script, Exporter.has_run),
    "steps": Export(N_("Steps as CSV…"), ".csv", Exporter.steps, Exporter.has_run),
    "csv": Export(N_("Table in view as CSV…"), ".csv", Exporter.table, Exporter.has_table),
    "xlsx": Export(N_("Table in view as xlsx…"), ".xlsx", Exporter.table, Exporter.has_table),
    "data": Export(N_("Data as CSV…"), ".csv", Exporter.data, Exporter.has_data),
}
