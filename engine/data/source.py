"""A table together with where it came from and how it was read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine.core.table import Table
from engine.data.options import ImportOptions
from engine.data.receipt import Receipt

Origin = Literal["file", "pasted", "sample", "download"]


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    receipt: Receipt
    options: ImportOptions  # as the user set them; `receipt.taken` has what automatic became
    path: Path | None = None
    pasted: str | None = None
    made_from: Origin | None = None  # where neither `path` nor `pasted` tells

    @property
    def origin(self) -> Origin:
        return self.made_from or ("pasted" if self.pasted else "file")

    @property
    def is_only_copy(self) -> bool:
        """Whether there is nowhere to read it from again."""
        return self.origin != "sample" and not (self.path and self.path.exists())
