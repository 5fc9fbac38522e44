"""Undo and redo over immutable states."""

import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

MOST = 200
PAUSE = 1.5  # seconds; changes of one group that come closer together than this undo as one


class Undo(Generic[T]):
    def __init__(self) -> None:
        self._past: deque[T] = deque(maxlen=MOST)
        self._future: list[T] = []
        self._group, self._time = "", 0.0

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def remember(self, state: T, group: str) -> None:
        """Call it with the state that is about to be replaced."""
        if not group or group != self._group or time.monotonic() - self._time > PAUSE:
            self._past.append(state)
        self._future.clear()
        self._group, self._time = group, time.monotonic()

    def forget(self, unwanted: Callable[[T], bool]) -> None:
        self._past = deque((state for state in self._past if not unwanted(state)), maxlen=MOST)

    def revise(self, change: Callable[[T], T]) -> None:
        self._past = deque(map(change, self._past), maxlen=MOST)
        self._future = list(map(change, self._future))

    def undo(self, current: T) -> T:
        self._future.append(current)
        self._group = ""
        return self._past.pop()

    def redo(self, current: T) -> T:
        self._past.append(current)
        self._group = ""
        return self._future.pop()
