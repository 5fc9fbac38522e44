"""Common models, each with simulated data to try it on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import N_, _
from engine.core.table import Column, Table

_ROWS = 40


@dataclass(frozen=True)
class Example:
    label: str  # marked for translation
    template: str
    x_range: tuple[float, float]
    truth: Callable[[Vector], Vector]

    @property
    def name(self) -> str:
        return _(self.label)

    @property
    def model(self) -> str:
        return self.model_for("x", "y")

    def model_for(self, x: str, y: str) -> str:
        """On other columns, given as they would be typed."""
        return self.template.format(x=x, y=y)

    def table(self) -> Table:
        x = np.linspace(*self.x_range, _ROWS).round(2)
        y = self.truth(x)
        y = y + np.random.default_rng(1).normal(0, 0.025 * np.ptp(y), _ROWS)
        columns = (Column("x", "number", x), Column("y", "number", y.round(2)))
        name = _("{name} (simulated data)").format(name=self.name)
        return Table(name, columns, np.arange(1, _ROWS + 1))


GALLERY = {
    "exponential": Example(
        N_("Exponential"), "{y} = a*exp(-b*{x}) + c", (0, 39), lambda x: 70 * np.exp(-0.1 * x) + 20
    ),
    "logistic": Example(
        N_("Logistic"),
        "{y} = L/(1 + exp(-k*({x} - m)))",
        (0, 19.5),
        lambda x: 100 / (1 + np.exp(-0.6 * (x - 9))),
    ),
    "power": Example(N_("Power"), "{y} = a*{x}^b", (1, 40), lambda x: 5 * x**0.6),
    "gaussian": Example(
        N_("Gaussian peak"),
        "{y} = a*exp(-({x} - mu)^2/(2*sigma^2)) + c",
        (0, 9.75),
        lambda x: 12 * np.exp(-((x - 4.5) ** 2) / 2) + 2,
    ),
    "michaelis-menten": Example(
        N_("Michaelis-Menten"), "{y} = Vmax*{x}/(Km + {x})", (0.5, 20), lambda x: 50 * x / (3 + x)
    ),
}
