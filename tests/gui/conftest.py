import gc
import sys
import threading
import time

import pytest
from PySide6.QtWidgets import QApplication

from gui.shell import data_panel
from gui.state.jobs import Job, Thread
from tests.driver import close_window, open_window, pause


@pytest.fixture(scope="session")
def qapp_args():
    return ["descent-lab", "-style", "Fusion"]


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """Garbage is collected after each test, and most of that time would go on the libraries."""
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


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


class Gate:
    """Holds up every task and load, as a large table would, until it is opened."""

    def __init__(self):
        self.is_open = True

    def wait(self, progress):
        while not self.is_open:
            progress(0.5)
            time.sleep(0.001)


@pytest.fixture
def gate(window, monkeypatch):
    yield from gated(monkeypatch)


@pytest.fixture
def bare_gate(no_leaks, monkeypatch):
    """For a test that opens its own windows."""
    yield from gated(monkeypatch)


def gated(monkeypatch):
    gate = Gate()

    def slowly(work):
        return lambda *given: gate.wait(given[-1]) or work(*given)

    monkeypatch.setattr("gui.state.tasks.Job", lambda work: Job(slowly(work)))
    monkeypatch.setattr(data_panel, "read", slowly(data_panel.read))
    yield gate
    gate.is_open = True
