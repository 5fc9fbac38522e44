"""What is done to one run, as changes to the settings that the race was planned from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.optimize.methods.registry import AUTO
from engine.optimize.runs.entry import Entry
from engine.optimize.runs.settings import RunSettings
from engine.optimize.runs.spec import Limits, RunSpec, method_of
from engine.optimize.runs.tuning import Tuning

Changes = dict[str, Any]


@dataclass(frozen=True)
class RunList:
    """The entries of a race, with the settings that made them."""

    settings: RunSettings
    entries: Sequence[Entry]

    def keeping(self, entries: Sequence[Entry]) -> Changes:
        """Pins these runs with the method, rate and colour that they came to."""
        new = [entry.spec.but(colour=entry.colour) for entry in entries if entry.kept is None]
        return {"runs": (*self.settings.runs, *new)}

    def amending(self, entry: Entry, **look: object) -> Changes:
        """Only a kept run has a label, a colour or a visibility to change, so it is kept first."""
        runs = list(self.keeping([entry])["runs"])
        place = -1 if entry.kept is None else entry.kept
        runs[place] = runs[place].changed(**look)
        return {"runs": runs}

    def removing(self, entry: Entry) -> Changes:
        """Where one list made the form's runs, its value goes. Otherwise the rest are kept."""
        typed = [other for other in self.entries if other.asked]
        changes: Changes = {}
        if asked := entry.asked:
            names = ["method", "rate", *asked.tuning, "batch", "seed"]
            lists = {name: self._source(asked, name) for name in names}
            for name, (field, values) in lists.items():
                if 1 < len(values) == len(typed):
                    rest = [value for value in values if value != _value(asked, name)]
                    changes = self._setting(field, rest)
            others = [other for other in typed if other is not entry]
            if not changes and len(self.entries) > 1:
                changes = self.keeping(others) | {"methods": ()}
        elif len(self.entries) == 1:
            return self.clearing()
        runs = enumerate(changes.get("runs", self.settings.runs))
        return changes | {"runs": [run for place, run in runs if place != entry.kept]}

    def clearing(self) -> Changes:
        return {"runs": (), "methods": self.settings.methods or (AUTO,)}

    def changing(self, entry: Entry, changes: Mapping[str, Any]) -> Changes:
        """Gives this run another method, rate or the like, and leaves the others be if it can."""
        fields = type(self.settings).model_fields
        own = {
            n: v for n, v in changes.items() if n in (*RunSpec.model_fields, *Tuning.model_fields)
        }
        result = {name: value for name, value in changes.items() if name in fields.keys() - own}
        if own and len(self.entries) > 1:  # the limits are the other runs' too
            result = {name: value for name, value in result.items() if name not in vars(Limits())}
        if entry.asked is None:
            tuning = entry.spec.tuning | {n: own.pop(n) for n in own.keys() & entry.spec.tuning}
            return result | self.amending(entry, tuning=tuning, **own)
        for name, new in own.items():
            result |= self._replacing(entry.asked, name, new)
        return result

    def _replacing(self, asked: RunSpec, name: str, new: object) -> Changes:
        if name in ("start", "scaling"):
            return {name: new}
        field, values = self._source(asked, name)
        old = _value(asked, name)
        if (
            name == "method"
            and sum(bool(e.asked and e.asked.method == old) for e in self.entries) > 1
        ):
            return {field: (*values, new)}
        replaced = [*dict.fromkeys(new if value == old else value for value in values)] or [new]
        is_shared = self.settings.rate and method_of(asked.method).shares_rate
        is_blank = replaced == [None] and not (field.startswith("tuning") and is_shared)
        return self._setting(field, [] if is_blank else replaced)

    def _source(self, asked: RunSpec, name: str) -> tuple[str, tuple[Any, ...]]:
        if name == "method":
            return "methods", self.settings.methods
        return self.settings.source_of(asked.method, name)

    def _setting(self, field: str, values: Sequence[Any]) -> Changes:
        return setting(self.settings, field, values)


def setting(settings: RunSettings, field: str, values: Sequence[Any]) -> Changes:
    """Puts a list in a field, which may be one method's own, such as tuning.adam.beta."""
    name, *path = field.split(".")
    if not path:
        return {name: tuple(values)}
    key, own = path
    return {name: settings.tuning | {key: settings.tuning_of(key).changed(**{own: values})}}


def released(settings: RunSettings) -> Changes:
    """On another function or table, the kept runs start where the form does."""
    runs = (run.but(start=()) for run in settings.runs)
    return {"runs": tuple({run.course: run for run in runs}.values())}


def _value(spec: RunSpec, name: str) -> Any:
    return (
        spec.tuning.get(name)
        if name in Tuning.model_fields.keys() - {"rate"}
        else getattr(spec, name)
    )
