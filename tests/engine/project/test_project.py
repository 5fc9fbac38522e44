import errno
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.core.errors import InputError
from engine.core.progress import Cancelled
from engine.data.load import load
from engine.problems.registry import TITLES, problem_type
from engine.project import VERSION
from engine.project.file import open_project, save_project
from engine.project.lessons import FAILURES
from engine.project.model import Page, Project, source_of
from tests.solving import finish, untimed
from tests.tables import random_table, table_of

VERSION_1 = Path(__file__).parents[2] / "projects" / "version-1.dlab"
AWKWARD = (
    "标题\n日期,<b>x,类别,y\n2024-01-01,0.1,甲,1\n2024-01-02,,乙,2\n,0.3,,4\n2024-01-04,0.7,甲,7\n"
)


def run(key, page):
    return finish(problem_type(key)(page.settings, page.table))


@pytest.fixture
def project(tmp_path):
    (table := tmp_path / "表.csv").write_text(AWKWARD, encoding="gbk")
    pages = {key: Page.opening(key) for key in TITLES}
    settings = pages["regression"].settings.changed(
        batch=2, seed=7, steps=50, tuning={"adam": {"beta": 0.5}}
    )
    pages["regression"] = Page(settings, load(table), table_of(**{"<b>x": [0.5]}), "看这里 <i>")
    return Project(pages, "regression")


def test_a_project_gives_the_same_results_once_its_source_has_gone(project, tmp_path):
    save_project(path := tmp_path / "p.dlab", project)
    (tmp_path / "表.csv").unlink()
    opened = open_project(path)
    assert opened.current == "regression"
    for key, page in project.pages.items():
        same = opened.pages[key]
        assert (same.settings, same.note) == (page.settings, page.note)
        np.testing.assert_array_equal(*(untimed(run(key, each).trace) for each in (same, page)))
    page, same = project.pages["regression"], opened.pages["regression"]
    assert (same.source.receipt, same.source.path) == (page.source.receipt, page.source.path)
    for table, copy in ((page.table, same.table), (page.new_rows, same.new_rows)):
        np.testing.assert_array_equal(table.row_numbers, copy.row_numbers)
        for a, b in zip(table.columns, copy.columns, strict=True):
            assert (a.name, a.kind, a.is_label) == (b.name, b.kind, b.is_label)
            np.testing.assert_array_equal(a.values, b.values)


def test_no_path_of_its_author_is_saved(project, tmp_path):
    (tmp_path / "class").mkdir()
    save_project(path := tmp_path / "class" / "p.dlab", project)
    assert tmp_path.name.encode() not in path.read_bytes()
    assert open_project(path).pages["regression"].source.path is None


def test_version_1_always_opens():
    project = open_project(VERSION_1)
    assert (set(project.pages), project.current) == (set(TITLES), "regression")
    results = {key: run(key, page) for key, page in project.pages.items()}
    assert results["one_variable"].point == [-0.49999999747554896]
    assert results["many_variables"].steps == 142
    assert results["square_root"].point == [2.2360679774997845]
    assert results["forecast"].problem.settings.batch == (30,)
    assert results["curve_fit"].problem.settings.fixed == {"c": 20}
    assert results["regression"].point == pytest.approx([2, 4, 9])
    page = project.pages["regression"]
    assert [column.kind for column in page.table.columns] == ["date", "text", "number"]
    assert (page.note, page.new_rows.columns[0].values[0]) == ("类别回归", "B")
    assert "GBK" in page.source.receipt.summary()


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "full"), Cancelled()])
def test_a_failed_save_leaves_the_old_file_whole(project, tmp_path, failure):
    save_project(path := tmp_path / "p.dlab", project)
    before = path.read_bytes(), set(tmp_path.iterdir())

    def fail(fraction):
        if fraction > 0:
            raise failure

    with pytest.raises((InputError, Cancelled)):
        save_project(path, replace(project, current="forecast"), fail)
    assert (path.read_bytes(), set(tmp_path.iterdir())) == before


def rewritten(path, change=None, members=(), compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w", compression) as new:
        index = json.loads(old.read("project.json"))
        if change:
            change(index)
        content = {name: old.read(name) for name in old.namelist()} | {
            "project.json": json.dumps(index)
        }
        for name, data in (content | dict(members)).items():
            new.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("change", "members", "words"),
    [
        (lambda index: index.update(version=VERSION + 1, pages=3), {}, "newer"),
        (lambda index: index["pages"].update(network={"settings": {}}), {}, "newer"),
        (lambda index: index["pages"]["regression"]["settings"].update(novel=1), {}, "newer"),
        (lambda index: index.update(format="other"), {}, "damaged"),
        (lambda index: index.update(current="os"), {}, "damaged"),
        (lambda index: index["pages"]["regression"]["settings"].update(rate="fast"), {}, "damaged"),
        (lambda index: index["pages"]["regression"]["table"].update(rows=10**12), {}, "damaged"),
        (lambda index: index["pages"]["regression"].update(table=None), {}, "damaged"),
        (None, {"project.json": "[" * 100_000}, "damaged"),
        (None, {"regression/table/1": "[1, 2, 3, 4, 5, 6]"}, "damaged"),
        (None, {"regression/table/2": b"short"}, "damaged"),
        (None, {"regression/table/2": bytes(60_000_000)}, "too large"),
    ],
)
def test_a_bad_project_is_refused(tmp_path, change, members, words):
    with pytest.raises(InputError, match=words):
        open_project(rewritten(tmp_path / "p.dlab", change, members, zipfile.ZIP_DEFLATED))


def test_random_damage_is_refused_or_harmless(tmp_path):
    whole, random = VERSION_1.read_bytes(), np.random.default_rng(0)
    expected, refusals = open_project(VERSION_1).pages["regression"].settings, 0
    for trial in range(150):
        data, place = bytearray(whole), int(random.integers(len(whole)))
        data[-1 - place % 1500 if trial % 2 else place] ^= 1 << trial % 8
        (path := tmp_path / "p.dlab").write_bytes(data[:place] if trial % 5 == 0 else data)
        try:
            assert open_project(path).pages["regression"].settings == expected
        except InputError:
            refusals += 1
    assert refusals > 75


@pytest.mark.parametrize(
    "name", ["../secret.csv", "/etc/passwd", "//host/share/a.csv", "C:\\a.csv"]
)
def test_reload_cannot_be_pointed_out_of_the_projects_folder(tmp_path, name):
    path = rewritten(
        tmp_path / "p.dlab", lambda index: index["pages"]["regression"].update(file=name)
    )
    assert open_project(path).pages["regression"].source.path is None


def as_version_1(project, path):
    save_project(path, project)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["project.json"]) | {"version": 1}
    for page in index["pages"].values():
        del page["automatic"], page["lesson"], page["origin"]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return path


def on_table(key, table, **settings):
    return Page(problem_type(key).settings_type.checked(settings), source_of(table, "file"))


Y_FIRST = table_of(y=[1, 4, 2, 8, 5, 7], a=[1, 2, 3, 4, 5, 7], b=[3, 1, 4, 1, 5, 9])


def test_a_version_1_project_keeps_the_model_that_it_had(tmp_path):
    sparse = table_of(a=[1, 2, 4, 5, 6, 7, 8, 9, 3], b=[1, 3, 2, 7, *[np.nan] * 5], c=range(9))
    for key, page, target, terms in [
        ("regression", on_table("regression", Y_FIRST), "b", ("Intercept", "y", "a")),
        ("regression", on_table("regression", sparse), "c", ("Intercept", "a", "b")),
        ("curve_fit", on_table("curve_fit", Y_FIRST, model="f(a) = p*a"), "b", ("p",)),
    ]:
        path = as_version_1(Project({key: page}, key), tmp_path / "p.dlab")
        problem = run(key, open_project(path).pages[key]).problem
        assert (problem.model.points.target, problem.names) == (target, terms)


def test_later_rules_cannot_change_a_saved_model(tmp_path, monkeypatch):
    pages = {"regression": on_table("regression", Y_FIRST), "forecast": Page.opening("forecast")}
    save_project(path := tmp_path / "p.dlab", Project(pages, "regression"))
    assert {k: p.settings for k, p in open_project(path).pages.items()} == {
        key: page.settings for key, page in pages.items()
    }
    monkeypatch.setattr("engine.problems.regression.default_target", lambda table: "a")
    monkeypatch.setattr("engine.problems.regression.default_features", lambda *given: ("b",))
    monkeypatch.setattr("engine.data.series.find._usual_meaning", lambda *given: "level")
    opened = open_project(path).pages
    settings = opened["regression"].settings
    assert (settings.target, settings.features) == ("y", ("a", "b"))
    assert opened["forecast"].settings.meaning == "price"


def test_what_saves_opens_however_large(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.project.file.SMALL", 0)
    pages = {"regression": on_table("regression", random_table(5000, 20))}
    save_project(path := tmp_path / "p.dlab", Project(pages, "regression"))
    assert len(open_project(path).pages["regression"].table) == 5000


def test_a_lesson_and_a_note_are_kept_apart(tmp_path):
    page = replace(Page.teaching(FAILURES["unscaled"]), note="mine")
    save_project(path := tmp_path / "p.dlab", Project({"regression": page}, "regression"))
    opened = open_project(path).pages["regression"]
    assert (opened.lesson, opened.note) == (FAILURES["unscaled"], "mine")


def with_settings(path, key, **settings):
    def change(index):
        index["pages"][key]["settings"] |= settings

    return open_project(rewritten(path, change)).pages[key]


def test_version_1_batches_are_still_drawn_with_replacement():
    result = run("forecast", open_project(VERSION_1).pages["forecast"])
    design = result.problem.model.design
    x, b = np.column_stack([np.ones(len(design)), design.matrix()]), np.zeros(3)
    for rows in np.random.default_rng(0).integers(len(x), size=(100, 30)):
        b -= 0.05 * 2 / 30 * x[rows].T @ (x[rows] @ b - design.y[rows])
    assert result.point == pytest.approx(b, rel=1e-12)


@pytest.mark.parametrize("method", ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"])
@pytest.mark.parametrize(
    ("formula", "minimum"),
    [("x1^2 + 2x2^2 - 4x1 - 2x1x2", [4, 2]), ("(1-x)^2 + 100(y-x^2)^2", [1, 1])],
)
def test_version_1_on_auto_reaches_the_same_answer(tmp_path, method, formula, minimum):
    auto = {"rate": None, "stop": "gradient", "tolerance": None, "start": [-1.2, 1]}
    page = with_settings(
        tmp_path / "p.dlab", "many_variables", formula=formula, methods=[method], **auto
    )
    result = run("many_variables", page)
    assert (result.outcome, result.point) == ("converged", pytest.approx(minimum, rel=1e-6))


def test_a_run_that_was_kept_while_a_table_loaded_carries_over():
    before = Page.opening("regression")
    after = replace(before, settings=before.settings.changed(runs=[{"rate": 0.3}], target="area"))
    loaded = replace(before, source=source_of(random_table(20, 2), "sample"))
    settings = loaded.with_edits(before, after).settings
    assert (settings.runs, settings.target) == (after.settings.runs, before.settings.target)
