"""Undo and redo over immutable states."""

import time
from collections import deque
from collections.abc import Callable, MutableSequence
from typing import Generic, TypeVar

T = TypeVar("T")

MOST = 200
PAUSE = 1.5  # seconds; changes of one group that come closer together than this undo as one


class Undo(Generic[T]):
    def __init__(self) -> None:
        self._past: deque[T] = deque(maxlen=MOST)
        self._future: list[T] = []
        self._group, self._time = "", 0.0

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

    def undo(self, current: T) -> T | None:
        return self._move(current, self._past, self._future)

    def redo(self, current: T) -> T | None:
        return self._move(current, self._future, self._past)

    def _move(self, current: T, ahead: MutableSequence[T], behind: MutableSequence[T]) -> T | None:
        """None if there is nowhere to go."""
        if not ahead:
            return None
        behind.append(current)
        self._group = ""
        return ahead.pop()
