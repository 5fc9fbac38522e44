"""One short file for each problem, named by its key, whose LAYOUT says what its tab shows."""

from dataclasses import dataclass, field

from gui.form.form import Editors
from gui.parts.view_tabs import Views


@dataclass(frozen=True)
class TabLayout:
    pictures: list[tuple[int, Views]]  # the cards across the top, each with its share of the width
    tables: Views
    editors: Editors = field(default_factory=dict)
    height: int = 50  # the pictures' percentage
    downloads: bool = False
