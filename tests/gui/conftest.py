import gc
import sys
import threading

import pytest
from PySide6.QtWidgets import QApplication

from gui.jobs import Thread
from tests.driver import close_window, open_window, pause


@pytest.fixture(scope="session")
def qapp_args():
    return ["descent-lab", "-style", "Fusion"]


@pytest.fixture(autouse=True)
def no_leaks(qtbot):
    """Fails a test that leaves a thread or a window behind. Garbage waits, as in the app."""
    threads, interval = set(threading.enumerate()), sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    gc.disable()
    yield
    leaked = list(Thread.running)
    Thread.finish_all()
    pause(0)
    gc.collect()
    gc.enable()
    sys.setswitchinterval(interval)
    assert not leaked
    # Python lists a QThread that ran its code as a dummy, and never takes it off the list.
    assert (
        not {each for each in threading.enumerate() if not each.name.startswith("Dummy")} - threads
    )
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def window(no_leaks, tmp_path):
    opened = open_window(tmp_path / "home")
    yield opened
    close_window(opened)
