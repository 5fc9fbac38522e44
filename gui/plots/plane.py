"""The plane that the contour map and the surface both show, and the choice of its two axes."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.optimize.diagnosis.outcome import Outcome
from gui.look.theme import theme
from gui.look.widgets import combo, label, named, row, tooltip
from gui.plots.canvas.plot import Span, span_of
from gui.state.controller import Controller
from gui.state.playback import Frame

UNLIKE = 6  # times as wide as the other axis


class Plane(QWidget):
    """With more than two unknowns, a slice through the current point."""

    changed = Signal()

    def __init__(self, controller: Controller):
        super().__init__()
        self._controller = controller
        self._names: tuple[str, ...] = ()
        self.choices = named(combo(), _("Across")), named(combo(), _("Up"))
        for choice in self.choices:
            choice.activated.connect(self._chosen)
        self.setToolTip(tooltip(_("A slice through the current point, along these two.")))
        layout = row(label(_("Slice"), "note", wrap=False), *self.choices)
        layout.setContentsMargins(8, 0, 8, 2)
        self.setLayout(layout)

    def pair(self, frame: Frame) -> tuple[int, int]:
        names = frame.problem.names
        if names != self._names:
            self._names = names
            for choice in self.choices:
                choice.clear()
                choice.addItems(names)
            self.setVisible(len(names) > 2)
        kept = [names.index(name) for name in self._controller.view.plane if name in names]
        model = frame.problem.model
        first = 1 if len(names) > 2 and model and model.has_intercept else 0
        usual, lesson = (first, min(first + 1, len(names) - 1)), self._controller.page.lesson
        usual = lesson.plane if lesson and lesson.plane and len(names) > 2 else usual
        pair = (kept[0], kept[1]) if len(kept) == 2 else usual
        for choice, place in zip(self.choices, pair, strict=True):
            choice.setCurrentIndex(place)
        return pair

    def axis_names(self, frame: Frame) -> list[str]:
        pattern = _("{name} (scaled)") if _is_scaled(frame) else "{name}"
        return [pattern.format(name=self._names[place]) for place in self.pair(frame)]

    def is_comparable(self, frame: Frame, spans: tuple[Span, Span]) -> bool:
        """Whether the two axes can share a scale. Coefficients in unlike units often cannot."""
        narrow, wide = sorted(high - low for low, high in spans)
        return frame.problem.table is None or _is_scaled(frame) or wide < UNLIKE * narrow

    def through(self, frame: Frame) -> Vector:
        """The point that the slice passes through, less what lies in the plane itself."""
        point = frame.problem.on_map(frame.lane, frame.trace(frame.lane).points[-1]).copy()
        point[list(self.pair(frame))] = 0
        return point

    def ends(self, frame: Frame) -> tuple[tuple[float, ...], ...]:
        """Where the runs ended, once all have."""
        lanes, pair = (
            frame.lanes if frame.race.finished else frame.race.pinned,
            list(self.pair(frame)),
        )
        return tuple(
            tuple(frame.problem.on_map(lane, lane.answer().points[-1])[pair]) for lane in lanes
        )

    def subject(self, frame: Frame) -> Hashable:
        return frame.problem.objective, frame.starts.tobytes(), self.pair(frame), self.ends(frame)

    def spans(self, frame: Frame) -> tuple[Span, Span]:
        """Around the start, the answer and the whole of each path."""
        problem, pair = frame.problem, list(self.pair(frame))
        goal = start = frame.start[pair]
        if problem.reference is not None:
            goal = problem.mapped.from_user(problem.reference)[pair]
        middle, apart = (start + 2 * goal) / 3, np.abs(start - goal)
        size = np.abs([start, goal]).max() or 1.0
        reach = np.full(2, 1.2 * apart.max() if apart.max() > 0.05 * size else size)
        if problem.table is not None:  # unlike units get unlike ranges
            reach = np.minimum(reach, np.maximum(2 * apart, 0.2 * np.abs(goal)) + (goal == 0))
        elif not problem.objective.is_quadratic and size < 8 * reach[0]:
            # Textbook landscapes have their other valleys around the origin.
            low = np.minimum(middle - reach, -1.3 * size)
            high = np.maximum(middle + reach, 1.3 * size)
            middle, reach = (low + high) / 2, (high - low) / 2
        places = [frame.starts[:, pair]]
        for lane in frame.framed:
            trace = lane.answer()[-1:] if lane.method.wanders else lane.history.trace.sampled(400)
            path = problem.on_map(lane, trace.points)[:, pair]
            # One that flies off, or may yet, is followed only so far.
            is_bounded = lane.ending and lane.ending.outcome is not Outcome.DIVERGED
            places.append(path[(abs(path - middle) < (1e6 if is_bounded else 4) * reach).all(1)])
        least, most = np.vstack(places).min(axis=0), np.vstack(places).max(axis=0)
        room = np.maximum(reach / 5, (most - least) / 15)
        low, high = (
            np.minimum(middle - reach, least - room),
            np.maximum(middle + reach, most + room),
        )
        return span_of([low[0], high[0]], margin=0), span_of([low[1], high[1]], margin=0)

    def _chosen(self, index: int) -> None:
        across, up = (choice.currentIndex() for choice in self.choices)
        if across == up:  # the other axis gives way
            other = (index + 1) % len(self._names)
            across, up = (index, other) if self.sender() is self.choices[0] else (other, index)
        self._controller.view = self._controller.view.on_plane(self._names[across], self._names[up])
        self.changed.emit()


def _is_scaled(frame: Frame) -> bool:
    problem = frame.problem
    return bool(problem.objective.scaling_note()) and problem.mapped is problem.objective


def shades(heights: Vector) -> np.ndarray:
    """Red, green and blue for heights from 0 to 1: quiet, so that the paths stand out."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in theme().terrain])
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(heights, places, channel) for channel in stops.T], axis=-1)
