"""The short guide, and About."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox, QTextBrowser, QWidget

from engine import VERSION
from engine.core.i18n import _, language
from gui.look.widgets import column, message_box
from resources import FOLDER


def show_guide(window: QWidget) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle(_("Guide"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text = QTextBrowser(openLinks=False)
    text.document().setDocumentMargin(16)
    text.setMarkdown((FOLDER / "guide" / f"{language()}.md").read_text(encoding="utf-8"))
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    dialog.setLayout(column(text, close, margin=10))
    dialog.resize(720, 600)
    dialog.show()


def show_about(window: QWidget) -> None:
    text = _(
        "Descent Lab {version}\nSee, trust and use gradient descent.\n\n"
        "Free software under the MIT licence. It uses Qt and PySide6 under the LGPL.\n"
        "Oil prices: US Energy Information Administration.\n"
        "The ten shops: Shin Takahashi, The Manga Guide to Regression Analysis."
    )
    box = message_box(window, text.format(version=VERSION), QMessageBox.Icon.NoIcon)
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.open()
