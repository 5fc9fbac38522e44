"""Shows a Sheet. Cells are read only as they scroll into view, so a million rows cost nothing."""

from collections.abc import Collection, Mapping
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    Qt,
)
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from engine.core.i18n import _
from engine.core.numerals import is_figure
from engine.core.sheet import Cell, Sheet, cell_text
from engine.export.clipboard import tab_separated
from gui.look.theme import theme
from gui.look.widgets import icon, tooltip
from gui.state.tasks import Tasks
from gui.tables.clipboard import copy_text

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
LEFT, RIGHT = Align.AlignLeft | Align.AlignVCenter, Align.AlignRight | Align.AlignVCenter
PADDING, SWATCH = 8, 16
WIDEST = 270  # pixels, except for the last column, which pushes nothing out of view


class SheetModel(QAbstractTableModel):
    def __init__(self, parent: QTableView, digits: int):
        super().__init__(parent)
        self.sheet = Sheet("", [], [])
        self.digits = digits
        self.swatches: Mapping[str, str] = {}  # the colour that goes with a run's label
        self.headings: Collection[int] = ()  # rows in bold
        self.is_numeric: list[bool] = []
        self._rows = 0

    def show(self, sheet: Sheet) -> bool:
        """Says if the columns differ; if not, the selection and the scrolling stay."""
        differs = list(sheet.headers) != list(self.sheet.headers) or len(sheet) < self._rows
        differs = differs or len(sheet.columns) != len(self.sheet.columns)
        grows = len(sheet) > self._rows and not differs
        if differs:
            self.beginResetModel()
        elif grows:
            self.beginInsertRows(QModelIndex(), self._rows, len(sheet) - 1)
        self.sheet, self._rows = sheet, len(sheet)
        self.is_numeric = [any(map(_is_number, cells[:60])) for cells in sheet.columns]
        if differs:
            self.endResetModel()
        elif grows:
            self.endInsertRows()
        return differs

    def cell(self, index: Index) -> Cell:
        return self.sheet.columns[index.column()][index.row()]

    def text(self, index: Index) -> str:
        return self.sheet.text(self.cell(index), index.column(), self.digits)

    def fitted(self, index: Index, metrics: QFontMetrics, room: int) -> str:
        """A number gives up digits by rounding, and then gives way whole. It is never cut."""
        text, cell = self.text(index), self.cell(index)
        if not is_figure(text):
            return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)
        fewer = range(self.digits - 1, 2, -1) if isinstance(cell, float) else ()
        texts = chain([text], (self.sheet.text(cell, index.column(), each) for each in fewer), "…")
        return next((each for each in texts if metrics.horizontalAdvance(each) <= room), "")

    def rowCount(self, parent: Index | None = None) -> int:
        return self._rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.sheet.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index)
        return tooltip(cell_text(self.cell(index))) if role == Role.ToolTipRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation is Qt.Orientation.Vertical or section >= len(self.sheet.headers):
            return None
        header = self.sheet.headers[section]
        if role == Role.DisplayRole:
            return header
        if role == Role.ToolTipRole:
            return tooltip(header)
        if role == Role.TextAlignmentRole:
            return RIGHT if self.is_numeric[section] else LEFT
        if role == Role.DecorationRole and header in self.swatches:
            return icon("dot", self.swatches[header]).pixmap(14)
        return None


def _is_number(cell: Cell) -> bool:
    return isinstance(cell, float | int | np.integer)


class _Cells(QStyledItemDelegate):
    """Paints a cell in one call; Qt's own delegate asks the model seven questions for each."""

    def __init__(self, table: "SheetTable"):
        super().__init__(table)
        self._model, self._viewport = table.sheet_model, table.viewport()
        self._bold = QFont(table.font())
        self._bold.setWeight(QFont.Weight.DemiBold)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, look, rect = self._model, theme(), option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(look.selection))
        if not (text := model.text(index)):
            return
        rect = rect.adjusted(PADDING, 0, -PADDING, 0)
        if text in model.swatches:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(model.swatches[text]))
            painter.drawEllipse(QPointF(rect.left() + 5, rect.center().y() + 1), 4.4, 4.4)
            rect.setLeft(rect.left() + SWATCH)
        painter.setFont(self._bold if index.row() in model.headings else option.font)
        painter.setPen(QColor(look.text))
        # A column at the edge of the view has only so much room, however wide it is.
        rect = rect.intersected(self._viewport.rect().adjusted(0, -rect.height(), 0, rect.height()))
        text = model.fitted(index, painter.fontMetrics(), rect.width() + 2)
        side = RIGHT if model.is_numeric[index.column()] else LEFT
        painter.drawText(rect, side | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, text)


class SheetTable(QTableView):
    def __init__(self, digits: int = 10):
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.sheet_model = SheetModel(self, digits)
        self.setModel(self.sheet_model)
        self.setItemDelegate(_Cells(self))
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        columns, rows = self.horizontalHeader(), self.verticalHeader()
        columns.setHighlightSections(False)
        columns.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(10)
        rows.setDefaultSectionSize(max(self.fontMetrics().height() + 3, 21))
        columns.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0" * (digits + 7)))
        # To paint itself, a header asks of every row whether it is selected. Its own has none.
        for header in (columns, rows):
            header.setSelectionModel(QItemSelectionModel(self.sheet_model, self))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:  # the columns at the edges have more room or less
            self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.viewport().update()

    @property
    def sheet(self) -> Sheet:
        return self.sheet_model.sheet

    def show_sheet(self, sheet: Sheet) -> None:
        model, header = self.sheet_model, self.horizontalHeader()
        is_new = model.show(sheet)
        header.setVisible(bool(sheet.headers))
        measure = self.fontMetrics().horizontalAdvance
        for place, cells in enumerate(sheet.columns[:60]):
            texts = [sheet.text(cell, place, model.digits) for cell in (*cells[:40], *cells[-2:])]
            longest = sorted(texts, key=lambda text: len(text.encode()))[-3:]
            longest += sheet.headers[place : place + 1]
            width = max((measure(t) + SWATCH * (t in model.swatches) for t in longest), default=0)
            widest = WIDEST if place < len(sheet.columns) - 1 else 3 * WIDEST
            width = min(round(width * (1.08 if model.headings else 1)) + 2 * PADDING + 8, widest)
            if is_new or width > header.sectionSize(place):  # columns never shrink under a run
                header.resizeSection(place, width)
        self.viewport().update()

    def copy(self) -> None:
        """The selection, or else everything, as tab-separated text in full precision."""
        sheet, spans = self.sheet, list(self.selectionModel().selection())  # type: ignore[call-overload]
        rows = [range(s.top(), s.bottom() + 1) for s in spans] or [range(len(sheet))]
        columns = sorted({c for s in spans for c in range(s.left(), s.right() + 1)})
        columns = columns or list(range(len(sheet.columns)))
        cells = min(sum(map(len, rows)), len(sheet)) * len(columns)
        copy_text(Tasks.of(self), partial(tab_separated, sheet, rows, columns), cells)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.addAction(_("Copy"), self.copy)
        menu.addAction(_("Select all"), self.selectAll)
        menu.popup(event.globalPos())
