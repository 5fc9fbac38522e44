"""Real files through the whole product."""

import json
import re

import pytest


def test_every_expected_answer(reference_data, command):
    for case in json.loads((reference_data / "expected.json").read_text(encoding="utf-8")):
        name, file, *options = case["command"]
        result = command(name, reference_data / file, *options)
        fit, (descent,) = result["least_squares"], result["runs"]
        assert (fit["rows_used"], descent["outcome"]) == (case["rows_used"], "converged"), file
        assert fit["coefficients"] == pytest.approx(case["coefficients"], rel=1e-9), file
        assert descent["point"] == pytest.approx(case["coefficients"], rel=1e-8), file
        for key in {"column", "first_date", "last_date"} & set(case):
            assert result["forecast"][key] == case[key], file


def test_the_textbook_stock(reference_data, command):
    path = reference_data / "stock" / "tushare_hist_600848.csv"
    textbook = ["forecast", path, "--no-scaling", "--rate", 0.05, "--steps", 100, "--holdout", 0]
    result = command(*textbook)
    expected = [-0.0015726743, 0.1237279205, -0.0523569753]
    assert result["runs"][0]["point"] == pytest.approx(expected, abs=1e-10)
    assert result["forecast"]["next"] == pytest.approx(-0.0895710571, abs=1e-10)
    first, same, other = (
        command(*textbook, "--batch", 30, "--seed", seed)["runs"] for seed in (1, 1, 2)
    )
    assert first == same != other
    fit = command(*textbook, "--lags", 3, "--batch", 100)["least_squares"]
    expected = [-0.0122455190, 0.1216648156, -0.0508927414, -0.0195256762]
    assert fit["coefficients"] == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("name", "degree", "outcome"),
    [
        ("Longley", 1, "converged"),
        ("Pontius", 2, "converged"),
        ("Wampler3", 5, "converged"),
        ("Filip", 10, "step_limit"),
    ],
)
def test_descent_on_nists_hard_sets(reference_data, command, tmp_path, name, degree, outcome):
    text = (reference_data / "nist" / "linear" / f"{name}.dat").read_text()
    certified = list(map(float, re.findall(r"^\s+B\d+ +(\S+)", text, re.MULTILINE)))
    rows = [line.split() for line in text.rpartition("Data:")[2].splitlines() if line.strip()]
    (path := tmp_path / "set.csv").write_text("".join(",".join([*xs, y]) + "\n" for y, *xs in rows))
    (descent,) = command("regress", path, "--degree", degree)["runs"]
    assert descent["outcome"] == outcome
    if outcome == "converged":
        assert descent["point"] == pytest.approx(certified, rel=1e-6)
    else:
        assert "collinear" in descent["message"]
