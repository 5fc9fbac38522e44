"""How numbers are laid along an axis, and where its ticks go."""

import math

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray

from engine.core.arrays import Vector
from engine.core.numerals import rounded

Tick = tuple[float, str]  # its place on the axis, and its label
DAY = 86_400


class Linear:
    def place(self, values: ArrayLike) -> Vector:
        return np.asarray(values, float)

    def value(self, places: ArrayLike) -> Vector:
        return np.asarray(places, float)

    def text(self, value: float) -> str:
        return rounded(value, 7)

    def ticks(self, low: float, high: float, room: float) -> list[Tick]:
        """`room` is how many labels fit."""
        rough = (high - low) / max(room, 1.5)
        if not 1e-305 < rough < math.inf:
            return []
        decade = 10.0 ** math.floor(math.log10(rough))
        gap = next(decade * n for n in (1, 2, 5, 10) if decade * n >= rough * 0.999)
        digits = 1 + max(0, math.floor(math.log10(max(abs(low), abs(high))) - math.log10(decade)))
        if digits > 15:
            return []
        places = gap * np.arange(math.ceil(low / gap), math.floor(high / gap) + 1)
        return [(place, rounded(place, max(digits, 2))) for place in places.tolist()]


class Stretched(Linear):
    """Labels each place with `unit` times its value."""

    def __init__(self, unit: float):
        self.unit = unit

    def text(self, value: float) -> str:
        return super().text(value * self.unit)

    def ticks(self, low: float, high: float, room: float) -> list[Tick]:
        ticks = super().ticks(low * self.unit, high * self.unit, room)
        return [(value / self.unit, text) for value, text in ticks]


class Whole(Linear):
    def ticks(self, low: float, high: float, room: float) -> list[Tick]:
        places = [place for place, _ in super().ticks(low, high, min(room, high - low))]
        return [(place, self.text(place)) for place in places if place >= 0]

    def text(self, value: float) -> str:
        return f"{value:,.0f}"


class Log(Linear):
    def place(self, values: ArrayLike) -> Vector:
        return np.log10(np.maximum(values, 1e-320))

    def value(self, places: ArrayLike) -> Vector:
        return np.power(10.0, np.clip(places, -307, 308))

    def ticks(self, low: float, high: float, room: float) -> list[Tick]:
        if high - low < 1.2:
            least, most = self.value([low, high]).tolist()
            plain = Linear().ticks(least, most, room * 0.7)
            return [(math.log10(value), text) for value, text in plain if value > 0]
        stride = math.ceil((high - low) / max(room, 1.5))
        within = (1, 2, 5) if 3 * (high - low) < room else (1, 3) if high - low < 2.2 else (1,)
        first = math.floor(max(low, -307) / stride) * stride
        powers = range(first, int(min(high, 307)) + 1, stride)
        values = [n * 10.0**power for power in powers for n in within]
        return [
            (math.log10(v), rounded(v, 1)) for v in values if v and low <= math.log10(v) <= high
        ]


class LogSteps(Whole):
    """Logarithmic, yet with a place for step 0."""

    def place(self, values: ArrayLike) -> Vector:
        return np.log10(1 + np.asarray(values, float))

    def value(self, places: ArrayLike) -> Vector:
        return np.power(10.0, np.minimum(places, 300)) - 1

    def ticks(self, low: float, high: float, room: float) -> list[Tick]:
        stride = math.ceil((high - low) / max(room * 1.4, 1.5))
        within = (1, 2, 5) if 2.2 * (high - low) < room else (1,)
        values = [0, *(n * 10**power for power in range(0, 13, stride) for n in within)]
        if high - low > 0.45 * room:  # 1 would crowd 0
            values.remove(1)
        places = self.place(values).tolist()
        return [(p, rounded(v, 1)) for p, v in zip(places, values, strict=True) if low <= p <= high]


class Dates(Linear):
    """Seconds since 1970."""

    @staticmethod
    def seconds(dates: NDArray[np.datetime64]) -> Vector:
        return (dates - np.datetime64(0, "s")) / np.timedelta64(1, "s")

    def text(self, value: float) -> str:
        return str(np.datetime64(round(value), "s").astype("datetime64[D]"))

    def ticks(self, low: float, high: float, room: float) -> list[Tick]:
        if not -6e10 < low < high < 1e14:
            return []
        rough = (high - low) / max(room * 0.8, 1.5) / DAY
        unit, days = ("Y", 365.25) if rough > 185 else ("M", 30.4) if rough > 20 else ("D", 1.0)
        strides = (1, 2, 3, 6, 12) if unit == "M" else (1, 2, 5, 10, 20, 50, 100, 500, 1000)
        stride = next((n for n in strides if n * days >= rough), math.ceil(rough / days))
        ends = np.array([low, high]).astype("datetime64[s]")
        first, last = ends.astype(f"M8[{unit}]").astype(int)
        dates = np.arange(first // stride * stride, last + 1, stride).astype(f"M8[{unit}]")
        places = self.seconds(dates).tolist()
        return [(p, str(d)) for p, d in zip(places, dates, strict=True) if low <= p <= high]


class Axis(pg.AxisItem):
    def __init__(self, side: str):
        super().__init__(side, maxTickLength=0)
        self.ruler: Linear = Linear()
        self.enableAutoSIPrefix(False)
        self.setStyle(tickTextOffset=4, hideOverlappingLabels=True)

    def marks(self, length: float) -> list[Tick]:
        room = length / (28 if self.orientation == "left" else 54)
        with np.errstate(all="ignore"):
            return self.ruler.ticks(self.range[0], self.range[1], room)

    def tickValues(self, low: float, high: float, length: float) -> list[tuple[float, list[float]]]:
        self._labels = dict(self.marks(length))
        return [(1.0, list(self._labels))]

    def tickStrings(self, places: list[float], scale: float, spacing: float) -> list[str]:
        return [self._labels.get(place, "") for place in places]
