"""What the user can override when a table is read. Everything defaults to automatic."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from engine.core.i18n import N_
from engine.core.settings import Input, Settings
from engine.core.sheet import cell_text
from engine.core.table import Kind

Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "gb18030": "GBK",
    "big5": "Big5",
    "shift-jis": "Shift-JIS",
    "windows-1252": "Windows-1252",
}
SEPARATORS = {
    "comma": N_("comma"),
    "semicolon": N_("semicolon"),
    "tab": N_("tab"),
    "bar": N_("bar"),
    "spaces": N_("spaces"),
    "wide-comma": N_("full-width comma"),
    "none": N_("one column"),
}
MARKS = {".": N_("point (1,234.5)"), ",": N_("comma (1.234,5)")}
DATE_ORDERS = {"dmy": N_("day first"), "mdy": N_("month first"), "ymd": N_("year first")}
KINDS = {"number": N_("number"), "date": N_("date"), "text": N_("text")}


class ImportOptions(Settings):
    """The user's choices for reading a table. What is left at None is found from the file."""

    sheet: Annotated[
        str | None, Input(N_("Sheet"), N_("The sheet of a workbook that holds the table."))
    ] = None
    encoding: Annotated[
        str | None,
        Input(
            N_("Encoding"),
            N_("How a text file stores its characters. Change it if names look garbled."),
            choices=ENCODINGS,
        ),
    ] = None
    separator: Annotated[
        str | None,
        Input(N_("Separator"), N_("What stands between the cells of a row."), choices=SEPARATORS),
    ] = None
    decimal: Annotated[
        Mark | None,
        Input(
            N_("Decimal mark"),
            N_("The mark before the decimals. The other one then groups thousands."),
            choices=MARKS,
        ),
    ] = None
    header_row: Annotated[
        int | None,
        Field(ge=0),
        Input(
            N_("Header row"),
            N_("The row of the file that names the columns, counted from 1; 0 if none does."),
        ),
    ] = None
    date_order: Annotated[
        DateOrder | None,
        Input(N_("Date order"), N_("How to read a date such as 03/04/2024."), choices=DATE_ORDERS),
    ] = None
    missing: Annotated[
        tuple[str, ...],
        Input(
            N_("Missing codes"),
            N_("Numbers or words that stand for no value, such as -999, with commas between them."),
            blank=N_("such as -999"),
            editor="codes",
        ),
    ] = ()
    column_types: Annotated[
        dict[str, Kind],
        Input(
            N_("Column types"),
            N_("Read a column as number, date or text, whatever it looks like."),
            choices=KINDS,
            editor="column_types",
            flag="type",
        ),
    ] = Field(default_factory=dict)
    transpose: Annotated[
        bool,
        Input(
            N_("Transpose"),
            N_("Swap rows and columns, as when the years run across the top."),
        ),
    ] = False

    @field_validator("missing", mode="before")
    @classmethod
    def _one_by_one(cls, given: object) -> object:
        """A code may come as a number, and several as one text with commas between them."""
        items: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
        codes = (code.strip() for item in items for code in re.split("[,，]", cell_text(item)))
        return tuple(dict.fromkeys(filter(None, codes)))
