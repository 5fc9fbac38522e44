"""What every benchmark shares. A benchmark is a module whose `figures(folder)` yields Figures."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str  # ours beside the peer's, as "0.11 s against lstsq's 0.55 s"
    value: float  # what the target is about: usually a ratio
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def holds(self):
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def row(self):
        target = "" if self.at_least is None else f"≥ {self.at_least:g}"
        target += "" if self.at_most is None else f"≤ {self.at_most:g}"
        target += "" if self.holds else " **missed**"
        value = f"{float(f'{self.value:.3g}'):g} {self.unit}".strip()
        return f"| {self.work} | {self.measured} | {value} | {target} |"


def best_time(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def seconds(duration):
    if duration < 1e-3:
        return f"{duration * 1e6:.3g} µs"
    return f"{duration * 1e3:.3g} ms" if duration < 1 else f"{duration:.3g} s"


def faster(work, ours, peer, peer_name, at_least=None):
    """How many times faster than the peer, from two durations."""
    measured = f"{seconds(ours)}; {peer_name} {seconds(peer)}"
    return Figure(work, measured, peer / ours, "x faster", at_least=at_least)


def slower(work, ours, peer, peer_name, at_most=None):
    """Our time as a multiple of the peer's."""
    measured = f"{seconds(ours)}; {peer_name} {seconds(peer)}"
    return Figure(work, measured, ours / peer, "x its time", at_most=at_most)
