"""The ladder's M2 and M4, on the race's bars."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from bench.common import Columns
from bench.ladder import with_numba
from bench.peers.workloads import Grid, Workload


def m2(workload: Workload, bars: Columns, grid: Grid) -> Columns:
    return with_numba.m2(bars["close"], np.array(grid["length"]))


@contextmanager
def m4(workload: Workload, bars: Columns, grid: Grid) -> Iterator[Callable[[], Columns]]:
    """A context, so that the pool starts outside the timer."""
    with with_numba.m4(bars["close"]) as sweep:
        yield lambda: sweep(np.array(grid["length"]))
