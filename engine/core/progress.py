"""How slow work reports itself, and how it is cancelled."""

from collections.abc import Callable

# Called often, with the fraction done. To cancel the work, it raises Cancelled.
Progress = Callable[[float], None]


class Cancelled(BaseException):
    """Like KeyboardInterrupt, it passes through `except Exception`."""


def unwatched(fraction: float) -> None:
    """The Progress of work that nobody watches."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Reports into a part of the bar, and never moves it back."""
    furthest = 0.0

    def report(fraction: float) -> None:
        nonlocal furthest
        furthest = max(furthest, fraction)
        progress(start + (end - start) * furthest)

    return report
