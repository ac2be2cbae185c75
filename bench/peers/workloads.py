"""The sweeps that are raced, and samples of their grids."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.common import ROOT, Columns

Grid = dict[str, list[Any]]
"""Each parameter's values."""

PNL_AND_TRADES = ("pnl_pct", "trades")
DEFAULT_METRICS = (
    *PNL_AND_TRADES,
    *("return_pct", "max_drawdown_pct", "sharpe", "win_rate_pct", "profit_factor", "exposure_pct"),
)
ASSORTED = ROOT / "bench/strategies/assorted"
FEE_PCT = 0.09
COMMISSION_PCT = 0.1


@dataclass(frozen=True)
class Workload:
    name: str
    strategy: Path
    metrics: tuple[str, ...] = PNL_AND_TRADES


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("hull_cross", ROOT / "examples/hull_cross.strategy"),
        Workload("sma_wide", ROOT / "examples/sma_wide.strategy"),
        Workload("sma_wide_metrics", ROOT / "examples/sma_wide.strategy", DEFAULT_METRICS),
        Workload("stops_grid", ROOT / "bench/strategies/stops_grid.strategy"),
        Workload("rsi_grid", ROOT / "bench/strategies/rsi_grid.strategy"),
        Workload("macd_grid", ROOT / "bench/strategies/macd_grid.strategy"),
        Workload("managed_trend", ROOT / "bench/strategies/managed_trend.strategy", DEFAULT_METRICS),
        Workload("turtle", ROOT / "bench/strategies/turtle.strategy", DEFAULT_METRICS),
        Workload("supertrend_grid", ROOT / "bench/strategies/supertrend_grid.strategy", DEFAULT_METRICS),
        *(
            Workload(name, ASSORTED / f"{name}.strategy", DEFAULT_METRICS)
            for name in ("bollinger", "smoothed_zscore", "rsi_of_hma", "stdev_stop", "atr_trail")
        ),
    )
}


def combinations(grid: Grid) -> Iterator[tuple[Any, ...]]:
    return itertools.product(*grid.values())


def size(grid: Grid) -> int:
    return math.prod(len(values) for values in grid.values())


def parameter_columns(grid: Grid) -> Columns:
    return dict(zip(grid, np.array(list(combinations(grid)), dtype=np.float64).T.copy(), strict=True))


def sample(grid: Grid, most: int | None) -> Grid:
    """A coarser grid of at most so many combinations. They still share indicators, as the whole grid's do."""
    counts = {name: len(values) for name, values in grid.items()}
    while most is not None and math.prod(counts.values()) > most:
        counts[max(counts, key=counts.__getitem__)] -= 1
    # The middles of equal parts, since the ends of a range are its cheapest and dearest values.
    return {
        name: [values[(2 * part + 1) * len(values) // (2 * counts[name])] for part in range(counts[name])]
        for name, values in grid.items()
    }
