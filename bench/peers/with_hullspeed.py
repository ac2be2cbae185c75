"""hullspeed, as a user calls it: each call reads the strategy, plans the grid and builds the result."""

from functools import partial
from typing import Any

import hullspeed
from bench.common import Columns
from bench.peers.workloads import Grid, Workload


def sweep(workload: Workload, bars: Columns, grid: Grid, **options: Any) -> Columns:
    metrics = list(workload.metrics)
    return dict(hullspeed.sweep(workload.strategy, bars, params=grid, metrics=metrics, **options))


on_one_thread = partial(sweep, engine="cpu", threads=1)
on_all_cores = partial(sweep, engine="cpu")
by_reference = partial(sweep, engine="reference")
