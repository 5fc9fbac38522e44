"""What the executable holds, where no run would show that it is missing."""

import sys

import pytest
from PyInstaller.archive.readers import pkg_archive_contents

from resources import FOLDER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it knows Linux's layout")


def test_every_resource(program):
    files = [path.relative_to(FOLDER) for path in FOLDER.rglob("*.*") if path.is_file()]
    sources = {".py", ".pyc", ".po", ".pot"}
    wanted = [path for path in files if path.parts[0] != "packaging" and path.suffix not in sources]
    packed = program.parent / "_internal" / "resources"
    assert wanted
    assert [path for path in wanted if not (packed / path).exists()] == []


@pytest.mark.parametrize(
    "pattern",
    [
        "descent-lab.desktop",
        "descent-lab.svg",
        "LICENSE",
        "licences/LGPL-3.0.txt",
        "licences/Python-*/LICENSE.txt",
        "licences/numpy-*/licenses/LICENSE.txt",
        "_internal/keyring-*.dist-info/entry_points.txt",
        "_internal/**/platforminputcontexts/libibus*",
        "_internal/**/platforms/libqwayland*",
    ],
)
def test_files(program, pattern):
    assert list(program.parent.glob(pattern))


def test_modules(program):
    modules = set(pkg_archive_contents(str(program)))
    assert {"keyring.backends.SecretService", "secretstorage", "PIL.GifImagePlugin"} <= modules
    assert not {"pytest", "mypy", "statsmodels"} & modules
