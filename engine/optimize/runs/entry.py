"""A run as it stands among others: where it came from, its colour, and its label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.core.i18n import _, pgettext
from engine.core.numerals import exact, rounded
from engine.core.sheet import cell_text
from engine.optimize.methods.registry import METHODS
from engine.optimize.runs.schedule import rate_text
from engine.optimize.runs.spec import MOST_RUNS, RunSpec, method_of
from engine.optimize.runs.tuning import SYMBOLS


@dataclass(frozen=True, eq=False)
class Entry:
    """It comes from the form, from the list of kept runs, or, just after Keep, from both."""

    spec: RunSpec  # with its method and rate settled
    asked: RunSpec | None = None  # as the form asks for it
    kept: int | None = None  # its place among the kept runs
    is_auto: bool = False  # its rate was not typed
    colour: int = 0
    differences: tuple[str, ...] = ()  # the settings that tell it from the others
    namesakes: int = 0  # earlier runs with the same label

    @property
    def label(self) -> str:
        parts = [_phrase(self.spec, name) for name in self.differences]
        if parts[1:] and self.differences[0] == "method":  # so that what follows has room
            parts[0] = _(METHODS[self.spec.method].short_label or METHODS[self.spec.method].label)
        label = self.spec.label or _(", ").join(filter(None, parts)) or _name(self.spec)
        return f"{label} ({self.namesakes + 1})" if self.namesakes else label


def told_apart(entries: Sequence[Entry], earlier: Sequence[Entry] = ()) -> list[Entry]:
    """The same entries, each with a label and a colour of its own: if it can, its `earlier` one."""
    taken = {entry.spec.colour for entry in entries}
    courses = {entry.spec.course for entry in entries}
    worn = {
        e.spec.course: e.colour
        for e in earlier
        if e.spec.course in courses and e.colour not in taken
    }
    worn = {course: colour for colour, course in {c: k for k, c in worn.items()}.items()}
    taken |= set(worn.values())
    labels: list[str] = []
    named = []
    for entry in entries:
        colour = worn.get(entry.spec.course) if entry.spec.colour is None else entry.spec.colour
        if colour is None:  # the first run of a method has that method's colour
            liked = (list(METHODS).index(entry.spec.method), *range(MOST_RUNS))
            taken.add(colour := next(place for place in liked if place not in taken))
        entry = replace(entry, colour=colour, differences=_differences(entry, entries))
        named.append(replace(entry, namesakes=labels.count(entry.label)))
        labels.append(entry.label)
    return named


def as_kept(runs: Sequence[RunSpec]) -> list[Entry]:
    """Entries for a list, where there is no problem to settle them on."""
    specs = (run.but(method=method_of(run.method).key) for run in runs)
    return told_apart([Entry(spec, kept=place) for place, spec in enumerate(specs)])


def as_typed(spec: RunSpec) -> str:
    """The run in the words of the option --run. Only a short start is given."""
    values = _values(spec) | {"scaling": None if spec.scaling else "off"}
    values["start"] = ",".join(map(exact, spec.start)) if len(spec.start) <= 12 else None
    texts = {name.replace("_", "-"): cell_text(value) for name, value in values.items()}
    words = (f"{name}={text.replace(' ', '')}" for name, text in texts.items() if text)
    return " ".join(words).removeprefix("method=")


def _values(spec: RunSpec) -> dict[str, Any]:
    """The settings that have an effect on this run."""
    values = {"method": spec.method, "rate": spec.rate, **spec.tuning, "start": spec.start}
    values["batch"] = spec.batch
    values |= {"sampling": spec.sampling} if spec.batch else {}
    values |= {"seed": spec.seed} if spec.is_random else {}
    return values | {"scaling": spec.scaling}


def _differences(entry: Entry, entries: Sequence[Entry]) -> tuple[str, ...]:
    """A rate or a β is set only against the same method's, and a rate only if one was typed.

    Any setting but the method, the rate and the batch goes unsaid where most of the runs share it.
    """
    spec, names = entry.spec, []
    kin = [other for other in entries if other.spec.method == spec.method]
    rivals = dict.fromkeys(spec.tuning, kin)
    rivals["rate"] = [] if all(other.is_auto for other in kin) else kin
    for name, value in _values(spec).items():
        others = (_values(other.spec) for other in rivals.get(name, entries))
        alike = [other[name] == value for other in others if name in other]
        is_usual = name not in ("method", "rate", "batch") and 2 * sum(alike) > len(alike)
        if not all(alike) and not is_usual:
            names.append(name)
    return tuple(names)


def _name(spec: RunSpec) -> str:
    if spec.batch and METHODS[spec.method].is_plain:
        return "SGD" if spec.batch == 1 else _("Mini-batch descent")
    return METHODS[spec.method].name


def batch_name(size: int | None) -> str:
    if size is None:
        return _("full batch")
    return _("SGD, 1 row") if size == 1 else _("mini-batch {size:,}").format(size=size)


def _phrase(spec: RunSpec, name: str) -> str:
    match name:
        case "method":
            return METHODS[spec.method].name
        case "rate":
            return _("rate {rate}").format(rate=rate_text(spec.rate))
        case "start":
            numbers = ", ".join(rounded(value, 3) for value in spec.start[:3])
            point = f"({numbers}{', …' * (len(spec.start) > 3)})" if spec.start[1:] else numbers
            return _("from {point}").format(point=point)
        case "batch":
            return batch_name(spec.batch)
        case "sampling":
            ways = {
                "shuffle": _("shuffled"),
                "order": _("in order"),
                "replace": _("with replacement"),
            }
            return ways[spec.sampling]
        case "seed":
            return _("seed {seed}").format(seed=spec.seed)
        case "scaling":
            return pgettext("run", "scaled") if spec.scaling else pgettext("run", "unscaled")
    return f"{SYMBOLS.get(name, 'T')} {exact(spec.tuning[name])}"
