"""How slow work reports itself, and how it is cancelled."""

from collections.abc import Callable

# Called often, with the fraction done. To cancel the work, it raises Cancelled.
Progress = Callable[[float], None]


class Cancelled(BaseException):
    """Like KeyboardInterrupt, it passes through `except Exception`."""


def unwatched(fraction: float) -> None:
    """The Progress of work that nobody watches."""
