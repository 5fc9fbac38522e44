import pytest

from engine.cli.commands import run
from resources import FOLDER

SHOPS = FOLDER / "samples" / "shops.csv"


def test_what_a_run_leaves_out_comes_from_the_shared_options(command):
    shared = ["minimize", "x^2", "--start=1", "--rate=0.1", "--steps=2", "--set=momentum.beta=0.5"]
    own = ["--run=momentum", "--run=gd rate=0.25 start=2 label='快 一点'", "--run=newton"]
    found = command(*shared, *own)["runs"]
    assert [(each["label"], each["rate"]) for each in found] == [
        *(("Momentum", 0.1), ("快 一点", 0.25), ("Newton", None))
    ]
    assert [each["point"][0] for each in found] == pytest.approx([0.54, 0.5, 0])
    assert len(command(*shared, *own, "--method=adam")["runs"]) == 4


@pytest.mark.parametrize("options", [[], ["--batch=3"], ["--method=adam"]])
def test_the_rate_that_is_reported_gives_the_same_run(command, options):
    (auto,) = command("regress", SHOPS, *options)["runs"]
    (typed,) = command("regress", SHOPS, *options, f"--rate={auto['rate']}")["runs"]
    assert (typed["point"], typed["steps"]) == (auto["point"], auto["steps"])


def test_a_run_has_its_own_batch_seed_and_scaling(command):
    shared = ["regress", SHOPS, "--rate=1e-6", "--steps=9"]
    runs = command(
        *shared, "--batch=2", "--run=gd batch=3 seed=4 scaling=off", "--run=gd batch=all"
    )
    alone = command(*shared, "--batch=3", "--seed=4", "--no-scaling"), command(*shared)
    assert [each["point"] for each in runs["runs"]] == [each["runs"][0]["point"] for each in alone]
    assert "got lowest" in runs["comparison"]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("", "There is no method"),
        ("gd beta=0.5", "for these names: rate, seed, start, label."),
        ("bfgs rate=1", "BFGS takes NAME=VALUE"),
        ("adam 0.1", "Adam takes NAME=VALUE"),
        ("adam beta=1", "must be below 1"),
        ("gd label='open", "quotation"),
        ("gd start=1,2,3", "3 numbers, but there are 2 unknowns"),
        ("gd rate=1-t", "is 0 at t = 1"),
    ],
)
def test_a_run_that_cannot_be_made_is_refused_with_the_cause(capsys, typed, words):
    assert run(["minimize", "x^2 + y^2", "--run", typed, "--language=en"]) == 2
    assert words in capsys.readouterr().err


@pytest.mark.parametrize("typed", [["--rate=0.01", "--rate=0.1"], ["--run=gd rate=0.01, 0.1"]])
def test_a_list_may_be_repeated_or_spaced(command, typed):
    assert [each["rate"] for each in command("minimize", "x^2", *typed)["runs"]] == [0.01, 0.1]
