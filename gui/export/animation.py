"""A run as an animated GIF: the timeline is played back, and the pictures are photographed."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter

from engine.atomic import atomic
from engine.i18n import _
from engine.progress import Progress
from engine.wording import shortened
from gui.playback import Playback
from gui.plots.picture import Picture
from gui.theme import theme
from gui.worker import OPENING

FRAMES = 45
CAPTION = 26  # pixels


class Recorder(QObject):
    """One frame at a time, so that the window stays alive."""

    def __init__(
        self,
        parent: QObject,
        playback: Playback,
        pictures: list[Picture],
        done: Callable[[list[QImage]], None],
    ):
        super().__init__(parent)
        assert playback.race and playback.problem
        self._playback, self._race, self._pictures, self._done = (
            playback,
            playback.race,
            pictures,
            done,
        )
        last = playback.race.step
        self._title = shortened(playback.problem.statement()[0], 70)
        steps = np.geomspace(OPENING, last + OPENING, FRAMES) - OPENING
        self._steps: list[int] = np.unique(steps.round().astype(int)).tolist()
        self._frames: list[QImage] = []
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._shoot)
        self._timer.start()
        playback.seek(0)

    def _shoot(self) -> None:
        if self._playback.race is not self._race:  # the user has moved on
            self.deleteLater()
            return
        if any(picture.jobs.busy for picture in self._pictures):
            return
        self._playback.seek(self._steps[len(self._frames)])
        self._frames.append(self._frame())
        if len(self._frames) == len(self._steps):
            self._timer.stop()
            self.deleteLater()
            self._done(self._frames)

    def _frame(self) -> QImage:
        for picture in self._pictures:
            picture.catch_up()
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
            caption = _("step {step:,} of {last:,}").format(
                step=self._playback.step, last=self._race.step
            )
            line, middle = QRect(10, 0, width - 20, CAPTION), Qt.AlignmentFlag.AlignVCenter
            painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, caption)
            painter.drawText(line, middle, self._title)
        return frame


def write_gif(path: Path, frames: list[QImage], progress: Progress) -> None:
    from PIL import Image

    images: list[Image.Image] = []
    for frame in frames:
        progress(len(images) / len(frames))
        pixels = bytes(frame.constBits())
        size = frame.width(), frame.height()
        image = Image.frombytes("RGB", size, pixels, "raw", "RGB", frame.bytesPerLine())
        images.append(image.quantize(255, Image.Quantize.FASTOCTREE))
    durations = [max(100, 3000 // len(images))] * (len(images) - 1) + [2000]
    with atomic(path) as draft:
        images[0].save(
            draft,
            "GIF",
            save_all=True,
            append_images=images[1:],
            duration=durations,
            loop=0,
            optimize=False,
        )
