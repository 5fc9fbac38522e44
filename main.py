"""Opens the window, or runs one problem without it."""

import gc
import multiprocessing
import sys
from pathlib import Path

from engine.cli import COMMANDS


def main() -> int:
    multiprocessing.freeze_support()
    gc.set_threshold(200_000)  # imports make no garbage, and looking for it slows the start
    first, *others = sys.argv[1:] or [""]
    # Each side imports only its own libraries: the commands start without Qt.
    if others or first in COMMANDS or first.startswith("-"):
        from engine.cli.commands import run

        status = run(sys.argv[1:])
        gc.freeze()  # nor is it worth a search on the way out
        return status

    from gui.app import run_window

    return run_window(Path(first) if first else None)


if __name__ == "__main__":
    sys.exit(main())
