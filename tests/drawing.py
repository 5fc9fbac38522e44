"""What a plot draws: its marks in data coordinates, and its pixels on the screen."""

import inspect
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from PySide6.QtGui import QColor, QImage, QPainter

from gui.plots.canvas.painter import DataPainter
from gui.plots.fit_in_3d import FitIn3D
from gui.plots.surface import Solid

# Contours reach the painter through `pixels`, and all that a surface shows through `place`.
RECORDED = {
    DataPainter: "line dots marker cross arrow move band level upright zone text block pixels",
    Solid: "place",
    FitIn3D: "place",
}


class Drawing:
    """Each mark has a `kind`, which is the painter's method, and that method's arguments."""

    def __init__(self, picture, on_screen=False):
        """On screen, a backdrop that was already painted leaves no marks."""
        self.marks = []
        with ExitStack() as stack:
            for owner, kinds in RECORDED.items():
                for kind in kinds.split():
                    stack.enter_context(patch.object(owner, kind, self._recording(owner, kind)))
            picture.grab() if on_screen else picture.image(1)
        assert self.marks, picture.notice

    def all(self, kind, name=None, **arguments):
        arguments |= {} if name is None else {"name": name}
        return [
            mark
            for mark in self.marks
            if mark.kind == kind and all(getattr(mark, k) == v for k, v in arguments.items())
        ]

    def one(self, kind, name=None, **arguments):
        found = self.all(kind, name, **arguments)
        assert len(found) == 1, [(mark.kind, getattr(mark, "name", "")) for mark in self.marks]
        return found[0]

    @property
    def texts(self):
        return [mark.text for mark in self.all("text")]

    @property
    def legend(self):
        entries = [mark for mark in self.all("text") if mark.text.startswith("● ")]
        return {mark.text[2:]: rgb(mark.colour) for mark in entries}

    def colours(self, kind, *names):
        return {name: rgb(self.one(kind, name).colour) for name in names}

    def _recording(self, owner, kind):
        method = getattr(owner, kind)
        signature = inspect.signature(method)

        def record(*arguments, **keywords):
            bound = signature.bind(*arguments, **keywords)
            bound.apply_defaults()
            del bound.arguments["self"]
            self.marks.append(SimpleNamespace(kind=kind, **bound.arguments))
            return method(*arguments, **keywords)

        return record


def assert_at(mark, x, y, tolerance=1e-7):
    """Within a share of the largest coordinate along each axis."""
    for drawn, expected in ((mark.x, x), (mark.y, y)):
        drawn, expected = np.ravel(drawn), np.ravel(expected)
        np.testing.assert_allclose(drawn, expected, 0, tolerance * np.abs(expected).max())


def assert_in_view(plot, x, y):
    for axis, values in zip(plot.axes, (x, y), strict=True):
        low, high = axis.ruler.value(axis.range)
        assert low <= np.min(values) <= np.max(values) <= high


def axis_names(plot):
    return tuple(axis.labelText for axis in plot.axes)


def tick_labels(plot):
    """For each axis, its labels as they are printed, with the pixel that each is centred on."""
    scratch, found = QImage(1, 1, QImage.Format.Format_RGB32), []
    with QPainter(scratch) as painter:
        for along, axis in enumerate(plot.axes):
            _line, _ticks, texts = axis.generateDrawSpecs(painter)
            found.append(
                {
                    text: axis.mapToScene(box.center()).toTuple()[along]
                    for box, _flags, text in texts
                }
            )
    return found


def pixel_by_labels(labels, value, scale=float):
    """Where a reader would look for a value, going by the labels of one axis alone."""
    places = [scale(float(text.replace(",", ""))) for text in labels]
    line = np.polyfit(places, list(labels.values()), 1)
    np.testing.assert_allclose(np.polyval(line, places), list(labels.values()), atol=1)
    return np.polyval(line, scale(value))


class Screen:
    """The pixels that a plot shows, its cached backdrop included."""

    def __init__(self, plot):
        self.across, self.up = tick_labels(plot)
        self._image = plot.canvas.viewport().grab().toImage()

    def at_pixel(self, px, py):
        return self._image.pixelColor(int(px), int(py))

    def at(self, x, y):
        return self.at_pixel(pixel_by_labels(self.across, x), pixel_by_labels(self.up, y))


def rgb(colour):
    return QColor(colour).getRgb()[:3]
