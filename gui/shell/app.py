"""Starts the application."""

import os
import signal
import sys
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import (
    QMessageLogContext,
    QStandardPaths,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtWidgets import QApplication

from engine.cli.failures import BAD_INPUT, complain
from engine.core.i18n import _, set_language, system_language
from engine.core.progress import Progress
from engine.core.scratch import clear_leftovers
from engine.problems.registry import TITLES
from gui.dialogs.crash import CrashReporter
from gui.shell.menus import menu_bar
from gui.shell.window import Window
from gui.state.jobs import Jobs, Sweeper, Thread


def leave_a_core_free() -> None:
    """Call it before numpy loads. BLAS threads spin while they wait, which stalls the window."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(max((os.cpu_count() or 1) - 1, 1)))


def configure(app: QApplication) -> None:
    app.setApplicationName("Descent Lab")
    app.setDesktopFileName("descent-lab")
    app.setStyle("Fusion")
    # Python's default of 5 ms lets a busy worker starve the window.
    sys.setswitchinterval(0.0002)
    Sweeper(app)


def _connect_to_display() -> QApplication:
    """Qt aborts where there is none, and its last words are the only chance to end better."""
    warnings = []

    def listen(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
        warnings.append(text)
        if kind is QtMsgType.QtFatalMsg:
            set_language(system_language())
            message = _("The window cannot open ({reason}). To work without one, see --help.")
            complain(message.format(reason=warnings[0].strip().partition("\n")[0]))
            os._exit(BAD_INPUT)

    usual = qInstallMessageHandler(listen)
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(usual)
    return app


def run_window(file: Path | None) -> int:
    leave_a_core_free()
    app = _connect_to_display()
    configure(app)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    home = Path(os.environ.get("DESCENT_LAB_HOME") or usual)
    window = Window(home, menu_bar)
    sys.excepthook = CrashReporter(window, home / "errors.log")
    window.show()
    if file:
        QTimer.singleShot(0, window, lambda: window.files.open(file))
    QTimer.singleShot(0, window, window.files.offer_recovery)
    QTimer.singleShot(800, window, lambda: Jobs(window).start(preload, lambda nothing: None))
    status = app.exec()
    Thread.finish_all()
    return status


def preload(progress: Progress) -> None:
    """While the user reads the first tab, so that the others and the first file open at once."""
    clear_leftovers()
    tabs = [f"{package}.{key}" for key in TITLES for package in ("engine.reports", "gui.tabs")]
    for name in [*tabs, "contourpy", "engine.data.load", "scipy.special", "pandas"]:
        progress(0.0)
        import_module(name)
