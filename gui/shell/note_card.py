"""The words above a tab: a lesson's, and the user's own note."""

from PySide6.QtWidgets import QFrame

from engine.core.i18n import _
from engine.core.wording import cut_short
from gui.look.widgets import button, column, label, row
from gui.state.controller import Controller


class NoteCard(QFrame):
    def __init__(self, controller: Controller):
        super().__init__()
        self.setObjectName("note")
        self._controller = controller
        self.words = label()
        self.fold = button("", self._toggle, "link")
        self.setLayout(lines := row(self.words, column(self.fold, None), margin=7))
        lines.setStretch(0, 1)
        controller.edited.connect(self.refresh)

    def refresh(self) -> None:
        text, is_folded = self._controller.page.words, self._controller.is_note_folded
        self.words.setText(cut_short(text.partition("\n")[0], 80) if is_folded else text)
        self.fold.setText(_("Show the note") if is_folded else "×")
        self.fold.setAccessibleName(_("Show the note") if is_folded else _("Fold the note away"))
        self.fold.setToolTip(self.fold.accessibleName())
        self.setVisible(bool(text))

    def _toggle(self) -> None:
        self._controller.is_note_folded = not self._controller.is_note_folded
        self.refresh()
