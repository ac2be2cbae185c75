"""Runs batches of combinations on a `concurrent.futures` executor or a Dask client.

An executor cannot be told which worker to use, and workers come and go. So a task normally carries only a
token for the bars. A worker that does not know the token says so, the task goes out again with the bars, and
the worker keeps them for its later tasks.
"""

from __future__ import annotations

import os
import pickle
import socket
import uuid
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from . import _core
from ._bars import Bars
from ._columns import Column

BATCHES_PER_WORKER = 4  # Enough to even out their loads; more would compute shared series more often.

# On a worker: the bars of the latest studies, by token. It is the one thing that outlives a task.
_held: dict[str, Bars] = {}
STUDIES_HELD = 2


def _run_batch(
    token: str, bars: bytes | None, engine: dict[str, Any], terms: tuple[Any, ...], batch: Column
) -> tuple[str, Column | None]:
    """The task. Gives the worker's name with the scores, or with None if it lacks the bars."""
    worker = f"{socket.gethostname()}:{os.getpid()}"
    known = _held.get(token)
    if known is None and bars is not None:
        for old in list(_held)[: 1 - STUDIES_HELD]:
            _held.pop(old, None)
        known = _held[token] = pickle.loads(bars)
    if known is None:
        return worker, None
    run = _core.Run("", "", 0, **engine, progress=None, dispatcher=None)
    return worker, _core.run_batch(known._core, run, batch, *terms)


class Dispatcher:
    """Serves one study. The C++ engine cuts each of its jobs into batches and calls `run`."""

    def __init__(self, executor: Any, bars: Bars, engine: dict[str, Any]) -> None:
        if hasattr(executor, "get_executor"):  # A Dask client. It reruns the tasks of a worker that dies.
            workers = sum(executor.nthreads().values())
            executor = executor.get_executor(pure=False)
        elif hasattr(executor, "submit"):
            workers = getattr(executor, "_max_workers", 0)
        else:
            raise TypeError(
                f"executor must be a concurrent.futures executor or a Dask client, not {executor!r}."
            )
        self._workers = workers or os.cpu_count() or 1
        self.batches_wanted = BATCHES_PER_WORKER * self._workers
        self._executor = executor
        self._engine = engine | {"threads": engine["threads"] or 1}  # The executor supplies the parallelism.
        self._token = uuid.uuid4().hex
        self._pickled = pickle.dumps(bars, pickle.HIGHEST_PROTOCOL)

    def run(self, terms: tuple[Any, ...], batches: list[Column]) -> Iterator[tuple[int, Column] | None]:
        """Yields each batch's number and scores as they arrive, and None every so often."""
        waiting = deque(range(len(batches)))
        running: dict[Future[tuple[str, Column | None]], int] = {}
        carrying: set[Future[Any]] = set()
        lacking: set[str] = set()
        try:
            while waiting or running:
                while waiting:
                    number = waiting.popleft()
                    carry = len(carrying) < len(lacking)
                    future = self._submit(terms, batches[number], carry)
                    running[future] = number
                    if carry:
                        carrying.add(future)
                for future in wait(running, 0.1, FIRST_COMPLETED).done:
                    number = running.pop(future)
                    carrying.discard(future)
                    worker, scores = future.result()
                    if scores is None:
                        lacking.add(worker)
                        waiting.append(number)
                    else:
                        lacking.discard(worker)
                        yield number, scores
                yield None
        finally:
            for future in running:
                future.cancel()

    def _submit(self, terms: tuple[Any, ...], batch: Column, carry: bool) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Dask's advice is to send it just once.
            bars = self._pickled if carry else None
            return self._executor.submit(_run_batch, self._token, bars, self._engine, terms, batch)
