"""A view that can leave the window: as a PNG, as an SVG, or by the clipboard."""

import math
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QImage,
    QPainter,
    QResizeEvent,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QMenu, QMessageBox

from engine.core.atomic import atomic
from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.wording import shortened
from engine.optimize.lane import Lane
from gui.look.theme import run_colour, theme
from gui.look.widgets import ask_where_to_save, message_box
from gui.parts.view import View
from gui.plots.canvas.labels import Spot, box_of, clearest, hidden_by, spots_around
from gui.plots.canvas.painter import DataPainter, Lines
from gui.plots.canvas.switch import Switch
from gui.state.controller import Controller
from gui.state.playback import Frame

MOST_IN_LEGEND = 6  # runs; more are named above the plots, and under an exported one
KEY_HEIGHT = 16  # pixels, of a line of those names


class Picture(View):
    shows_every_run = False  # if so, several runs get a legend

    def __init__(self, controller: Controller):
        super().__init__(controller)
        self.setMinimumSize(200, 130)
        self.small_font = QFont(self.font())
        self.small_font.setPixelSize(11)  # in pixels, so that an export keeps the proportions
        self.is_exporting = False
        self.switches: list[Switch] = []
        self._is_crowded = False
        self._spots: dict[str, int] = {}  # where each label stood when last at rest
        self._backdrop: tuple[Hashable, QImage] | None = None

    @property
    def page_size(self) -> QSize:
        return self.size()

    @property
    def export_size(self) -> QSize:
        rows = math.ceil(len(self._key()) / self._key_columns())
        return self.page_size + QSize(0, rows * KEY_HEIGHT)

    @property
    def viewpoint(self) -> Any:
        """How the user has zoomed or turned it, which another picture of its kind can take."""

    @viewpoint.setter
    def viewpoint(self, viewpoint: Any) -> None: ...

    def paint_page(self, qt_painter: QPainter) -> None:
        raise NotImplementedError

    def reset_view(self) -> None:
        """Undoes the user's zooming."""

    def add_switch(self, text: str, tip: str) -> Switch:
        self.switches.append(Switch(self.controller, self, text, tip))
        return self.switches[-1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        left = 4
        for switch in self.switches:
            switch.adjustSize()
            switch.move(left, self.height() - switch.height() - 1)
            left += switch.width() + 7

    def paint_cached(
        self,
        qt_painter: QPainter,
        size: QSizeF,
        key: Hashable,
        paint: Callable[[QPainter], None],
        fineness: int = 1,
    ) -> None:
        """Paints what does not move only when `key` changes. A finer one is shrunk to smooth it."""
        if self.is_exporting:
            paint(qt_painter)
            return
        ratio = self.devicePixelRatioF()
        key = (key, size.toTuple(), ratio, fineness)
        if self._backdrop is None or self._backdrop[0] != key:
            image = self._blank(size, ratio * fineness)
            with QPainter(image) as own:
                own.setFont(qt_painter.font())
                paint(own)
            if fineness > 1:
                smoothly = Qt.TransformationMode.SmoothTransformation
                image = image.scaledToWidth(round(image.width() / fineness), smoothly)
                image.setDevicePixelRatio(ratio)
            self._backdrop = key, image
        qt_painter.drawImage(0, 0, self._backdrop[1])

    def image(self, scale: float = 3) -> QImage:
        image = self._blank(QSizeF(self.export_size), scale)
        with QPainter(image) as qt_painter:
            self._export(qt_painter)
        image.setDevicePixelRatio(1)
        return image

    def save(self, path: Path) -> None:
        buffer = QBuffer()
        if path.suffix.lower() == ".svg":
            svg = QSvgGenerator()
            svg.setOutputDevice(buffer)
            svg.setSize(self.export_size)
            svg.setViewBox(QRect(0, 0, *self.export_size.toTuple()))
            svg.setResolution(self.logicalDpiX())
            svg.setTitle(self.accessibleName())
            with QPainter(svg) as qt_painter:
                qt_painter.fillRect(QRectF(svg.viewBox()), QColor(theme().panel))
                self._export(qt_painter)
        else:
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        with atomic(path) as draft:
            draft.write_bytes(buffer.data().data())

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(self.image())

    def ask_to_save(self, suffix: str) -> None:
        if path := ask_where_to_save(self.window(), self.accessibleName() + suffix, _("Pictures")):
            try:
                self.save(path)
            except InputError as error:
                message_box(self.window(), str(error), QMessageBox.Icon.Warning).open()

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(_("Copy picture"), self.copy)
        menu.addAction(_("Save as PNG…"), lambda: self.ask_to_save(".png"))
        menu.addAction(_("Save as SVG…"), lambda: self.ask_to_save(".svg"))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.addAction(_("Reset the view"), self.reset_view)
        menu.addSeparator()
        self.fill_menu(menu)
        menu.popup(event.globalPos())

    def legend(self, frame: Frame) -> list[tuple[str, str]]:
        """Its names and colours. Of a crowd, only the run in focus."""
        if not self.shows_every_run or len(frame.lanes) < 2:
            return []
        lanes = frame.lanes if len(frame.lanes) <= MOST_IN_LEGEND else [frame.lane]
        return [(shortened(lane.label, 44), run_colour(lane)) for lane in lanes]

    def legend_note(self, frame: Frame) -> str:
        return _("and {count} more").format(count=len(frame.lanes) - 1) if self._key() else ""

    def paint_legend(self, painter: DataPainter, frame: Frame) -> None:
        """Where it would hide a curve, it leaves the runs to be named by the strip above."""
        entries = [(f"● {name}", colour) for name, colour in self.legend(frame)]
        notes = [(note, theme().text) for note in self.legend_note(frame).splitlines()]
        spots = spots_around(painter.area)
        if not frame.moving:
            is_spare = entries and len(frame.lanes) > 1 and self.shows_every_run
            boxes = [box_of(painter, entries + notes, spot) for spot in spots if is_spare]
            self._is_crowded = bool(boxes and min(hidden_by(painter, boxes)))
        if lines := notes if self._is_crowded and not self.is_exporting else entries + notes:
            self.paint_label(painter, "legend", lines, spots)

    def paint_label(
        self, painter: DataPainter, name: str, lines: Lines, spots: Sequence[Spot]
    ) -> None:
        """At the spot where it hides least. It moves only while the picture is at rest."""
        boxes = [box_of(painter, lines, spot) for spot in spots]
        if not (self.frame and self.frame.moving):
            self._spots[name] = clearest(painter, boxes)
        painter.block(boxes[self._spots.get(name, 0) % len(boxes)], lines)

    def paint_notice(self, qt_painter: QPainter, area: QRectF) -> None:
        qt_painter.setPen(QColor(theme().muted))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        qt_painter.drawText(area.adjusted(12, 0, -12, 0), flags, self.notice)

    def _export(self, qt_painter: QPainter) -> None:
        self.is_exporting = True
        try:
            qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_page(qt_painter)
        finally:
            self.is_exporting = False
        qt_painter.setFont(self.small_font)
        across = self._key_columns()
        for place, lane in enumerate(self._key()):
            line, column = divmod(place, across)
            qt_painter.setPen(QColor(run_colour(lane)))
            left = 8 + column * self.page_size.width() // across
            base = self.page_size.height() + line * KEY_HEIGHT + 11
            qt_painter.drawText(left, base, f"● {lane.label}")

    def _key(self) -> list[Lane]:
        lanes = self.frame.lanes if self.frame and self.shows_every_run else []
        return lanes if len(lanes) > MOST_IN_LEGEND else []

    def _key_columns(self) -> int:
        measure = QFontMetrics(self.small_font).horizontalAdvance
        widest = max((measure(lane.label) for lane in self._key()), default=0) + 28
        return max(self.page_size.width() // widest, 1)

    def _blank(self, size: QSizeF, ratio: float) -> QImage:
        image = QImage((size * ratio).toSize().expandedTo(QSize(1, 1)), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(QColor(theme().panel))
        return image
