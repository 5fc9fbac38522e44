"""The register of methods. A new method is one rule and one entry here."""

from dataclasses import dataclass
from typing import Literal

from engine.i18n import N_, _
from engine.optimize import auto, chance, rules, searches


@dataclass(frozen=True)
class Method:
    key: str
    label: str
    rule: auto.Rule
    on_auto: auto.Policy
    # "rate" follows the gradient at a rate, so it can take mini-batches and can diverge.
    family: Literal["rate", "search", "chance"]
    settings: tuple[str, ...]  # the fields of Tuning that it reads
    equation: str

    @property
    def name(self) -> str:
        return _(self.label)


# fmt: off
_ALL = [
    Method("gd", N_("Gradient descent"), rules.gradient_descent, auto.by_curvature,
           "rate", ("rate",), "x ← x − η·∇f(x)"),
    Method("momentum", N_("Momentum"), rules.momentum, auto.with_momentum,
           "rate", ("rate", "beta"), "v ← β·v − η·∇f(x);  x ← x + v"),
    Method("nesterov", N_("Nesterov"), rules.nesterov, auto.with_momentum,
           "rate", ("rate", "beta"), "v ← β·v − η·∇f(x + β·v);  x ← x + v"),
    Method("adagrad", N_("AdaGrad"), rules.adagrad, auto.by_distance(0.2),
           "rate", ("rate",), "s ← s + g²;  x ← x − η·g / (√s + ε)"),
    Method("rmsprop", N_("RMSProp"), rules.rmsprop, auto.by_distance(0.02),
           "rate", ("rate", "decay"), "s ← ρ·s + (1 − ρ)·g²;  x ← x − η·g / (√s + ε)"),
    Method("adam", N_("Adam"), rules.adam, auto.by_distance(0.1),
           "rate", ("rate", "beta", "beta2"),
           "m ← β·m + (1 − β)·g;  s ← β₂·s + (1 − β₂)·g²;  x ← x − η·m̂ / (√ŝ + ε)"),
    Method("line-search", N_("Line search"), searches.line_search, auto.own_rate,
           "search", (), "η ≈ argmin f(x − η·∇f(x));  x ← x − η·∇f(x)"),
    Method("newton", N_("Newton"), searches.newton, auto.own_rate,
           "search", (), "x ← x − η·H⁻¹∇f(x)"),
    Method("bfgs", N_("BFGS"), searches.bfgs, auto.own_rate,
           "search", (), "x ← x − η·B∇f(x),  B ≈ H⁻¹"),
    Method("random-search", N_("Random search"), chance.random_search, auto.by_success,
           "chance", ("rate",), "u ∈ [−η, η);  f(x + u) < f(x) ⇒ x ← x + u"),
    Method("annealing", N_("Annealing"), chance.annealing, auto.far_reaching,
           "chance", ("rate", "temperature"), "P(x ← x + u) = min(1, exp(−Δf / T))"),
]
# fmt: on

METHODS = {method.key: method for method in _ALL}
