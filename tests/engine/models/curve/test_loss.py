import numpy as np
import pytest

from engine.formula.model import parse_model
from engine.models.curve.fit import fit_curve
from engine.models.curve.gallery import GALLERY
from engine.models.curve.loss import CurveLoss
from engine.optimize.planning.plan import Planner
from engine.optimize.runs.settings import RunSettings


@pytest.fixture
def growth(fitted):
    def fit(rows, first_year, **options):
        t = np.linspace(0, 20, rows)
        y = 50 * np.exp(0.2 * t) + 100 + np.random.default_rng(0).normal(0, 20, rows)
        return fitted("y = a*exp(b*x) + c", first_year + t, y, **options)

    return fit


@pytest.mark.parametrize("rows", [21, 30_000])
@pytest.mark.parametrize("fixed", [{}, {"c": 100}])
@pytest.mark.parametrize(("first_year", "scaling"), [(0, False), (0, True), (2000, True)])
def test_values_and_derivatives(growth, rows, fixed, first_year, scaling):
    fit = growth(rows, first_year, fixed=fixed)
    loss = CurveLoss(fit, scaling)
    assert loss.to_user(loss.start) == pytest.approx(fit.start[fit.free], abs=0)
    assert loss.value(loss.from_user(fit.coefficients[fit.free])) == pytest.approx(fit.loss)

    x = (loss.start + loss.from_user(fit.coefficients[fit.free])) / 2
    assert loss.from_user(loss.to_user(x)) == pytest.approx(x)
    residuals = fit.y - fit.predict(loss.to_user(x), fit.inputs)
    assert loss.value(x) == pytest.approx(np.mean(residuals**2))
    assert CurveLoss(fit, scaling, half=True).value(x) == pytest.approx(loss.value(x) / 2)
    h = 1e-2 if scaling else 1e-5
    steps = h * np.eye(len(x))
    slopes = (loss.values(x + steps) - loss.values(x - steps)) / (2 * h)
    bends = (loss.gradients(x + steps) - loss.gradients(x - steps)) / (2 * h)
    assert loss.gradient(x) == pytest.approx(slopes, rel=1e-5)
    assert loss.hessian(x) == pytest.approx(bends, rel=1e-5, abs=1e-6)


def descended(fit):
    loss = CurveLoss(fit)
    lane = (
        Planner(RunSettings(steps=500), [tuple(fit.start)], lambda spec: loss).race().run().lanes[0]
    )
    return loss.to_user(lane.answer().points[-1])


@pytest.mark.parametrize("example", GALLERY.values(), ids=GALLERY)
def test_plain_descent_reaches_least_squares(example):
    fit = fit_curve(parse_model(example.model, ["x", "y"]), example.table())
    assert descended(fit) == pytest.approx(fit.coefficients, rel=1e-8)


def test_plain_descent_follows_growth_over_years(growth):
    fit = growth(21, 2000)
    assert descended(fit) == pytest.approx(fit.coefficients, rel=1e-6, abs=0)


def test_a_sample_of_the_rows_gives_much_the_same_loss(growth):
    loss = CurveLoss(growth(30_000, 0))
    sketch = loss.on_sample()
    assert sketch.cost < loss.cost / 5
    assert sketch.value(loss.start) == pytest.approx(loss.value(loss.start), rel=0.1)
    assert sketch.to_user(loss.start + 1).tolist() == loss.to_user(loss.start + 1).tolist()
