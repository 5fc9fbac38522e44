"""A tab's form: the problem, the methods, and the rest folded away."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from engine.core.i18n import _
from engine.optimize.runs.settings import RunSettings
from gui.form.editors import HiddenEditor, StartEditor
from gui.form.form import Editors, Form
from gui.form.methods import MethodsEditor, TuningEditor
from gui.form.rate import BatchEditor, RateEditor
from gui.look.widgets import button, column, label, tell
from gui.state.controller import Controller

EDITORS: Editors = {
    "methods": MethodsEditor,
    "tuning": TuningEditor,
    "start": StartEditor,
    "rate": RateEditor,
    "batch": BatchEditor,
    "runs": HiddenEditor,
}


class ProblemForm(Form):
    def __init__(self, controller: Controller, editors: Editors, top: QWidget | None):
        super().__init__(controller.problem_type.settings_type, {**EDITORS, **editors})
        self._controller = controller
        specs = {name: line.editor.spec for name, line in self.lines.items()}
        shared = [name for name, spec in RunSettings.inputs() if spec is specs[name]]
        own = [name for name in self.lines if name not in shared]
        folded = sorted((n for n in own + shared if specs[n].folded), key=lambda n: n == "tuning")
        descent = [
            n for n in shared + own if n not in folded and (n in shared or specs[n].with_methods)
        ]
        problem = [name for name in own if name not in folded + descent]

        self.remarks = label(role="note")
        self.more = QWidget()
        self.more.setLayout(column(*(self.lines[name] for name in folded), spacing=4))
        self.fold = button("", self._toggle, "link", _("The settings that are seldom needed."))
        layout = column(
            *([top] if top else []),
            *(self.lines[name] for name in problem),
            self.remarks,
            *(self.lines[name] for name in descent),
            self.fold,
            self.more,
            None,
            spacing=4,
            margin=11,
        )
        self.setLayout(layout)
        self.unfold(False)
        self.edited.connect(controller.type_in)
        controller.replaced.connect(self._replaced)
        controller.status_changed.connect(self._adapt)
        self._replaced()

    def unfold(self, is_open: bool) -> None:
        self.more.setHidden(not is_open)
        self.fold.setText("▾ " + _("Less") if is_open else "▸ " + _("More"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._controller.run()
        else:
            super().keyPressEvent(event)

    def _toggle(self) -> None:
        self.unfold(self.more.isHidden())

    def _replaced(self) -> None:
        self.put(self._controller.settings, self._controller.typing_errors)
        self._adapt()

    def _adapt(self) -> None:
        controller = self._controller
        for line in self.lines.values():
            line.editor.adapt(controller)
        self.hide_idle(controller.settings)
        wrong = self.mark(controller.error)
        if wrong and wrong.editor.spec.folded:
            self.unfold(True)
        is_current = controller.problem and not controller.problem_error
        remarks = controller.problem.remarks() if controller.problem and is_current else []
        tell(self.remarks, "\n".join(remarks[:6] + ["…"] * (len(remarks) > 6)))
