"""One way to time every contestant."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def best_time(call: Callable[[], T], budget: float) -> tuple[T, float]:
    """The call's result and its best time in seconds.

    That is the best of three runs, or of as many as fill half a second. No run after the first starts if
    it would end past `budget` seconds.
    """
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        if sum(times) + min(times) > budget or (len(times) >= 3 and sum(times) >= 0.5):
            return result, min(times)
