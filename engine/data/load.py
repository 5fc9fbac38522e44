"""Opens a file, or pasted cells, as a Table with its Receipt."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from engine.data.options import ImportOptions
from engine.data.receipt import ColumnFacts, Receipt
from engine.data.source import Source
from engine.errors import InputError
from engine.i18n import _
from engine.progress import Progress, unwatched
from engine.table import Column, Table


def load(
    path: Path, options: ImportOptions | None = None, progress: Progress = unwatched
) -> Source:
    import pandas as pd

    options = options or ImportOptions()
    try:
        if path.suffix == ".xlsx":
            frame = pd.read_excel(path, options.sheet or 0, engine="calamine")
        else:
            frame = pd.read_csv(path, index_col=False)
    except (OSError, ValueError) as error:
        raise InputError(_("“{name}” cannot be read.").format(name=path.name)) from error
    return Source(*_typed(path.name, frame), options, path=path)


def load_pasted(
    text: str, options: ImportOptions | None = None, progress: Progress = unwatched
) -> Source:
    import pandas as pd

    frame = pd.read_csv(io.StringIO(text), sep="\t")
    return Source(*_typed(_("Pasted cells"), frame), options or ImportOptions(), pasted=text)


def _typed(name: str, frame: Any) -> tuple[Table, Receipt]:
    columns = tuple(
        Column(str(key), "number", cells.to_numpy(float))
        if cells.dtype.kind in "if"
        else Column(str(key), "text", cells.to_numpy(object, na_value=None))
        for key, cells in frame.items()
    )
    facts = tuple(ColumnFacts(name=column.name, kind=column.kind) for column in columns)
    return Table(name, columns, np.arange(len(frame)) + 2), Receipt(rows=len(frame), columns=facts)
