"""Each exported script is run, and compared with the run that it repeats."""

import ast
import runpy
import subprocess
import sys

import numpy as np
import pytest

from engine.core.errors import InputError
from engine.core.table import Column, Table
from engine.export.script import write_script
from engine.formula.functions import FUNCTIONS
from engine.formula.model import quote
from engine.optimize.methods.registry import METHODS
from engine.problems.registry import TITLES, problem_type
from engine.project.model import Page


def problem_of(key, table=None, **changes):
    page = Page.opening(key)
    return problem_type(key)(page.settings.changed(**changes), table or page.table)


def table_of(columns):
    made = tuple(
        Column(name, "text" if values.dtype == object else "number", values)
        for name, values in columns.items()
    )
    return Table("made", made, np.arange(len(made[0].values)) + 1)


def numbers_in(printed):
    return [float(line.rpartition(" = ")[2]) for line in printed.splitlines() if " = " in line]


def ending_of(problem, race):
    return [*problem.point(race.lanes[0]), problem.value(race.lanes[0])]


@pytest.fixture
def repeat(tmp_path, capsys):
    """Checks that a problem's script prints what the app found, and gives the script's names."""

    def check(problem, rel=1e-9):
        race = problem.race().run()
        assert race.step > 0
        write_script(tmp_path / "run.py", problem.result(race))
        names = runpy.run_path(str(tmp_path / "run.py"))
        printed = numbers_in(capsys.readouterr().out)
        assert printed == pytest.approx(ending_of(problem, race), rel=rel, abs=1e-11)
        return names

    return check


@pytest.mark.parametrize("key", TITLES)
@pytest.mark.parametrize("changes", [{}, {"steps": 6}, {"rate": 0.01, "steps": 25}], ids=str)
def test_every_tab_is_repeated_to_the_end_and_along_the_way(repeat, key, changes):
    repeat(problem_of(key, **changes))


def test_it_needs_only_numpy_and_runs_from_any_folder(tmp_path):
    problem, path = problem_of("forecast"), tmp_path / "油价" / "run.py"
    path.parent.mkdir()
    write_script(path, problem.result(race := problem.race().run()))
    ran = subprocess.run([sys.executable, path], capture_output=True, text=True, cwd=tmp_path)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert numbers_in(ran.stdout) == pytest.approx(ending_of(problem, race), rel=1e-9)
    imports = [line for line in path.read_text("utf-8").splitlines() if "import " in line]
    assert imports == ["from pathlib import Path", "import numpy as np"]


def test_a_typed_rate_gives_the_closed_form(repeat):
    problem = problem_of("one_variable", formula="x^2 + x - 1", start=(1,), rate=0.1, steps=10)
    assert repeat(problem)["point"] == pytest.approx([-0.5 + 1.5 * 0.8**10], rel=1e-14)


@pytest.mark.parametrize("scaling", [True, False])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("loss", ["mse", "half-mse"])
@pytest.mark.parametrize("rate", [None, 1e-6])
def test_regression_conventions_with_and_without_batches(repeat, scaling, intercept, loss, rate):
    same = {"scaling": scaling, "intercept": intercept, "loss": loss, "rate": rate, "start": (2,)}
    repeat(problem_of("regression", steps=3, **same), rel=1e-7)
    repeat(problem_of("regression", steps=300, batch=3, seed=7, **same))


def test_batches_stay_in_step_beyond_the_rows_that_the_app_draws_at_once(repeat):
    repeat(problem_of("forecast", batch=101, steps=700, seed=3))


def test_categories_powers_blanks_and_held_out_rows(repeat):
    random = np.random.default_rng(1)
    x, kind = random.normal(size=50), random.choice(np.array(["北", "南", "东"], object), 50)
    y = x**2 + (kind == "南") + random.normal(size=50)
    x[4] = np.nan
    table = table_of({"x": x, "kind": kind, "y": y})
    repeat(problem_of("regression", table, features=("x", "kind"), degree=3, holdout=0.2))


@pytest.mark.parametrize(
    "changes",
    [{"number": 1e-40}, {"number": 3e100}, {"number": 2}, {"number": 90, "scaling": False}],
)
def test_square_roots(tmp_path, capsys, changes):
    problem = problem_of("square_root", **changes)
    write_script(tmp_path / "root.py", problem.result(problem.race().run()))
    runpy.run_path(str(tmp_path / "root.py"))
    root = numbers_in(capsys.readouterr().out)[0]
    assert root == pytest.approx(changes["number"] ** 0.5, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    "changes",
    [
        {"scaling": False, "rate": 1e-6},
        {"loss": "half-mse", "fixed": {"c": 20}},
        {"model": "ln(y) = a + b x^c", "start": (4.5, -0.1, 0.7)},
    ],
)
def test_curves(repeat, changes):
    repeat(problem_of("curve_fit", steps=6, **changes))


def test_a_curve_in_years_keeps_its_tilt(repeat):
    x = np.arange(2000.0, 2020)
    table = table_of({"x": x, "y": 5 * np.exp(0.1 * (x - 2000)) + np.sin(x)})
    names = repeat(problem_of("curve_fit", table, model="y = a*exp(b*x)", rate=0.05, steps=9))
    assert names["tilt"].any()


@pytest.mark.parametrize(
    "formula",
    [
        *(
            f"x {name}(x/3 + y/7) + y"
            for name in sorted(FUNCTIONS.keys() - {"max", "min", "arcosh"})
        ),
        "max(x, 2y) - min(x^2, y) + arcosh(2 + xy)",
        "(-x)^(1/3) + (-y)^(2/3) + (-x)^(5/3) + y^(-3/2) + (xy)^0.25",
        "x - (y - 1) - (-x)(-2) + x/(y/3)/(2x + y) - (-3)y - -(x + y)",
        "x^y^2 + (x^y)^2 + 2^-x + (-2)^3 y + pi^2 x / e - sqrt(2) x / ln(10) + 1/sec(x)",
        "(-8)^(1/3) x + sin(10^30) y + 1e-300 x / 10^2 + y/3^-2",
        "sin(" * 40 + "x + y" + ")" * 40,
        " + ".join(f"(x - {k}y)^2/{k + 1}000" for k in range(60)),
        "".join(f"(1 + x/{k} - y/{k + 1})" for k in range(2, 25)),
    ],
    ids=lambda formula: formula[:30],
)
def test_formulas_keep_their_meaning(repeat, formula):
    problem = problem_of("many_variables", formula=formula, start=(0.7, 1.3), rate=1e-3, steps=2)
    names, point = repeat(problem), np.array([0.9, 0.4])
    assert names["f"](point) == pytest.approx(problem.objective.value(point), rel=1e-12)
    assert names["gradient"](point) == pytest.approx(problem.objective.gradient(point), rel=1e-11)


@pytest.mark.parametrize(
    ("formula", "start"),
    [
        ("(1 - x)^2 + 100(y - x^2)^2", (-1.2, 1)),
        ("x ln(x) + y^2 - 2y + 1", (5, 3)),
        ("1/(1 + e^x) + (x/100)^2 + (y - 1)^2", (1000, 3)),
    ],
)
def test_the_measured_rate_reaches_the_same_minimum(repeat, formula, start):
    repeat(problem_of("many_variables", formula=formula, start=start))


def test_the_measured_rate_goes_on_until_it_is_as_flat_as_the_app(repeat):
    repeat(problem_of("regression", degree=3), rel=1e-6)


def test_the_measured_rate_ends_where_a_typed_tolerance_did(repeat):
    repeat(problem_of("one_variable", stop="change", tolerance=0.1))


def test_a_diverging_run_is_repeated_as_far_as_it_went(repeat):
    repeat(problem_of("many_variables", rate=1))


def test_a_run_of_no_steps(tmp_path, capsys):
    problem = problem_of("one_variable", formula="x^2 + 3", start=(0,))
    write_script(tmp_path / "run.py", problem.result(problem.race().run()))
    runpy.run_path(str(tmp_path / "run.py"))
    assert numbers_in(capsys.readouterr().out) == [0, 3]


@pytest.mark.parametrize(
    "name",
    ['"""\nraise SystemExit #', "'); exit() #\\", "<b>x", "=1+1", "np", "class", "面积", "ﬁ", "t1"],
)
def test_names_stay_text(repeat, tmp_path, name):
    x = np.arange(1.0, 9)
    table = table_of({name: x, "v1": np.cos(x), "y": 2 * x + np.sin(x)})
    assert repeat(problem_of("regression", table))["columns"][0] == name
    model = f"y = a*{quote(name)} + lambda*v1"
    assert repeat(problem_of("curve_fit", table, model=model, start=(1, 1)))["columns"][0] == name
    tree = ast.parse((tmp_path / "run.py").read_bytes())
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(tree))


def test_the_data_file_never_replaces_a_file(repeat, tmp_path):
    (mine := tmp_path / "run-data.csv").write_text("mine")
    repeat(problem_of("forecast"))
    assert mine.read_text() == "mine"
    assert (tmp_path / "run-data-2.csv").exists()


def test_a_cancelled_export_leaves_nothing(tmp_path):
    def cancel(done):
        raise KeyboardInterrupt

    problem = problem_of("forecast")
    with pytest.raises(KeyboardInterrupt):
        write_script(tmp_path / "run.py", problem.result(problem.race().run()), cancel)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def repeat_all(tmp_path, capsys):
    """Checks that the script prints each run's label and answer, to ten digits."""

    def check(problem):
        result = problem.result(problem.race().run())
        write_script(tmp_path / "run.py", result)
        runpy.run_path(str(tmp_path / "run.py"))
        objectives = [run.lane.objective for run in result.runs]
        lines = iter(capsys.readouterr().out.splitlines())
        for run in sorted(result.runs, key=lambda run: objectives.index(run.lane.objective)):
            assert (next(lines), run.trace.last_step > 0) == (run.label, True)
            printed = numbers_in("\n".join(next(lines) for _ in range(len(run.point) + 1)))
            assert printed == pytest.approx([*run.point, run.value], rel=1e-10, abs=1e-13), (
                run.label
            )
        assert not list(lines)

    return check


@pytest.mark.parametrize("key", TITLES)
@pytest.mark.parametrize("rate", [None, "0.02*(1 + cos(pi*t/T))*0.9^epoch"])
def test_every_method_that_takes_a_rate_is_repeated(repeat_all, key, rate):
    methods = [name for name, method in METHODS.items() if method.rule]
    tuning = {
        "newton": {"rate": 0.5},
        "random-search": {"rate": 0.1},
        "adamw": {"weight_decay": 0.1},
    }
    repeat_all(problem_of(key, methods=methods, tuning=tuning, rate=rate, steps=12, seed=4))


@pytest.mark.parametrize("key", ["regression", "forecast", "curve_fit"])
def test_runs_that_differ_in_every_way_share_one_script(repeat_all, key):
    runs = [
        {"method": "momentum", "batch": 4, "sampling": way, "seed": 3, "rate": "0.01/(1 + epoch)"}
        for way in ("shuffle", "order", "replace")
    ]
    runs.append({"method": "adam", "scaling": False, "start": [0.5], "label": "'''); exit() #"})
    repeat_all(problem_of(key, runs=runs, methods=["gd"], batch="3, all", steps=30))


def test_methods_that_search_for_their_rate_are_left_out_and_named(tmp_path):
    problem = problem_of("many_variables", methods=("bfgs", "gd"), steps=4)
    write_script(tmp_path / "run.py", problem.result(race := problem.race().run()))
    found = runpy.run_path(str(tmp_path / "run.py"))["point"]
    assert found == pytest.approx(problem.point(race.lanes[1]))
    assert "left out: BFGS" in (tmp_path / "run.py").read_text("utf-8").replace("\n#", "")

    problem = problem_of("many_variables", methods=("bfgs",), steps=4)
    with pytest.raises(InputError, match="There is none"):
        write_script(tmp_path / "run.py", problem.result(problem.race().run()))
