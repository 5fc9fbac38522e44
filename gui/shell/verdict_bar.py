"""The verdict on the run in focus, with the button that applies its fix."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame

from engine.core.i18n import _, in_a_row
from engine.core.wording import cut_short, shortened
from engine.optimize.diagnosis.outcome import Cause, Ending, Outcome
from engine.optimize.explain.verdict import Verdict, headline_of
from gui.look.theme import run_colour, theme
from gui.look.widgets import (
    button,
    column,
    icon,
    label,
    literal,
    named,
    row,
)
from gui.parts.busy import Busy
from gui.shell.model_verdict import ModelVerdict
from gui.state.controller import Controller


class VerdictBar(QFrame):
    def __init__(self, controller: Controller):
        super().__init__()
        self.setObjectName("card")
        self._controller, self._playback = controller, controller.playback
        tip = _("The run whose verdict and steps are shown.")
        self.lanes = named(QComboBox(maxVisibleItems=12), _("Run in focus"), tip)
        self.lanes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.lanes.activated.connect(self._playback.set_focus)
        self.headline, self.details = label(role="heading"), label()
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        lines = 1 if controller.page.table else 2  # so that little jumps
        self.details.setMinimumHeight(lines * self.fontMetrics().lineSpacing())
        self.fix = button("", self._apply_fix, "primary", _("Change the form, and run again."))
        self.busy = Busy(controller.loading, controller.preparing)
        self.model = ModelVerdict(controller)
        words = column(self.headline, self.details, self.model, spacing=1)
        layout = row(self.lanes, words, self.fix, self.busy, spacing=12)
        layout.setStretch(1, 1)
        layout.setContentsMargins(12, 4, 10, 3)
        self.setLayout(layout)
        self._playback.changed.connect(self._refresh)
        controller.status_changed.connect(self._refresh)
        controller.preparing.busy_changed.connect(self._refresh)
        self._refresh()

    @property
    def verdict(self) -> Verdict | None:
        result = self._playback.result
        return result.runs[self._playback.focus].verdict if result else None

    def _refresh(self) -> None:
        findings = self.model.refresh()
        controller, playback, look = self._controller, self._playback, theme()
        verdict, colour, fix = self.verdict, look.text, None
        if controller.load_error:
            headline, details = _("That table was not opened."), controller.load_error
            colour = look.bad
        elif controller.error:
            headline = _("Out of date: the form has an error, so this is the last that worked.")
            headline = headline if playback.problem else _("The form has an error.")
            details, colour = str(controller.error), look.bad
        elif controller.is_stale and (playback.has_run or not controller.preparing.busy):
            headline = _("Out of date: the form has changed since this run.")
            details, colour = _("Press Run to bring the results up to date."), look.warning
        elif verdict:
            headline, details, fix = verdict.headline, verdict.explanation, verdict.fix
            mild = verdict.outcome in (Outcome.STEP_LIMIT, Outcome.STOPPED)
            colour = look.warning if mild else look.bad
            if verdict.outcome is Outcome.CONVERGED:  # green only if the model can be trusted too
                colour = look.warning if findings else look.good
        elif playback.is_sketch and (frame := playback.frame):
            ending = frame.lane.ending
            headline, details = headline_of(frame.lane, ending) if ending else _("Running…"), ""
        elif playback.is_active:
            headline = _("Running…") if playback.is_running else _("Paused.")
            details = _("Drag the timeline to look back, or press Step to go one step at a time.")
        elif playback.has_run:
            headline, details = _("Stopping…"), ""
        elif (frame := playback.frame) and frame.lane.ending == Ending(Cause.BAD_START):
            headline = _("The function, or its slope, is not defined at the start.")
            details, colour = _("Start where it has a finite value and slope."), look.warning
        else:
            headline = _("Ready. Press Run.")
            details = in_a_row(playback.problem.statement()) if playback.problem else ""
        self.headline.setText(headline)
        self.headline.setStyleSheet(f"color: {colour}")
        self.details.setText(cut_short(details, 700))
        self.fix.setVisible(fix is not None)
        self.fix.setText(literal(fix.label) if fix else "")
        self._list_lanes()

    def _list_lanes(self) -> None:
        playback = self._playback
        lanes = playback.race.lanes if playback.race else []
        self.lanes.setVisible(len(lanes) > 1 and (playback.has_run or playback.is_sketch))
        self.lanes.clear()
        for lane in lanes:
            self.lanes.addItem(icon("dot", run_colour(lane)), shortened(lane.label, 32))
        self.lanes.setCurrentIndex(playback.focus)

    def _apply_fix(self) -> None:
        if self.verdict and self.verdict.fix:
            self._controller.change(self.verdict.fix.changes, run=True)
