"""What the app remembers between runs, and the look and language that follow from it."""

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLibraryInfo, QLocale, QObject, QSettings, Qt, QTranslator
from PySide6.QtGui import QGuiApplication

from engine.core.i18n import LANGUAGES, set_language
from gui.look.theme import THEMES, apply_theme

SYSTEM = "system"


class Preferences(QObject):
    def __init__(self, parent: QObject, home: Path):
        super().__init__(parent)
        self._store = QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat, self)
        self._qt_catalogue = QTranslator(self)

    def get(self, name: str, default: Any) -> Any:
        try:
            value = json.loads(str(self._store.value(name)))
        except ValueError:
            return default
        return value if isinstance(value, type(default)) else default

    def set(self, name: str, value: object) -> None:
        self._store.setValue(name, json.dumps(value))

    def apply(self) -> None:
        language, look = self.get("language", SYSTEM), self.get("theme", SYSTEM)
        if language not in LANGUAGES:
            language = "zh_CN" if QLocale.system().uiLanguages()[0].startswith("zh") else "en"
        set_language(language)
        QGuiApplication.removeTranslator(self._qt_catalogue)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if language != "en" and self._qt_catalogue.load(f"qtbase_{language}", folder):
            QGuiApplication.installTranslator(self._qt_catalogue)
        if look not in THEMES:
            is_dark = QGuiApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
            look = "dark" if is_dark else "light"
        apply_theme(look)
