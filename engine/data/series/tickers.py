"""Files that hold several securities: in rows under a code, or in columns side by side."""

from typing import Any

import numpy as np

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.sheet import cell_text
from engine.core.table import Column, Table
from engine.core.wording import listed
from engine.data.series.column_roles import column_tickers, role_of, time_column


def tickers(table: Table) -> list[str]:
    """The securities that the file names. With more than one, `find_series` must be told which."""
    column = ticker_column(table)
    return list(codes_in(column)) if column else column_tickers(table)


def ticker_column(table: Table) -> Column | None:
    roles = {role_of(column.name): column for column in reversed(table.columns)}
    if "code" in roles:
        return roles["code"]
    # One company can change its name, so names tell securities apart only where dates recur.
    if "name" in roles and (time := time_column(table)):
        times = time.values[np.isfinite(time.values)]
        return roles["name"] if len(np.unique(times)) < 0.9 * len(times) else None
    return None


def codes_in(column: Column) -> dict[str, Any]:
    """Each ticker as it is shown, and as the column holds it."""
    values = column.values
    found = (
        set(values) - {None} if column.kind == "text" else np.unique(values[np.isfinite(values)])
    )
    return {cell_text(code): code for code in sorted(found)}


def choose_ticker(known: list[str], wanted: str | None) -> str:
    def bare(code: str) -> str:  # 858 is 000858, and 600848 is 600848.SH
        return code.upper().strip().lstrip("'0").partition(".")[0]

    if not known or (not wanted and len(known) == 1):
        return next(iter(known), "")
    shown = listed(known, 10)
    if not wanted:
        message = _("The file holds {count:,} tickers. Choose one: {tickers}.")
        raise InputError(message.format(count=len(known), tickers=shown), "ticker")
    alike = [code for code in known if bare(code) == bare(wanted)]
    alike = [code for code in alike if code.upper() == wanted.upper().strip()] or [
        code for code in alike if "." not in wanted or "." not in code
    ]
    if len(alike) != 1:
        message = _("“{ticker}” is not one of the file's tickers: {tickers}.")
        raise InputError(message.format(ticker=wanted, tickers=shown), "ticker")
    return alike[0]
