"""The plots of a model against its data."""

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip
from scipy import stats

from tests.drawing import Drawing, assert_at, assert_in_view, axis_names
from tests.driver import click, open_table, pixel_of, show, turn_to, until
from tests.scenes import DECAY, METHODS, PARABOLA, PLANE, fill_in, moments, tab_of, write_csv


def hover(plot, x, y):
    """The lines of the tip that the pointer brings up there."""
    QTest.mouseMove(plot.canvas.viewport(), pixel_of(plot, x, y))
    until(QToolTip.isVisible)
    text = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    QToolTip.hideText()
    until(lambda: not QToolTip.isVisible())
    return text.splitlines()


@pytest.mark.parametrize("scene", [PARABOLA, DECAY], ids=tab_of)
def test_each_methods_curve_over_the_data(window, tmp_path, scene):
    tab = scene.open(window, tmp_path)
    for _focus, step in moments(tab):
        drawing = Drawing(plot := show(tab, "Fit"))
        assert_at(drawing.one("dots", "Data"), scene.inputs, scene.y)
        curves = {method: scene.answer(method, step) for method in METHODS}
        for name, coefficients in (curves | {"Least squares": scene.exact}).items():
            line = drawing.one("line", name)
            assert_at(line, line.x, scene.model(coefficients, line.x))
            assert line.x[0] < scene.inputs.min() < scene.inputs.max() < line.x[-1]
    assert_in_view(plot, scene.inputs, scene.y)
    assert axis_names(plot) == tuple(scene.columns)


def test_with_two_features_the_actual_is_drawn_against_the_fitted(window, tmp_path):
    tab = PLANE.open(window, tmp_path)
    for focus, step in moments(tab):
        drawing = Drawing(plot := show(tab, "Fit"))
        answers = {method: PLANE.answer(method, step) for method in METHODS}
        for name, coefficients in (answers | {"Least squares": PLANE.exact}).items():
            assert_at(drawing.one("dots", name), PLANE.fitted(coefficients), PLANE.y)
        assert {focus, "Least squares"} <= drawing.legend.keys()
        assert drawing.legend == drawing.colours("dots", *drawing.legend)
    diagonal = drawing.one("line", dashed=True)
    assert_at(diagonal, diagonal.x, diagonal.x)
    assert_in_view(plot, PLANE.fitted(PLANE.exact), PLANE.y)
    assert axis_names(plot) == ("Fitted rent", "rent")


def test_a_curves_confidence_band_is_the_delta_methods(window, tmp_path):
    def slopes(t):
        a, b = DECAY.exact
        return np.column_stack([np.exp(-b * t), -a * t * np.exp(-b * t)])

    tab, jacobian = DECAY.open(window, tmp_path), slopes(DECAY.inputs)
    covariance = DECAY.floor * 27 / 25 * np.linalg.inv(jacobian.T @ jacobian)
    for level in (0.95, 0.6):
        fill_in(tab, level=level)
        band = Drawing(show(tab, "Fit")).one("band")
        errors = np.sqrt(np.sum(slopes(band.x) @ covariance * slopes(band.x), axis=1))
        expected = stats.t.interval(level, 25, DECAY.model(DECAY.exact, band.x), errors)
        np.testing.assert_allclose([band.low, band.high], expected, rtol=1e-6)


def test_the_residuals_of_the_method_in_focus(window, tmp_path):
    tab = DECAY.open(window, tmp_path)
    for focus, step in moments(tab):
        drawing = Drawing(plot := show(tab, "Residuals"))
        residuals = DECAY.y - DECAY.fitted(DECAY.answer(focus, step))
        assert_at(drawing.one("dots", focus), DECAY.inputs, residuals)
        assert drawing.one("level").y == 0
        assert_in_view(plot, DECAY.inputs, residuals)
    assert axis_names(plot) == ("t", "Residual")
    t, residual = DECAY.inputs[9], residuals[9]
    assert hover(plot, t, residual) == [focus, f"t: {t:g}", f"Residual: {residual:.7g}", "Row 11"]


def test_the_residuals_say_whose_they_are_and_can_be_those_of_least_squares(window, tmp_path):
    plot = show(DECAY.open(window, tmp_path, methods=("gd",)), "Residuals")
    assert list(Drawing(plot).legend) == ["Gradient descent"]
    click(plot.exact)
    drawing, residuals = Drawing(plot), DECAY.y - DECAY.fitted(DECAY.exact)
    assert list(drawing.legend) == ["Least squares"]
    assert_at(drawing.one("dots", "Least squares"), DECAY.inputs, residuals, 1e-6)
    assert plot.box.viewRange()[1][1] < 3 * np.abs(residuals).max()


def test_held_out_rows_are_hollow(window, tmp_path):
    drawing = Drawing(plot := show(PARABOLA.open(window, tmp_path, holdout=0.25), "Fit"))
    used, held_out = drawing.one("dots", "Data", hollow=False), drawing.one("dots", hollow=True)
    assert (len(used.x), len(held_out.x)) == (15, 5)
    drawn = [point for dots in (used, held_out) for point in zip(dots.x, dots.y, strict=True)]
    assert sorted(drawn) == sorted(zip(PARABOLA.inputs, PARABOLA.y, strict=True))
    row = list(PARABOLA.y).index(held_out.y[0]) + 2
    assert hover(plot, held_out.x[0], held_out.y[0])[::3] == ["Held out", f"Row {row}"]


def test_the_plane_moves_among_the_points(window, tmp_path):
    tab = PLANE.open(window, tmp_path)
    for focus, step in moments(tab):
        drawing = Drawing(show(tab, "3-D fit"))
        sheet = next(mark for mark in drawing.all("place") if mark.x.ndim == 2)
        rows = np.column_stack([sheet.x.ravel(), sheet.y.ravel()])
        np.testing.assert_allclose(
            sheet.height.ravel(), PLANE.model(PLANE.answer(focus, step), rows)
        )
        points = drawing.all("place")[0]
        assert_at(points, *PLANE.inputs.T)
        assert list(points.height) == list(PLANE.y)
        below, above = (len(dots.x) for dots in drawing.all("dots"))
        assert (below + above, above) == (
            24,
            sum(PLANE.y > PLANE.fitted(PLANE.answer(focus, step))),
        )
    assert {"area", "age", "rent"} <= set(drawing.texts)
    fill_in(tab, features=("area",))
    assert "two features" in show(tab, "3-D fit").notice


def test_the_diagnostics_are_those_of_statsmodels(window, tmp_path):
    view = show(PLANE.open(window, tmp_path), "Diagnostics")
    fit = sm.OLS(PLANE.y, sm.add_constant(PLANE.inputs)).fit()
    influence = fit.get_influence()
    studentised, leverage = influence.resid_studentized_internal, influence.hat_matrix_diag
    quantiles = stats.norm.ppf(stats.rankdata(studentised) / (len(studentised) + 1))
    clouds = {
        ("Fitted", "Residual"): (fit.fittedvalues, fit.resid),
        ("Normal quantile", "Studentised residual"): (quantiles, studentised),
        ("Leverage", "Studentised residual"): (leverage, studentised),
    }
    for plot in view.plots:
        assert_at(Drawing(plot).one("dots"), *clouds[axis_names(plot)])
        assert_in_view(plot, *clouds[axis_names(plot)])

    residuals, normal, pulls = view.plots
    assert Drawing(residuals).one("level").y == 0
    diagonal = Drawing(normal).one("line")
    assert_at(diagonal, diagonal.x, diagonal.x)
    _zero, *guides = Drawing(pulls).all("line")
    for guide, distance in zip(guides, (0.5, 0.5, 1, 1), strict=True):
        h, r = guide.x[guide.x > 0], guide.y[guide.x > 0]
        np.testing.assert_allclose(r**2 * h / (3 * (1 - h)), distance)

    row = influence.cooks_distance[0].argmax()
    click(pulls.canvas.viewport(), pixel_of(pulls, leverage[row], studentised[row]))
    (area, age), cooks = PLANE.inputs[row], influence.cooks_distance[0][row]
    assert view.caption.text() == (
        f"Row {row + 2}: rent = {PLANE.y[row]:g}, area = {area:g}, age = {age:g}; "
        f"Cook's distance {cooks:.3g}"
    )
    assert_at(Drawing(residuals).one("marker"), fit.fittedvalues[row], fit.resid[row])


def test_of_a_large_table_each_dot_is_still_one_row(window, tmp_path):
    random = np.random.default_rng(5)
    x = random.permutation(6000) / 1000
    y = (2 + 3 * x + random.normal(size=6000) + 40 * (np.arange(6000) == 77)).round(4)
    path, row_at = write_csv(tmp_path / "large.csv", x=x, y=y), np.argsort(x)
    for key in ("curve_fit", "regression"):
        turn_to(window, key)
        drawing = Drawing(show(tab := open_table(window, path), "Fit"))
        dots = drawing.one("dots", "Data")
        rows = row_at[np.rint(dots.x * 1000).astype(int)]
        assert_at(dots, x[rows], y[rows])
        assert f"{len(set(rows)):,} of 6,000 rows drawn" in drawing.texts

    slope, intercept = np.polyfit(x, y, 1)
    dots = Drawing(show(tab, "Diagnostics").plots[0]).one("dots")
    rows = row_at[np.rint((dots.x - intercept) / slope * 1000).astype(int)]
    fitted = intercept + slope * x[rows]
    assert_at(dots, fitted, y[rows] - fitted)
    assert 77 in rows
