"""The menu bar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMenu, QMenuBar

from engine.core.i18n import LANGUAGES, _
from engine.problems.registry import TITLES
from engine.project.lessons import LESSONS
from gui.dialogs.help import show_about, show_guide
from gui.look.widgets import literal
from gui.shell.window import Window
from gui.state.preferences import SYSTEM

Key = QKeySequence.StandardKey


def menu_bar(window: Window) -> QMenuBar:
    bar = QMenuBar()
    _file_menu(bar.addMenu(_("&File")), window)

    edit = bar.addMenu(_("&Edit"))
    _add(edit, _("Undo"), lambda: window.tab.controller.undo(), Key.Undo)
    _add(edit, _("Redo"), lambda: window.tab.controller.redo(), Key.Redo)
    edit.addSeparator()
    _add(edit, _("Paste cells as a table"), lambda: window.data_panel().paste(), Key.Paste)

    run = bar.addMenu(_("&Run"))
    _add(run, _("Run or pause"), lambda: window.tab.transport.toggle(), "F5", "Ctrl+Return")
    _add(run, _("Take one step"), lambda: window.tab.controller.step(), "F6")
    _add(run, _("Stop"), lambda: window.tab.controller.stop(), "Esc")
    _add(run, _("Keep this run"), lambda: window.tab.controller.keep(), "Ctrl+K")

    lessons = bar.addMenu(_("&Lessons"))
    for title, group in LESSONS.items():
        submenu = lessons.addMenu(_(title))
        for lesson in group.values():
            _add(submenu, literal(_(lesson.title)), partial(window.teach, lesson))
    lessons.addSeparator()
    _add(lessons, _("Write a note on this tab…"), lambda: _write_note(window))
    delete = _add(lessons, _("Delete the note"), lambda: window.tab.controller.delete_note())
    lessons.aboutToShow.connect(lambda: delete.setEnabled(window.tab.note.isVisible()))

    view = bar.addMenu(_("&View"))
    for place, (key, title) in enumerate(TITLES.items(), 1):
        _add(view, _(title), partial(window.turn_to, key), f"Ctrl+{place}")
    view.addSeparator()
    themes = {SYSTEM: _("As the system"), "light": _("Light"), "dark": _("Dark")}
    _choices(view.addMenu(_("Theme")), window, "theme", themes)
    languages = {SYSTEM: _("As the system"), **LANGUAGES}
    # In both languages, for whoever cannot read the present one.
    _choices(view.addMenu("Language / 语言"), window, "language", languages)

    help_menu = bar.addMenu(_("&Help"))
    _add(help_menu, _("Guide"), lambda: show_guide(window), "F1")
    _add(help_menu, _("About Descent Lab"), lambda: show_about(window))
    return bar


def _file_menu(menu: QMenu, window: Window) -> None:
    files = window.files
    _add(menu, _("New project"), files.new, Key.New)
    _add(menu, _("Open…"), files.ask_to_open, Key.Open)
    recent = menu.addMenu(_("Open recent"))
    _add(menu, _("Reload the table"), lambda: window.data_panel().reload(), "Ctrl+R")
    menu.addSeparator()
    _add(menu, _("Save"), files.save, Key.Save)
    _add(menu, _("Save as…"), files.save_as, "Ctrl+Shift+S")
    export = menu.addMenu(_("Export"))
    menu.addSeparator()
    _add(menu, _("Quit"), window.close, "Ctrl+Q")

    def list_recent() -> None:
        recent.clear()
        for path in files.recent:
            _add(recent, literal(str(path)), partial(files.open, path))
        recent.menuAction().setEnabled(bool(files.recent))

    def list_exports() -> None:
        from gui.shell.export_menu import Exporter

        for submenu in export.findChildren(QMenu):
            submenu.deleteLater()
        export.clear()
        Exporter(window.tab, window.document).fill(export)

    menu.aboutToShow.connect(list_recent)
    export.aboutToShow.connect(list_exports)


def _add(menu: QMenu, text: str, action: Callable[[], object], *keys: str | Key) -> QAction:
    item = menu.addAction(text)
    bindings = (
        QKeySequence.keyBindings(k) if isinstance(k, Key) else [QKeySequence(k)] for k in keys
    )
    item.setShortcuts([sequence for sequences in bindings for sequence in sequences])
    item.triggered.connect(lambda: action())
    return item


def _choices(menu: QMenu, window: Window, name: str, choices: dict[str, str]) -> None:
    group = QActionGroup(menu)
    for value, text in choices.items():
        item = group.addAction(_add(menu, text, partial(window.prefer, name, value)))
        item.setCheckable(True)
        item.setChecked(window.preferences.get(name, SYSTEM) == value)


def _write_note(window: Window) -> None:
    controller = window.tab.controller
    dialog = QInputDialog(window)
    dialog.setWindowTitle(_("Note"))
    dialog.setLabelText(_("It is shown above the tab, and saved with the project:"))
    dialog.setOption(QInputDialog.InputDialogOption.UsePlainTextEditForTextInput)
    dialog.setTextValue(controller.page.note)
    dialog.textValueSelected.connect(controller.write_note)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
