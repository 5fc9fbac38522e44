"""Builds dist/descent-lab and an archive of it: python -m resources.packaging.build."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from engine import VERSION
from resources import FOLDER

NAME = "descent-lab"
MOST_MIB = 350

ROOT, RECIPE = FOLDER.parent, FOLDER / "packaging"
DIST, WORK = ROOT / "dist", ROOT / "build" / "executable"
DRAWING = FOLDER / "icons" / f"{NAME}.svg"
ICON, LICENCES = WORK / f"{NAME}.png", WORK / "licences"


def main(options: list[str]) -> None:
    """`options` go to PyInstaller."""
    if WORK.exists():
        shutil.rmtree(WORK)
    WORK.mkdir(parents=True)
    _draw_icon()
    places = ["--distpath", str(DIST), "--workpath", str(WORK)]
    PyInstaller.__main__.run([str(RECIPE / f"{NAME}.spec"), "--noconfirm", *places, *options])
    folder = DIST / NAME
    _furnish(folder)

    mebibytes = sum(path.lstat().st_size for path in folder.rglob("*")) / 2**20
    if mebibytes > MOST_MIB:
        sys.exit(f"{folder} takes {mebibytes:.0f} MiB, and the limit is {MOST_MIB}.")
    title = f"{NAME}-{VERSION}-{platform.system()}-{platform.machine()}".lower()
    kind = "zip" if sys.platform == "win32" else "gztar"
    archive = shutil.make_archive(str(DIST / title), kind, DIST, NAME)
    print(f"Built {folder} ({mebibytes:.0f} MiB) and {archive}")


def _draw_icon() -> None:
    reader = QImageReader(str(DRAWING))
    reader.setScaledSize(QSize(512, 512))
    if not reader.read().save(str(ICON)):
        sys.exit(f"{DRAWING} cannot be drawn: {reader.errorString()}")


def _furnish(folder: Path) -> None:
    if sys.platform == "darwin":  # the bundle holds a second copy of everything
        shutil.rmtree(folder)
        folder.mkdir()
        bundle = Path(shutil.move(DIST / "Descent Lab.app", folder))
        (folder / NAME).symlink_to(Path(bundle.name, "Contents", "MacOS", NAME))
    if sys.platform == "linux":
        # Only Python's own files: stripping can break the patched libraries of wheels.
        own = [*folder.glob("_internal/libpython*"), *folder.glob("_internal/*/lib-dynload/*")]
        subprocess.run(["strip", "--strip-unneeded", *own], check=True)
        shutil.copy(RECIPE / f"{NAME}.desktop", folder)
        shutil.copy(DRAWING, folder)
    shutil.copy(ROOT / "LICENSE", folder)
    shutil.copytree(LICENCES, folder / LICENCES.name)


if __name__ == "__main__":
    main(sys.argv[1:])
