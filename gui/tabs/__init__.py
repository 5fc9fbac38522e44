"""One short file for each problem, which says what its tab shows."""

from dataclasses import dataclass, field

from gui.deck import Views
from gui.form.form import Editors


@dataclass(frozen=True)
class Layout:
    pictures: list[tuple[int, Views]]  # the cards across the top, each with its share of the width
    tables: Views
    editors: Editors = field(default_factory=dict)
    height: int = 50  # the pictures' percentage
    downloads: bool = False
