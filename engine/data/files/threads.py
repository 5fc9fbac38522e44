"""Work that releases the GIL, shared among the cores."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_THREADS = min(os.cpu_count() or 1, 4)
_AHEAD = _THREADS + 1  # so that no thread idles while a result is being used


def map_in_threads(work: Callable[[Item], Output], items: Iterable[Item]) -> Generator[Output]:
    """In order, and only a little ahead, so that memory stays bounded and closing is quick."""
    pool = ThreadPoolExecutor(_THREADS)
    waiting: deque[Future[Output]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
