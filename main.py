"""Opens the window, or runs one problem without it."""

import gc
import multiprocessing
import sys
from pathlib import Path

from engine.cli import COMMANDS
from engine.cli.failures import in_one_line


def main() -> int:
    multiprocessing.freeze_support()
    gc.set_threshold(200_000)  # imports make no garbage, and looking for it slows the start
    # Each side imports only its own libraries: the commands start without Qt.
    if not _is_for_the_window(sys.argv[1:]):
        return in_one_line(_run_command)

    from gui.shell.app import run_window

    return run_window(Path(sys.argv[1]) if sys.argv[1:] else None)


def _is_for_the_window(arguments: list[str]) -> bool:
    """Nothing, or one file. A bare word that names no file is a slip for a command."""
    match arguments:
        case [word] if word not in COMMANDS and not word.startswith("-"):
            return not word.isalpha() or Path(word).exists()
    return not arguments


def _run_command() -> int:
    from engine.cli.commands import run

    status = run(sys.argv[1:])
    gc.freeze()  # nor is garbage worth a search on the way out
    return status


if __name__ == "__main__":
    sys.exit(main())
