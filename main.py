"""Opens the window, or runs one problem without it."""

import gc
import multiprocessing
import sys
from pathlib import Path

from engine.cli import COMMANDS


def main() -> int:
    multiprocessing.freeze_support()
    first, *others = sys.argv[1:] or [""]
    # Each side imports only its own libraries: the commands start without Qt.
    if others or first in COMMANDS or first.startswith("-"):
        # A command makes little garbage, and looking for it would add a tenth to a short run.
        gc.set_threshold(200_000)
        from engine.cli.commands import run

        status = run(sys.argv[1:])
        gc.freeze()
        return status

    from gui.app import run_window

    return run_window(Path(first) if first else None)


if __name__ == "__main__":
    sys.exit(main())
