"""Dates and times as the numbers that a model takes: the time since the first, in some unit."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Vector
from engine.core.i18n import N_, _, in_a_row
from engine.core.sheet import cell_text, is_clock_time

TimeUnit = Literal["s", "min", "h", "day", "year"]
UNITS = {
    "s": N_("seconds"),
    "min": N_("minutes"),
    "h": N_("hours"),
    "day": N_("days"),
    "year": N_("years"),
}
_SECONDS: dict[TimeUnit, int] = {"year": 31_557_600, "day": 86_400, "h": 3600, "min": 60, "s": 1}
_DAY, _HALF_A_DAY = np.timedelta64(1, "D"), np.timedelta64(12, "h")
_FEWEST_UNITS = 3  # that the span of the times takes, in the automatic unit


@dataclass(frozen=True)
class Clock:
    origin: np.datetime64
    unit: TimeUnit
    passes_midnight: bool  # the times have no day, and go on from 23:59 to 00:00

    @classmethod
    def of(cls, times: NDArray[Any], unit: TimeUnit | None) -> "Clock":
        """From times with no blank, in the order of their rows."""
        passes = is_clock_time(times[0]) and _passes_midnight(times)
        clock = cls(times[0] if passes else times.min(), "s", passes)
        span = clock.elapsed(times).max()
        fitting = (name for name, size in _SECONDS.items() if span >= _FEWEST_UNITS * size)
        return replace(clock, unit=unit or next(fitting, "s"))

    def elapsed(self, times: NDArray[Any]) -> Vector:
        since = times - self.origin
        if self.passes_midnight:
            known = ~np.isnat(since)
            since[known] += np.cumsum(np.diff(since[known], prepend=0 * _DAY) < -_HALF_A_DAY) * _DAY
        return since / np.timedelta64(_SECONDS[self.unit], "s")

    def moment(self, elapsed: float) -> np.datetime64:
        return self.origin + np.timedelta64(round(elapsed * _SECONDS[self.unit] * 1000), "ms")

    def label(self, name: str) -> str:
        return _("{name} ({unit})").format(name=name, unit=_(UNITS[self.unit]))

    def note(self, name: str) -> str:
        message = _("“{name}” is counted in {unit} since {origin}.")
        counted = message.format(name=name, unit=_(UNITS[self.unit]), origin=cell_text(self.origin))
        midnight = _("Where the clock goes back, midnight is taken to have passed.")
        return in_a_row([counted, *[midnight] * self.passes_midnight])


def _passes_midnight(times: NDArray[Any]) -> bool:
    """Whether a log runs on through the night, as against days that each begin afresh."""
    steps = np.diff(times)
    backward, forward = steps[steps < 0 * _DAY], steps[steps >= 0 * _DAY]
    if not len(backward) or not len(forward) or (backward >= -_HALF_A_DAY).any():
        return False
    is_one_night = len(backward) == 1 and times[-1] < times[0]
    return bool(is_one_night or (backward + _DAY).max() <= 3 * forward.max())
