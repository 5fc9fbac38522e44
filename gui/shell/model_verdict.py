"""Whether the model can be trusted: the most serious finding, and the rest a click away."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.core.i18n import _, counted
from engine.core.wording import cut_short
from engine.models.findings import Finding
from gui.look.widgets import button, label, literal, menu_button, restyle, row
from gui.state.controller import Controller


class ModelVerdict(QWidget):
    def __init__(self, controller: Controller):
        super().__init__()
        self._controller = controller
        self._findings: list[Finding] = []
        self.finding = label()
        self.remedy = button("", lambda: self._apply(self._findings[0]), "link")
        self.others = QMenu(self)
        self.more = menu_button("", self.others)
        layout = row(self.finding, self.remedy, self.more, spacing=10)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def refresh(self) -> list[Finding]:
        """Shows those on the model that the form describes, and gives them."""
        controller, problem = self._controller, self._controller.problem
        is_current = not (controller.error or controller.load_error or controller.is_stale)
        self.setVisible(bool(problem and problem.model and is_current))
        self._findings = findings = problem.findings() if problem and is_current else []
        first, *rest = findings or [
            Finding("", _("The checks found nothing wrong with the model."))
        ]
        self.finding.setText(first.message)
        restyle(self.finding, "role", "doubt" if findings else "note")
        self.remedy.setText(literal(first.remedy))
        self.remedy.setVisible(bool(first.remedy))
        self.more.setText(counted("{count} more", "{count} more", len(rest)) + " ▾")
        self.more.setVisible(bool(rest))
        self.others.clear()
        for finding in rest:
            self.others.addAction(literal(cut_short(finding.message, 160)))
            if finding.remedy:
                self.others.addAction(literal(f"→ {finding.remedy}"), partial(self._apply, finding))
            self.others.addSeparator()
        return findings

    def _apply(self, finding: Finding) -> None:
        """A run that was made is made again, so that the difference shows."""
        if finding.missing_code:
            self._controller.treat_as_missing(finding.missing_code)
        else:
            self._controller.change(dict(finding.changes), run=self._controller.playback.has_run)
