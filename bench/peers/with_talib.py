"""TA-Lib's indicators under the hand-written loops."""

from bench.common import Columns, talib_indicators
from bench.peers import by_hand
from bench.peers.workloads import Grid, Workload


def sweep(workload: Workload, bars: Columns, grid: Grid) -> Columns:
    return by_hand.sweep(workload, bars, grid, talib_indicators)
