"""Real files through the whole product."""

import json

import pytest

from tests.reference.nist import linear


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


@pytest.mark.parametrize("name", ["Longley", "Pontius", "Wampler3", "Filip"])
def test_descent_on_nists_hard_sets(reference_data, command, tmp_path, name):
    case = linear(reference_data, name, tmp_path)
    (descent,) = command("regress", case.path, "--degree", case.model["degree"])["runs"]
    assert descent["outcome"] == "converged"
    assert descent["point"] == pytest.approx(case.certified, rel=1e-6)
