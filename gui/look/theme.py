"""The light and the dark look, for widgets and plots alike."""

from dataclasses import asdict, dataclass
from string import Template
from typing import TYPE_CHECKING

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from resources import FOLDER

if TYPE_CHECKING:  # the window paints before the engine loads
    from engine.optimize.lane import Lane


@dataclass(frozen=True)
class Theme:
    window: str
    panel: str
    stripe: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    good: str
    warning: str
    bad: str
    terrain: tuple[str, ...]  # of a map, from low to high: dark to light in both themes
    # One for each run: Okabe and Ito's colour-blind-safe set, then shades from Paul Tol's sets.
    runs: tuple[str, ...]


# fmt: off
THEMES = {
    "light": Theme(
        window="#f1f3f6", panel="#ffffff", stripe="#f7f8fa", border="#d5dae1", grid="#e9ecf0",
        text="#1d2530", muted="#5f6b7a", accent="#0b66c3", on_accent="#ffffff",
        selection="#d6e7fa", good="#14794a", warning="#a35f00", bad="#c22f2f",
        terrain=("#9db9cf", "#b4d5d3", "#dcedd8", "#fffcec"),
        runs=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#332288", "#56b4e9",
              "#882255", "#117733", "#999933", "#aa4499", "#663333", "#44aa99", "#ee3377",
              "#004488", "#997700", "#6699cc", "#cc3311", "#225555", "#cc6677", "#666633",
              "#8866cc", "#ee7733", "#777777"),
    ),
    "dark": Theme(
        window="#16191e", panel="#20242b", stripe="#252a32", border="#39414c", grid="#2c323b",
        text="#e4e8ee", muted="#9aa5b4", accent="#5aa9f5", on_accent="#0c1622",
        selection="#27476a", good="#58c792", warning="#e7b04f", bad="#f58080",
        terrain=("#10151d", "#1d3a4a", "#3a5f63", "#6f7d68"),
        runs=("#56b4e9", "#f0803c", "#2fc79b", "#e095c0", "#f0c245", "#a99cf5", "#c4ebff",
              "#ee6677", "#7ccf6a", "#cccc66", "#d779e8", "#d2a679", "#99ddcc", "#ff5599",
              "#77aadd", "#eedd88", "#33bbee", "#ff6644", "#44bb99", "#ffaabb", "#aaaa00",
              "#ccbbff", "#ffbb88", "#bbbbbb"),
    ),
}
# fmt: on

_current = THEMES["light"]


def theme() -> Theme:
    return _current


def apply_theme(name: str) -> None:
    """Plots take their colours when they are built, so the caller builds its views afresh."""
    global _current
    _current = look = THEMES[name]
    role = QPalette.ColorRole
    palette = QPalette(QColor(look.panel), QColor(look.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), look.text),
        ((role.HighlightedText,), look.text),
        ((role.Base, role.Button, role.ToolTipBase), look.panel),
        ((role.Window,), look.window),
        ((role.AlternateBase,), look.stripe),
        ((role.PlaceholderText,), look.muted),
        ((role.Highlight,), look.selection),
        ((role.Accent, role.Link), look.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(look.muted, 0.6))
    icons = (FOLDER / "icons").as_posix()
    style = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setPalette(palette)
    app.setStyleSheet(style.substitute(asdict(look), icons=icons, theme=name))


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def run_colour(lane: "Lane") -> str:
    return _current.runs[lane.entry.colour]
