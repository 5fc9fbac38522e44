"""What was read, how, and what was left out: facts that make their own text when asked."""

from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from engine.core.i18n import N_, _, counted
from engine.core.sheet import Cell, Sheet
from engine.core.table import Kind
from engine.core.wording import shortened
from engine.data.options import ENCODINGS, KINDS, ImportOptions, Mark

MOST_LISTED = 200  # for each reason
_MOST_PRINTED = 5

Reason = Literal[
    "title", "empty", "header", "total", "note", "below", "misfit",
    "empty_column", "beside", "not_number", "not_date", "after_total", "above", "row_labels",
]  # fmt: skip
Trait = Literal[
    "decimal_comma", "thousands", "percent", "currency", "scale", "brackets",
    "row_numbers", "code", "years", "flags",
]  # fmt: skip
Doubt = Literal[
    "thousands", "decimal", "dmy", "mdy", "ymd", "scale", "percent", "percent_unlike", "units",
]  # fmt: skip

_REASONS = {
    "title": N_("above the table"),
    "empty": N_("no values in the row"),
    "header": N_("repeats the header"),
    "total": N_("a total or a mean, not an observation"),
    "after_total": N_("under the total or mean that ends the table"),
    "note": N_("a note, not an observation"),
    "above": N_("another table, above this one"),
    "below": N_("another table, below this one"),
    "row_labels": N_("it describes the rows, which are now columns"),
    "misfit": N_("more or fewer cells than the table has columns"),
    "empty_column": N_("no values in the column"),
    "beside": N_("beside the table"),
    "not_number": N_("not a number"),
    "not_date": N_("not a date"),
}
_TRAITS = {
    "decimal_comma": N_("decimal comma"),
    "thousands": N_("thousands marks"),
    "percent": N_("percentages: 10% is read as 10"),
    "currency": N_("currency signs dropped"),
    "scale": N_("K, M, B, 万 and 亿 multiplied out"),
    "brackets": N_("brackets mean negative"),
    "flags": N_("flags such as p and e dropped"),
    "row_numbers": N_("row numbers: not a feature by default"),
    "code": N_("codes: not a feature by default"),
    "years": N_("one year to a row: not a feature by default"),
}
_DOUBTS = {
    "thousands": N_(
        "Column “{name}” is ambiguous: “{text}” was read as {value}, with a thousands mark. "
        "If that mark starts the decimals, choose it as the decimal mark."
    ),
    "decimal": N_(
        "Column “{name}” is ambiguous: “{text}” was read as {value}, with a decimal mark. "
        "If that mark groups thousands, choose the other one as the decimal mark."
    ),
    "dmy": N_(
        "Column “{name}” is ambiguous: “{text}” was read day first, as {value}. "
        "If that is wrong, choose the date order."
    ),
    "mdy": N_(
        "Column “{name}” is ambiguous: “{text}” was read month first, as {value}. "
        "If that is wrong, choose the date order."
    ),
    "ymd": N_(
        "Column “{name}” is ambiguous: “{text}” was read year first, as {value}. "
        "If that is wrong, choose the date order."
    ),
    "scale": N_(
        "Column “{name}” is ambiguous: “{text}” was read as {value}. If the letter is a unit, "
        "such as kelvins, move it from the cells to the header."
    ),
    "percent": N_(
        "Column “{name}” mixes percentages with plain numbers: “{text}” was read as {value}. "
        "If the plain numbers are on another scale, write them all one way."
    ),
    "percent_unlike": N_(
        "Column “{name}” has percent signs in only one of the two files, and 10% is read as 10. "
        "Check that both are on the same scale."
    ),
    "units": N_(
        "Column “{name}” was read as text, because cells such as “{text}” differ in their units. "
        "To use it as numbers, write them all in one unit."
    ),
}


class Facts(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def changed(self, **facts: Any) -> Self:
        return self.model_copy(update=facts)


class ColumnFacts(Facts):
    """How one column was read, with one of its cells as an example."""

    name: str
    kind: Kind
    heading: str = ""  # all that the header says over it, when that is more than the name
    missing: int = 0
    traits: tuple[Trait, ...] = ()
    doubt: Doubt | None = None
    text: str = ""  # one cell as it was written
    value: str = ""  # and as it was read
    unit: str = ""  # that its cells carry
    mark: Mark | None = None  # its decimal mark, if its cells show one

    def how_read(self) -> str:
        notes = [_(_TRAITS[trait]) for trait in self.traits]
        if self.unit:
            notes.append(_("in {unit}").format(unit=self.unit))
        if self.text != self.value:
            notes.append(_("“{text}” is {value}").format(text=self.text, value=self.value))
        if self.heading:
            notes.append(_("headed “{heading}”").format(heading=self.heading))
        return _("; ").join(notes)


class LeftOut(Facts):
    """A row, a column or a cell that is not in the table, and the reason."""

    row: int | None  # none when it is a whole column
    reason: Reason
    text: str = ""
    column: str = ""  # none when it is a whole row

    def line(self) -> str:
        message = _("Row {row} left out ({reason}): {text}")
        if self.column:
            message = _("Row {row}, column “{column}” left out ({reason}): {text}")
        if self.row is None:
            message = _("Column “{column}” left out ({reason})")
        return message.format(**dict(self) | {"reason": _(_REASONS[self.reason])})


class Receipt(Facts):
    """Tells the user how a table was read, what was left out, and what is in doubt.

    It holds facts rather than sentences, so that it can be saved with a project and shown in either
    language. A new field needs a default, or earlier projects would not open.
    """

    rows: int
    columns: tuple[ColumnFacts, ...]
    taken: ImportOptions = Field(default_factory=ImportOptions)
    sheets: tuple[str, ...] = ()
    counts: dict[Reason, int] = Field(default_factory=dict)  # of everything left out
    left_out: tuple[LeftOut, ...] = ()  # the first few for each reason
    header_rows: int = 1
    other_tables: tuple[int, ...] = ()  # the header rows of the others in the same file or sheet
    dates_across: bool = False  # the header is a run of dates, so the table may want transposing
    coded_cells: int = 0  # made missing because they hold one of the user's codes
    first_column: int = 0  # where the letters of unnamed columns start
    header_misfit: bool = False  # it has more or fewer cells than the rows
    header_in_doubt: bool = False  # its numbers may as well be the first observation
    cut_off: bool = False
    uncalculated: tuple[str, ...] = ()  # the first few cells with a formula but no value
    unknown_columns: tuple[str, ...] = ()  # given a type, but not in the table
    doubtful_rows: tuple[tuple[int, str], ...] = ()  # kept, but perhaps totals: number and text

    def taking(self, **choices: Any) -> Self:
        """With more of what the automatic choices came to."""
        return self.changed(taken=self.taken.changed(**choices))

    def summary(self) -> str:
        """As in "31 rows, 3 columns; GBK; 3 title rows skipped"."""
        rows = counted("{count:,} row", "{count:,} rows", self.rows)
        columns = counted("{count:,} column", "{count:,} columns", len(self.columns))
        parts = [_("{rows}, {columns}").format(rows=rows, columns=columns)]
        if len(self.sheets) > 1:
            parts.append(_("sheet “{name}”").format(name=self.taken.sheet))
        if self.taken.encoding not in (None, "utf-8"):
            parts.append(ENCODINGS.get(self.taken.encoding, self.taken.encoding))
        if self.header_rows != 1:
            stacked = _("header of {count} rows").format(count=self.header_rows)
            parts.append(stacked if self.header_rows else _("no header"))
        if self._columns_with("decimal_comma"):
            parts.append(_("decimal comma"))
        if self.taken.transpose:
            parts.append(_("transposed"))
        parts += self._counts()
        if doubts := len(self.doubts()):
            parts.append(counted("{count} thing to check", "{count} things to check", doubts))
        return _("; ").join(parts)

    def doubts(self) -> list[str]:
        return list(self._doubts())

    def _doubts(self) -> Iterator[str]:
        yield from (_(_DOUBTS[c.doubt]).format(**dict(c)) for c in self.columns if c.doubt)
        for row, text in self.doubtful_rows:
            yield _(
                "Row {row} may be a total or a mean, but was kept as an observation: {text}. "
                "If that is wrong, delete it from the file."
            ).format(row=row, text=text)
        if self.header_misfit:
            yield _(
                "The header and the rows have different numbers of cells. Check that each "
                "name stands over its column; if not, choose the separator or the header row."
            )
        if self.header_in_doubt:
            yield _(
                "The numbers in the first row were taken as column names. If they are an "
                "observation, set the header row to 0."
            )
        if self.cut_off:
            yield _("The file seems cut off: its last row is incomplete and was left out.")
        if self.uncalculated:
            yield _(
                "Some formulas were never calculated, and count as missing: {cells}. "
                "Open the workbook in Excel or LibreOffice, recalculate, and save it."
            ).format(cells=shortened(", ".join(self.uncalculated), 60))
        unknown = _("A type was chosen for column “{name}”, but the table has no such column.")
        yield from (unknown.format(name=name) for name in self.unknown_columns)

    def columns_sheet(self) -> Sheet:
        headers = [_("Column"), _("Type"), _("Missing"), _("How it was read")]
        rows = [(c.name, _(KINDS[c.kind]), c.missing, c.how_read()) for c in self.columns]
        return Sheet.of_rows(_("Columns"), headers, rows)

    def left_out_sheet(self) -> Sheet:
        headers = [_("Row"), _("Column"), _("Text"), _("Reason")]
        rows: list[tuple[Cell, ...]] = [
            (item.row, item.column, item.text, _(_REASONS[item.reason])) for item in self.left_out
        ]
        for reason, count in self.counts.items():
            if count > MOST_LISTED:
                rows.append((None, "", _unlisted(count - MOST_LISTED), _(_REASONS[reason])))
        return Sheet.of_rows(_("Left out"), headers, rows)

    def lines(self) -> list[str]:
        """The summary, the doubts, and what most changes the meaning of a result."""
        lines = [self.summary(), *self.doubts()]
        if names := self._columns_with("percent"):
            lines.append(_("Percentages, with 10% read as 10: {names}").format(names=names))
        if names := self._columns_with("flags"):
            lines.append(_("Flags, dropped from the cells: {names}").format(names=names))
        if names := ", ".join(f"{c.name} ({c.unit})" for c in self.columns if c.unit):
            lines.append(_("Units, dropped from the cells: {names}").format(names=names))
        if names := self._columns_with("row_numbers", "code", "years"):
            lines.append(_("Labels, not features by default: {names}").format(names=names))
        if self.other_tables:
            lines.append(self._other_tables_line())
        if self.dates_across:
            lines.append(
                _("The header is a run of dates. If each row is a variable, transpose the table.")
            )
        routine = ("title", "empty", "above", "below")
        shown = [item for item in self.left_out if item.reason not in routine][:_MOST_PRINTED]
        rest = sum(n for reason, n in self.counts.items() if reason not in routine) - len(shown)
        return lines + [item.line() for item in shown] + ([_unlisted(rest)] if rest else [])

    def _other_tables_line(self) -> str:
        return counted(
            "Another table starts at row {rows}. To read it instead, make that the header row.",
            "Other tables start at rows {rows}. To read one instead, make its row the header row.",
            len(self.other_tables),
            rows=shortened(", ".join(map(str, self.other_tables)), 60),
        )

    def _columns_with(self, *traits: Trait) -> str:
        return ", ".join(c.name for c in self.columns if set(traits) & set(c.traits))

    def _counts(self) -> Iterator[str]:
        def count(*reasons: Reason) -> int:
            return sum(self.counts.get(reason, 0) for reason in reasons)

        if n := count("title"):
            yield counted("{count:,} title row skipped", "{count:,} title rows skipped", n)
        if n := count("empty"):
            yield counted("{count:,} empty row skipped", "{count:,} empty rows skipped", n)
        if n := count("total"):
            yield counted("{count:,} total row left out", "{count:,} total rows left out", n)
        if n := count("above", "below"):
            yield counted(
                "{count:,} row of another table left out",
                "{count:,} rows of other tables left out",
                n,
            )
        if n := count("header", "note", "misfit", "after_total"):
            yield counted("{count:,} other row left out", "{count:,} other rows left out", n)
        if n := count("empty_column"):
            yield counted("{count:,} empty column left out", "{count:,} empty columns left out", n)
        if n := count("beside", "not_number", "not_date"):
            yield counted("{count:,} cell left out", "{count:,} cells left out", n)
        if codes := ", ".join(self.taken.missing):  # said even if none was found
            yield counted(
                "{count:,} cell of {codes} read as missing",
                "{count:,} cells of {codes} read as missing",
                self.coded_cells,
                codes=codes,
            )


def _unlisted(count: int) -> str:
    return counted("{count:,} more is not listed", "{count:,} more are not listed", count)
