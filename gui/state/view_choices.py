"""How the user has chosen to look at a tab's runs. It changes no result, and is not saved."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class ViewChoices:
    plane: tuple[str, ...] = ()  # the two unknowns that the maps show
    across: str = "steps"  # what curves are drawn against
    switches: Mapping[str, bool] = field(default_factory=dict)  # those that the user has set

    def on_plane(self, *names: str) -> "ViewChoices":
        return replace(self, plane=names)

    def against(self, across: str) -> "ViewChoices":
        return replace(self, across=across)

    def switched(self, name: str, is_on: bool) -> "ViewChoices":
        return replace(self, switches={**self.switches, name: is_on})
