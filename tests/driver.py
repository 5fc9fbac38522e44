"""Works the real window for tests, benchmarks and screenshots."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu, QMessageBox

from engine.problems.registry import TITLES
from gui.shell.menus import menu_bar
from gui.shell.task_tray import Notice
from gui.shell.window import Window
from gui.state.jobs import Thread
from gui.state.worker import FLAT_OUT


def pause(seconds):
    """Runs the event loop. QTest.qWait would hold Python's lock, and starve the workers."""
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop, loop.quit)
    loop.exec()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until(condition, timeout=30):
    deadline = time.perf_counter() + timeout
    while not condition():
        assert time.perf_counter() < deadline, "it did not happen in time"
        pause(0.002)


def settle(timeout=30):
    """Waits until no thread is at work, nor about to be."""
    quiet = 0

    def is_settled():
        nonlocal quiet
        quiet = 0 if Thread.running else quiet + 1
        return quiet > 4

    until(is_settled, timeout)


def open_window(home, size=(1366, 738)):
    window = Window(home, menu_bar)
    window.resize(*size)
    window.show()
    until(lambda: window.tabs)
    window.activateWindow()
    settle()
    return window


def close_window(window):
    until(lambda: not window.tasks.running)
    for box in questions(window):
        box.reject()
    if window.isVisible() and not window.close():
        press(*questions(window), "Discard")
    window.deleteLater()
    pause(0)


def click(widget, *where):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, *where)


def type_into(tab, name, text):
    """Replaces what a field of the form holds, key by key."""
    field = tab.form.lines[name].editor.field
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)
    settle()


def run(tab):
    """Presses Run, flat out, and gives the verdict."""
    tab.transport.speed.setCurrentIndex(tab.transport.speed.count() - 1)
    assert tab.controller.playback.speed == FLAT_OUT
    click(tab.transport.run)
    settle()
    return tab.verdict_bar.verdict


def show(tab, title):
    """Turns to the view with this title."""
    view_tabs = next(
        view_tabs for view_tabs in (*tab.picture_tabs, tab.tables) if title in view_tabs.titles
    )
    view_tabs.bar.setCurrentIndex(view_tabs.titles.index(title))
    settle()
    return view_tabs.view


def turn_to(window, key):
    """Clicks a problem's tab."""
    click(window.bar, window.bar.tabRect(list(TITLES).index(key)).center())
    settle()
    return window.tab


def open_table(window, path):
    window.files.open(path)
    settle()
    return window.tab


def choose(box, text):
    """Picks from a combo box as the keyboard would."""
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())
    settle()


def pixel_of(plot, x, y):
    """Where a point lies in a plot's viewport."""
    place = QPointF(float(plot.axes[0].ruler.place(x)), float(plot.axes[1].ruler.place(y)))
    return plot.box.mapViewToScene(place).toPoint()


def cell(table, row_name, column):
    """What a results table holds, by its row's first cell and its column's header."""
    sheet = table.sheet
    return sheet.columns[list(sheet.headers).index(column)][list(sheet.columns[0]).index(row_name)]


def questions(window):
    return [box for box in window.findChildren(QMessageBox) if box.isVisible()]


def press(box, name):
    """A standard button by its name, or any other by its label."""
    labelled = [button for button in box.buttons() if button.text() == name]
    click(labelled[0] if labelled else box.button(getattr(QMessageBox.StandardButton, name)))


def answer(window, button):
    """Presses a button of the message box that is open, and gives its text."""
    (box,) = questions(window)
    text = box.text()
    press(box, button)
    settle()
    return text


def trigger(window, text):
    """Chooses from the menus."""
    actions = [action for menu in window.menuBar().findChildren(QMenu) for action in menu.actions()]
    next(action for action in actions if action.text() == text).trigger()


def notices(window):
    """What the cards in the window's corner say."""
    return [
        card.text.text()
        for card in window.findChildren(Notice)
        if card.isVisible() and card.height()
    ]
