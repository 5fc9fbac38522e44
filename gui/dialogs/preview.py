"""How a table was read, cell by cell, with every choice open to change."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QTabWidget, QWidget

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.sheet import cell_text
from engine.data.options import KINDS, ImportOptions
from engine.data.source import Source
from gui.form.editors import ChoiceEditor, Editor, TextEditor
from gui.form.form import Form
from gui.look.widgets import button, card, column, combo, label, named, row, tell
from gui.parts.busy import Busy
from gui.state.jobs import Jobs
from gui.state.reading import read_again
from gui.tables.sheet_table import SheetTable

_MOST_OFFERED = 8  # the header row reaches the rest


class TypesEditor(Editor):
    """Choose a column, then its type."""

    def __init__(self, *declared: Any):
        super().__init__(*declared)
        self.column, self.kind = combo(), named(combo(), _("Type"))
        self.field = self.column
        self.kind.addItems([_("auto"), *map(_, KINDS.values())])
        read_as = row(label(_("read as"), wrap=False), self.kind)
        self.setLayout(column(self.column, read_as, spacing=4))
        self._types: dict[str, str] = {}
        self.column.currentTextChanged.connect(self._show_kind)
        self.kind.activated.connect(self._kind_chosen)

    def value(self, others: Mapping[str, Any]) -> dict[str, str]:
        return self._types

    def put(self, value: dict[str, str]) -> None:
        self._types = dict(value)

    def offer(self, names: list[str]) -> None:
        current = self.column.currentText()
        self._types = {name: kind for name, kind in self._types.items() if name in names}
        self.column.clear()
        self.column.addItems(names)
        self.column.setCurrentText(current)

    def _show_kind(self, name: str) -> None:
        self.kind.setCurrentIndex([None, *KINDS].index(self._types.get(name)))

    def _kind_chosen(self, index: int) -> None:
        self._types.pop(self.column.currentText(), None)
        if index:
            self._types[self.column.currentText()] = list(KINDS)[index - 1]
        self.changed.emit()


class CodesEditor(TextEditor):
    """Only commas part the codes, since one may be several words."""

    def value(self, others: Mapping[str, Any]) -> str:
        return self.field.text()


class Offers(QWidget):
    """A remark, and after it a link for each change of options that it suggests."""

    taken = Signal(dict)

    def __init__(self, remark: str):
        super().__init__()
        self.links: list[QPushButton] = []
        self._row = row(label(remark, wrap=False), None)
        self.setLayout(self._row)

    def offer(self, changes: Mapping[str, dict[str, Any]]) -> None:
        for link in self.links:
            link.hide()
            link.deleteLater()
        self.links = [
            button(text, partial(self.taken.emit, change), "link")
            for text, change in changes.items()
        ]
        for place, link in enumerate(self.links, 1):
            self._row.insertWidget(place, link)
        self.setHidden(not changes)


class PreviewDialog(QDialog):
    chosen = Signal(object)  # a Source

    def __init__(self, parent: QWidget, source: Source):
        super().__init__(parent)
        self.setWindowTitle(_("How “{name}” was read").format(name=source.table.name))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(960, 560)
        self._first = self.source = source
        self._reading = Jobs(self)
        editors = {"sheet": ChoiceEditor, "codes": CodesEditor, "column_types": TypesEditor}
        self.form = Form(ImportOptions, editors)
        self.form.setLayout(column(*self.form.lines.values(), None))
        self.form.setFixedWidth(290)
        self.form.put(source.options)
        self._types_editor = cast(TypesEditor, self.form.lines["column_types"].editor)
        self._has_original = source.path is not None or source.pasted is not None
        for name, line in self.form.lines.items():
            line.setEnabled(self._has_original or name in ("missing", "transpose"))
        self.form.edited.connect(self._read_again)

        self.summary, self.doubts = label(role="heading"), label(role="doubt")
        self.complaint = label(role="error")
        self.other_tables = Offers(_("Read another table instead, from:"))
        self.turning = Offers(_("The dates run across the top. If each row is a variable:"))
        for offers in (self.other_tables, self.turning):
            offers.taken.connect(self._change)
        self.data, self.types, self.left_out = SheetTable(15), SheetTable(), SheetTable()
        self.pages = QTabWidget()
        self._tables = self.data, self.types, self.left_out
        for table in self._tables:
            self.pages.addTab(table, "")
        self.data.clicked.connect(lambda index: self._choose_column(index.column() - 1))
        self.types.clicked.connect(lambda index: self._choose_column(index.row()))
        sheets = card()
        sheets.setLayout(column(self.pages, margin=4))
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.ok = buttons.button(standard.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        # What comes and goes stands over the cells, so that the fields never move.
        shown = column(self.doubts, self.complaint, self.other_tables, self.turning, sheets)
        shown.setStretchFactor(sheets, 1)
        middle, bottom = row(self.form, shown, spacing=12), row(Busy(self._reading), buttons)
        layout = column(self.summary, middle, bottom, spacing=10, margin=12)
        layout.setStretchFactor(middle, 1)
        self.setLayout(layout)
        self._show(source)

    def accept(self) -> None:
        if self.source is not self._first:
            self.chosen.emit(self.source)
        super().accept()

    def _choose_column(self, place: int) -> None:
        self._types_editor.column.setCurrentIndex(max(place, 0))

    def _change(self, changes: dict[str, Any]) -> None:
        """The types that were chosen are those of columns that are about to go."""
        options = self.source.options.changed(**changes, column_types={})
        self.form.put(options)
        self._read_again(options)

    def _read_again(self, options: ImportOptions, errors: Sequence[InputError] = ()) -> None:
        self.ok.setEnabled(False)
        if errors:
            self._reading.cancel()
            self._refused(errors[0])
            return
        work = partial(read_again, self._first, options)
        self._reading.start(work, self._show, self._refused, _("Reading the table…"))

    def _refused(self, error: InputError) -> None:
        tell(self.complaint, "" if self.form.mark(error) else str(error))

    def _show(self, source: Source) -> None:
        self.source, receipt = source, source.receipt
        self.ok.setEnabled(True)
        self.form.mark(None)
        self.summary.setText(receipt.summary())
        tell(self.doubts, "\n".join(receipt.doubts()[:6]))
        tell(self.complaint, "")
        starts = receipt.other_tables[:_MOST_OFFERED] if self._has_original else ()
        self.other_tables.offer({_("row {row:,}").format(row=n): {"header_row": n} for n in starts})
        self.turning.offer({_("Transpose"): {"transpose": True}} if receipt.dates_across else {})
        sheets = source.table.sheet(), receipt.columns_sheet(), receipt.left_out_sheet()
        for place, (table, sheet) in enumerate(zip(self._tables, sheets, strict=True)):
            table.show_sheet(sheet)
            self.pages.setTabText(place, f"{sheet.title} ({len(sheet):,})")
        self._types_editor.offer(source.table.names)
        for name, line in self.form.lines.items():
            editor, taken = line.editor, getattr(receipt.taken, name)
            if isinstance(editor, ChoiceEditor):
                choices = {key: _(text) for key, text in editor.spec.choices.items()}
                choices = {sheet: sheet for sheet in receipt.sheets} if name == "sheet" else choices
                editor.offer(choices, None if getattr(source.options, name) else taken)
            elif isinstance(editor, TextEditor) and isinstance(taken, int):
                editor.field.setPlaceholderText(_("auto: {value}").format(value=cell_text(taken)))
        for name in ("sheet", "encoding", "separator"):
            self.form.lines[name].setVisible(bool(receipt.sheets) == (name == "sheet"))
