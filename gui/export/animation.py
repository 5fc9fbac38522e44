"""A run as an animated GIF: copies of the plots replay it out of sight, and are photographed."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter

from engine.core.atomic import atomic
from engine.core.i18n import _, language
from engine.core.progress import Progress
from engine.core.wording import cut_short
from engine.problems.result import Result
from gui.look.theme import theme
from gui.plots.canvas.picture import Picture
from gui.state.controller import Controller
from gui.state.tasks import Task
from gui.state.worker import OPENING

FRAMES = 45
CAPTION = 26  # pixels
FILMING = 0.7  # of the work; the rest is encoding


@dataclass(frozen=True)
class Shot:
    """How the user had one picture, which may be gone before the film is made."""

    kind: type[Picture]
    size: QSize
    viewpoint: object


class Recorder(QObject):
    """One frame at a time, so that the window stays alive. It lasts as long as its task."""

    def __init__(
        self,
        task: Task,
        replay: Controller,
        shots: list[Shot],
        done: Callable[[list[QImage]], None],
    ):
        super().__init__(task)
        replay.setParent(self)
        assert replay.playback.result
        self._result: Result = replay.playback.result
        self._task, self._replay, self._shots, self._done = task, replay, shots, done
        steps = np.geomspace(OPENING, self._result.step + OPENING, FRAMES) - OPENING
        self._steps: list[int] = np.unique(steps.round().astype(int)).tolist()
        self._pictures: list[Picture] = []
        self._frames: list[QImage] = []
        self._look: object = None
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._shoot)
        self._timer.start()
        task.ended.connect(self._pack_up)

    def _shoot(self) -> None:
        if self._look != (look := (theme(), language())):  # a film keeps to one of each
            self._look = look
            self._set_up()
            return
        if any(picture.jobs.busy for picture in self._pictures):
            return
        self._frames.append(self._frame())
        self._task.prepared = FILMING * len(self._frames) / len(self._steps)
        if len(self._frames) < len(self._steps):
            self._replay.playback.seek(self._steps[len(self._frames)])
        else:
            self._pack_up()
            self._done(self._frames)

    def _set_up(self) -> None:
        self._close_pictures()
        self._frames = []
        self._replay.playback.seek(0)
        for shot in self._shots:
            self._pictures.append(picture := shot.kind(self._replay))
            picture.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            picture.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
            picture.resize(shot.size)
            picture.show()
            picture.viewpoint = shot.viewpoint

    def _pack_up(self) -> None:
        self._timer.stop()
        self._close_pictures()

    def _close_pictures(self) -> None:
        while self._pictures:
            picture = self._pictures.pop()
            picture.hide()
            picture.deleteLater()

    def _frame(self) -> QImage:
        images = [picture.image(scale=1) for picture in self._pictures]
        width, height = sum(i.width() for i in images), max(i.height() for i in images)
        frame = QImage(width, height + CAPTION, QImage.Format.Format_RGB888)
        frame.fill(QColor(theme().panel))
        with QPainter(frame) as painter:
            left = 0
            for image in images:
                painter.drawImage(left, CAPTION, image)
                left += image.width()
            painter.setPen(QColor(theme().text))
            step, last = self._replay.playback.step, self._result.step
            caption = _("step {step:,} of {last:,}").format(step=step, last=last)
            line, middle = QRect(10, 0, width - 20, CAPTION), Qt.AlignmentFlag.AlignVCenter
            painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, caption)
            painter.drawText(line, middle, cut_short(self._result.problem.statement()[0], 70))
        return frame


def write_gif(frames: list[QImage], path: Path, progress: Progress) -> None:
    from PIL import Image

    images: list[Image.Image] = []
    for frame in frames:
        progress(len(images) / len(frames))
        pixels = bytes(frame.constBits())
        size = frame.width(), frame.height()
        image = Image.frombytes("RGB", size, pixels, "raw", "RGB", frame.bytesPerLine())
        images.append(image.quantize(255, Image.Quantize.FASTOCTREE))
    durations = [max(100, 3000 // len(images))] * (len(images) - 1) + [2000]
    first, *rest = images
    with atomic(path) as draft:
        first.save(
            draft,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=durations,
            loop=0,
            optimize=False,
        )
