"""What can end a command from outside it: Ctrl+C, a lack of memory, a closed pipe, a full disk."""

import sys
from collections.abc import Callable
from contextlib import suppress

from engine.core.i18n import _

BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports Ctrl+C


def in_one_line(command: Callable[[], int]) -> int:
    """Runs the command, and gives its exit status. None of these failures shows a traceback."""
    try:
        try:
            return command()
        finally:
            print(end="", flush=True)  # here, and not on exit, where nothing can catch a failure
    except KeyboardInterrupt:
        complain(_("Interrupted."))
        return INTERRUPTED
    except MemoryError:
        complain(_("There is not enough memory. Use fewer rows or terms."))
        return BAD_INPUT
    except OSError as error:
        sys.stdout = None  # or Python would try to flush it again
        if isinstance(error, BrokenPipeError):  # the reader has had enough, as with `| head`
            return 0
        complain(_("The output cannot be written: {reason}.").format(reason=error.strerror))
        return BAD_INPUT


def complain(message: str) -> None:
    with suppress(OSError):
        print(f"descent-lab: {message}", file=sys.stderr, flush=True)
