"""Gathers the licences of whatever went into the executable."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

_LICENCE = re.compile(r"\.dist-info/(licenses/|licen[cs]e|copying|notice|authors)", re.IGNORECASE)


def gather_licences(sources: list[Path], folder: Path) -> None:
    """`sources` are the files that were packed, where they came from."""
    shutil.copytree(Path(__file__).with_name("licences"), folder)
    for path, text in [*_of_python(), *_of_packages(set(sources)), *_of_debian(sources)]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text)


def _of_python() -> Iterator[tuple[str, bytes]]:
    home = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    yield f"Python-{platform.python_version()}/LICENSE.txt", Path(home, "LICENSE.txt").read_bytes()


def _of_packages(sources: set[Path]) -> Iterator[tuple[str, bytes]]:
    for package in metadata.distributions():
        files = package.files or []
        if sources.isdisjoint(Path(file.locate()) for file in files):
            continue
        folder = f"{package.name}-{package.version}"
        yield f"{folder}/METADATA.txt", (package.read_text("METADATA") or "").encode()
        for file in files:
            if _LICENCE.search(file.as_posix()):
                yield "/".join([folder, *file.parts[1:]]), file.read_binary()


def _of_debian(sources: list[Path]) -> Iterator[tuple[str, bytes]]:
    """The system's own libraries, which only a Linux build takes in."""
    system = [path for path in sources if path.as_posix().startswith(("/lib", "/usr/lib"))]
    patterns = [f"*/{path.resolve().name}" for path in system if ".so" in path.suffixes]
    if not patterns:
        return
    if not shutil.which("dpkg-query"):
        print("Before sharing this build, add the licences of:", *patterns, file=sys.stderr)
        return
    owners = subprocess.run(
        ["dpkg-query", "--search", *patterns], stdout=subprocess.PIPE, text=True
    )
    for package in {line.partition(":")[0] for line in owners.stdout.splitlines()}:
        yield f"{package}/copyright", Path("/usr/share/doc", package, "copyright").read_bytes()
    # Those files cite the longer licences, and do not repeat them.
    for licence in Path("/usr/share/common-licenses").iterdir():
        yield f"common-licenses/{licence.name}", licence.read_bytes()
