"""Scratch files that outlast no crash: whatever a killed run leaves, the next one clears."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "descent-lab-scratch-"
_LOCK, _NOTE = "lock", "draft"


@contextmanager
def scratch_folder(draft: Path | None = None) -> Iterator[Path]:
    """A folder for work in progress. It can vouch for one `draft` that must lie elsewhere."""
    from filelock import FileLock

    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, _LOCK)),  # the system lets go of it when the process ends
    ):
        Path(folder, _NOTE).write_bytes(os.fsencode(draft or ""))
        yield Path(folder)


def clear_leftovers() -> None:
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
            with suppress(OSError):  # it is in use
                _clear(folder)


def _clear(folder: Path) -> None:
    from filelock import FileLock

    if hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid():  # Windows shares no /tmp
        return
    draft = os.fsdecode((folder / _NOTE).read_bytes())  # it is written once the lock is held
    with FileLock(folder / _LOCK, timeout=0):
        if draft:
            Path(draft).unlink(missing_ok=True)
    shutil.rmtree(folder)
