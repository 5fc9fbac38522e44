"""Writing a file so that it appears whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.scratch import scratch_folder

_DENIED = N_(
    "“{path}” cannot be written: it is open in another program, or it or its folder is "
    "read-only. Close it, or choose another place."
)
_FULL = N_("“{path}” cannot be written: the disk is full. Free some space, or choose another.")
_NO_FOLDER = N_("“{path}” cannot be written: its folder does not exist.")
_CAUSES: dict[int | None, str] = {
    errno.EACCES: _DENIED,
    errno.EPERM: _DENIED,
    errno.EROFS: _DENIED,
    errno.EBUSY: _DENIED,
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.ENOENT: _NO_FOLDER,
    errno.ENOTDIR: _NO_FOLDER,
}


def check_target(path: Path, read: Iterable[Path] = ()) -> None:
    """Refuses a place that cannot be written, or that holds one of the files that were `read`."""
    with _explained(path):
        for source in read:
            is_same = path.exists() and source.exists() and path.samefile(source)
            if is_same or path.resolve() == source.resolve():
                message = _("That would overwrite “{name}”, which was read. Give another name.")
                raise InputError(message.format(name=source.name))
        if not path.exists():
            path.parent.stat()
        elif not path.is_file():
            message = _("“{path}” is a folder or a device. Give the name of a file.")
            raise InputError(message.format(path=path))
        # Renaming would replace a read-only file without asking.
        elif not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise PermissionError(errno.EACCES, "")


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yields a draft to write and close. It takes the place of `path` only if all goes well."""
    check_target(Path(path))
    target = Path(os.path.realpath(path))  # a link keeps pointing at the new file
    draft = target.parent / f".{secrets.token_hex(8)}.tmp{target.suffix}"
    try:
        with _explained(path), ExitStack() as scratch:
            with suppress(OSError):  # a full temporary folder must not stand in the way of a save
                scratch.enter_context(scratch_folder(draft))
            draft.touch(exist_ok=False)
            with suppress(OSError):  # it may be new, and not every file system keeps permissions
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = _(_CAUSES.get(error.errno, N_("“{path}” cannot be written: {reason}.")))
        raise InputError(message.format(path=path, reason=error.strerror or error)) from error
