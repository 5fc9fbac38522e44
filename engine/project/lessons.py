"""Ready-made pages, each with a few sentences on what to watch and what to try."""

from dataclasses import dataclass
from typing import Any

from engine.core.i18n import N_, _


@dataclass(frozen=True)
class Lesson:
    title: str
    tab: str
    settings: dict[str, Any]
    text: str
    sample: str | None = None
    plane: tuple[int, int] | None = None  # the unknowns that its maps open on

    @property
    def note(self) -> str:
        return f"{_(self.title)}\n{_(self.text)}"

    @property
    def key(self) -> str:
        return next(key for key, lesson in LESSON_NAMED.items() if lesson is self)


_PARABOLA = {"formula": "x^2 + x - 1", "start": (1,)}
_ROOT = {
    "number": 5,
    "start": (1,),
    "rate": 0.001,
    "steps": 1000,
    "scaling": False,
    "stop": "never",
}
_DAYS = {"start": (0,), "scaling": False, "rate": 0.05, "steps": 100, "holdout": 0, "stop": "never"}
_SIMULATED = "Simulated stock"

EXERCISES = {
    "exact": Lesson(
        N_("A parabola, solved exactly"),
        "one_variable",
        _PARABOLA,
        N_(
            "Setting f′(x) = 2x + 1 to zero gives x = −0.5, where f = −1.25: see the table beside "
            "the results. Press Run, and descent finds the same point from the slope alone. Then "
            "type a function where you could not solve f′(x) = 0 by hand."
        ),
    ),
    "random": Lesson(
        N_("A parabola, by random search"),
        "one_variable",
        _PARABOLA | {"methods": ("random-search",), "rate": 0.5, "steps": 10_000, "stop": "never"},
        N_(
            "Each try adds a random step between −0.5 and 0.5, and is kept only if it is lower. "
            "After 10,000 tries x is within 0.001 of −0.5, but nearly every try was wasted. Tick "
            "Gradient descent to see what knowing the slope is worth."
        ),
    ),
    "descent": Lesson(
        N_("A parabola, by gradient descent"),
        "one_variable",
        _PARABOLA | {"rate": 0.01, "steps": 1000, "stop": "never"},
        N_(
            "Open Steps and press Step: x₁ = 1 − 0.01 × 3 = 0.97. Each step removes 2% of the "
            "distance left, so 1,000 steps reach −0.4999999975. Try the rates 0.1 and 0.5."
        ),
    ),
    "rates": Lesson(
        N_("Three learning rates"),
        "one_variable",
        {"formula": "x^2", "start": (1,), "rate": (0.01, 0.1, 0.95), "steps": 200},
        N_(
            "A list of rates makes a run for each. At 0.01 descent crawls, at 0.1 it converges, "
            "and at 0.95 it zigzags across the valley. Press Keep, type 0.4, and run again to "
            "draw a fourth over them."
        ),
    ),
    "bowl": Lesson(
        N_("A round bowl"),
        "many_variables",
        {
            "formula": "x1^2 + x2^2 + 2x1 + x2 - 1",
            "start": (1, 1),
            "rate": 0.3,
            "steps": 50,
            "stop": "never",
        },
        N_(
            "The contours are circles, so downhill points straight at the minimum and the path "
            "is a straight line to (−1, −0.5), where f = −2.25. Click the map to start elsewhere."
        ),
    ),
    "tilted": Lesson(
        N_("A tilted bowl, and when to stop"),
        "many_variables",
        {
            "formula": "x1^2 + 2x2^2 - 4x1 - 2x1x2",
            "start": (1, 1),
            "rate": 0.1,
            "stop": "change",
            "tolerance": 1e-10,
        },
        N_(
            "The run stops once a step changes f by at most 1e-10: after 142 steps, at (3.999967, "
            "1.999980). Ten digits of f are only four or five of x. Under More, try other "
            "tolerances."
        ),
    ),
    "root": Lesson(
        N_("The square root of 5"),
        "square_root",
        _ROOT,
        N_(
            "(a² − 5)² is zero only at ±√5, so going downhill finds the root: 2.2360679774997845 "
            "after 1,000 steps. Heron's iteration needs fewer than 10. Try starting from −1."
        ),
    ),
    "root-400": Lesson(
        N_("The square root of 400 never settles"),
        "square_root",
        _ROOT | {"number": 400},
        N_(
            "The rate that suited 5 is too large here, because the well of 400 is 80 times as "
            "curved: the run oscillates. Press the fix, or turn on scaling and clear the start."
        ),
    ),
    "root-1000": Lesson(
        N_("The square root of 1000 diverges"),
        "square_root",
        _ROOT | {"number": 1000},
        N_(
            "Each overshoot lands on a steeper wall, so the run diverges within 10 steps. Use Step "
            "to watch it go, and the Rate explorer to find a rate that works."
        ),
    ),
    "shops": Lesson(
        N_("Ten shops: least squares and descent"),
        "regression",
        {},
        N_(
            "Least squares gives sales = 65.32 + 41.51 × area − 0.3409 × distance, and R² = 0.945. "
            "Descent on scaled columns matches it to 9 digits in under 100 steps. See the Report "
            "for standard errors, and untick a feature to watch a line move over the points."
        ),
    ),
    "days": Lesson(
        N_("A day's change from the two days before"),
        "forecast",
        _DAYS,
        N_(
            "This stock is simulated, with weights of 0.35 and −0.2 on the two days before. 100 "
            "steps on all the rows recover both to within 0.05. Then open the oil sample, and see "
            "how little real prices give away."
        ),
        _SIMULATED,
    ),
    "days-30": Lesson(
        N_("The same, in batches of 30"),
        "forecast",
        _DAYS | {"batch": 30, "sampling": "replace"},
        N_(
            "Each step sees only 30 rows, drawn at random, so the loss jitters above its floor. "
            "The same seed repeats the run exactly. Under More, change the seed and run again."
        ),
        _SIMULATED,
    ),
    "days-100": Lesson(
        N_("Three days, in batches of 100"),
        "forecast",
        _DAYS | {"batch": 100, "sampling": "replace", "lags": 3},
        N_(
            "The simulation has no third lag, and its weight comes out within 0.05 of zero. Open "
            "Lags: BIC picks 2."
        ),
        _SIMULATED,
    ),
}

FAILURES = {
    "too-large": Lesson(
        N_("A rate that is too large"),
        "one_variable",
        {"formula": "x^2", "start": (1,), "rate": 1.1},
        N_(
            "Each step multiplies x by 1 − 2 × 1.1 = −1.2, so the run diverges. Try 1, which "
            "oscillates for ever; 0.9, which zigzags in; and 0.5, which lands in one step."
        ),
    ),
    "too-small": Lesson(
        N_("A rate that is too small"),
        "one_variable",
        {"formula": "x^2", "start": (1,), "rate": 0.0001, "steps": 1000},
        N_(
            "Every step goes down, yet after 1,000 of them x is still above 0.8. A falling loss is "
            "no proof of convergence. Open the Rate explorer and click in the good range."
        ),
    ),
    "maximum": Lesson(
        N_("Starting on a maximum"),
        "square_root",
        _ROOT | {"start": (0,), "stop": "gradient"},
        N_(
            "At a = 0 the slope is zero, so descent never moves, though this is the top of the "
            "hill. A zero gradient is not enough: the curvature must be upward too. Drag the start "
            "a little to either side."
        ),
    ),
    "saddle": Lesson(
        N_("A saddle"),
        "many_variables",
        {"formula": "x^2 - y^2 + y^4/4", "start": (1.5, 0), "rate": 0.1},
        N_(
            "Along y = 0 nothing pulls sideways, so descent comes to rest at (0, 0): lowest along "
            "x, but highest along y. Turn the surface to see it, then click just off that line."
        ),
    ),
    "local": Lesson(
        N_("A local minimum, and annealing"),
        "one_variable",
        {"formula": "x^2/10 + sin(3x)", "start": (4.4,), "methods": ("gd", "annealing")},
        N_(
            "Descent stays in the first valley, near 3.58. Annealing accepts some uphill steps "
            "while it is hot, and finds the lowest, near −0.51. Under More, set its temperature."
        ),
    ),
    "unscaled": Lesson(
        N_("Why unscaled descent disagrees with least squares"),
        "regression",
        {"start": (0,), "scaling": False, "loss": "half-mse", "rate": 1e-5, "steps": 10_000},
        N_(
            "The loss falls a hundredfold in 10,000 steps, yet the intercept is 5.04, not 65.32. "
            "Distance is in hundreds and forces a tiny rate, at which the intercept barely moves. "
            "Look at the Contour map, press the fix, and look again."
        ),
        plane=(0, 1),
    ),
    "batch": Lesson(
        N_("Batch size"),
        "forecast",
        {"batch": (1, 10, 100, None), "sampling": "replace", "rate": 0.02, "steps": 2000},
        N_(
            "Run, and open Progress. Step for step, larger batches end nearer the minimum. Draw "
            "it against epochs, and small ones get down sooner. At a fixed rate no mini-batch "
            "settles. Clear the rate, and it decays."
        ),
        _SIMULATED,
    ),
    "momentum": Lesson(
        N_("Momentum in a narrow valley"),
        "many_variables",
        {"formula": "x^2 + 100y^2", "start": (-4, 1), "methods": ("gd", "momentum"), "rate": 0.009},
        N_(
            "The steep walls cap the rate, so plain descent crawls along the floor. Momentum "
            "gathers speed there, and converges in under half the steps. Under More, try β = 0.7."
        ),
    ),
}

LESSONS = {N_("Classic exercises"): EXERCISES, N_("Instructive failures"): FAILURES}
LESSON_NAMED = EXERCISES | FAILURES  # a saved project names its lessons by these keys
