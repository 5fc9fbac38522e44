import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from engine.cli.commands import run
from engine.core.i18n import set_language

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    set_language("en")


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("DESCENT_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set DESCENT_REFERENCE_DATA to the folder of NIST sets and real files")
    return Path(folder)


@pytest.fixture
def command(capsys):
    """Runs `descent-lab` in this process, and gives its JSON."""

    def run_with_json(*arguments):
        status = run([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    return run_with_json
