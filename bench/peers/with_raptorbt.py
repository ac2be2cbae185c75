"""raptorbt: `batch_single_backtest`. A run trades one side, so a combination takes two."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import raptorbt

from bench.common import Columns
from bench.peers.signals import Entries, entries, net_results
from bench.peers.workloads import Grid, Workload


def both_sides(signals: Entries) -> Iterator[Any]:
    config = raptorbt.BacktestConfig(
        initial_capital=1e9, fees=0.0, fill_timing="next_bar_open" if signals.stops else "same_bar_close"
    )
    if signals.stops:
        config.set_fixed_stop(signals.stops[0])
        config.set_fixed_target(signals.stops[1])
    yield raptorbt.BatchSingleItem("long", signals.long, signals.short, direction=1, config=config)
    yield raptorbt.BatchSingleItem("short", signals.short, signals.long, direction=-1, config=config)


def closed_returns(result: Any) -> float:
    """Their sum. raptorbt's average counts a trade that is still open, which is then the last."""
    metrics = result.metrics
    still_open = result.trades()[-1].return_pct if metrics.total_open_trades else 0.0
    return float(metrics.avg_trade_return_pct * metrics.total_trades - still_open) / 100


def sweep(workload: Workload, bars: Columns, grid: Grid) -> Columns:
    items = [item for signals in entries(workload, bars["close"], grid) for item in both_sides(signals)]
    prices = (bars[name] for name in ("open", "high", "low", "close"))
    batch = raptorbt.batch_single_backtest(
        bars["time"].view(np.int64), *prices, np.ones_like(bars["close"]), items
    )
    runs = [result for _, result in batch]
    gross = (
        (
            closed_returns(long),
            closed_returns(short),
            sum(run.metrics.total_closed_trades for run in (long, short)),
        )
        for long, short in zip(runs[::2], runs[1::2], strict=True)
    )
    return net_results(workload, gross)
