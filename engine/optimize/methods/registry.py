"""The register of methods. A new method is one rule and one entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.core.i18n import N_, _
from engine.optimize.methods import auto_rate, line_search, random_search, rules
from engine.optimize.methods.tuning import Tuning


@dataclass(frozen=True)
class Method:
    """An update rule, with the traits that other code needs to know of it.

    Nothing asks which method it has been given. Verdicts, plots and the worked step read these
    traits, so a new method gets whatever suits it.
    """

    key: str
    label: str
    rule: auto_rate.Rule
    on_auto: auto_rate.Policy
    # "rate" follows the gradient at a rate, so it can take mini-batches and can diverge.
    family: Literal["rate", "search", "chance"]
    settings: tuple[str, ...]  # the fields of Tuning that it reads
    equation: str
    # Its largest stable rate on a quadratic, as a multiple of plain descent's, if theory gives one.
    stability: Callable[[Tuning], float] | None = None
    along_gradient: bool = False  # a step takes the gradient where the last one ended, unchanged
    has_velocity: bool = False  # a step carries on β times the last one
    rate_is_length: bool = False  # its steps are about as long as its rate, whatever the slope
    uses_hessian: bool = False  # so a narrow valley is no hindrance
    wanders: bool = False  # it climbs out of minima on purpose, and answers with its best point

    @property
    def name(self) -> str:
        return _(self.label)

    @property
    def is_plain(self) -> bool:
        """Whether it is x ← x − η·∇f(x), whose best rate and pace follow from the curvature."""
        return self.family == "rate" and self.along_gradient and not self.has_velocity


# fmt: off
PLAIN = Method("gd", N_("Gradient descent"), rules.gradient_descent, auto_rate.by_curvature,
               "rate", ("rate",), "x ← x − η·∇f(x)", lambda tuning: 1, along_gradient=True)
NEWTON = Method("newton", N_("Newton"), line_search.newton, auto_rate.own_rate,
                "search", (), "x ← x − η·H⁻¹∇f(x)", uses_hessian=True)
_ALL = [
    PLAIN,
    Method("momentum", N_("Momentum"), rules.momentum, auto_rate.with_momentum,
           "rate", ("rate", "beta"), "v ← β·v − η·∇f(x);  x ← x + v",
           lambda tuning: 1 + tuning.beta, along_gradient=True, has_velocity=True),
    Method("nesterov", N_("Nesterov"), rules.nesterov, auto_rate.with_momentum,
           "rate", ("rate", "beta"), "v ← β·v − η·∇f(x + β·v);  x ← x + v",
           lambda tuning: (1 + tuning.beta) / (1 + 2 * tuning.beta), has_velocity=True),
    Method("adagrad", N_("AdaGrad"), rules.adagrad, auto_rate.by_distance(0.2),
           "rate", ("rate",), "s ← s + g²;  x ← x − η·g / (√s + ε)", rate_is_length=True),
    Method("rmsprop", N_("RMSProp"), rules.rmsprop, auto_rate.by_distance(0.02),
           "rate", ("rate", "decay"), "s ← ρ·s + (1 − ρ)·g²;  x ← x − η·g / (√s + ε)",
           rate_is_length=True),
    Method("adam", N_("Adam"), rules.adam, auto_rate.by_distance(0.1),
           "rate", ("rate", "beta", "beta2"),
           "m ← β·m + (1 − β)·g;  s ← β₂·s + (1 − β₂)·g²;  x ← x − η·m̂ / (√ŝ + ε)",
           rate_is_length=True),
    Method("line-search", N_("Line search"), line_search.line_search, auto_rate.own_rate,
           "search", (), "η ≈ argmin f(x − η·∇f(x));  x ← x − η·∇f(x)", along_gradient=True),
    NEWTON,
    Method("bfgs", N_("BFGS"), line_search.bfgs, auto_rate.own_rate,
           "search", (), "x ← x − η·B∇f(x),  B ≈ H⁻¹"),
    Method("random-search", N_("Random search"), random_search.random_search, auto_rate.by_success,
           "chance", ("rate",), "u ∈ [−η, η);  f(x + u) < f(x) ⇒ x ← x + u"),
    Method("annealing", N_("Annealing"), random_search.annealing, auto_rate.far_reaching,
           "chance", ("rate", "temperature"), "P(x ← x + u) = min(1, exp(−Δf / T))", wanders=True),
]
# fmt: on

METHODS = {method.key: method for method in _ALL}
