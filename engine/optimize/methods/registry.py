"""The register of methods. A new method is one rule and one entry here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from engine.core.arrays import Vector
from engine.core.i18n import N_, _
from engine.optimize.methods import adaptive, line_search, random_search, rules
from engine.optimize.methods.probe import Probe, Steps

AUTO = "auto"  # in place of a key: plain descent if it can finish promptly, and else adaptive


@dataclass(frozen=True)
class Method:
    """An update rule, with the traits that other code needs to know of it.

    Nothing asks which method it has been given. Verdicts, plots and the worked step read these
    traits, so a new method gets whatever suits it.
    """

    key: str
    label: str
    # "rate" follows the gradient at a rate, so it can take mini-batches and can diverge.
    family: Literal["rate", "search", "chance"]
    equation: str  # the worked step fills its numbers into the parts that have an arrow
    rule: Callable[..., Steps] | None = None  # given a rate for each step, and its settings
    settings: Mapping[str, float | None] = field(default_factory=dict)  # with their defaults
    unaided: Callable[[Probe, Vector], Steps] | None = None  # given no rate, it finds its own
    # What its rate is measured in: one over the curvature, a distance, or nothing.
    rate_unit: Literal["curvature", "length", "one"] = "curvature"
    usual_rate: float = 1.0  # in that unit, for where no trial can tell
    # Its largest stable rate on a quadratic, given β, as a multiple of plain descent's.
    stability: Callable[[float], float] | None = None
    momentum: str = ""  # the vector of its equation of which β carries into the next step
    short_label: str = ""  # where a long one would crowd out the rest of a run's
    uses_hessian: bool = False  # so a narrow valley is no hindrance
    wanders: bool = False  # it climbs out of minima on purpose, and answers with its best point

    @property
    def name(self) -> str:
        return _(self.label)

    @property
    def is_plain(self) -> bool:
        """Whether it is x ← x − η·∇f(x), whose best rate and pace follow from the curvature."""
        return self.stability is not None and not self.momentum

    @property
    def shares_rate(self) -> bool:
        """Whether the form's learning rate is for it. A search takes only a rate of its own."""
        return self.family != "search"

    @property
    def parts(self) -> list[str]:
        return self.equation.split(";  ")

    @property
    def assignments(self) -> list[tuple[str, str]]:
        """The left and right sides of its equation's parts, in order."""
        sides = (part.partition(" ← ") for part in self.parts)
        return [(left, right) for left, arrow, right in sides if arrow and len(left) < 3]

    @property
    def state(self) -> list[str]:
        """The names of the vectors that its rule yields with each position."""
        return [left for left, _right in self.assignments if left != "x"]


_SQUARES = "g ← ∇f(x);  s ← ρ·s + (1 − ρ)·g²"
_MEANS = (
    "g ← ∇f(x);  m ← β·m + (1 − β)·g;  s ← β₂·s + (1 − β₂)·g²;  "
    "m̂ ← m / (1 − βᵏ);  ŝ ← s / (1 − β₂ᵏ)"
)
_ADAM = {"beta": 0.9, "beta2": 0.999, "epsilon": 1e-8}

# fmt: off
PLAIN = Method("gd", N_("Gradient descent"), "rate", "g ← ∇f(x);  x ← x − η·g",
               rules.gradient_descent, stability=lambda beta: 1, short_label=N_("GD"))
ADAPTIVE = Method("adaptive", N_("Adaptive descent"), "search",
                  "η ≈ Δx·Δg / Δg·Δg;  g ← ∇f(x);  x ← x − η·g",
                  unaided=adaptive.barzilai_borwein, short_label=N_("Adaptive"))
NEWTON = Method("newton", N_("Newton"), "search", "d ← H⁻¹∇f(x);  x ← x − η·d",
                rules.pure_newton, unaided=line_search.newton, rate_unit="one", uses_hessian=True)
BFGS = Method("bfgs", N_("BFGS"), "search", "B ≈ H⁻¹;  d ← B∇f(x);  x ← x − η·d",
              unaided=line_search.bfgs)
_ALL = [
    PLAIN,
    ADAPTIVE,
    Method("momentum", N_("Momentum"), "rate", "g ← ∇f(x);  v ← β·v + g;  x ← x − η·v",
           rules.momentum, {"beta": 0.9}, stability=lambda beta: 1 + beta, momentum="v"),
    Method("nesterov", N_("Nesterov"), "rate", "g ← ∇f(x + β·v);  v ← β·v − η·g;  x ← x + v",
           rules.nesterov, {"beta": 0.9},
           stability=lambda beta: (1 + beta) / (1 + 2 * beta), momentum="v"),
    Method("adagrad", N_("AdaGrad"), "rate", "g ← ∇f(x);  s ← s + g²;  x ← x − η·g / (√s + ε)",
           rules.adagrad, {"epsilon": 1e-8}, rate_unit="length", usual_rate=0.2),
    Method("rmsprop", N_("RMSProp"), "rate", f"{_SQUARES};  x ← x − η·g / (√s + ε)",
           rules.rmsprop, {"decay": 0.9, "epsilon": 1e-8}, rate_unit="length", usual_rate=0.02),
    Method("adadelta", N_("Adadelta"), "rate",
           f"{_SQUARES};  d ← √(u + ε) / √(s + ε)·g;  u ← ρ·u + (1 − ρ)·d²;  x ← x − η·d",
           rules.adadelta, {"decay": 0.9, "epsilon": 1e-6}, rate_unit="one"),
    Method("adam", N_("Adam"), "rate", f"{_MEANS};  x ← x − η·m̂ / (√ŝ + ε)",
           rules.adam, _ADAM, rate_unit="length", usual_rate=0.1, momentum="m"),
    Method("adamw", N_("AdamW"), "rate", f"{_MEANS};  x ← (1 − η·λ)·x − η·m̂ / (√ŝ + ε)",
           rules.adam, _ADAM | {"weight_decay": 0.01},
           rate_unit="length", usual_rate=0.1, momentum="m"),
    Method("line-search", N_("Line search"), "search",
           "η ≈ argmin f(x − η·g);  g ← ∇f(x);  x ← x − η·g", unaided=line_search.line_search),
    NEWTON,
    BFGS,
    Method("random-search", N_("Random search"), "chance",
           "u ∈ [−η, η);  f(x + u) < f(x) ⇒ x ← x + u", random_search.random_search,
           unaided=random_search.paced_random_search, rate_unit="length"),
    Method("annealing", N_("Annealing"), "chance", "P(x ← x + u) = min(1, exp(−Δf / T))",
           random_search.annealing, {"temperature": None},
           rate_unit="length", usual_rate=2, wanders=True),
]
# fmt: on

METHODS = {method.key: method for method in _ALL}
