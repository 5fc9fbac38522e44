"""Small parts that the whole window shares. None of them reads its text as markup."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QIcon, QPainter, QPixmap, QPolygonF
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from engine.core.i18n import _, pgettext
from engine.core.wording import shortened

W = TypeVar("W", bound=QWidget)

_SHAPES: dict[str, list[list[tuple[float, float]]]] = {
    "run": [[(4, 2), (14, 8), (4, 14)]],
    "pause": [[(3, 2), (7, 2), (7, 14), (3, 14)], [(9, 2), (13, 2), (13, 14), (9, 14)]],
    "step": [[(2, 3), (10, 8), (2, 13)], [(11, 3), (13.5, 3), (13.5, 13), (11, 13)]],
    "stop": [[(3, 3), (13, 3), (13, 13), (3, 13)]],
    "kept": [[(3.5, 1.5), (12.5, 1.5), (12.5, 14.5), (8, 10.5), (3.5, 14.5)]],
}


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    made = QLabel(wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    if wrap:  # one long word must not widen the window
        made.setMinimumWidth(40)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def tell(target: QLabel, text: str) -> None:
    """Shows a label only while it has something to say."""
    target.setText(text)
    target.setHidden(not text)


def button(text: str, action: Callable[[], object], role: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(literal(text), autoDefault=False)
    made.setProperty("role", role)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: action())
    return made


def menu_button(text: str, menu: QMenu) -> QPushButton:
    made = button(f"{text} ▾", lambda: None, "link")
    made.setMenu(menu)
    return made


def combo() -> QComboBox:
    """One that long items cannot widen."""
    made = QComboBox(minimumContentsLength=4, maxVisibleItems=16)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made


def named(widget: W, name: str, tip: str = "") -> W:
    """Gives the name that a screen reader speaks, and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(tip))
    return widget


def progress_bar() -> QProgressBar:
    made = QProgressBar(textVisible=False, maximum=1000)
    made.setFixedWidth(120)
    return named(made, pgettext("of slow work", "Progress"))


def card() -> QFrame:
    made = QFrame()
    made.setObjectName("card")
    return made


def scrolling(content: QWidget) -> QScrollArea:
    """Up and down only."""
    content.setObjectName("plain")
    made = QScrollArea(widgetResizable=True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setWidget(content)
    return made


def tooltip(text: str) -> str:
    """Tooltips are always read as markup. Marking it so also makes Qt wrap the lines."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def hatted(markup: str, font: QFont) -> str:
    """Qt sets the combining hat of m̂ far from its letter, so a plain hat is drawn back over it."""
    letter, hat = map(QFontMetricsF(font).horizontalAdvance, "mˆ")
    spans = (("m", -(letter + hat) / 2), ("ˆ", (letter - hat) / 2))
    drawn = "".join(
        f'<span style="letter-spacing: {gap:.1f}px">{sign}</span>' for sign, gap in spans
    )
    return markup.replace("m̂", drawn)


class Equations(QLabel):
    """Lines of mathematics. Their text is never read as markup."""

    def __init__(self, role: str = ""):
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.setProperty("role", role)
        self.setMinimumWidth(40)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.lines: list[str] = []

    def put(self, lines: list[str]) -> None:
        self.lines = lines
        self.setText(hatted(tooltip("\n".join(lines)), self.font()))


def link(text: str, before: str = "") -> str:
    """Markup for a label that can be clicked."""
    lead = html.escape(shortened(before, 36))
    anchor = f'<a href="#" style="text-decoration: none">{html.escape(text)}</a>'
    return f"{lead} · {anchor}" if lead else anchor


def literal(text: str) -> str:
    """For buttons, tabs and menus, where & would mark a shortcut."""
    return text.replace("&", "&&")


def restyle(widget: QWidget, name: str, value: object) -> None:
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def row(*items: QWidget | QLayout | None, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    """None is a stretch."""
    layout = QBoxLayout(QBoxLayout.Direction.LeftToRight)
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def column(*items: QWidget | QLayout | None, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    layout = row(*items, spacing=spacing, margin=margin)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)
    return layout


def icon(shape: str, colour: str) -> QIcon:
    """A transport symbol, or for "dot" a run's swatch."""
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(3, 3)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        if shape == "dot":
            painter.drawEllipse(QRectF(3, 3, 10, 10))
        for corners in _SHAPES.get(shape, []):
            painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)  # or a selection would tint it
    return made


def ask_where_to_save(parent: QWidget, name: str, kind: str) -> Path | None:
    """`name` is the suggestion, and its suffix is added to a name typed without one."""
    suffix = Path(name).suffix
    dialog = QFileDialog(parent, _("Save"), filter=f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    return _chosen_in(dialog)


def ask_what_to_open(parent: QWidget, filters: list[str], title: str = "") -> Path | None:
    kinds = ";;".join([*filters, _("All files") + " (*)"])
    dialog = QFileDialog(parent, title or _("Open"), filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen_in(dialog)


def _chosen_in(dialog: QFileDialog) -> Path | None:
    # Qt's own Chinese catalogue lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("&Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Files of &type:"))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def table_filter() -> str:
    return _("Tables") + " (*.csv *.tsv *.txt *.dat *.data *.xlsx *.xlsm *.xls *.ods)"


def message_box(parent: QWidget, text: str, kind: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(kind, "Descent Lab", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.finished.connect(box.deleteLater)
    return box


def ask(parent: QWidget, question: str, answers: Mapping[Any, Callable[[], object] | None]) -> None:
    """`answers` has an action for each standard button or label. The first is the default."""
    box = message_box(parent, question, QMessageBox.Icon.Question)
    actions = {}
    for answer, action in answers.items():
        role = [QMessageBox.ButtonRole.ActionRole] if isinstance(answer, str) else []
        actions[box.addButton(answer, *role)] = action
    box.setDefaultButton(next(iter(actions)))

    def act() -> None:
        if action := actions.get(box.clickedButton()):
            action()

    box.finished.connect(act)
    box.open()
