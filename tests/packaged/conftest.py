"""These tests drive the built executable, or the program that DESCENT_LAB_PROGRAM names."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILT = Path(__file__).parents[2] / "dist" / "descent-lab"
SHOPS = Path(__file__).parents[2] / "resources" / "samples" / "shops.csv"


@pytest.fixture(scope="session")
def lacking():
    """Skips, unless a program was named: whoever names one means it to be tested."""
    return pytest.fail if os.environ.get("DESCENT_LAB_PROGRAM") else pytest.skip


@pytest.fixture(scope="session")
def program(lacking):
    found = shutil.which(os.environ.get("DESCENT_LAB_PROGRAM") or str(BUILT / "descent-lab"))
    if not found:
        lacking("the executable has not been built: run ./setup.sh build")
    return Path(found).absolute()


@pytest.fixture
def folder(tmp_path):
    """Far from the checkout, with a table in it."""
    shutil.copy(SHOPS, tmp_path)
    return tmp_path


@pytest.fixture
def environment(folder):
    """No Python is on this PATH, and nothing here leads to the checkout."""
    windows_needs = {"SYSTEMROOT", "TEMP", "TMP"}
    kept = {name: value for name, value in os.environ.items() if name in windows_needs}
    homes = dict.fromkeys(["HOME", "USERPROFILE", "DESCENT_LAB_HOME"], str(folder / "home"))
    return kept | homes | {"PATH": str(folder), "LANG": "C.UTF-8", "LANGUAGE": "en"}


@pytest.fixture
def command(program, folder, environment):
    def run(*arguments, status=0):
        done = subprocess.run(
            [program, *arguments], cwd=folder, env=environment, capture_output=True, timeout=120
        )
        assert done.returncode == status, done.stderr.decode(errors="replace")
        return done.stderr if status else done.stdout

    return run
