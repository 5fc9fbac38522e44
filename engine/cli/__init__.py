"""The headless commands.

COMMANDS names them. `arguments` derives their options from each problem's settings, `run_option`
reads --run, `commands` runs one, and `printing` turns its Sheets into text. `failures` ends any of
them in one line.
"""

from dataclasses import dataclass

from engine.core.i18n import N_


@dataclass(frozen=True)
class Command:
    help: str
    problem: str = ""  # whose settings it takes
    takes_file: bool = False
    positional: str = ""  # the setting that is given without a flag


COMMANDS = {
    "minimize": Command(N_("find the minimum of a formula"), "many_variables", False, "formula"),
    "sqrt": Command(N_("find a square root by descent"), "square_root", False, "number"),
    "regress": Command(N_("fit a linear regression to a table"), "regression", True),
    "forecast": Command(N_("predict a day's change from the days before"), "forecast", True),
    "fit": Command(N_("fit a typed model to a table"), "curve_fit", True, "model"),
    "run": Command(N_("run a saved project"), "", True),
}
