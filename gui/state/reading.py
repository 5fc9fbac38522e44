"""The loader as jobs call it. They import it themselves, off the window's thread."""

from pathlib import Path

from engine.core.errors import InputError
from engine.core.progress import Progress
from engine.data.options import ImportOptions
from engine.data.source import Source


def read(
    path: Path | None, pasted: str | None, options: ImportOptions | None, progress: Progress
) -> Source:
    from engine.data.load import load, load_pasted

    if path is None:
        return load_pasted(pasted or "", options, progress)
    try:
        return load(path, options, progress)
    except InputError as error:  # it is shown under the name of the table that stays open
        named = str(error) if path.name in str(error) else f"{path.name}: {error}"
        raise InputError(named, error.field) from None


def read_again(source: Source, options: ImportOptions, progress: Progress) -> Source:
    """From its file or its pasted text if it has one, and otherwise from the table itself."""
    from engine.data.rework import reworked

    if source.path or source.pasted:
        return read(source.path, source.pasted, options, progress)
    return reworked(source, options, progress)
