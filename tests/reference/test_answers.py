"""The answers that other programs gave, for the topics that the product covers."""

import json
from functools import reduce

import pytest

TOPICS = ["files", "runs", "verdicts"]


def at(found, path):
    return reduce(
        lambda part, key: part[int(key) if key.isdigit() else key], path.split("."), found
    )


def close_to(expected, digits):
    if isinstance(expected, list):
        return [close_to(each, digits) for each in expected]
    is_number = type(expected) in (int, float)
    return pytest.approx(expected, rel=10.0**-digits, abs=0) if is_number else expected


@pytest.mark.parametrize("topic", TOPICS)
def test_every_answer(reference_data, command, monkeypatch, topic):
    cases = json.loads((reference_data / "answers.json").read_text(encoding="utf-8"))
    cases = [case for case in cases if case["topic"] == topic]
    assert cases
    monkeypatch.chdir(reference_data)
    for case in cases:
        found = command(*case["command"])
        for path, expected in case["expect"].items():
            assert at(found, path) == close_to(expected, case["digits"]), (case["command"], path)
