"""The command line's grammar. Its options derive from the settings that the forms show."""

import argparse
import gettext
import os
import re
from pathlib import Path
from typing import Any, get_args

from engine.cli import COMMANDS
from engine.core.errors import InputError
from engine.core.i18n import LANGUAGES, N_, _, language
from engine.core.settings import SEVERAL, Input, Settings, split_list
from resources import FOLDER

# These are argparse's own words, marked here so that the catalogue has them.
_ARGPARSE = (
    N_("usage: "),
    N_("positional arguments"),
    N_("options"),
    N_("%(prog)s: error: %(message)s\n"),
    N_("the following arguments are required: %s"),
    N_("unrecognized arguments: %s"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("expected one argument"),
)


def translate_argparse() -> None:
    """It reads gettext's default catalogue, in the language that the environment names."""
    gettext.bindtextdomain("messages", FOLDER / "locale")
    os.environ["LANGUAGE"] = language()


class Parser(argparse.ArgumentParser):
    def __init__(self, has_help: bool = True, **options: Any):
        super().__init__(allow_abbrev=False, add_help=False, **options)
        self._takes_a_value: set[str] = set()
        if has_help:
            self.add_argument("--help", action="help", help=_("Show this help."))
        self.add_argument("--language", choices=LANGUAGES, help=_("The language of messages."))

    def add_argument(self, *names: str, **how: Any) -> argparse.Action:
        action = super().add_argument(*names, **how)
        if action.nargs is None:
            self._takes_a_value.update(action.option_strings)
        return action

    def read(self, words: list[str]) -> argparse.Namespace:
        """Parses words among which only two dashes and a letter make an option.

        Formulas and numbers may begin with a minus, which argparse takes for an option unless the
        word is joined to its own option by "=", or comes after "--".
        """
        options: list[str] = []
        positionals = []
        for word in words:
            if re.match("--[a-z]", word) or word == "-h":
                options.append("--help" if word == "-h" else word)
            elif options and options[-1] in self._takes_a_value:
                options[-1] += f"={word}"
            elif word != "--":
                positionals.append(word)
        return self.parse_args([*options, "--", *positionals] if positionals else options)

    def add_settings(self, kind: type[Settings], skip: str = "") -> None:
        for name, spec in kind.inputs():
            if name == skip:
                continue
            annotation = kind.model_fields[name].annotation
            how: dict[str, Any] = {"metavar": "|".join(map(str, spec.choices)) or name.upper()}
            if bool in (annotation, *get_args(annotation)):
                how = {"action": argparse.BooleanOptionalAction}
            elif isinstance(kind.model_fields[name].get_default(call_default_factory=True), dict):
                how = {"action": "append", "metavar": "NAME=VALUE"}
            elif SEVERAL in kind.model_fields[name].metadata:
                how["action"] = "append"
            elif spec.editor in ("columns", "methods", "codes", "runs"):
                how = {"action": "append", "metavar": (spec.flag or spec.editor[:-1]).upper()}
            self.add_argument(
                f"--{spec.flag or name.replace('_', '-')}",
                dest=name,
                default=argparse.SUPPRESS,
                help=_(spec.help).replace("%", "%%"),
                **how,
            )


def parser_for(name: str, settings: type[Settings] | None) -> Parser:
    command = COMMANDS[name]
    parser = Parser(prog=f"descent-lab {name}", description=_(command.help))
    if command.takes_file:
        optional = "?" if name == "forecast" else None
        parser.add_argument("file", type=Path, nargs=optional, metavar="FILE")
    if command.positional:
        parser.add_argument(command.positional, metavar=command.positional.upper())
    if settings:
        parser.add_settings(settings, skip=command.positional)
    if settings and command.takes_file:
        from engine.data.options import ImportOptions

        parser.add_settings(ImportOptions)
    if name in ("regress", "fit"):
        parser.add_argument("--predict", type=Path, help=_("A table of new rows to predict."))
    if name == "forecast":
        parser.add_argument("--from", dest="first", help=_("The first day to download."))
        parser.add_argument("--to", dest="last", help=_("The last day to download."))
    if name == "run":
        parser.add_argument(
            "--tab", help=_("The tab to run; by default, the one that was in view.")
        )
    parser.add_argument(
        "--export",
        type=Path,
        metavar="FILE",
        help=_("Write a workbook (.xlsx), the steps (.csv) or a numpy script (.py)."),
    )
    parser.add_argument("--json", action="store_true", help=_("Print one JSON object."))
    return parser


def values_for(kind: type[Settings], given: argparse.Namespace) -> dict[str, Any]:
    """The options that belong to these settings, still as text where pydantic can read it."""
    fields = kind.model_fields
    typed = {
        name: "; ".join(value) if name in fields and SEVERAL in fields[name].metadata else value
        for name, value in vars(given).items()
    }
    return {
        name: _value(spec, typed[name], fields[name].get_default(call_default_factory=True))
        for name, spec in kind.inputs()
        if name in typed and spec.editor != "runs"
    }


def _value(spec: Input, typed: Any, default: object) -> object:
    if spec.editor == "methods":
        return [key for keys in typed for key in split_list(keys.lower())]
    if isinstance(default, dict):
        return _pairs(spec, typed)
    if typed == "auto" and default in (None, ()) and not spec.editor.startswith("column"):
        return default
    if spec.editor in ("start", "parameters") and isinstance(typed, str):
        return [None if part == "auto" else part for part in split_list(typed)]
    return typed


def _pairs(spec: Input, items: list[str]) -> dict[str, Any]:
    pairs: dict[str, Any] = {}
    for item in items:
        name, equals, value = item.rpartition("=")
        if not equals or (spec.editor == "tuning" and "." not in name):
            message = _("--{flag} cannot use “{typed}”. {help}")
            raise InputError(message.format(flag=spec.flag, typed=item, help=_(spec.help)))
        if spec.editor == "tuning":
            method, _dot, setting = name.partition(".")
            pairs.setdefault(method, {})[setting.replace("-", "_")] = value
        else:
            pairs[name] = value
    return pairs


def overview() -> str:
    lines = [_("usage: descent-lab [FILE]  opens the window, on a table or a project"), ""]
    lines += [f"  descent-lab {name:<10}{_(command.help)}" for name, command in COMMANDS.items()]
    return "\n".join([*lines, "", _("Add --help to a command to see its options.")])
