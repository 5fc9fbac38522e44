"""The option --run, whose value is a method and its own settings."""

import argparse
import shlex
from collections.abc import Iterator
from typing import Any

from engine.core.errors import InputError
from engine.core.i18n import _
from engine.core.settings import split_list
from engine.optimize.runs.settings import RunSettings, too_many_runs
from engine.optimize.runs.spec import MOST_RUNS, RunSpec, method_of


def with_runs(settings: RunSettings, given: argparse.Namespace) -> RunSettings:
    """They take the place of the default method, though not of any that --method names."""
    runs: list[RunSpec] = []
    for text in vars(given).get("runs", ()):
        try:
            runs += _runs_in(text, settings)
        except (InputError, ValueError) as error:
            message = _("--run cannot use “{typed}”. {reason}")
            raise InputError(message.format(typed=text[:80], reason=error)) from None
    if len(runs) > MOST_RUNS:
        raise too_many_runs(len(runs), "runs")
    methods = settings.methods if "methods" in given or not runs else ()
    return settings.changed(runs=runs, methods=methods)


def _runs_in(text: str, shared: RunSettings) -> Iterator[RunSpec]:
    """What the form would ask for, with this method alone and these values typed into it."""
    key, *words = shlex.split(text) or [""]
    form = shared.changed(methods=[key.lower()])
    method = method_of(key.lower())
    tuned = [*["rate"] * bool(method.rule), *method.settings]
    common = [name for name in ("batch", "sampling", "seed", "scaling") if name in dict(shared)]
    known = [*tuned, *common, "start", "label"]
    values: dict[str, Any] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if values and not equals:  # a list or a formula, typed with spaces
            values[next(reversed(values))] += f" {word}"
            continue
        if not equals or name.replace("-", "_") not in known:
            message = _("{method} takes NAME=VALUE, for these names: {names}.")
            names = ", ".join(known).replace("_", "-")
            raise InputError(message.format(method=method.name, names=names))
        values[name.replace("-", "_")] = value
    tuning = form.tuning_of(method.key).changed(**{n: values[n] for n in tuned if n in values})
    form = form.changed(
        tuning={method.key: tuning}, **{n: values[n] for n in common if n in values}
    )
    look = {"label": values.get("label", ""), "start": split_list(values.get("start", ""))}
    return (spec.changed(**look) for spec in form.specs())
