"""A table together with where it came from and how it was read."""

from dataclasses import dataclass
from pathlib import Path

from engine.data.options import ImportOptions
from engine.data.receipt import Receipt
from engine.table import Table


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    receipt: Receipt
    options: ImportOptions  # as the user set them; `receipt.taken` has what automatic became
    path: Path | None = None
    pasted: str | None = None
