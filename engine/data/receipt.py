"""What was read, how, and what was left out: facts that make their own text when asked."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from engine.data.options import ENCODINGS, KINDS, ImportOptions
from engine.i18n import N_, _, ngettext
from engine.sheet import Sheet
from engine.table import Kind

Reason = Literal["title", "empty", "header", "total", "note", "not_number", "not_date"]
Trait = Literal[
    "decimal_comma", "thousands", "percent", "currency", "scale", "brackets", "row_numbers", "code"
]
Doubt = Literal["thousands", "decimal", "dmy", "mdy", "ymd"]

_REASONS = {
    "title": N_("above the table"),
    "empty": N_("empty row"),
    "header": N_("repeats the header"),
    "total": N_("a total or a mean, not an observation"),
    "note": N_("a note, not an observation"),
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
    "row_numbers": N_("row numbers: not a feature by default"),
    "code": N_("codes: not a feature by default"),
}
_DOUBTS = {
    "thousands": N_(
        "Column “{name}”: “{text}” was read as {value}, with a thousands mark. "
        "If that is a decimal mark, set the decimal mark to it."
    ),
    "decimal": N_(
        "Column “{name}”: “{text}” was read as {value}, with a decimal mark. "
        "If that is a thousands mark, set the decimal mark to the other one."
    ),
    "dmy": N_(
        "Column “{name}”: “{text}” was read day first, as {value}. If not, set the date order."
    ),
    "mdy": N_(
        "Column “{name}”: “{text}” was read month first, as {value}. If not, set the date order."
    ),
    "ymd": N_(
        "Column “{name}”: “{text}” was read year first, as {value}. If not, set the date order."
    ),
}


class Facts(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class ColumnFacts(Facts):
    name: str
    kind: Kind
    missing: int = 0
    traits: tuple[Trait, ...] = ()
    doubt: Doubt | None = None
    text: str = ""  # one cell as it was written
    value: str = ""  # and as it was read


class LeftOut(Facts):
    row: int
    reason: Reason
    text: str = ""
    column: str = ""  # none when it is the whole row


class Receipt(Facts):
    rows: int
    columns: tuple[ColumnFacts, ...]
    taken: ImportOptions = Field(default_factory=ImportOptions)
    sheets: tuple[str, ...] = ()
    counts: dict[Reason, int] = Field(default_factory=dict)  # of everything left out
    left_out: tuple[LeftOut, ...] = ()  # the first few for each reason

    def summary(self) -> str:
        """As in "31 rows, 3 columns; GBK; 3 title rows skipped"."""
        size = _("{rows}, {columns}").format(
            rows=ngettext("{count:,} row", "{count:,} rows", self.rows).format(count=self.rows),
            columns=ngettext("{count:,} column", "{count:,} columns", len(self.columns)).format(
                count=len(self.columns)
            ),
        )
        return _("; ").join([size, ENCODINGS.get(self.taken.encoding or "", "")])

    def doubts(self) -> list[str]:
        return [
            _(_DOUBTS[column.doubt]).format(**dict(column))
            for column in self.columns
            if column.doubt
        ]

    def columns_sheet(self) -> Sheet:
        headers = [_("Column"), _("Type"), _("Missing"), _("How it was read")]
        rows = [
            (c.name, _(KINDS[c.kind]), c.missing, _("; ").join(_(_TRAITS[t]) for t in c.traits))
            for c in self.columns
        ]
        return Sheet.of_rows(_("Columns"), headers, rows)

    def left_out_sheet(self) -> Sheet:
        headers = [_("Row"), _("Column"), _("Text"), _("Reason")]
        rows = [(i.row, i.column, i.text, _(_REASONS[i.reason])) for i in self.left_out]
        return Sheet.of_rows(_("Left out"), headers, rows)

    def lines(self) -> list[str]:
        return [self.summary(), *self.doubts()]
