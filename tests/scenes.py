"""A short race on each tab, and the same race worked out with none of the product's code."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.optimize import least_squares

from tests.driver import choose, open_table, run, settle, turn_to

STEPS, BETA = 12, 0.4
GD, MOMENTUM = METHODS = "Gradient descent", "Momentum"


@dataclass(kw_only=True, eq=False)
class Scene:
    """`f`, `start` and `minimum` are in the space that descent works in."""

    key: str
    settings: dict
    names: list
    f: object
    start: np.ndarray
    minimum: np.ndarray
    value_name: str = "f"
    to_user: object = np.asarray
    columns: dict = field(default_factory=dict)

    def open(self, window, folder=None, **changes):
        """Its tab, after a run of both methods."""
        tab = turn_to(window, self.key)
        if self.columns:
            open_table(window, write_csv(folder / "scene.csv", **self.columns))
        race = {"methods": ("gd", "momentum"), "tuning": {"momentum": {"beta": BETA}}}
        fill_in(tab, **race | {"steps": STEPS, "stop": "never"} | self.settings | changes)
        assert run(tab)
        return tab

    def gradient(self, point):
        """By the complex step, which is exact to rounding."""
        return np.array([self.f(point + 1e-30j * way).imag * 1e30 for way in np.eye(len(point))])

    def curvatures(self):
        ways = 1e-5 * np.eye(len(self.names))
        rises = [self.gradient(self.minimum + h) - self.gradient(self.minimum - h) for h in ways]
        return np.linalg.eigvalsh(np.array(rises) / 2e-5)

    def path(self, method=GD, step=STEPS, rate=None):
        beta, rate = BETA * (method == MOMENTUM), rate or self.settings["rate"]
        points, velocity = [np.array(self.start, float)], 0
        for _ in range(step):
            velocity = beta * velocity - rate * self.gradient(points[-1])
            points.append(points[-1] + velocity)
        return np.array(points)

    def values(self, method=GD, step=STEPS):
        return np.array([self.f(point) for point in self.path(method, step)])

    def answer(self, method=GD, step=STEPS):
        return self.to_user(self.path(method, step)[-1])

    @cached_property
    def exact(self):
        return self.to_user(self.minimum)

    @cached_property
    def floor(self):
        return self.f(self.minimum)


@dataclass(kw_only=True, eq=False)
class Fitting(Scene):
    model: object  # of the user's coefficients, and of `inputs` or rows like them
    inputs: np.ndarray
    y: np.ndarray
    held_out: tuple = ()  # inputs and y
    factor: float = 1.0  # a half, where the loss is halved

    def fitted(self, coefficients):
        return self.model(coefficients, self.inputs)

    def r_squared(self, coefficients):
        return 1 - np.sum((self.y - self.fitted(coefficients)) ** 2) / np.sum(
            (self.y - self.y.mean()) ** 2
        )

    def held_out_loss(self, coefficients):
        inputs, y = self.held_out
        return self.factor * np.mean((y - self.model(coefficients, inputs)) ** 2)


def fill_in(tab, **settings):
    tab.controller.change(settings)
    settle()
    assert tab.controller.error is None


def rewind(tab, step):
    tab.transport.timeline.setValue(step)
    settle()


def moments(tab):
    """Goes to the end of the run, then to its middle with the other method in focus."""
    for focus, step in ((GD, STEPS), (MOMENTUM, 5)):
        choose(tab.verdict_bar.lanes, focus)
        rewind(tab, step)
        yield focus, step


def numbers_in(text):
    return [float(each) for each in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text.replace("−", "-"))]


def write_csv(path, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def linear(inputs, y, terms=np.asarray, factor=1.0, **rest):
    """Descent works on standardised terms, from zero."""
    means, spreads = terms(inputs).mean(axis=0), terms(inputs).std(axis=0)
    standard = np.column_stack([np.ones(len(y)), (terms(inputs) - means) / spreads])
    return Fitting(
        f=lambda point: factor * np.mean((standard @ point - y) ** 2),
        start=np.zeros(standard.shape[1]),
        minimum=np.linalg.lstsq(standard, y)[0],
        to_user=lambda point: np.append(
            point[0] - point[1:] / spreads @ means, point[1:] / spreads
        ),
        model=lambda b, rows: b[0] + terms(rows) @ b[1:],
        value_name="Loss (MSE)" if factor == 1 else "Loss (half MSE)",
        inputs=inputs,
        y=y,
        factor=factor,
        **rest,
    )


def _parabola():
    random = np.random.default_rng(1)
    x = random.uniform(-3, 6, 20).round(2)
    y = (7 + 2 * x - 0.6 * x**2 + random.normal(size=20)).round(3)
    return linear(
        x,
        y,
        terms=lambda x: np.column_stack([x, x**2]),
        key="regression",
        settings={"degree": 2, "rate": 0.1, "centre_powers": False},
        names=["Intercept", "dose", "dose^2"],
        columns={"dose": x, "growth": y},
    )


def _plane():
    """The scatter grows with the area, so robust errors differ from the classical ones."""
    random = np.random.default_rng(2)
    area = random.uniform(40, 160, 24).round(1)
    age = (0.1 * area + random.uniform(0, 25, 24)).round(1)
    rent = (30 + 0.8 * area - 1.5 * age + random.normal(size=24) * area / 12).round(3)
    return linear(
        np.column_stack([area, age]),
        rent,
        key="regression",
        settings={"rate": 0.1},
        names=["Intercept", "area", "age"],
        columns={"area": area, "age": age, "rent": rent},
    )


def _stock():
    """Of 150 daily changes, the last 30 are held out."""
    changes = [0.0, 0.0]
    for noise in np.random.default_rng(3).normal(size=150):
        changes.append(0.3 + 0.6 * changes[-1] - 0.3 * changes[-2] + 1.7 * noise)
    close = (100 * np.cumprod(1 + np.array(changes[1:]) / 100)).round(2)
    changes = 100 * (close[1:] / close[:-1] - 1)
    lags, y = np.column_stack([changes[1:-1], changes[:-2]]), changes[2:]
    return changes, linear(
        lags[:-30],
        y[:-30],
        factor=0.5,
        held_out=(lags[-30:], y[-30:]),
        key="forecast",
        settings={"rate": 0.15, "loss": "half-mse"},
        names=["Intercept", "lag 1", "lag 2"],
        columns={"date": np.busday_offset("2021-03-01", np.arange(151)), "close": close},
    )


def _decay():
    def model(point, t):
        return point[0] * np.exp(-point[1] * t) + 0.5

    t = np.linspace(0.1, 4, 27).round(2)
    y = (model([2.2, 0.9], t) + 0.08 * np.random.default_rng(4).normal(size=27)).round(4)
    found = least_squares(
        lambda point: model(point, t) - y, [2, 1], "cs", xtol=1e-15, ftol=None, gtol=None
    )
    return Fitting(
        key="curve_fit",
        settings={
            "model": "heat = a*exp(-b*t) + c",
            "fixed": {"c": 0.5},
            "start": (1.2, 1.5),
            "scaling": False,
            "rate": 0.5,
        },
        names=["a", "b"],
        f=lambda point: np.mean((model(point, t) - y) ** 2),
        start=np.array([1.2, 1.5]),
        minimum=found.x,
        value_name="Loss (MSE)",
        model=model,
        inputs=t,
        y=y,
        columns={"t": t, "heat": y},
    )


TURNING_POINTS = np.sort(np.roots([4, 0, -6, 1]).real)
QUARTIC = Scene(
    key="one_variable",
    settings={"formula": "x^4 - 3x^2 + x", "start": (2,), "rate": 0.01},
    names=["x"],
    f=lambda p: p[0] ** 4 - 3 * p[0] ** 2 + p[0],
    start=np.array([2.0]),
    minimum=TURNING_POINTS[2:],
)
BOWL = Scene(
    key="many_variables",
    settings={"formula": "(u - 1)^2 + 3(v + 2)^2 + u*v + 9", "start": (5, 1), "rate": 0.05},
    names=["u", "v"],
    f=lambda p: (p[0] - 1) ** 2 + 3 * (p[1] + 2) ** 2 + p[0] * p[1] + 9,
    start=np.array([5.0, 1.0]),
    minimum=np.array([24, -26]) / 11,
)
# 20 is 1.25 × 4², so descent works on 1.25, and its answer is multiplied by 4.
ROOT = Scene(
    key="square_root",
    settings={"number": 20, "start": (7,), "rate": 0.02},
    names=["a"],
    f=lambda p: (p[0] ** 2 - 1.25) ** 2,
    start=np.array([1.75]),
    minimum=np.sqrt([1.25]),
    to_user=lambda point: 4 * point,
)
PARABOLA, PLANE, DECAY = _parabola(), _plane(), _decay()
CHANGES, STOCK = _stock()
HERON = [7.0]
for _ in range(STEPS):
    HERON.append((HERON[-1] + 20 / HERON[-1]) / 2)


def tab_of(scene):
    """A test's id."""
    return scene.key if isinstance(scene, Scene) else None
