"""How a table was read, cell by cell, with every choice open to change."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTabWidget, QWidget

from engine.data.options import KINDS, ImportOptions
from engine.data.source import Source
from engine.errors import InputError
from engine.i18n import _
from engine.sheet import cell_text
from gui.data_panel import read
from gui.form.editors import ChoiceEditor, Editor, TextEditor
from gui.form.form import Form
from gui.jobs import Jobs
from gui.tables.sheet_table import SheetTable
from gui.verdict_bar import Busy
from gui.widgets import card, column, combo, label, row, tell


class TypesEditor(Editor):
    """Choose a column, then its type."""

    def __init__(self, *declared: Any):
        super().__init__(*declared)
        self.column, self.kind = combo(), combo()
        self.field = self.column
        self.kind.setAccessibleName(_("Type"))
        self.kind.addItems([_("auto"), *map(_, KINDS.values())])
        self.setLayout(
            column(self.column, row(label(_("read as"), wrap=False), self.kind), spacing=4)
        )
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


class PreviewDialog(QDialog):
    chosen = Signal(object)  # a Source

    def __init__(self, parent: QWidget, source: Source):
        super().__init__(parent)
        self.setWindowTitle(_("How “{name}” was read").format(name=source.table.name))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(960, 560)
        self._first = self.source = source
        self._reading = Jobs(self)
        self.form = Form(ImportOptions, {"sheet": ChoiceEditor, "column_types": TypesEditor})
        self.form.setLayout(column(*self.form.lines.values(), None))
        self.form.setFixedWidth(290)
        self.form.put(source.options)
        self.form.setEnabled(source.path is not None or source.pasted is not None)
        self.form.typed.connect(self._read_again)

        self.summary, self.doubts = label(role="heading"), label(role="doubt")
        self.complaint = label(role="error")
        self.data, self.types, self.left_out = SheetTable(15), SheetTable(), SheetTable()
        self.pages = QTabWidget()
        for table in (self.data, self.types, self.left_out):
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
        top = self.summary, self.doubts, self.complaint
        layout = column(
            *top, row(self.form, sheets, spacing=12), row(Busy(self._reading), buttons), margin=12
        )
        layout.setStretch(len(top), 1)
        self.setLayout(layout)
        self._show(source)

    def accept(self) -> None:
        if self.source is not self._first:
            self.chosen.emit(self.source)
        super().accept()

    @property
    def _types_editor(self) -> TypesEditor:
        editor = self.form.lines["column_types"].editor
        assert isinstance(editor, TypesEditor)
        return editor

    def _choose_column(self, place: int) -> None:
        self._types_editor.column.setCurrentIndex(max(place, 0))

    def _read_again(self, options: ImportOptions | InputError) -> None:
        self.ok.setEnabled(False)
        if isinstance(options, InputError):
            self._reading.cancel()
            self._refused(options)
            return
        path, pasted = self.source.path, self.source.pasted
        self._reading.start(
            lambda progress: read(path, pasted, options, progress),
            self._show,
            self._refused,
            _("Reading the table…"),
        )

    def _refused(self, error: InputError) -> None:
        tell(self.complaint, "" if self.form.mark(error) else str(error))

    def _show(self, source: Source) -> None:
        self.source, receipt = source, source.receipt
        self.ok.setEnabled(True)
        self.form.mark(None)
        self.summary.setText(receipt.summary())
        tell(self.doubts, "\n".join(receipt.doubts()[:6]))
        tell(self.complaint, "")
        sheets = source.table.sheet(), receipt.columns_sheet(), receipt.left_out_sheet()
        for place, (table, sheet) in enumerate(
            zip((self.data, self.types, self.left_out), sheets, strict=True)
        ):
            table.show_sheet(sheet)
            self.pages.setTabText(place, f"{sheet.title} ({len(sheet):,})")
        self._types_editor.offer(source.table.names)
        for name, line in self.form.lines.items():
            editor, taken = line.editor, getattr(receipt.taken, name)
            if isinstance(editor, ChoiceEditor):
                choices = {key: _(text) for key, text in editor.spec.choices.items()}
                choices = {sheet: sheet for sheet in receipt.sheets} if name == "sheet" else choices
                editor.offer(choices, None if getattr(source.options, name) else taken)
            elif isinstance(editor, TextEditor) and taken is not None:
                editor.field.setPlaceholderText(_("auto: {value}").format(value=cell_text(taken)))
        for name in ("sheet", "encoding", "separator"):
            self.form.lines[name].setVisible(bool(receipt.sheets) == (name == "sheet"))
