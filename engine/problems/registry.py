"""The problems, in the order of their tabs. Each loads when it is first needed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.core.i18n import N_

if TYPE_CHECKING:
    from engine.problems.base import Problem

# The key names a module here and in gui/tabs, and the tab's part of a saved project.
TITLES = {
    "one_variable": N_("One variable"),
    "many_variables": N_("Many variables"),
    "square_root": N_("Square root"),
    "forecast": N_("Stock forecast"),
    "regression": N_("Regression"),
    "curve_fit": N_("Curve fit"),
}


def problem_type(key: str) -> "type[Problem[Any]]":
    return import_module(f"engine.problems.{key}").PROBLEM
