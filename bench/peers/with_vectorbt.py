"""vectorbt: a column for each combination in one `Portfolio.from_signals`, on Rust if installed."""

import numpy as np
import pandas as pd
import vectorbt as vbt

from bench.common import Columns
from bench.peers.signals import entries, net_results
from bench.peers.workloads import DEFAULT_METRICS, Grid, Workload


def sweep(workload: Workload, bars: Columns, grid: Grid) -> Columns:
    signals = list(entries(workload, bars["close"], grid))
    long = np.array([each.long for each in signals]).T
    short = np.array([each.short for each in signals]).T
    settings = {}
    if signals[0].stops:
        stop, target = np.array([each.stops for each in signals]).T
        long, short = np.roll(long, 1, axis=0), np.roll(short, 1, axis=0)
        long[0] = short[0] = False
        settings = {name: bars[name][:, None] for name in ("open", "high", "low")}
        settings |= {"price": settings["open"], "sl_stop": stop[None, :], "tp_stop": target[None, :]}
    portfolio = vbt.Portfolio.from_signals(
        pd.Series(bars["close"], index=bars["time"]),
        entries=long,
        short_entries=short,
        size=1.0,
        init_cash=1e4 * bars["close"].max(),
        stop_entry_price="fillprice",
        freq=pd.Timedelta(np.diff(bars["time"][:100]).min()),
        **settings,
    )
    closed = portfolio.trades.closed
    if workload.metrics == DEFAULT_METRICS:
        portfolio.total_return(), portfolio.max_drawdown(), portfolio.sharpe_ratio()
        closed.win_rate(), closed.profit_factor(), portfolio.position_coverage()

    trades = closed.values
    is_long = trades["direction"] == vbt.portfolio.enums.TradeDirection.Long
    sums = [
        np.bincount(trades["col"], weights, minlength=len(signals))
        for weights in (trades["return"] * is_long, trades["return"] * ~is_long, None)
    ]
    return net_results(workload, zip(*sums, strict=True))
